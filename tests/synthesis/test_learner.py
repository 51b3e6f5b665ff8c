"""Rivals and questions, inputs, goals and refusals."""

import pytest
from simulated import Refused, Simulated
from teaching import teach

import skilllab as sl
from skilllab.core.errors import SynthesisError
from skilllab.synthesis import answer, learner, match_goal, situation, synthesize

GOAL = "Buy the cheapest {} under ${}"
SHELVES = {
    "mug": [(8, 4.9), (12, 4.1), (30, 3.0)],
    "lamp": [(25, 4.8), (35, 4.0), (60, 4.4)],
    "rug": [(90, 4.9), (40, 3.1), (45, 4.0)],
    "vase": [(10, 4.9), (11, 4.0)],
    "cup": [(9, 4.0), (5, 4.0), (5, 4.5)],
    "bell": [(3, 4.0)],
    "urn": [(7, 3.0)],
}
"""Price and rating. The first mug and the first lamp are also the cheapest and the best rated."""


def shop():
    def search(query, max_price=999):
        offers = enumerate(SHELVES[query])
        return [
            {"id": f"{query[::-1]}-{price}-{at}", "price": price, "rating": rating}
            for at, (price, rating) in offers
            if price <= max_price
        ]

    schemas = {"search": {"query": {"type": "string", "enum": list(SHELVES)}}}
    return Simulated({"search": search, "add": lambda id: {"ok": True}}, ("search",), schemas)


def bought(query, budget, goal=GOAL, by_eye=False, declared=True):
    site = shop()
    found = site("search", query=query, **({} if by_eye else {"max_price": budget}))
    site("add", id=found[0]["id"])
    inputs = {"query": query, "budget": budget} if declared else {}
    return site.demo(goal.format(query, budget), **inputs)


def buys(skill, **inputs):
    site = shop()
    result = site.run(skill, inputs)
    added = [arguments["id"] for _, arguments in site.writes]
    return (result.code, *added) if isinstance(result, sl.SkillLabError) else added[0]


@pytest.mark.parametrize("by_eye", [(False, False), (True, True), (True, False)])
@pytest.mark.parametrize("queries", [("mug", "lamp"), ("bell", "urn")])
def test_the_goal_settles_what_two_demonstrations_cannot(queries, by_eye):
    demos = [bought(q, b, by_eye=eye) for q, b, eye in zip(queries, (20, 40), by_eye, strict=True)]
    skill = synthesize(demos, "buy")
    assert not skill.questions
    assert buys(skill, query="rug", budget=100) == "gur-40-1"
    assert buys(skill, query="rug", budget=30) == ("no_match",)
    assert buys(skill, query="cup", budget=30) == "puc-5-1", "of two that tie, the first listed"


def test_one_demonstration_with_a_goal_is_enough():
    assert buys(synthesize([bought("mug", 20, by_eye=True)]), query="rug", budget=50) == "gur-40-1"


def test_rivals_become_a_question_and_stop_a_run_only_where_they_differ():
    skill = synthesize([bought("mug", 20, ""), bought("lamp", 40, "")], "buy")
    (question,) = skill.questions
    assert len(question.choices) == 3 and "differ" in question.settle
    assert buys(skill, query="vase", budget=50) == "esav-10-0"
    assert buys(skill, query="rug", budget=100) == ("ambiguous",)
    cheapest = next(at for at, text in enumerate(question.choices) if "lowest price" in text)
    answered = answer(skill, question, cheapest)
    assert not answered.questions and answered.version != skill.version
    assert buys(answered, query="rug", budget=100) == "gur-40-1"
    with pytest.raises(sl.SkillLabError, match="not a choice"):
        answer(skill, question, 3)
    with pytest.raises(sl.SkillLabError, match="does not ask"):
        answer(answered, question, 0)


def test_an_input_that_nothing_uses_is_asked_about():
    demos = [bought(query, 50) for query in ("mug", "lamp")]
    colours = zip(demos, ("red", "blue"), strict=True)
    skill = synthesize(
        [d.model_copy(update={"inputs": d.inputs | {"colour": c}}) for d, c in colours]
    )
    assert "No step uses {colour}" in skill.questions[0].text
    assert buys(skill, query="rug", budget=50, colour="green") == ("ambiguous",)
    assert buys(answer(skill, 0, 0), query="rug", budget=50, colour="green") == "gur-40-1"


def test_inputs_are_inferred_from_arguments_and_from_goals():
    plain = synthesize(
        [bought("mug", 20, "", declared=False), bought("lamp", 40, "", declared=False)]
    )
    assert plain.input_schema["required"] == ["query", "max_price"]
    assert plain.input_schema["properties"]["query"]["enum"] == list(SHELVES)
    by_eye = [bought(*asked, by_eye=True, declared=False) for asked in (("mug", 20), ("lamp", 40))]
    skill, inputs = match_goal("Buy the cheapest rug under $30", [synthesize(by_eye)])
    assert inputs == {"query": "rug", "amount": 30} and buys(skill, **inputs) == ("no_match",)


