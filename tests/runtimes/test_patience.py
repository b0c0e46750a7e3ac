"""What a run announces to its supervisor, and what it does about attempts that were lost."""

from contextvars import copy_context
from math import pi

import pytest

from pacdsl.runtimes.kernel.watch import WATCH, Watch
from tests.plans import errors, run_plan

ROUNDED = "output part = fillet(box(x=20, y=20, z=10), edges(along=Z), r=2)"


def watched(text, lost=None):
    """The report, and the limit of each attempt that had one, by its key."""
    announced = []
    context = copy_context()
    context.run(WATCH.set, Watch(lost, announce=announced.append))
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
    assert small < 7 < 30 < longer
