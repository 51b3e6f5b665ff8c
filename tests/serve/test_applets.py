from applet_samples import GUESTS


def test_a_client_builds_an_applet_and_cannot_break_what_is_published(lab, call):
    assert "applet.render" in call("get_applet_guide")["guide"]
    typo = GUESTS["logic"].replace("guests.push", "gests.push")
    assert "At actions[0]" in call("create_applet", name="party", actions=[{}])["error"]["message"]
    call("create_applet", name="party", **GUESTS | {"logic": typo, "suite": GUESTS["suite"][1:]})
    failed = call("run_applet_suite", applet="party")
    assert failed["status"] == "failed" and "logic:3:" in failed["cases"][0]["reason"]
    assert call("request_applet_publish", applet="party")["error"]["field"] == "applet"

    assert call("get_applet_source", applet="party", part="logic")["logic"] == typo
    mend = {"part": "logic", "old": "gests", "new": "guests"}
    mended = call("revise_applet", applet="party", edits=[mend], replace={"suite": GUESTS["suite"]})
    assert call("run_applet_suite", applet="party")["status"] == "passed"
    asked = call("request_applet_publish", applet="party")
    assert call("list_applets")["applets"][0]["published_version"] is None
    lab.approve(asked["request_id"])
    assert call("await_action_decision", request_id=asked["request_id"])["status"] == "done"

    # Dropping the case that a revision breaks does not get it through.
    careless = {"part": "logic", "old": "state.guests.includes(name)", "new": "false"}
    kept = call("get_applet_source", applet="party")["suite"][:1]
    call("revise_applet", applet="party", edits=[careless], replace={"suite": kept})
    assert call("run_applet_suite", applet="party")["regressions"] == ["nobody is invited twice"]
    refusal = call("request_applet_publish", applet="party")["error"]["message"]
    assert "nobody is invited twice" in refusal
    assert call("list_applets")["applets"][0]["published_version"] == mended["version"]


def test_a_persons_applet_is_revised_only_with_their_leave(lab, call, monkeypatch):
    monkeypatch.setattr("skilllab.trust.desk.WAIT_SECONDS", 0)
    call("create_applet", name="notes", html="The client's")
    mine = lab.revise_applet("notes", html="Mine")
    for tool, arguments, decide in (
        ("create_applet", {"name": "notes", "html": "Theirs"}, lab.reject),
        ("revise_applet", {"applet": "notes", "replace": {"html": "Theirs"}}, lab.approve),
    ):
        assert call(tool, **arguments)["status"] == "pending"
        card = lab.decisions.next()
        assert "-Mine" in card.diff and lab.applets["notes"] == mine
        decide(card)
    assert lab.applets["notes"].html == "Theirs"