def invited(names, urgent):
    site = Simulated({"invite": lambda name, urgent: "Done"})
    for name in names:
        site("invite", name=name, urgent=urgent)
    goal = f"Invite {' and '.join(names)}, {'at once' if urgent else 'in time'}."
    return site.demo(goal, names=names, urgent=urgent)


def test_a_list_that_nobody_declared_is_inferred():
    demos = [invited(["Ada", "Bo"], True), invited(["Cy", "Di", "Ed"], True)]
    skill = synthesize([demo.model_copy(update={"inputs": {}, "goal": ""}) for demo in demos])
    assert skill.input_schema["properties"]["names"]["type"] == "array"


def test_a_sentence_finds_its_skill_and_inputs():
    buy = synthesize([bought("mug", 20), bought("lamp", 40)], "buy")
    invite = synthesize([invited(["Ada", "Bo"], True), invited(["Cy"], False)], "invite")
    asked = match_goal("buy the cheapest Rug under $1,200.50.", [buy, invite])
    assert asked == (buy, {"query": "rug", "budget": 1200.5})
    asked = match_goal("Invite Di, Ed and Flo, in time", [buy, invite])
    assert asked == (invite, {"names": ["Di", "Ed", "Flo"], "urgent": False})
    with pytest.raises(sl.SkillLabError, match=r"No skill fits.*cheapest \{query\} under"):
        match_goal("Buy the dearest rug under $20", [buy, invite])
    with pytest.raises(sl.SkillLabError, match=r"Several skills fit.*buy, twin"):
        match_goal("Buy the cheapest rug under $20", [buy, buy.changed(name="twin")])


def test_a_sentence_may_pad_a_number():
    site = Simulated({"remind": lambda month, day: "Done"})
    site("remind", month="5", day="16")
    skill = synthesize([site.demo("Remind me on 05/16", month="5", day="16")])
    assert match_goal("Remind me on 11/03", [skill])[1] == {"month": "11", "day": "3"}


def test_the_demonstrations_show_side_by_side():
    skill = synthesize([bought("mug", 20), bought("lamp", 40)], "buy")
    marked = [[span.text for span in cell if span.varies] for cell in skill.comparison.rows[0]]
    assert marked == [["mug", "20"], ["lamp", "40"]]
    assert all(line.evidence for line in skill.lines)


def ending_with(query, tool, **arguments):
    site = Simulated(shop().tools | {tool: lambda **_: "Done"})
    site("search", query=query)
    site(tool, **arguments)
    return site.demo(query=query)


@pytest.mark.parametrize(
    ("other", "why"),
    [({"tool": "unsubscribe"}, "unsubscribe"), ({"tool": "rate", "text": "Dim"}, "argument text")],
)
def test_demonstrations_of_two_tasks_are_refused_with_the_step(other, why):
    with pytest.raises(SynthesisError, match=f"part at step 2.*{why}"):
        synthesize([ending_with("mug", "rate", text="Good"), ending_with("lamp", **other)])


def test_a_search_that_runs_out_says_so(monkeypatch):
    monkeypatch.setattr(situation, "PATIENCE", -1)
    monkeypatch.setattr(learner, "LAST_RESORT", -1)
    with pytest.raises(SynthesisError, match="budget ran out"):
        synthesize([bought("mug", 20)])


def test_a_remedy_is_applied_only_to_the_failure_that_it_was_shown_for():
    def post_office(*refusals):
        left = list(refusals)

        def send():
            if left:
                raise Refused(left.pop())
            return {"sent": True}

        return Simulated({"send": send, "top_up": lambda: {"ok": True}})

    shown = post_office("Not enough credit: 12 cents short")
    with pytest.raises(sl.ToolError):
        shown("send")
    shown("top_up")
    shown("send")
    skill = synthesize([shown.demo()])
    for refusals, tools in {
        (): ["send"],
        ("Not enough credit: 80 cents short",): ["send", "top_up", "send"],
        ("The address is unknown",): ["send"],
    }.items():
        site = post_office(*refusals)
        site.run(skill, {})
        assert [call.tool for call in site.calls] == tools


def test_an_id_inside_a_list_that_never_varied_is_a_question(lab, serve):
    url = serve(
        {
            "index.html": """<script>
      const seats = [{id: 61, price: 70}, {id: 45, price: 20}, {id: 12, price: 90}, {id: 88, price: 40}];
      const tool = (name, execute) => document.modelContext.registerTool({name, description: name, execute});
      tool("list_seats", ({most}) => seats.filter(seat => seat.price <= most));
      tool("hold", ({ids}) => ({held: ids}))</script>"""
        }
    )

    def act(page, most):
        page.call("list_seats", {"most": most})
        page.call("hold", {"ids": [45]})

    skill = teach(lab, url, act, {"most": 80}, {"most": 100})
    assert len(skill.questions) == 1
    assert lab.run(skill, {"most": 50}).output == {"held": [45]}
    assert lab.run(skill, {"most": 5}).error.code == "ambiguous"
