import os
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pacdsl.dsl.atomic import check_writable, write_file, write_files


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_writes_text_and_bytes_into_new_folders(tmp_path):
    write_files({tmp_path / "a/b/é.txt": "é\r\n", tmp_path / "c": b"\0"})
    assert (tmp_path / "a/b/é.txt").read_bytes() == b"\xc3\xa9\r\n"
    assert names(tmp_path) == ["a", "c"]


def test_permissions_are_kept_or_usual_or_private(tmp_path):
    (tmp_path / "usual").write_text("")
    (tmp_path / "old").write_text("")
    (tmp_path / "old").chmod(0o666)
    write_files({tmp_path / "old": "x", tmp_path / "new": "x"})
    write_file(tmp_path / "secret", "x", private=True)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert (modes["old"], modes["new"], modes["secret"]) == (0o666, modes["usual"], 0o600)


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", "x")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "x"


@pytest.mark.parametrize("bad", ["folder", "old/below"])
def test_one_bad_place_changes_nothing(tmp_path, bad):
    (tmp_path / "old").write_text("old")
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError, match="irectory") as raised:
        write_files({tmp_path / "old": "new", tmp_path / "fresh/new": "new", tmp_path / bad: "new"})
    assert raised.value.filename == str(tmp_path / bad)
    assert (names(tmp_path), (tmp_path / "old").read_text()) == (["folder", "old"], "old")
    with pytest.raises(OSError, match="irectory"):
        check_writable(tmp_path / bad)


def test_a_refused_rename_puts_the_earlier_files_back(tmp_path, monkeypatch):
    replace = Path.replace

    def refusing(draft, target):
        if target.name == "open":
            raise PermissionError(13, "In use")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    (tmp_path / "old").write_text("old")
    with pytest.raises(PermissionError):
        write_files({tmp_path / name: "new" for name in ("old", "new", "open")})
    assert (names(tmp_path), (tmp_path / "old").read_text()) == (["old"], "old")


def test_a_killed_writers_draft_is_cleared_by_a_later_one(tmp_path, monkeypatch):
    dying = "import os, pathlib as p, pacdsl.dsl.atomic as a; p.Path.replace = lambda *_: os._exit(1)"
    subprocess.run([sys.executable, "-c", f"{dying}; a.write_file(p.Path({os.fspath(tmp_path)!r}, 'a'), 'x')"])
    write_file(tmp_path / "b", "x")
    assert len(names(tmp_path)) == 2
    later = time.time() + 100
    monkeypatch.setattr(time, "time", lambda: later)
    write_file(tmp_path / "b", "x")
    assert names(tmp_path) == ["b"]
