"""Watching an agent, in real JupyterLab."""

from playwright.sync_api import expect
from providers import StandIn, call

LAMP = """<script>document.modelContext.registerTool({name: "light", description: "Lights it.",
  execute() { document.documentElement.style.background = "red" }})</script>"""


def test_a_run_is_watched_and_stopped_while_its_cell_waits(notebook, show, start_server):
    live = show(LAMP, sandbox=True)
    notebook.value(
        after="page.add_protocols(sl.Protocol('dawn', 'Wakes.', 'Go.', ['light', 'ring']))"
    )
    entry = notebook.tab.locator(".sl-item[value=skill_dawn]")
    expect(entry.locator(".sl-badge")).to_have_text(["protocol", "missing ring"])

    url = StandIn(start_server, "openai", [call("skill_dawn"), call("light")]).url
    agent = f"sl.Agent(sl.OpenAICompatible('stand-in', '{url}v1'), max_steps=10**6)"
    output = notebook.start(f"lab.run({agent}, 'Light it', page=page)")
    bar = notebook.tab.get_by_role("region", name="Run", exact=True)
    expect(bar).to_contain_text("light()")
    live.shows(255, 0, 0)
    live.button("Stop run").click()
    expect(output).to_contain_text("The run was stopped")
    expect(output.get_by_role("heading", name="skill_dawn")).to_be_visible()
    expect(bar).to_be_hidden()
