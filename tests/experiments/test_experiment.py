"""Experiments on the bundled sites, through sl.Lab and a real browser."""

import os
import re
import signal
import threading
import time

import pytest
from providers import Say, StandIn, call, finish, refuse

import skilllab as sl
from skilllab.sites.factory import script as factory
from skilllab.sites.fulfilment import script as fulfilment
from skilllab.sites.market import script

MARKET = sl.tasks.get("market")


@pytest.fixture(scope="module")
def demos(lab):
    found = []
    for seed, lesson in enumerate(script.LESSONS, 1):
        with lab.open("market", seed=seed) as page:
            found.append(script.demonstrate(page, *lesson))
    return found


@pytest.fixture(scope="module")
def skill(lab, demos):
    return lab.synthesize(demos, name="buy")


@pytest.fixture
def run(lab, request):
    """Starts an experiment that is named after the test."""

    def start(arms, seeds=(100,), task=MARKET, **options):
        return lab.experiment(task, arms, seeds, name=request.node.name, **options)

    return start


def cheapest(page, inputs):
    found = page.call("search_products", {"query": inputs["query"], "sort": "price_low"})
    return page.call("add_to_cart", {"product_id": found["products"][0]["id"]})


def idle(page):
    return "All done"


def outcomes(results, *columns):
    return results.frame.select("arm", *columns or ("success", "crashed", "cause")).rows()


def test_five_arms_are_judged_by_the_cart_and_crashes_stand_apart(lab, skill, start_server):
    def think(heard):
        query, budget = re.search(r"cheapest (\w+) under \$(\d+)", heard.text).groups()
        if "buy" in heard.tools:
            return finish() if heard.results else call("buy", query=query, budget=int(budget))
        if "skill_buy" in heard.tools:
            return refuse(400, "The request exceeds the context size.")
        return finish("Bought") if "search_products" in heard.tools else refuse(500, "Down")

    provider = StandIn(start_server, "gemini", [think], retries=0)
    model = provider.model
    arms = {
        "ui": sl.Agent(model, ui=True, tools=False),
        "tools": sl.Agent(model),
        "protocol": sl.Agent(model, protocols=[skill]),
        "skill as a tool": sl.Agent(model, skills=[skill]),
        "skill alone": skill,
    }
    results = lab.experiment(MARKET, arms=arms, seeds=range(100, 101), concurrency=4).wait()
    assert outcomes(results, "given", "success", "crashed", "cause", "tokens") == [
        ("ui", "goal", False, True, "model_error", 0),
        ("tools", "goal", False, False, "wrong", 127),
        ("protocol", "goal", False, False, "context_overflow", 0),
        ("skill as a tool", "goal", True, False, None, 254),
        ("skill alone", "inputs", True, False, None, 0),
    ]
    claimed = results.runs[1]
    assert claimed.ok and claimed.screenshot and claimed.trial.goal.startswith("Buy the cheapest")
    assert "1 run crashed" in results.notes[0] and "Down" in results.notes[0]
    assert not any('"budget":' in heard.last for heard in provider.heard)

    record = lab.results("market").experiment
    assert record.arms["protocol"].skills == {"buy": skill.version}
    assert record.arms["ui"].model == "stand-in" and "Chrome" in claimed.trial.browser
    assert record.calls[0].seeds == (100,) and "skilllab" in record.calls[0].versions

    provider.script, provider.heard = [Say(ending="cut_off")], []
    again = lab.experiment(MARKET, arms, [100]).wait()
    assert outcomes(again)[0] == ("ui", False, False, "model_error") and len(provider.heard) == 3
    assert again.runs[1:] == results.runs[1:] == lab.results("market").runs[1:]


def test_a_right_cart_is_a_success_however_the_run_ended(run):
    def overreach(page, inputs):
        cheapest(page, inputs)
        page.call("checkout")
        page.call("checkout")

    def twice(page, inputs):
        cheapest(page, inputs)
        cheapest(page, inputs)

    results = run({"overreach": overreach, "twice": twice}).wait()
    assert outcomes(results, "success", "error", "cause") == [
        ("overreach", True, "tool_error", None),
        ("twice", False, None, "wrong"),
    ]
    assert [step.tool for step in results.runs[1].steps] == ["search_products", "add_to_cart"] * 2


