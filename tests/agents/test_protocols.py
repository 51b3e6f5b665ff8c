import pytest
from providers import call, finish

import skilllab as sl

GREET = sl.Protocol("greet", "Greets a guest.", "1. Call echo.\n2. Call wave.", ["echo", "wave"])
PART = sl.Protocol("Say goodbye", "Sees a guest off.", "Call echo with <b>bye</b>.", ["echo"])


def test_an_agent_loads_protocols_and_its_trace_is_under_their_headings(lab, desk, stand_in):
    fake = stand_in(
        *(call("skill_greet"), call("echo", text="hi")),
        *(call("skill_say_goodbye"), call("echo", text="bye"), finish()),
    )
    run = lab.run(sl.Agent(fake.model, protocols=[GREET, PART]), "Host a guest", page=desk)
    assert fake.heard[0].tools["skill_greet"]["description"] == GREET.summary
    assert GREET.text.splitlines()[0] not in fake.heard[0].wire
    assert fake.heard[1].last == f"{GREET.text}\n\nThese tools are not available now: wave."
    assert {name: list(map(str, steps)) for name, steps in run.protocols.items()} == {
        "skill_greet": ['echo(text="hi")'],
        "skill_say_goodbye": ['echo(text="bye")'],
    }
    card = run._repr_html_()
    assert (card.count('role="heading"'), card.count("100 in, 20 out")) == (2, 5)
    assert "<b>bye" not in card + PART._repr_html_()


def test_a_skill_is_rendered_as_a_protocol(lab, market, buying, stand_in):
    (protocol,) = buying.protocols
    assert protocol.tools == ("search_products", "add_to_cart")
    fake = stand_in(call("skill_buy_cheapest"), finish())
    lab.run(sl.Agent(fake.model, protocols=[buying]), "Buy a mug", page=market)
    assert fake.heard[1].last == buying.protocol


def test_protocols_on_a_page_are_its_tools_until_removed(lab, desk, serve, stand_in):
    def names():
        return desk.evaluate("document.modelContext.getTools().then(all => all.map(t => t.name))")

    desk.add_protocols(GREET, [PART])
    desk.reload()
    assert names() == ["echo", "skill_greet", "skill_say_goodbye"]
    assert [tool.is_protocol for tool in desk.tools] == [False, True, True]
    card = desk.tools._repr_html_()
    assert ">missing wave<" in card
    assert "missing echo" not in card
    desk.add_protocols(sl.Protocol("greet", "Greets.", "Just nod."))
    fake = stand_in(call("skill_greet"), call("echo", text="nod"), finish())
    run = lab.run(sl.Agent(fake.model), "Greet", page=desk, record=True)
    assert (fake.heard[1].last, list(run.protocols)) == ("Just nod.", ["skill_greet"])
    assert [step.tool for step in run.demo.steps] == ["echo"]
    desk.remove_protocols(GREET)
    desk.reload()
    assert names() == ["echo", "skill_say_goodbye"]
    desk.goto(serve({"index.html": "Another origin"}))
    assert names() == []


def test_bad_protocols_are_refused(desk):
    desk.evaluate("add('skill_greet', {}, () => 'Ours')")
    with pytest.raises(sl.UsageError, match="already"):
        desk.add_protocols(GREET)
    with pytest.raises(sl.UsageError, match="Two protocols"):
        desk.add_protocols(PART, sl.Protocol("say-goodbye", "Another.", "Leave."))
    with pytest.raises(sl.UsageError, match="summary and a text"):
        sl.Protocol("empty", "Nothing.", " ")
