import json
import re

import pytest
from applet_samples import GUESTS, KEPT, ONCE, fresh_name, guest_list, publish
from providers import Say, StandIn, data

import skilllab as sl
from skilllab.applets.author import guide

TYPO = GUESTS["logic"].replace("state.guests.push", "state.gests.push")


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"logic": "\nexport function invite( {{"}, r"logic:2:\d+: SyntaxError"),
        ({"logic": "export const guests = () => [];"}, r"export a function invite\(state, input\)"),
        ({"logic": TYPO}, r"logic:3:\d+: TypeError: Cannot read properties of undefined"),
        ({"js": "\n\nconst = 1;"}, r"js:3:\d+: SyntaxError"),
        ({"js": GUESTS["js"] + "\nnowhere();"}, r"js:3:1: ReferenceError: nowhere is not defined"),
        ({"js": GUESTS["js"].replace('"invite"', '"add"')}, 'there is no action "add"'),
        ({"html": GUESTS["html"] + "\n<script>\nconfirm()</script>"}, r"html:4:\d+: .*no confirm"),
        ({"html": GUESTS["html"] + "<img src='http://127.0.0.1:1/a.png'>"}, "has no network"),
    ],
)
def test_errors_come_back_with_their_place(lab, fields, fault):
    report = lab.verify(guest_list(lab, suite=[KEPT], **fields))
    assert report.status == "failed"
    assert re.search(fault, report.reason), report.reason


def test_publishing_needs_a_passing_suite_with_a_restart(lab):
    applet = guest_list(lab, suite=[ONCE])
    assert lab.verify(applet).ok
    with pytest.raises(sl.UsageError, match="restart"):
        lab.request_publish(applet)
    forgetful = "document.forms[0].onsubmit = () => list.append(document.forms[0][0].value);"
    applet = lab.revise_applet(applet, js=forgetful, suite=[KEPT])
    with pytest.raises(sl.UsageError, match="not been verified"):
        lab.request_publish(applet)
    [case] = lab.verify(applet).cases
    assert [finding.status for finding in case.findings] == ["passed"] * 4 + ["failed"]
    with pytest.raises(sl.UsageError, match="a guest is kept"):
        lab.request_publish(applet)


def test_an_edit_voids_a_request_and_there_is_a_way_back(lab):
    first = publish(lab, guest_list(lab, suite=[KEPT]))
    second = lab.revise_applet(first, [{"part": "html", "old": "<p", "new": "<h2>Party</h2><p"}])
    assert lab.verify(second).ok
    request = lab.request_publish(second)
    assert "+<h2>Party</h2>" in request.diff
    lab.revise_applet(second, css="p { color: red }")
    with pytest.raises(sl.SkillLabError, match="edited after it was verified"):
        lab.approve(request)
    publish(lab, lab.revise_applet(second))
    lab.approve(lab.revert(first.name))
    assert lab.publication(first).live.version == first.version
    lab.revoke(first)
    with lab.open(first) as page:
        page.call("applet_invite", {"name": "Ada"})
    assert lab.applet_state(first) is None


def test_an_edit_must_match_one_place(lab):
    with pytest.raises(sl.UsageError, match=r"edits\[0\].old.*stands 2 times in html"):
        lab.revise_applet(guest_list(lab), [{"part": "html", "old": "label>", "new": ""}])


def test_the_guides_example_passes_its_own_suite(lab):
    example = json.loads(guide().partition("Example:")[2])
    report = lab.verify(lab.create_applet(**example))
    assert (report.ok, report.notes) == (True, ())


def test_a_model_is_told_what_failed_and_mends_it(lab, start_server):
    taken = guest_list(lab).name
    first = GUESTS | {"name": taken, "logic": TYPO, "suite": [KEPT]}
    replies = [data(first | {"actions": [{}]}), data(first), data({"logic": GUESTS["logic"]})]
    provider = StandIn(start_server, "openai", replies)
    applet = lab.draft_applet("A guest list", model=provider.model)
    assert "At actions[0]" in provider.heard[1].last
    assert "logic:3:" in provider.heard[2].last
    assert (applet.name, applet.logic) == (f"{taken}-2", GUESTS["logic"])
    assert lab.applets[applet.name] == applet
    assert applet.authorship.tokens.total == 3 * 127
    assert "Try 3: its suite passed." in applet._repr_html_()
    lab.reject(lab.request_publish(applet))


def test_a_model_revises_only_so_often(lab, start_server):
    provider = StandIn(start_server, "openai", [data(GUESTS | {"logic": TYPO, "suite": [KEPT]})])
    with pytest.warns(UserWarning, match="does not pass"):
        applet = lab.draft_applet("A guest list", fresh_name(), model=provider.model, revisions=1)
    assert (len(provider.heard), applet.logic) == (2, TYPO)
    silent = StandIn(start_server, "openai", [Say("Sorry.")])
    with pytest.raises(sl.SynthesisError, match="nothing usable in 4 tries"):
        lab.draft_applet("A guest list", model=silent.model)
