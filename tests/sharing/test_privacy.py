"""What never leaves, and what leaves only when asked for."""

import pytest
from shared_files import all_text, files_in, public_skill
from stored import START, a_demo, a_run

from skilllab.core.action import Action
from skilllab.core.tool import Call
from skilllab.sharing.scrub import Scrub

ACCOUNT = """<title>Bank</title><h1>Welcome, Ada Quillfeather</h1><p>Balance 73,914.22</p>
<label>Note <input></label><button onclick="done.textContent = 'Saved'">Save</button><p id=done role=status></p>
<script>document.cookie = "sid=c00kie5ecretV4lue"; localStorage.jwt = "st0redT0kenV4lue"</script>"""
PRIVATE = ("Quillfeather", "quillfeather", "73,914")
NEVER = ("c00kie5ecretV4lue", "st0redT0kenV4lue", "l1nkT0kenV4lue")


def test_a_signed_in_page_stays_behind_unless_asked_for(new_lab, serve, tmp_path):
    lab, url = new_lab(), serve({"index.html": ACCOUNT}) + "?access_token=l1nkT0kenV4lue"
    with lab.open(url) as page:
        page.save_login("bank")
        with page.record("Leave a note", {"note": "hello"}) as recording:
            page.fill("Note", "hello")
            page.click("Save")
    skill = lab.synthesize([recording.demo], name="note")
    assert lab.run(skill, {"note": "again"}).ok

    exported = lab.export(tmp_path / "plain")
    text = all_text(exported.path)
    assert not [word for word in (*PRIVATE, *NEVER, str(tmp_path)) if word in text]
    assert not [name for name in files_in(exported.path) if name.endswith(".jpg")]
    assert "1 demonstration, 1 skill, 1 run made while signed in" in repr(exported)

    asked = lab.export(tmp_path / "whole", private=True)
    text = all_text(asked.path)
    assert "Quillfeather" in text and not [word for word in NEVER if word in text]
    assert asked.manifest.demos[0].frames and "What signed-in pages showed" in repr(asked)

    theirs = new_lab()
    loaded = theirs.load(exported)
    assert "page.save_login('bank')" in loaded.notes[0] and loaded.demos[0]._repr_html_()
    with theirs.open(url) as page:
        page.save_login("bank")
    assert theirs.run("note", {"note": "from a teammate"}).ok
    assert theirs.verify("note", allow_writes=True).ok


def test_secrets_tokens_and_paths_leave_no_kind_of_file(new_lab, tmp_path, monkeypatch):
    lab, upload = new_lab(), "/mnt/shared drive/june.pdf"
    lab.secrets["pin"] = 'hün"ter 22'
    monkeypatch.setenv("SKILLLAB_SECRET_KEY", "from-the-environment")
    result = {
        "next": "https://ada:pw12@shop.example/pay?sig=abc123&page=2",
        "refresh_token": "r3fr3shr3fr3sh",
        "said": 'The pin hün"ter 22 and from-the-environment',
    }
    steps = (
        Call(tool="pay", arguments={}, result=result),
        Action(verb="upload", value=upload, downloads=[str(lab.path / "downloads/bill.pdf")]),
    )
    lab.demos.save(a_demo(steps=steps, inputs={"file": upload}))
    lab.skills.save(public_skill(start=START.model_copy(update={"path": "/?api_key=k3y&a=1"})))
    lab.workspace.runs.add(clean := a_run())
    lab.workspace.runs.add(a_run(steps=steps, inputs={"file": upload}))
    for name, value in result.items():
        lab.workspace.runs.add(a_run(output={name: value}))
    lab.workspace.runs.add(a_run(output=f"Cannot open {tmp_path}/a.txt"))
    exported = lab.export(tmp_path / "out")
    text = all_text(exported.path)
    leaks = ("ter 22", "the-environment", "pw12", "abc123", "r3fr3sh", "k3y", "/mnt", str(tmp_path))
    assert not [word for word in leaks if word in text]
    assert all(word in text for word in ("page=2", "june.pdf", "bill.pdf"))
    assert "start of find" in repr(exported)
    (theirs := new_lab()).load(exported)
    assert theirs.runs.runs[0] == clean and len(list(theirs.runs)) == 6


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("/cb#id_token=abc&state=DE", "/cb#id_token=«token»&state=DE"),
        ("/cb?code=4f9a8b7c6d5e4f3a", "/cb?code=«token»"),
        ("/a;jsessionid=0AB1?x=1", "/a;jsessionid=«token»?x=1"),
        ("/go?next=%2Fa%3Ftoken%3Dabc", "/go?next=%2Fa%3Ftoken%3D«token»"),
        ("/f?t=Zk81hQp0sLx7Vb2Nm4Rt9c", "/f?t=«token»"),
        ("/reset-password/9f8e7d6c5b4a39281706/", "/reset-password/«token»/"),
        (
            "/in?user[token]=abc&a%5Bpassword%5D=z",
            "/in?user[token]=«token»&a%5Bpassword%5D=«token»",
        ),
        ("https://ada:p@ss@shop.example/x", "https://shop.example/x"),
        (
            "//hooks.chat.example/services/T0/B0/Zk81hQp0sLx7Vb2N",
            "//hooks.chat.example/services/T0/B0/«token»",
        ),
        ("/webhooks/123456789012345678/Zk81hQp0sLx7Vb2N", "/webhooks/123456789012345678/«token»"),
        ("Authorization: Basic YWRhOmh1bnRlcjIy", "Authorization: Basic «token»"),
        ("No file /usr/lib/Acme, Inc (2026)/June bill.pdf.", "No file June bill.pdf."),
        ("Copy /usr/lib/a.txt to /usr/bin/b.txt", "Copy a.txt to b.txt"),
        ("See /usr/lib/a.txt and/or the rest", "See a.txt and/or the rest"),
        ("Bearer abcd.efgh.ijkl", "Bearer «token»"),
        ("open file:///srv/notes/a.txt now", "open a.txt now"),
        (r"C:\Users\Ada L\bill.pdf", "bill.pdf"),
        *(
            (kept, kept)
            for kept in (
                "/shop?code=DE&key=price&seed=12&q=mug",
                "/orders/9f8e7d6c5b4a39281706?order_id=9f8e7d6c5b4a39281706",
                "/home/feed/today",
                "https://example.com/usr/bin",
                "/search?token={token}",
            )
        ),
    ],
)
def test_what_counts_as_a_token_or_a_local_path(text, left):
    assert Scrub({}).text(text) == left


@pytest.mark.parametrize(
    "sent", ["Quill+%FC%80%26%231078%3B", "Quill \ufffd\ufffd&#1078;"], ids=["address", "field"]
)
def test_a_password_that_a_page_sent_in_windows_1252(sent):
    assert Scrub({"Quill ü€ж": "password"}).text(sent) == "«password»"
