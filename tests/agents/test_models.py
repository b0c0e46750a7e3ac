import httpx2
import pytest

from pacdsl.agents import runs
from pacdsl.agents.models import Server
from pacdsl.agents.settings import Settings
from pacdsl.dsl.codes import explain
from pacdsl.dsl.diagnostics import Fault
from tests.agents.scripted import KEY, PLATE, Script, call, failure, plan, reply, text_of, tools, verdict

pytestmark = pytest.mark.usefixtures("small_pictures")
FAILURES = [
    ([failure(401, f"bad key {KEY}")], "model-key", "bad key [the key]"),
    ([failure(429)] * 3, "model-rate-limit", "rate limit"),
    ([failure(529)] * 3, "model-unreachable", "overloaded"),
    ([httpx2.ConnectError("down")] * 3, "model-unreachable", "127.0.0.1:9 can't be reached"),
    ([httpx2.ReadTimeout("slow")] * 3, "model-unreachable", "in time"),
    ([failure(404, "model: nope")], "model-rejected", "model: nope"),
    ([failure(400, "prompt is too long")], "model-context", "too long"),
    ([reply("...", stop="model_context_window_exceeded")], "model-context", "too long"),
    (
        [reply(stop="refusal", stop_details={"type": "refusal", "explanation": "Not that."})],
        "model-refused",
        "Not that.",
    ),
    ([reply(f"```pac\n{PLATE}```", verdict()[1]["content"][0], stop="max_tokens")] * 3, "model-truncated", "cut off"),
    ([reply("I like turtles.")] * 3, "model-nonsense", "I like turtles."),
    ([reply()] * 3, "model-nonsense", "no usable"),
    ([reply(call("verdict", decision="maybe"), stop="schema_enforcement_failed")] * 3, "model-nonsense", "no usable"),
    ([(200, b"<html>Sign in</html>")], "model-nonsense", "not a model's reply"),
    ([(200, {"choices": []})], "model-nonsense", "not a model's reply"),
    ([(200, {"content": [{"type": "text", "text": None}]})], "model-nonsense", "not a model's reply"),
]


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("anthropic._base_client.INITIAL_RETRY_DELAY", 0.0)


@pytest.mark.parametrize("before", [[], [plan(PLATE)]], ids=["planner", "critic"])
@pytest.mark.parametrize(("replies", "code", "words"), FAILURES)
def test_each_failure_is_named_and_the_work_kept(tmp_path, before, replies, code, words):
    script = Script(*before, *replies)
    outcome = runs.solve("a plate", tmp_path, "no-vision", script.around())
    (problem,) = outcome.problems
    assert (outcome.status, problem.code, script.replies) == ("stopped", code, [])
    assert words in problem.message
    assert explain(code)
    assert outcome.saved.exists()
    assert not before or (tmp_path / "plan.pac").read_text().endswith(PLATE)


def test_a_stumble_is_forgiven(tmp_path):
    script = Script(
        *(failure(429), reply("```pac\nplan", stop="max_tokens"), reply("Sure!"), plan(PLATE)),
        *(reply("Looks good."), tools(call("verdict", decision="continue")), verdict()),
    )
    assert runs.solve("a plate", tmp_path, "no-vision", script.around()).ok
    assert "cut off" in text_of(script.requests[2])
    assert "scores: Field required" in text_of(script.requests[-1])


def test_a_local_server_may_leave_out_usage(tmp_path):
    script = Script((200, {"content": plan(PLATE)[1]["content"]}))
    assert runs.solve("a plate", tmp_path, "one-shot", script.around()).ok


def test_the_budget_stops_a_call_before_it_is_made(tmp_path):
    costly = plan(PLATE)
    costly[1]["usage"]["output_tokens"] = 19_000
    script = Script(costly)
    outcome = runs.solve("a plate", tmp_path, "no-vision", script.around(), budget=25_000)
    assert script.requests[0]["max_tokens"] < 20_000
    assert (outcome.problems[0].code, outcome.plan) == ("token-budget", PLATE)
    assert "20,100 of the budget of 25,000" in outcome.problems[0].message
    assert runs.resume(outcome.saved, Script(verdict()).around(), budget=100_000).ok


@pytest.mark.parametrize("key", ["", "  ", "clé", "two\nlines"])
def test_without_a_key_nothing_starts(tmp_path, monkeypatch, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    with pytest.raises(Fault) as raised:
        runs.solve("a plate", tmp_path, around=Script().around())
    assert (raised.value.code, list(tmp_path.iterdir())) == ("model-key", [])


@pytest.mark.parametrize("address", ["127.0.0.1:9", "ftp://127.0.0.1", "http://", "http://127.0.0.1:port", "http://[1"])
def test_an_address_that_is_no_url_is_refused(tmp_path, address):
    script = Script()
    around = script.around(server=Server(address, script.around().server.http_client))
    assert "not an http" in runs.solve("a plate", tmp_path, around=around).problems[0].message


def test_models_are_settings(monkeypatch):
    monkeypatch.setenv("PACDSL_CRITIC_MODEL", "local")
    assert (Settings().critic_model, Settings(critic_model="other").critic_model) == ("local", "other")


def test_the_default_models_are_ones_that_the_sdk_knows():
    from typing import get_args

    from anthropic.types import Model

    assert {Settings().planner_model, Settings().critic_model} <= set(get_args(get_args(Model)[0]))
