import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pacdsl.runtimes.worker.pool import Pool
from tests.runtimes.worker.support import is_gone, only_diagnostic, spinner

pytestmark = pytest.mark.usefixtures("stand_in")


def test_twenty_callers_each_get_their_own_answer_from_two_workers():
    with Pool(2) as pool, ThreadPoolExecutor(20) as threads:
        reports = list(threads.map(pool.run, [{"plan": str(number), "source": "sleep 0.01"} for number in range(20)]))
    assert [report["request"]["plan"] for report in reports] == [str(number) for number in range(20)]
    assert len({report["pid"] for report in reports}) <= 2


@pytest.mark.parametrize("patience", [0, 0.2])
def test_runs_go_on_side_by_side_and_spare_workers_can_be_shed(tmp_path, patience):
    with Pool(4, patience=patience) as pool, ThreadPoolExecutor(2) as threads:
        assert not pool.workers
        reports = list(threads.map(pool.run, [{"source": f"meet {tmp_path}", "timeout": 20}] * 2))
        pool.shrink()
        assert sorted(is_gone(report["pid"]) for report in reports) == [False, True]


def test_a_patient_pool_reuses_a_worker_that_is_soon_free():
    with Pool(4, patience=60) as pool, ThreadPoolExecutor(4) as threads:
        assert len({report["pid"] for report in threads.map(pool.run, [{"source": "sleep 0.05"}] * 4)}) == 1


def test_a_crash_costs_only_its_own_run():
    with Pool(2) as pool, ThreadPoolExecutor(4) as threads:
        reports = threads.map(pool.run, [{"source": source} for source in ("", "segfault", "", "")])
        assert [report["ok"] for report in reports] == [True, False, True, True]


def test_waiting_and_running_can_both_be_cancelled(tmp_path):
    cancel = threading.Event()
    with ThreadPoolExecutor(2) as threads:
        with Pool(1) as pool:
            running = threads.submit(pool.run, {"source": f"spin {tmp_path / 'pid'}"})
            pid = spinner(tmp_path / "pid")
            waiting = threads.submit(pool.run, {}, None, cancel)
            cancel.set()
            assert only_diagnostic(waiting.result(20))["code"] == "cancelled"
            assert not is_gone(pid)
        assert only_diagnostic(running.result(20))["code"] == "cancelled"
        assert is_gone(pid)
