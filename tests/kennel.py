"""A small site whose data is on its server, and skills for it and for Market."""

import json
import uuid

from teaching import teach

from skilllab.sites.market import script

PAGE = """<!doctype html><title>Kennel</title><h1>Kennel</h1>
<table><tr><th>Dog<th>Fed<th></tr>%s</table><a href="/about.html">About</a>"""
ROW = """<tr><td>%(dog)s<td>%(fed)s<td><form method=post action=/feed>
<input type=hidden name=dog value=%(dog)s><button>Feed</button></form></tr>"""
TOOLS = """<!doctype html><title>Kennel</title><h1>Kennel</h1><script>
const tool = (name, readOnlyHint, execute) => document.modelContext.registerTool({
  name, description: name, annotations: {readOnlyHint}, execute, inputSchema: {type: "object"}});
tool("list_dogs", true, async () => (await fetch("/dogs")).json());
tool("feed", false, async ({id}) => {
  const reply = await fetch("/feed", {method: "POST", body: new URLSearchParams({dog: id})});
  if (!reply.ok) throw new Error(await reply.text());
  return {fed: id};
});
</script>"""


class Kennel:
    """`/` has forms and no tools; `/tools.html` has tools."""

    def __init__(self, start_server):
        self.meals = dict.fromkeys(("Bruno", "Fido", "Luna", "Rex", "Skye"), 0)
        self.server = start_server(
            {
                "index.html": self._page,
                "tools.html": TOOLS,
                "about.html": "<h1>About</h1>",
                "dogs": lambda _: json.dumps({"dogs": [{"id": dog} for dog in self.meals]}),
                "feed": self._feed,
            }
        )
        self.url = self.server.url

    def _page(self, _):
        return PAGE % "".join(ROW % {"dog": dog, "fed": n} for dog, n in self.meals.items())

    def _feed(self, request):
        if request.form["dog"] not in self.meals:
            return 404, {}, "No such dog"
        self.meals[request.form["dog"]] += 1
        return 303, {"Location": "/"}, ""

    def teach(self, lab, site=None):
        def feed(page, dog):
            page.click("Feed", within=dog)

        return teach(lab, site or self.url, feed, {"dog": "Fido"}, {"dog": "Rex"})


def shopper(lab, by="tools", name=None):
    """Market's skill, with its questions answered. Both demonstrations are on one page."""
    with lab.open("market", seed=1) as page:
        demos = [script.demonstrate(page, *lesson, by=by) for lesson in script.LESSONS]
    skill = lab.synthesize(demos, name=name or f"buy-{uuid.uuid4().hex[:8]}")
    while skill.questions:
        skill = lab.answer(skill, 0, 0)
    return skill


def reworded(skill, old, new):
    """With one word of its program replaced."""
    program = skill.program.model_dump_json()
    assert f'"{old}"' in program
    return skill.edited(json.loads(program.replace(f'"{old}"', f'"{new}"')))
