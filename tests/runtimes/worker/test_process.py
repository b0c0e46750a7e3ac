import subprocess
import sys
import threading

import psutil
import pytest

from pacdsl.dsl import limits
from pacdsl.runtimes.worker import process
from pacdsl.runtimes.worker.process import Worker
from tests.runtimes.worker.support import eventually, is_gone, only_diagnostic, spinner

pytestmark = pytest.mark.usefixtures("stand_in")


def test_one_process_serves_runs_from_the_callers_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = []
    with Worker() as worker:
        first = worker.run({"plan": "Größe 図\udcff\n.pac"}, seen.append)
        second = worker.run({"directory": "inner", "source": "x" * 1_000_000})
    assert first["request"] == {"plan": "Größe 図\udcff\n.pac", "directory": str(tmp_path)}
    assert second["request"] == {"directory": str(tmp_path / "inner"), "source": "x" * 1_000_000}
    assert (seen[-1].doing, seen[-1].done, seen[-1].total) == ("`a`", 1, 2)
    assert first["pid"] == second["pid"]
    assert is_gone(first["pid"])


def test_modules_in_the_working_directory_are_never_imported(tmp_path, monkeypatch):
    for name in ("json", "queue", "pacdsl"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    with Worker() as worker:
        assert worker.run({})["ok"]


def test_the_kernels_prints_go_nowhere(capfd):
    with Worker() as worker:
        assert worker.run({"source": "print"})["ok"]
        assert worker.run({})["ok"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("request_", "code", "words"),
    [
        ({"source": "segfault"}, "kernel-crash", "at `a`"),
        ({"source": "spin", "timeout": 0.3}, "timeout", "0.3 s at `a`"),
        ({"source": "grow 20"}, "limit", "0.0625 GiB at `a`"),
        ({"source": "raise"}, "internal-error", "a fault of its own"),
    ],
)
def test_a_bad_end_is_a_diagnostic_at_its_step_and_the_next_run_is_fresh(request_, code, words, monkeypatch):
    monkeypatch.setattr(limits, "KERNEL_MEMORY_BYTES", 2**26)
    with Worker() as worker:
        pid = worker.run({})["pid"]
        found = only_diagnostic(worker.run(request_))
        assert is_gone(pid)
        assert worker.run({})["ok"]
    assert (found["code"], found["file"], found["line"], found["column"]) == (code, "part.pac", 7, 3)
    assert words in found["message"]
    assert "Error" not in found["message"] + found["hint"]


def test_the_time_limit_leaves_out_loading(monkeypatch):
    monkeypatch.setenv("STAND_IN_LOAD_SECONDS", "1.2")
    with Worker() as worker:
        assert worker.run({"timeout": 1})["ok"]


@pytest.mark.parametrize(
    ("setting", "value", "code", "hint"),
    [
        ("STAND_IN_MISSING", "libGL.so.1", "missing-library", "apt install libgl1"),
        ("STAND_IN_MISSING", "libTKernel.so", "missing-library", "reinstall"),
        ("STAND_IN_LOAD_CRASH", "1", "kernel-crash", "doctor"),
        ("STAND_IN_LOAD_SECONDS", "60", "timeout", "doctor"),
    ],
)
def test_a_kernel_that_does_not_load(setting, value, code, hint, monkeypatch):
    monkeypatch.setenv(setting, value)
    if code == "timeout":
        monkeypatch.setattr(process, "START_SECONDS", 0.2)
    with Worker() as worker:
        found = only_diagnostic(worker.run({}))
    assert found["code"] == code
    assert hint in found["hint"]


def test_cancelling_ends_the_work():
    cancel = threading.Event()
    with Worker() as worker:
        pid = worker.run({})["pid"]
        report = worker.run({"source": "spin"}, lambda progress: cancel.set(), cancel)
        assert only_diagnostic(report)["code"] == "cancelled"
        assert is_gone(pid)


def test_a_run_cancelled_beforehand_costs_no_process():
    cancel = threading.Event()
    cancel.set()
    with Worker() as worker:
        pid = worker.run({})["pid"]
        assert only_diagnostic(worker.run({}, None, cancel))["code"] == "cancelled"
        assert worker.run({})["pid"] == pid


def test_ctrl_c_ends_the_work():
    def interrupt(progress):
        raise KeyboardInterrupt

    with Worker() as worker:
        pid = worker.run({})["pid"]
        with pytest.raises(KeyboardInterrupt):
            worker.run({"source": "spin"}, interrupt)
        assert is_gone(pid)


def test_a_death_between_runs_is_not_the_next_plans_fault():
    with Worker() as worker:
        for _ in range(3):
            report = worker.run({})
            assert report["ok"]
            psutil.Process(report["pid"]).kill()


def test_a_process_that_has_grown_is_replaced(monkeypatch):
    monkeypatch.setattr(process, "RETIRE_BYTES", 2**26)
    with Worker() as worker:
        grown = worker.run({"source": "grow 0"})["pid"]
        assert worker.run({})["pid"] != grown
    assert is_gone(grown)


def test_nothing_outlives_a_killed_parent(tmp_path):
    script = "import sys; from pacdsl.runtimes.worker.process import Worker; Worker().run({'source': sys.argv[1]})"
    with subprocess.Popen([sys.executable, "-c", script, f"spin {tmp_path / 'pid'}"]) as parent:
        pid = spinner(tmp_path / "pid")
        family = [child.pid for child in psutil.Process(parent.pid).children(recursive=True)]
        parent.kill()
    assert pid in family
    eventually(lambda: all(map(is_gone, family)))