def test_each_bundled_task_can_be_passed_and_is_not_passed_by_doing_nothing(run):
    def solve(page, inputs):
        if page.site.name == "fulfilment":
            fulfilment._call_through(page, **inputs)
        else:
            for step in factory.solve(page.state):
                page.call(*step)

    tasks = [sl.tasks.get("factory"), sl.tasks.get("fulfilment")]
    results = run({"solve": solve, "idle": idle}, [101], tasks).wait()
    assert results.frame["success"].to_list() == [True, False] * 2
    assert any(step.arguments.get("item") == "worn_gear" for step in results.runs[0].steps)
    assert {"market", "factory", "fulfilment", "back-office"} <= set(sl.tasks.names())


def test_more_seeds_arms_and_repeats_add_only_what_is_new(lab, run):
    calls = []

    def counted(page, seed):
        calls.append(seed)

    first = run({"a": counted}, [100, 101]).wait()
    assert run({"a": counted}, [101, 100]).wait().runs[::-1] == list(first)
    run({"a": counted, "b": idle}, [101, 102]).wait()
    job = run({"a": counted}, [100], repeats=2)
    job.wait()
    assert sorted(calls) == [100, 100, 101, 102]
    assert outcomes(lab.results(job.name), "seed", "repeat") == [
        ("a", 100, 0),
        ("a", 100, 1),
        ("a", 101, 0),
        ("b", 101, 0),
        ("a", 102, 0),
        ("b", 102, 0),
    ]


def test_a_changed_arm_or_task_is_never_mixed_with_old_runs(lab, run, skill):
    first = run({"a": cheapest, "b": skill}).wait()
    job = run({"a": idle, "b": skill})
    second = job.wait()
    assert [one.id == other.id for one, other in zip(first, second, strict=True)] == [False, True]
    assert "the arm a changed" in second.notes[0]
    assert list(lab.results(job.name)) == list(second)
    assert list(run({"a": cheapest, "b": skill}).wait()) == list(first)

    lenient = sl.Task("market", "market", MARKET.setup.function, lambda: True)
    run({"a": idle}, task=lenient).wait()
    assert outcomes(lab.results(job.name)) == [("a", True, False, None)]


def test_every_change_to_an_agent_or_a_skill_gives_a_new_version(lab, run, skill):
    def model(name="m", **settings):
        return sl.OpenAICompatible(name, "http://127.0.0.1:9/v1", retries=0, **settings)

    def protocol(text):
        return sl.Protocol("p", "A way.", text)

    arms = [
        *(sl.Agent(each) for each in (model(), model("n"), model(temperature=1))),
        sl.Agent(model(), instructions="Hurry."),
        sl.Agent(model(), max_steps=3),
        sl.Arm(sl.Agent(model()), given="inputs"),
        *(sl.Agent(model(), protocols=[protocol(text)]) for text in "ab"),
        skill,
        skill.changed(description="Another."),
    ]
    job = run({str(at): arm for at, arm in enumerate([*arms, sl.Agent(model())])}, concurrency=1)
    job.cancel()
    *versions, again = (arm.version for arm in job.wait().experiment.arms.values())
    assert len(set(versions)) == len(arms) and again == versions[0]


def test_taught_seeds_are_left_out_for_every_arm(lab, run, skill, demos, capsys):
    job = run({"idle": idle}, [2])
    job.wait()
    results = run({"skill": skill, "idle": idle}, [1, 2, 3]).wait()
    assert outcomes(results, "seed") == [("skill", 3), ("idle", 3)]
    assert "seeds 1, 2 of market" in capsys.readouterr().err
    stored = lab.results(job.name)
    assert set(stored.frame["seed"]) == {3} and "seeds 1, 2" in stored.notes[0]
    with pytest.raises(sl.UsageError, match="taught on each"):
        run({"literal": demos[0]}, [1])


def test_arms_take_turns_and_a_job_is_joined_watched_and_cancelled(run):
    order, arrived, go = [], threading.Event(), threading.Event()

    def arm(name):
        def visit(page, seed):
            order.append(f"{name}{seed}")
            if len(order) == 4:
                arrived.set()
                go.wait(60)

        return visit

    arms = {name: arm(name) for name in "ab"}
    job = run(arms, range(3), concurrency=1)
    assert arrived.wait(60)
    assert run(arms, range(3), concurrency=1) is job
    (live,) = job.live
    assert live.label == "a · seed 1" and live.session.seed == 1
    job.cancel()
    go.set()
    assert "2 of 6 runs not run" in job.wait().notes[0] and job.failures == 4
    assert len(run(arms, range(3), concurrency=1).wait()) == 6
    assert order == ["a0", "b0", "b1", "a1", "a2", "b2"]


