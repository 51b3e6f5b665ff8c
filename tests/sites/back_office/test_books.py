import pytest
from asking import Errand
from providers import call

import skilllab as sl
from skilllab.sites.back_office import script


@pytest.fixture
def office(lab):
    with lab.open("back-office", seed=1) as page:
        yield page


def test_its_own_suite_passes(lab):
    report = lab.verify("back-office")
    assert report.ok, report.reason
    assert report.cases[0].name == "order to cash"


def test_seeded_books_balance_and_have_work_to_do(lab, office):
    with lab.open("back-office", seed=1) as again, lab.open("back-office", seed=2) as other:
        assert again.state == office.state != other.state
        for books in (office.state, other.state):
            waiting = [o for o in books["orders"].values() if o["status"] == "allocated"]
            assert sum(not books["customers"][o["customer_id"]]["hold"] for o in waiting) >= 4
            assert 3 <= len(script.overdue(books)) <= 6
            for sku, product in books["stock"].items():
                lines = [line for order in waiting for line in order["lines"] if line["sku"] == sku]
                assert (
                    product["on_hand"] >= product["allocated"] == sum(x["quantity"] for x in lines)
                )


def test_an_agents_hold_shows_before_and_after_and_a_rejection_reaches_it(
    lab, office, start_server
):
    hold, before = call("applet_place_credit_hold", customer_id="C-101"), office.state
    errand = Errand(lab, start_server, office, hold, hold)
    request = lab.decisions.next(60)
    assert list(map(str, request.changes)) == ["Acme Ltd · hold · false → true"]
    assert office.state == before
    lab.reject(request, "They paid this morning.")
    request = lab.decisions.next(60)
    assert "They paid this morning." in errand.fake.heard[1].last
    assert office.state == before
    lab.approve(request)
    assert errand.run.ok
    assert office.state["customers"]["C-101"]["hold"] is True


def test_a_lease_covers_three_shipments_and_not_the_fourth(lab, office, start_server):
    orders = office.call("applet_list_orders", {"status": "allocated"})["orders"]
    ids = [order["order_id"] for order in orders if not order["customer_hold"]][:4]
    shipments = (call("applet_ship_order", order_id=each) for each in ids)
    errand = Errand(lab, start_server, office, *shipments)
    lab.lease(lab.decisions.next(60), writes=3)
    fourth = lab.decisions.next(60)
    assert fourth.arguments == {"order_id": ids[3]}
    lab.reject(fourth, "Enough.")
    assert "Enough." in errand.told[3]
    statuses = [office.state["orders"][each]["status"] for each in ids]
    assert statuses == ["shipped"] * 3 + ["allocated"]


@pytest.mark.parametrize("by", ["ui", "tools"])
def test_a_taught_skill_chases_every_overdue_invoice_on_unseen_data(lab, by):
    demos = []
    for seed in script.LESSONS:
        with lab.open("back-office", seed=seed) as page:
            demos.append(script.demonstrate(page, by))
    skill = lab.synthesize(demos, name=f"chase-by-{by}")
    arms = {"skill": skill, "idle": lambda page: None}
    job = lab.experiment(sl.tasks.get("back-office"), arms, seeds=[100, 101], name=skill.name)
    outcomes = job.wait().frame.select("arm", "success").rows()
    assert sorted(outcomes) == [("idle", False)] * 2 + [("skill", True)] * 2


def test_the_other_tasks_can_be_done_by_hand(lab):
    def ship(page):
        page.click("Orders")
        for order in page.call("applet_list_orders", {"status": "allocated"})["orders"]:
            page.click("Ship", within=order["order_id"])  # one is refused for a hold

    def hold(page, inputs):
        page.click("Customers")
        page.click("Place hold", within=inputs["customer"])
        page.fill("Reason", inputs["reason"])
        page.click("Save")

    for arm in (ship, hold):
        task = sl.tasks.get(f"back-office/{arm.__name__}")
        results = lab.experiment(task, {"hand": arm, "idle": lambda page: None}, seeds=[3]).wait()
        assert dict(results.frame.select("arm", "success").rows()) == {"hand": True, "idle": False}
