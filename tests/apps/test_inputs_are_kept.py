"""No command replaces a file that it reads, by whatever name, and a write that fails says why."""

import errno
import os
import sqlite3
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pacdsl.agents.delivery import digest_of
from pacdsl.apps.batch.folder import OWN_FOLDER, journal_fault
from pacdsl.apps.cli import main
from pacdsl.dsl import atomic
from tests.plans import codes, errors, run_plan

BLOCK = "output block = box(x=1, y=2, z=3)\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("deep/er").mkdir(parents=True)
    Path("linked").symlink_to("deep/er")


@pytest.mark.parametrize("name", ["out/../in.step", "a/b/../../in.step", "linked/../../in.step", "out/../link.stl"])
@pytest.mark.parametrize("shape", ['load("in.step")', 'load("in.step") if 1 > 2 else box(x=1, y=1, z=1)'])
def test_a_run_keeps_its_input(name, shape):
    run_plan(BLOCK, files=["in.step"])
    Path("link.stl").symlink_to("in.step")
    before = Path("in.step").read_bytes()
    assert codes(run_plan(f"output a = {shape}", files=[name])) == ["output-is-input"]
    assert Path("in.step").read_bytes() == before


@pytest.mark.parametrize("name", ["plan.pac", "sizes.pac"])
def test_compile_keeps_the_plan_and_its_library(name):
    Path("plan.pac").write_text('use "sizes"\noutput a = bar(3mm)\n')
    Path("sizes.pac").write_text("fn bar(wide: Length) -> Solid {\n  return box(x=wide, y=1, z=1)\n}\n")
    before = Path(name).read_text()
    result = CliRunner().invoke(main, ["compile", "plan.pac", "--to", "mermaid", "-o", f"out/../{name}"])
    assert (result.exit_code, "output-is-input" in result.output, Path(name).read_text()) == (1, True, before)


def test_a_plan_is_seen_through_a_missing_folder():
    Path("plan.pac").write_text(BLOCK)
    assert CliRunner().invoke(main, ["new", "out/../plan"]).exit_code == 1
    assert Path("plan.pac").read_text() == BLOCK
    assert digest_of(Path("out/../plan.pac")) == digest_of(Path("plan.pac"))


def test_two_formats_are_not_written_to_one_file():
    Path("a.stl").symlink_to("a.step")
    assert codes(run_plan(BLOCK, files=["a.step", "a.stl"])) == ["output-unwritable"]


def test_a_full_disk_is_named(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(atomic, "_fill", full)
    (found,) = errors(run_plan(BLOCK, files=["a.step"]))
    assert found["message"].endswith("a.step: the disk is full")
    assert "open" not in found["hint"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
@pytest.mark.parametrize("words", [["docs", "box"], ["--help"]])
def test_a_full_disk_under_standard_output_is_named(words):
    import subprocess

    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "pacdsl", *words]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert ended.returncode == 1
    assert ended.stderr.startswith("error[output-unwritable]: can't write to standard output: the disk is full")
    assert "Error" not in ended.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a folder that is in use")
def test_a_deleted_working_folder_is_named(tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    ended = CliRunner().invoke(main, ["run", "plan.pac"])
    assert (ended.exit_code, "current folder has been deleted" in ended.output) == (1, True)


def test_a_damaged_journal_is_named():
    Path("plan.pac").write_text("param a: Length = 1mm\noutput block = box(x=a, y=2, z=3)\n")
    Path("out", OWN_FOLDER).mkdir(parents=True)
    Path("out", OWN_FOLDER, "journal.sqlite").write_bytes(b"not a journal" * 400)
    result = CliRunner().invoke(main, ["batch", "plan.pac", "--grid", "a=1,2", "--out", "out"])
    assert (result.exit_code, "error[journal-damaged]" in result.output) == (1, True)


def test_a_journal_with_no_room_is_a_full_disk():
    journal = sqlite3.connect("journal")
    with pytest.raises(sqlite3.Error) as caught:
        journal.executescript("PRAGMA max_page_count = 1; CREATE TABLE files (name TEXT);")
    journal.close()
    assert journal_fault(Path("out"), caught.value).message.endswith("the disk is full")
