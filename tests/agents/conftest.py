import pytest
from providers import StandIn

from skilllab.sites.market import script

DESK = """<title>Desk</title><p id=note></p><script>
window.log = [];
window.add = (name, properties, execute, more = {}) => document.modelContext.registerTool({
  name, description: `Does ${name}.`, inputSchema: {type: "object", properties}, ...more,
  execute: (input) => { log.push([name, input]); return execute(input) } });
add("echo", {text: {type: "string"}}, ({text}) => ({text}));
</script>"""


@pytest.fixture
def stand_in(start_server):
    def make(*replies, provider="openai", **options):
        return StandIn(start_server, provider, replies, **options)

    return make


@pytest.fixture
def desk(show):
    """A page with the tool `echo`, a function `add` that offers more, and a `log` of calls."""
    return show(DESK, sandbox=True)


@pytest.fixture(scope="module")
def lessons(lab):
    demos = []
    for query, budget in script.LESSONS:
        with lab.open("market", seed=1) as page:
            demos.append(script.demonstrate(page, query, budget, by="tools"))
    return demos


@pytest.fixture(scope="module")
def buying(lab, lessons):
    return lab.synthesize(lessons, name="buy-cheapest")


@pytest.fixture
def market(lab):
    with lab.open("market", seed=1, sandbox=True) as page:
        yield page