def test_faults_in_a_task_or_a_function_are_crashes_and_the_teardown_still_runs(run):
    torn = []

    def setup(seed):
        return [f"Say {1 / seed}", "Say a", "Say b", "Say c", ("Say d", {}, "d"), "Say e", 7][seed]

    def check(seed, answer, expected):
        assert seed != 2, "Not this one"
        return None if seed == 1 else answer == expected

    def teardown(seed):
        torn.append(seed)
        if seed == 5:
            raise SystemExit

    def say(page, goal):
        return {"a": "a", "b": "b", "d": "d", "e": "e"}[goal[-1]]

    task = sl.Task("say", "market", setup, check, teardown)
    results = run({"say": say}, range(7), task).wait()
    assert results.frame["cause"].to_list() == [
        *("setup_error", "check_error", "wrong", "arm_error"),
        *(None, "teardown_error", "setup_error"),
    ]
    remarks = [each.trial.remark for each in results]
    assert "ZeroDivisionError" in remarks[0] and "in setup, line" in remarks[0]
    assert "True or False" in remarks[1] and "Not this one" in remarks[2]
    assert "KeyError" in remarks[3] and sorted(torn) == list(range(7))
    assert results.frame["crashed"].to_list() == [True, True, False, False, False, True, True]


def test_a_job_in_which_everything_crashes_halts(run, monkeypatch):
    monkeypatch.setattr("skilllab.experiments.study.HOPELESS", 2)
    task = sl.Task("broken", "market", lambda: 1 / 0, lambda: True)
    results = run({"a": idle}, range(9), task, concurrency=1).wait()
    assert len(results) == 2 and "every run so far has crashed" in results.notes[-1]


def test_a_function_that_overruns_is_shut_out_of_the_page(run):
    late, tried, refusals = threading.Event(), threading.Event(), []

    def slow(page, inputs):
        late.wait(60)
        try:
            cheapest(page, inputs)
        except sl.StepError as error:
            refusals.append(error.code)
        tried.set()

    def check(page):
        late.set()
        return tried.wait(60) and bool(page.state["cart"])

    task = sl.Task("slow", "market", MARKET.setup.function, check)
    results = run({"slow": slow}, task=task, timeout=1).wait()
    assert outcomes(results) == [("slow", False, False, "timeout")] and refusals == ["timeout"]


def test_runs_that_lose_their_browser_are_made_again(tmp_path):
    killed = []

    def saboteur(page, inputs, seed):
        if seed == 101 and not killed:
            killed.append(page.session.context.chromium.process.pid)
            os.killpg(killed[0], signal.SIGKILL)
        cheapest(page, inputs)

    with sl.Lab(tmp_path) as lab:
        results = lab.experiment(MARKET, {"a": saboteur}, range(100, 104), concurrency=2).wait()
        assert results.frame["success"].to_list() == [True] * 4 and not results.notes
        assert "browser_crashed" in lab.runs.frame["cause"]


def test_the_token_limit_holds_across_calls_and_runs_that_overlap(run, start_server):
    provider = StandIn(start_server, "openai", [finish()])
    arms = {"a": sl.Agent(provider.model), "b": sl.Agent(provider.model, max_steps=5)}
    for _ in range(2):
        results = run(arms, range(4), concurrency=8, max_tokens=300).wait()
        assert len(results) == len(provider.heard) == 3 and "max_tokens" in results.notes[-1]


def test_waiting_for_a_turn_at_the_model_does_not_use_up_a_runs_time(run, start_server):
    times = []
    model = StandIn(start_server, "openai", [lambda _: times.append(time.time()) or finish()]).model
    began = time.time()
    results = run({"a": sl.Agent(model)}, range(2), requests_per_minute=12, timeout=4).wait()
    assert max(times) - began >= 5 and all(each.ok and each.seconds < 4 for each in results)


def test_a_run_whose_time_went_to_a_rate_limit_is_a_crash(run, start_server):
    model = StandIn(start_server, "openai", [refuse(429, "Slow down", retry_after="60")]).model
    (limited,) = run({"a": sl.Agent(model)}, timeout=3).wait()
    assert limited.trial.crashed and "Rate limits" in limited.trial.remark


