import pytest

from pacdsl.runtimes.worker.process import Worker
from tests.runtimes.worker.support import only_diagnostic

pytestmark = pytest.mark.usefixtures("stand_in")


def test_a_crash_or_a_spin_costs_only_its_attempt_and_only_once():
    request = {"source": "try segfault, spin, spin, nothing"}
    with Worker() as worker:
        first, second = worker.run(request), worker.run(request)
    assert first["tried"] == [
        "the kernel crashed when it tried to do it",
        "the kernel couldn't do it within 0.2 s",
        "the kernel couldn't do it within 0.2 s",
        "done",
    ]
    assert second == first


def test_time_without_the_processor_does_not_count():
    with Worker() as worker:
        assert worker.run({"source": "try sleep 0.8"})["tried"] == ["done"]


def test_a_longer_timeout_tries_again_for_longer():
    with Worker() as worker:
        worker.run({"source": "try spin"})
        assert worker.run({"source": "try spin", "timeout": 600})["tried"] == ["the kernel couldn't do it within 0.4 s"]


def test_starting_again_does_not_put_off_the_timeout():
    with Worker() as worker:
        report = worker.run({"source": "try " + "sleep 0.2, segfault, " * 20 + "nothing", "timeout": 1})
    assert only_diagnostic(report)["code"] == "timeout"
