"""Both SDKs, against a loopback server."""

import json
import socket
import subprocess
import sys
from functools import partial

import pytest
from providers import COUNTS, JSON, Say, StandIn, call, finish, refuse

import skilllab as sl


@pytest.fixture(params=["gemini", "openai"])
def either(request, stand_in):
    return partial(stand_in, provider=request.param)


def test_parallel_calls_are_all_answered_and_counts_are_the_providers(lab, desk, either):
    both = Say(calls=[("echo", {"text": "a"}), ("echo", {"text": "b"})])
    fake = either(both, Say("Both said.", counts={"input": 5, "output": 1, "total": 9}), seed=3)
    run = lab.run(sl.Agent(fake.model), "Say a and b", page=desk)
    assert (run.ok, run.output, run.model, run.replayed) == (True, "Both said.", "stand-in", False)
    results = [result.splitlines()[0] for result in fake.heard[1].results]
    assert results == ['{"text":"a"}', '{"text":"b"}']
    assert [step.caller for step in run.steps] == ["agent", "agent"]
    assert dict(run.turns[0].tokens) == COUNTS
    unknown = {"thinking": None, "cached": None}
    assert dict(run.tokens) == {"input": 105, "output": 21, "total": 136} | unknown
    assert '"seed": 3' in fake.heard[0].wire
    assert "key-for-tests" in str(fake.heard[0].headers)
    assert lab.workspace.runs.get(run.id).turns == run.turns


def test_counts_that_are_missing_are_null_and_cannot_pass_a_token_limit(lab, desk, either):
    fake = either(Say(calls=[("echo", {})], counts=None))
    run = lab.run(sl.Agent(fake.model, max_tokens=10**6), "Echo", page=desk)
    assert set(dict(run.tokens).values()) == {None}
    assert run.error.code == "limit"


def test_gemini_gets_its_thoughts_back_and_stores_nothing(lab, desk, stand_in):
    fake = stand_in(call("echo", text="a"), finish(), provider="gemini")
    assert lab.run(sl.Agent(fake.model), "Echo", page=desk).ok
    steps = fake.heard[1].body["input"]
    assert {"type": "thought", "signature": "c2lnbmVk0001"} in steps
    assert steps[-1]["call_id"] == "c1-0"
    assert fake.heard[1].body["store"] is False


def test_rate_limits_and_outages_are_waited_out_apart_from_the_latency(lab, desk, either):
    fake = either(refuse(429, "Slow down", "0.3"), refuse(503, "Busy"), finish())
    run = lab.run(sl.Agent(fake.model), "Nothing", page=desk)
    assert (run.ok, len(fake.heard), len(run.turns)) == (True, 3, 1)
    assert run.turns[0].waited >= 0.3


@pytest.mark.parametrize(
    ("reply", "code", "words", "requests"),
    [
        (refuse(503, "Busy"), "model_error", "503 after 2 retries", 3),
        (refuse(401, "Bad key-for-tests"), "model_error", "refused the key", 1),
        (refuse(404, "No such model"), "model_error", "model's name", 1),
        (refuse(400, "exceeds the available context size"), "context_overflow", "context", 1),
        (Say(ending="blocked"), "model_blocked", "blocked", 1),
        (Say(), "model_error", "empty", 3),
        (Say(calls=[("echo", {"text": "ha"})], ending="cut_off"), "model_error", "cut off", 3),
        ((200, {}, "<html>A proxy's page"), "model_error", "stand-in", None),
    ],
)
def test_a_providers_failure_is_a_result(lab, desk, either, reply, code, words, requests):
    fake = either(reply, retries=2 if requests else 0)
    run = lab.run(sl.Agent(fake.model), "Echo", page=desk)
    assert (run.error.code, run.steps, len(fake.heard)) == (code, (), requests or 1)
    assert words in run.error.message
    assert "key-for-tests" not in run.error.message


def test_a_server_that_is_down_is_named_as_that(lab, desk):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        for kind in (sl.Gemini, sl.OpenAICompatible):
            model = kind("absent", base_url=url, api_key="none", retries=0)
            assert "could not be reached" in lab.run(sl.Agent(model), "Hi", page=desk).error.message


