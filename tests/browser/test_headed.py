"""A real window, used through the X server as a person would use it."""

import pytest
from waiting import eventually
from x_server import display, needs_x_server, xdotool  # noqa: F401

import skilllab as sl

pytestmark = [needs_x_server, pytest.mark.usefixtures("display")]
ADDRESS_BAR = "[screenX + outerWidth / 2, screenY + 64].map(Math.round).map(String)"
ON_SCREEN = """selector => {
  const box = document.querySelector(selector).getBoundingClientRect();
  const top = screenY + outerHeight - innerHeight;
  return [screenX + box.x + box.width / 2, top + box.y + box.height / 2].map(Math.round).map(String);
}"""


def test_a_demonstration_in_a_headed_window_replays_headless(tmp_path, start_server):
    form = """<style>* { font-size: 40px }</style>
      <form action=done.html><label>Name <input name=name></label><button>Save</button></form>"""
    server = start_server({"index.html": "Home", "form.html": form, "done.html": "<h1>Saved</h1>"})
    with sl.Lab(tmp_path) as lab:
        page = lab.open(server.url, headed=True)
        with page.record(inputs={"name": "Ada"}) as recording:
            xdotool("mousemove", *page.evaluate(ADDRESS_BAR), "click", "1")
            xdotool("type", f"{server.url}form.html\n")
            eventually(lambda: page.url == f"{server.url}form.html")
            page.screenshot()  # a page takes input once it has been painted
            xdotool("mousemove", *page.evaluate(ON_SCREEN, "input"), "click", "1", "type", "Ada")
            xdotool("mousemove", *page.evaluate(ON_SCREEN, "button"), "click", "1")
            eventually(lambda: "done" in page.url)
        assert [str(step) for step in recording.demo.steps] == [
            'goto "/form.html"',
            'fill textbox "Name" "Ada"',
            'click button "Save"',
        ]
        assert lab.run(lab.synthesize([recording.demo]), {"name": "Bo"}).ok
    assert "GET /done.html?name=Bo" in server.requests
