"""A login's tokens, and secrets that a run was not given, stay out of prompts and records."""

from asking import Errand
from providers import call

import skilllab as sl

COOKIE, STORED, QUERY, SECRET, ID = (f"{kind}-0123456789abcdef" for kind in "vwxyz")
ACCOUNT = f"""<p>{SECRET}</p><script>
localStorage.app = JSON.stringify({{accessToken: "{STORED}", project: "{ID}"}});
document.modelContext.registerTool({{name: "me", description: "Who is signed in.",
  annotations: {{readOnlyHint: true}}, execute: () => ({{a: document.cookie, b: localStorage.app}})}});
</script>"""
SIGN_IN = """<label>Name <input id=who></label><label>Password <input type=password></label>
<button onclick="document.cookie = `user=${who.value}`">Sign in</button>"""


def test_what_a_site_echoes_of_a_login_is_masked(tmp_path, start_server, monkeypatch):
    monkeypatch.setenv("SKILLLAB_SECRET_PIN", SECRET)
    server = start_server({"index.html": (200, {"Set-Cookie": f"sessionid={COOKIE}"}, ACCOUNT)})
    with sl.Lab(tmp_path) as lab, lab.open(f"{server.url}?token={QUERY}") as page:
        page.save_login("work")
        with page.record() as recording:
            assert COOKIE in page.call("me")["a"]
        agent = Errand(lab, start_server, page, call("me"))
        run, prompt = agent.run, agent.fake.heard[-1].wire
    for text in (prompt, repr(run.model_dump()), repr(recording.demo.model_dump())):
        assert ID in text and not any(each in text for each in (COOKIE, STORED, SECRET))
    assert QUERY not in prompt and QUERY in recording.demo.start.path


def test_signing_in_as_another_does_not_take_over_a_saved_login(lab, serve):
    url = serve({"index.html": SIGN_IN})
    for name, login in (("clerk", None), ("boss", "clerk")):
        with lab.open(url, login=login) as page:
            page.fill("Name", name)
            page.fill("Password", f"{name}'s password")
            page.click("Sign in")
            if not login:
                page.save_login(name)
    with lab.open(url, login="clerk") as page:
        assert page.evaluate("document.cookie") == "user=clerk"
