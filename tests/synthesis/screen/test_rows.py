"""Tables, cards and values as the outputs of a skill."""

import pytest
from person import Person

import skilllab as sl

STOCK = """<label>Find <input oninput="draw(value)"></label><div id=out></div><script>
  const stock = [["Red mug", "$4"], ["Red jug", "$9"], ["Blue mug", "$5"], ["Vase", "$20"]];
  const draw = (query) => {
    const found = stock.filter(([name]) => name.includes(query));
    out.innerHTML = %s;
  };
  draw("");
</script>"""
TABLE = """`<table><tr><th><th>Name<th>Price` + (found.map(([name, price]) =>
  `<tr><td><input type=checkbox><td>${name}<td>${price}`).join("") ||
  `<tr><td colspan=3>Nothing found`)"""
CARDS = """found.map(([name, price]) => `<div class=card><p class="font-bold Name">${name}</p>
  <p class="d-flex Price">${price}</p><button>Buy</button></div>`).join("") ||
  `<div class=blank><p>Nothing found</p><p>Try another word</p></div>`"""


def taught(lab, url, act, *lessons):
    demos = []
    for inputs in lessons:
        with lab.open(url) as page, page.record(inputs=inputs) as recording:
            act(Person(page), recording, **inputs)
        demos.append(recording.demo)
    return lab.synthesize(demos, save=False)


@pytest.mark.parametrize(
    ("rows", "if_none"),
    [(TABLE, ([], None)), (CARDS, (None, "target_missing"))],
    ids=["table", "cards"],
)
def test_a_text_in_one_row_marks_them_all(lab, serve, rows, if_none):
    def act(person, recording, query):
        person.fill("input", query)
        assert len(recording.read_rows("Red mug")) == 2

    url = serve({"index.html": STOCK % rows})
    skill = taught(lab, url, act, {"query": "Red"}, {"query": "mug"})
    assert lab.run(skill, {"query": "Vase"}).output == [{"Name": "Vase", "Price": "$20"}]
    run = lab.run(skill, {"query": "Lamp"})
    assert (run.output, run.error and run.error.code) == if_none


def test_a_text_outside_any_list_marks_no_rows(show):
    with show("<h1>Stock</h1>").record() as recording:
        with pytest.raises(sl.StepError, match="in no table or list"):
            recording.read_rows("Stock")
        recording.read("Stock")


def test_a_value_that_was_the_same_when_taught_is_still_read_afresh(lab, serve):
    html = """<label>Ticket <input oninput="state.textContent = value == 3 ? 'shut' : 'open'"></label>
      <dl><dt>State<dd id=state><dt>Project<dd>open</dl>"""

    def act(person, recording, ticket):
        person.fill("input", ticket)
        recording.read("State", name="state")

    skill = taught(lab, serve({"index.html": html}), act, {"ticket": "1"}, {"ticket": "2"})
    assert lab.run(skill, {"ticket": "3"}).output == {"state": "shut"}
