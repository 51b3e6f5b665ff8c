"""The examples in docs/sites.md, run as they stand."""

import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "sites.md").read_text("utf-8")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_the_example_site_records_calls_and_restores_its_state(lab, show):
    page = show(examples("html")[0])
    with page.record(inputs={"name": "Ada"}) as recording:
        page.fill("Guest", "Ada")
        page.click("Invite")
    assert [str(step) for step in recording.demo.steps] == ['invite(name="Ada")']

    page.restore({"guests": ["Grace"]})
    run = lab.run(lab.synthesize([recording.demo], name="invite"), {"name": "Alan"}, page=page)
    assert run.ok
    assert page.state == {"guests": ["Grace", "Alan"]}
    assert page.evaluate("document.querySelector('output').textContent") == "Grace, Alan"


def test_the_example_of_a_script_is_right(lab):
    names = {"lab": lab}
    exec(examples("python")[-1], names)
    with names["page"] as page:
        assert len(page.state["cart"]) == 1
