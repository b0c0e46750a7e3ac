"""Children may change how soon the answers come, and nothing else."""

import os
import signal
import sys
import time

import cadquery as cq
import psutil
import pytest

import pacdsl.runtimes.occt  # noqa: F401
from pacdsl.runtimes.kernel import parallel
from pacdsl.runtimes.kernel.parallel import forked_map

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def two_idle_cores(monkeypatch):
    monkeypatch.setattr(parallel, "idle_cores", lambda: 0 if parallel._is_child else 2)
    before = psutil.Process().children()
    yield
    assert set(psutil.Process().children()) <= set(before)


def slow_square(number):
    time.sleep(0.02)
    return number**2, os.getpid()


def test_long_work_is_shared_and_comes_back_in_order():
    squares, processes = zip(*forked_map(slow_square, range(30)), strict=True)
    assert squares == tuple(number**2 for number in range(30))
    assert processes[0] == os.getpid()
    assert len(set(processes)) > 1


def test_quick_work_and_a_busy_machine_get_no_child(monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert forked_map(abs, [-1, 2]) == [1, 2]
    monkeypatch.setattr(parallel, "idle_cores", lambda: 0)
    assert forked_map(abs, [-1, 2, -3], seconds=9) == [1, 2, 3]


@pytest.mark.parametrize(
    "mishap",
    [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: time.sleep(99), lambda: 1 / 0, lambda: lambda: 0],
    ids=["crash", "hang", "error", "unpicklable"],
)
def test_what_a_child_fails_at_is_done_by_its_parent(mishap, monkeypatch):
    monkeypatch.setattr(parallel, "_PATIENCE_SECONDS", 0.1)
    parent = os.getpid()
    found = forked_map(lambda number: slow_square(number) if os.getpid() == parent else mishap(), range(6), seconds=9)
    assert found == [(number**2, parent) for number in range(6)]


def test_the_first_error_is_raised():
    def refuse(number):
        time.sleep(0.05)
        if number:
            raise ValueError(f"item {number}")

    with pytest.raises(ValueError, match="item 1"):
        forked_map(refuse, range(9), seconds=9)


def test_a_child_cannot_write_to_its_parents_pipes():
    reading, writing = os.pipe()
    processes = forked_map(lambda number: os.write(writing, b"x") and slow_square(number)[1], range(12), seconds=9)
    assert len(os.read(reading, 99)) <= processes.count(os.getpid()) + 1 < 12
    os.close(reading)
    os.close(writing)


def test_a_child_can_use_the_kernels_threaded_algorithms():
    def cut(side):
        time.sleep(0.1)
        return cq.Solid.makeBox(side, 9, 9).cut(cq.Solid.makeBox(1, 1, 1)).Volume(), os.getpid()

    cut(2)
    volumes, processes = zip(*forked_map(cut, [2, 3, 4], seconds=9), strict=True)
    assert volumes == pytest.approx([161, 242, 323])
    assert len(set(processes)) > 1
