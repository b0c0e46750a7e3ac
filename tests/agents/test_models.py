import threading
import time

import httpx2
import pytest

from pacdsl.agents import models, runs
from pacdsl.agents.models import Models, Server
from pacdsl.agents.settings import Settings
from pacdsl.dsl.codes import explain
from pacdsl.dsl.diagnostics import Fault
from tests.agents.scripted import KEY, PLATE, Script, call, events_of, failure, plan, reply, text_of, tools, verdict

pytestmark = pytest.mark.usefixtures("small_pictures")
THOUGHT = {"type": "thinking", "thinking": "Hm. " * 60, "signature": "c2lnbmVk"}
# As llama.cpp's server words them.
NO_IMAGES = {"code": 500, "type": "server_error", "message": "image input is not supported - hint: provide the mmproj"}
NO_ROOM = {"code": 400, "type": "exceed_context_size_error", "message": "no", "n_prompt_tokens": 14429, "n_ctx": 8192}
BEGUN = list(events_of(plan(PLATE)[1]))[:-2]
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
FAILURES = [
    ([(500, {"error": NO_IMAGES})], "model-rejected", "that takes images"),
    ([(400, {"error": NO_ROOM})], "model-context", "14429 tokens, and the context at 127.0.0.1:9 holds 8192"),
    ([(200, [{"type": "error", "error": NO_ROOM}])], "model-context", "8192"),
    ([failure(400, "this model requires data retention")], "model-rejected", "30-day"),
    ([(200, BEGUN)] * 3, "model-unreachable", "broke off"),
    ([(200, [*BEGUN, OVERLOADED])] * 3, "model-unreachable", "Overloaded"),
    ([(200, BEGUN[3:])], "model-nonsense", "not a model's reply"),
    ([reply(THOUGHT, stop="max_tokens")], "model-truncated", "--effort"),
    ([failure(401, f"bad key {KEY}")], "model-key", "bad key [the key]"),
    ([failure(429)] * 3, "model-rate-limit", "rate limit"),
    ([failure(529)] * 3, "model-unreachable", "overloaded"),
    ([httpx2.ConnectError("down")] * 3, "model-unreachable", "127.0.0.1:9 can't be reached"),
    ([httpx2.ReadTimeout("slow")], "model-unreachable", "in time"),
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
    monkeypatch.setattr(models, "_FIRST_WAIT_SECONDS", 0.0)


@pytest.mark.parametrize("before", [[], [plan(PLATE)]], ids=["planner", "critic"])
@pytest.mark.parametrize(("replies", "code", "words"), FAILURES)
def test_each_failure_is_named_and_the_work_kept(tmp_path, before, replies, code, words):
    script = Script(*before, *replies)
    outcome = runs.solve("a plate", tmp_path, "no-vision", script.around())
    (problem,) = outcome.problems
    assert (outcome.status, problem.code, script.replies) == ("stopped", code, [])
    assert words in f"{problem.message} {problem.hint}"
    assert explain(code)
    assert outcome.saved.exists()
    assert not before or (tmp_path / "plan.pac").read_text().endswith(PLATE)


def test_a_stumble_is_forgiven(tmp_path):
    script = Script(
        *(failure(429), reply("```pac\nplan", stop="max_tokens"), reply("Sure!"), plan(PLATE)),
        *(reply("Looks good."), tools(call("verdict", decision="continue")), verdict()),
    )
    told = []
    assert runs.solve("a plate", tmp_path, "no-vision", script.around(tell=told.append)).ok
    assert sum("asking again" in news for news in told) == 5
    assert "cut off" in text_of(script.requests[2])
    assert "scores: Field required" in text_of(script.requests[-1])


def test_the_stand_ins_stream_is_one_that_the_sdk_reads():
    import anthropic

    _, sent = reply(THOUGHT, "é" * 200, call("measure", expressions=["volume(plate)"] * 9), stop="tool_use")
    server = Script((200, sent)).around().server
    client = anthropic.Anthropic(base_url=server.base_url, http_client=server.http_client)
    with client.messages.stream(model="m", max_tokens=9, system=[], messages=[{"role": "user", "content": "a"}]) as got:
        message = got.get_final_message()
    assert [block.to_dict(exclude_none=True) for block in message.content] == sent["content"]


def test_thinking_goes_back_unchanged_and_the_effort_is_sent(tmp_path):
    asking = reply(THOUGHT, THOUGHT | {"thinking": ""}, call("measure", expressions=["1"]), stop="tool_use")
    script = Script(plan(PLATE), asking, verdict())
    outcome = runs.solve("a plate", tmp_path, "no-vision", script.around(), effort="xhigh")
    assert script.requests[2]["messages"][1]["content"] == asking[1]["content"]
    assert {(sent["max_tokens"], sent["output_config"]["effort"]) for sent in script.requests} == {(128_000, "xhigh")}
    assert (outcome.ok, outcome.tokens) == (True, 3 * 1110)


def test_a_model_that_allows_less_is_asked_for_less_from_then_on(tmp_path):
    refusal = failure(400, "max_tokens: 128000 > 64000, which is the maximum allowed number of output tokens for m")
    script, told = Script(refusal, reply("Sure!"), plan(PLATE), verdict()), []
    assert runs.solve("a plate", tmp_path, "no-vision", script.around(tell=told.append)).ok
    assert [sent["max_tokens"] for sent in script.requests] == [128_000, 64_000, 64_000, 128_000]
    assert any("allows no reply of 128,000" in news for news in told)
    assert not any("output_config" in sent for sent in script.requests)


def test_a_critic_that_takes_no_images_is_told_of_no_vision(tmp_path):
    script = Script(plan(PLATE), (500, {"error": NO_IMAGES}))
    assert "--no-vision" in runs.solve("a plate", tmp_path, "full", script.around()).problems[0].hint


@pytest.mark.parametrize("stopped", [False, True])
def test_an_endless_reply_is_reported_and_ended_and_not_asked_for_again(monkeypatch, stopped):
    told, calls, stop, closed = [], [], threading.Event(), threading.Event()

    def endless():
        try:
            yield from list(events_of(reply(THOUGHT)[1]))[:3]
            while True:
                time.sleep(0.02)
                yield {"type": "ping"}
        finally:
            closed.set()

    def tell(news):
        told.append(news)
        if stopped and "thinking" in news:
            stop.set()

    monkeypatch.setattr(models, "_NEWS_SECONDS", 0.0)
    script = Script(lambda: (200, endless()))
    with script.serving() as address, pytest.raises(Fault) as raised:
        asker = Models(Settings(reply_timeout=60 if stopped else 2), Server(address), calls, tell=tell, stop=stop)
        asker.ask("planner", "system", [{"role": "user", "content": "a plate"}])
    assert raised.value.code == "cancelled" if stopped else "--reply-timeout" in raised.value.hint
    assert closed.wait(30) and len(script.requests) == 1
    assert "Planner, still thinking after" in told[-1] and calls[0].input_tokens == 100


def test_a_local_server_may_leave_out_usage_and_streaming(tmp_path):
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
