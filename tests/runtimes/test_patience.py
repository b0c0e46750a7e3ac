"""What a run announces to its supervisor, and what it does about attempts that were lost."""

import json
from contextvars import copy_context
from math import pi

import cadquery as cq
import pytest

from pacdsl.compiler.instructions import CUT
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.kernel import CadQueryKernel
from pacdsl.runtimes.guards.patience import patience
from pacdsl.runtimes.kernel import watch
from pacdsl.runtimes.kernel.protocol import Call
from pacdsl.runtimes.kernel.watch import WATCH, Watch
from tests.plans import errors, run_plan

ROUNDED = "output part = fillet(box(x=20, y=20, z=10), edges(along=Z), r=2)"


def watched(text, lost=None, **more):
    """The report, and the limit of each attempt that had one, by its key."""
    announced = []
    context = copy_context()
    context.run(WATCH.set, Watch(lost, announce=announced.append, **more))
    report = context.run(run_plan, text)
    return report, {attempt.key: attempt.seconds for attempt in reversed(announced) if attempt and attempt.seconds}


def test_a_rescue_follows_a_lost_attempt():
    last, *_ = watched(ROUNDED)[1]
    report, _ = watched(ROUNDED, {last: None})
    assert report["outputs"][0]["volume"] == pytest.approx(4000 - 40 * (4 - pi))
    assert report["trace"][-1]["rescues"]


def test_a_step_gives_up_after_three_losses_and_other_steps_go_on():
    class Everything(dict):
        def __contains__(self, key):
            return key.startswith(node) and key.split()[1] not in ("detour", "why")

        def __missing__(self, key):
            asked.append(key)

    asked, node = [], next(iter(watched(ROUNDED)[1])).split()[0]
    report, _ = watched(f"{ROUNDED}\noutput other = box(x=1, y=2, z=3) + box(x=1, y=2, z=4)", Everything(any=None))
    (error,) = errors(report)
    assert (error["code"], len(asked)) == ("blend-failed", 3)
    assert "smaller size" not in error["hint"]
    assert report["outputs"][-1]["volume"] == pytest.approx(8)


@pytest.mark.parametrize(
    "large",
    [
        "drill(box(x=100, y=100, z=5), d=2, at=grid(15, 15, dx=5, dy=5))",
        "revolve(rect(u=4..5, v=1), pitch=2, angle=7200deg)",
    ],
)
def test_many_faces_or_many_control_points_get_longer(large):
    small, longer = (
        next(iter(watched(f"output part = {shape} & rotate(box(x=9, y=9, z=-1..3), 5deg, axis=X)")[1].values()))
        for shape in ("sphere(r=5)", large)
    )
    assert small < 7 < 15 < longer


def test_lost_attempts_use_up_the_time_of_their_operation():
    text = "output part = sphere(r=5) & box(x=9, y=9, z=-1..3)"
    first, *_ = watched(text)[1]
    report, limits = watched(text, {first: 4.0})
    assert report["ok"]
    assert (
        max(seconds for key, seconds in limits.items() if key.split()[0] == first.split()[0])
        <= 8 - 4 - watch.RESTART_SECONDS
    )
    (error,) = errors(watched(text, {first: 9.0})[0])
    assert "--timeout" in error["hint"]


def test_a_slow_step_leaves_less_time_for_its_own_part_and_no_other():
    slow, *_ = watched(ROUNDED)[1]
    later = f"{ROUNDED} & sphere(r=12)\noutput other = box(x=9, y=9, z=9) & sphere(r=5)"
    usual, hurried = (watched(later, lost)[1] for lost in (None, {slow: 3.0}))
    cuts = [key for key in usual if key in hurried and key.endswith("None") and usual[key] > 5]
    assert min(hurried[key] for key in cuts) < 3.5 < 5 < max(hurried[key] for key in cuts)


def test_an_attempt_that_was_stopped_early_is_tried_again_when_it_has_more_time():
    first, *_ = watched(ROUNDED)[1]
    assert not watched(ROUNDED, {first: 0.3})[0]["trace"][-1].get("rescues")


def test_a_slow_failure_is_passed_on_and_not_repeated(monkeypatch):
    monkeypatch.setattr(watch, "_SLOW_SECONDS", -1)
    announced = []
    first = Watch(announce=announced.append)
    with pytest.raises(Fault), first.attempt("one", "do it"):
        raise Fault("shell-failed", "its faces don't meet", place=(1, 2, 3))
    with first.attempt("two", "do it"):
        again = Watch(failed=json.loads(json.dumps(announced[-1].failed)))
    with pytest.raises(Fault, match="don't meet") as raised, again.attempt("one", "do it"):
        pytest.fail("it was tried again")
    assert raised.value.place == (1, 2, 3)


def test_a_slow_result_that_fails_its_check_at_once_is_a_slow_failure(monkeypatch):
    now, announced = [0.0], []
    monkeypatch.setattr(watch.Stopwatch, "seconds", property(lambda stopwatch: now[0]))
    timed = Watch(announce=announced.append)
    with timed.attempt("one", "do it"):
        now[0] = 3.0
    now[0] = 0.0
    with pytest.raises(Fault), timed.attempt("one", "do it"):
        raise Fault("blend-failed", "its faces don't meet")
    with timed.attempt("two", "do it"):
        assert announced[-1].failed["one"][0] == 3


def test_an_attempt_has_no_longer_than_the_one_that_it_is_part_of():
    announced = []
    timed = Watch(announce=announced.append)
    with timed.attempt("outer", "do it", 0.05), timed.attempt("inner", "do part of it", 60):
        assert timed.left <= 0.05
        assert announced[-1].seconds == watch.RESTART_SECONDS
        with pytest.raises(Fault, match="do part of it within"):
            while True:
                timed.keep_time()


def test_many_simple_tools_are_not_a_small_part():
    ball = OcctBody(cq.Solid.makeSphere(1), "solid")
    few, many = (patience(CadQueryKernel(), Call(CUT, "solid", (ball,) * count, {})) for count in (3, 72))
    assert few == 1 and many > 10
