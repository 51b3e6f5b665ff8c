"""The site in docs/sites.md, run as it stands."""

from manual.pages import ROOT, blocks


def test_the_example_site_records_calls_and_restores_its_state(lab, show):
    [site] = [block.text for block in blocks(ROOT / "docs/sites.md") if block.language == "html"]
    page = show(site)
    with page.record(inputs={"name": "Ada"}) as recording:
        page.fill("Guest", "Ada")
        page.click("Invite")
    assert [str(step) for step in recording.demo.steps] == ['invite(name="Ada")']

    page.restore({"guests": ["Grace"]})
    run = lab.run(lab.synthesize([recording.demo], name="invite"), {"name": "Alan"}, page=page)
    assert run.ok
    assert page.state == {"guests": ["Grace", "Alan"]}
    assert page.evaluate("document.querySelector('output').textContent") == "Grace, Alan"
