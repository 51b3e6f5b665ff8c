"""An applet's studio, in real JupyterLab."""

from applet_samples import GUESTS
from playwright.sync_api import expect

from widgets.jupyter import Live


def test_preview_source_and_evidence_share_one_running_applet(notebook):
    fields = GUESTS | {"css": "input { position: fixed; inset: 30% }", "suite": GUESTS["suite"][:1]}
    fields["js"] += "applet.recordsCalls = true;"
    cell = (
        f"studio = lab.studio(lab.create_applet('party', **{fields!r}))\npage = studio.page\nstudio"
    )
    live = Live(notebook, output := notebook.run(cell))
    live.record("Invite Ada", name="Ada")
    box = live.canvas.bounding_box()
    where = {"x": box["width"] * 0.35, "y": box["height"] * 0.5}
    live.canvas.click(position=where)
    notebook.type("Ad")

    live.button("Source").click()
    expect(output.get_by_role("region", name="html")).to_contain_text("<button>Invite</button>")
    live.button("logic").click()
    expect(output.get_by_role("region", name="logic")).to_contain_text("state.guests.push")
    expect(live.button("Request publication")).to_be_disabled()
    live.button("Run suite").click()
    expect(output.locator(".sl-case")).to_contain_text("a guest is kept passed")

    live.button("Preview").click()
    live.canvas.click(position=where)
    notebook.type("a\n")
    expect(live.steps.last).to_contain_text("applet_invite")
    assert notebook.value("page.state") == {"guests": ["Ada"]}
    live.stop()

    live.button("Request publication").click()
    expect(output).to_contain_text("Requested.")
    notebook.value(after="lab.approve(lab.decisions.pending[0])")
    expect(output.locator(".sl-studio > .sl-bar")).to_contain_text("published")
