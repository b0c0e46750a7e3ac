"""Real workers that crash, hang and are killed, here and on a cluster."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from pacdsl.runtimes.run import execute
from tests.apps.batch.support import MISBEHAVING, PLATE, batch, listing, plate_volume, results, start
from tests.runtimes.worker.support import eventually, is_gone

PATIENCE = 120


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Gives each variant's `w` as it was started, with the process whose kernel took it."""
    log = tmp_path / "log"
    log.touch()
    monkeypatch.setenv("PYTHONPATH", str(MISBEHAVING), prepend=os.pathsep)
    monkeypatch.setenv("BATCH_LOG", str(log))
    before = set(psutil.Process().children(recursive=True))
    yield lambda: [line.split() for line in log.read_text().splitlines()]
    left = set(psutil.Process().children(recursive=True)) - before
    for process in left:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(left, timeout=10)


def test_a_batch_outlives_a_crash_a_hang_and_its_own_death(started):
    Path("part.pac").write_text(PLATE)
    arguments = ("part.pac", "--grid", "w=20mm,21mm,33mm,13mm,22mm", "--out", "out", "--jobs", "1")
    with start(*arguments) as first:
        eventually(lambda: len(started()) == 3 and Path("out/part-0002.step").exists(), PATIENCE)
        kernels = psutil.Process(first.pid).children()
        first.kill()
    eventually(lambda: all(is_gone(kernel.pid) for kernel in kernels))

    assert batch(*arguments, "--timeout", "5").exit_code == 1
    assert [w for w, _ in started()[3:]] == ["33mm", "13mm", "22mm"]
    assert [(row["w"], row["d"], row["error_code"]) for row in results()] == [
        ("20", "4", ""),
        ("21", "4", ""),
        ("33", "4", "timeout"),
        ("13", "4", "kernel-crash"),
        ("22", "4", ""),
    ]
    assert [name for name in listing() if name.endswith(".step")] == [f"part-000{n}.step" for n in (1, 2, 5)]


def dask(role, *arguments, folder):
    folder.mkdir()
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", *arguments]
    environment = {**os.environ, "PACDSL_CACHE_DIR": str(folder / "cache"), "DASK_TEMPORARY_DIRECTORY": str(folder)}
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "dask", role, *options]
        return subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)


def test_a_cluster_loses_a_worker_and_no_row(started, tmp_path):
    for folder in ("project/plans", "project/lib"):
        Path(folder).mkdir(parents=True)
    assert execute({"source": "output pin = cylinder(d=4, z=5)", "files": ["project/lib/pin.step"]})["ok"]
    Path("project/lib/pins.pac").write_text('fn pin() -> Solid {\nreturn load("pin.step")\n}')
    Path("project/lib/stock.csv").write_text("t\n5\n")
    Path("project/lib/blank.pac").write_text(
        'use "std/fasteners"\nparam w: Length = 1\nstock: [{t: Length}] = read("stock.csv")\n'
        'output blank = box(x=w, y=20, z=stock[0].t)\noutput screw = cap_screw("M4", 8)'
    )
    Path("project/plans/part.pac").write_text(
        'use "../lib/pins.pac"\nparam w: Length = 1\n'
        'output part = build("../lib/blank.pac", w=w).blank - (pin() if w > 5 else sphere(d=1))'
    )
    note = tmp_path / "scheduler.json"
    scheduler = dask("scheduler", "--port", "0", "--scheduler-file", str(note), folder=tmp_path / "scheduler")
    eventually(lambda: note.exists() and note.read_text().endswith("}"), PATIENCE)
    address = json.loads(note.read_text())["address"]
    widths = [33, 20, 21, 13, *range(22, 30)]
    grid = "w=" + ",".join(f"{w}mm" for w in widths)
    with start("project/plans/part.pac", "--grid", grid, "--out", "out", "--scheduler", address) as client:
        try:
            assert any("no workers" in line for line in client.stdout)
            # From here on, no machine has the files but in what was sent.
            shutil.rmtree("project")
            workers = [dask("worker", address, "--nthreads", "1", "--no-nanny", folder=tmp_path / n) for n in "ab"]
            held_by = int(eventually(lambda: dict(started()).get("33mm"), PATIENCE))
            (doomed,), (survivor,) = (
                [worker for worker in workers if (worker.pid == held_by) is it] for it in (True, False)
            )
            doomed.kill()
            (tmp_path / "log.go").touch()
            said = client.communicate(timeout=PATIENCE)[0]
        finally:
            client.kill()
    assert client.returncode == 1, said
    rows = results()
    assert [int(row["w"]) for row in rows] == widths
    assert [row["error_code"] for row in rows] == ["kernel-crash" * (w == 13) for w in widths]
    for row in rows:
        if row["status"] == "ok":
            assert float(row["volume"]) == pytest.approx(plate_volume(int(row["w"]), 4))
            assert Path("out", row["files"]).read_bytes().startswith(b"ISO-10303-21")
    tries = Counter(w for w, _ in started())
    assert (tries["33mm"], tries["13mm"]) == (2, 1)
    assert survivor.poll() is scheduler.poll() is None


def test_a_file_that_cannot_travel_is_named(tmp_path):
    Path("lib.pac").write_text("fn one() -> Int {\nreturn 1\n}")
    Path("part.pac").write_text(f'use "{tmp_path.as_posix()}/lib.pac"\nparam n: Int = 1\noutput m = n + one()')
    done = batch("part.pac", "--grid", "n=1", "--scheduler", "tcp://127.0.0.1:0")
    assert (done.exit_code, "an absolute path" in done.stderr) == (1, True)