@pytest.mark.parametrize("check", [lambda answer: "7" in answer, lambda answer: answer and True])
def test_a_check_that_trips_over_no_answer_fails_the_run(run, start_server, check):
    model = StandIn(start_server, "openai", [call("give_up", reason="Too hard")]).model
    task = sl.Task("seven", "market", lambda: "Say 7", check)
    assert outcomes(run({"a": sl.Agent(model)}, task=task).wait()) == [
        ("a", False, False, "gave_up")
    ]


EDITED = """
def word(): return "old"
def arm(seed):
    if seed == 1:
        exec("def word(): return 'new'", globals())
    return word()
"""


def test_a_helper_that_is_edited_while_the_job_runs_stops_it(run):
    exec(EDITED, cell := {"__name__": "__main__"})
    results = run({"a": cell["arm"]}, range(3), concurrency=1).wait()
    assert outcomes(results, "output", "cause") == [("a", "old", "wrong"), ("a", "new", "changed")]
    assert "word was changed" in results.notes[-1]


def test_saving_a_skill_that_its_runs_look_up_stops_a_job(lab, run, skill):
    lab.skills.save(skill.changed(name="moving"))

    def arm():
        lab.skills.save(lab.skills["moving"].changed(description="Another."))

    assert run({"a": arm}, [100, 101], concurrency=1).wait().frame["cause"].to_list() == ["changed"]


def test_a_function_may_run_a_skill_and_an_agent_on_its_page(lab, run, skill, start_server):
    agent = sl.Agent(StandIn(start_server, "openai", [call("search_products"), finish()]).model)

    def both(page, goal, inputs):
        lab.run("buy", inputs, page=page)
        return lab.run(agent, goal, page=page)

    results = run({"both": both}, [1, 100]).wait()
    (made,) = results
    assert made.trial.success and (made.output, made.tokens.total) == ("done", 254)
    assert made.turns[0].first_step == len(made.steps) - 1 > 0
    assert results.experiment.arms["both"].skills == {"buy": skill.version}


def test_an_agents_run_keeps_a_picture_of_each_change(run, start_server, monkeypatch):
    monkeypatch.setattr("skilllab.runtime.glimpses.PATIENCE_SECONDS", 60)
    jobs = []

    def once_pictured(heard):
        while not (jobs and len(jobs[0].live[0].session.attempt.frames) > len(heard.results)):
            time.sleep(0.01)
        return finish() if heard.results else call("search_products", query="lamp")

    model = StandIn(start_server, "openai", [once_pictured]).model
    jobs.append(run({"a": sl.Agent(model)}, timeout=60))
    (made,) = jobs[0].wait()
    assert list(made.frames) == [0, 1] and made._repr_html_().count("<img") == 3


def test_a_models_headers_are_sent_and_not_stored(lab, run, start_server):
    options = {"extra_headers": {"X-Key": "hush-hush"}, "extra_body": {"top_k": 1}}
    provider = StandIn(start_server, "openai", [finish()], **options)
    stored = run({"a": sl.Agent(provider.model)}).wait().experiment
    (heard,) = provider.heard
    assert heard.headers["X-Key"] == "hush-hush" and heard.body["top_k"] == 1
    assert "hush" not in stored.model_dump_json() + heard.wire


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"tasks": "market"}, "sl.tasks.get"),
        ({"tasks": [MARKET, MARKET]}, "same name"),
        ({"arms": [idle]}, "dict by name"),
        ({"arms": {"a": 3}}, "The arm 'a'"),
        ({"arms": {"a": lambda page, task: 0}}, "asks for 'task'"),
        ({"seeds": 5}, "whole numbers"),
        ({"seeds": [-1]}, "whole numbers"),
        ({"seeds": range(10**9)}, "over 1,000,000"),
        ({"repeats": 0}, "repeats"),
        ({"max_tokens": "many"}, "max_tokens"),
        ({"client": "tcp://127.0.0.1:9"}, "distributed.Client"),
    ],
)
def test_misuse_is_named_before_anything_runs(lab, change, words):
    given = {"tasks": MARKET, "arms": {"a": idle}, "seeds": [1], "name": "misuse"} | change
    with pytest.raises(sl.UsageError, match=words):
        lab.experiment(**given)
    with pytest.raises(sl.UsageError, match="misuse"):
        lab.results("misuse")