def test_the_model_is_told_of_bad_calls_and_goes_on(lab, desk, either):
    bad = [("echo", '{"text": "unclosed'), ("echo", {"text": 3}), ("shout", {})]
    fake = either(Say(), Say(calls=bad), call("echo", text="fine"), finish())
    run = lab.run(sl.Agent(fake.model), "Echo", page=desk)
    assert run.ok
    assert desk.evaluate("log") == [["echo", {"text": "fine"}]]
    broken, mistyped, unknown = run.turns[1].errors
    assert ("JSON" in broken, "string" in mistyped, "no tool shout" in unknown) == (True,) * 3


def test_names_and_schemas_that_a_provider_refuses_are_made_plainer(lab, desk, either):
    desk.evaluate("""add("1.cart.add", {}, () => "added", {inputSchema: {type: "object",
        $defs: {size: {const: "large"}}, properties: {"item[size]": {$ref: "#/$defs/size"}}}})""")

    def strict(heard):
        name = next(name for name in heard.tools if "cart" in name)
        schema = json.dumps(heard.tools[name]["parameters"])
        if "." in name or name[0].isdigit() or "$ref" in schema or "item[" in schema:
            return refuse(400, "Invalid function declaration")
        if heard.results:
            return finish()
        return call(name, arguments_json='{"item[size]": "large"}')

    fake = either(strict)
    assert lab.run(sl.Agent(fake.model), "Add a large one", page=desk).ok
    assert desk.evaluate("log") == [["1.cart.add", {"item[size]": "large"}]]
    assert '"enum": ["large"]' in fake.heard[1].wire
    assert len(fake.heard) == 4  # what worked is remembered


def test_a_failed_interaction_is_tried_again(lab, desk, stand_in):
    failed = {"id": "i", "status": "failed", "errors": [{"code": "internal", "message": "Oops"}]}
    fake = stand_in((200, JSON, json.dumps(failed)), finish(), provider="gemini")
    assert lab.run(sl.Agent(fake.model), "Nothing", page=desk).ok


def test_recorded_replies_replay_with_no_server_and_say_so(lab, either, tmp_path):
    tape = tmp_path / "replies.jsonl"
    fake = either(call("search_products", query="mug"), finish("Six"), record=tape)
    first = lab.run(sl.Agent(fake.model, ui=True), "Count the mugs", site="market", seed=1)
    agent = sl.Agent(sl.Replay(tape), ui=True)
    again = lab.run(agent, "Count the mugs", site="market", seed=1)
    assert (again.output, again.tokens, len(fake.heard)) == ("Six", first.tokens, 2)
    assert (first.replayed, again.replayed, again.skill) == (False, True, "stand-in (replayed)")
    other = lab.run(agent, "Count the mugs", site="market", seed=2)
    assert "no reply to this prompt" in other.error.message


def test_bad_set_up_names_its_remedy(monkeypatch, tmp_path):
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    with pytest.raises(sl.SetupError, match="GEMINI_API_KEY"):
        sl.Gemini(base_url="http://127.0.0.1:9")
    with pytest.raises(sl.StoreError, match="record="):
        sl.Replay(tmp_path / "absent.jsonl")
    with pytest.raises(sl.UsageError, match="no model"):
        sl.Agent("gemini")


def test_openais_key_goes_to_no_other_server(lab, desk, stand_in, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-openai")
    fake = stand_in(finish(), api_key=None)
    assert lab.run(sl.Agent(fake.model), "Nothing", page=desk).ok
    assert "meant-for-openai" not in str(fake.heard[0].headers)


def test_importing_skilllab_imports_no_sdk():
    code = "import skilllab, sys; sys.exit(bool({'openai', 'google.genai'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_error_that_comes_with_status_200_is_retried(lab, start_server):
    late = (200, *refuse(429, "Slow down")[1:])
    model = StandIn(start_server, "openai", [late, finish()]).model
    assert lab.run(sl.Agent(model), "Look", site="market").output == "done"
