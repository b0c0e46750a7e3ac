"""Writing files so that a reader sees the old ones or the new ones, and never a part."""

from __future__ import annotations

import errno
import os
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from pacdsl.dsl.diagnostics import Fault

_PREFIX = ".pacdsl-draft-"
# A draft lasts only as long as writing its bytes takes, so one this old was left by a writer that was killed.
_ABANDONED_SECONDS = 60.0
_FULL = {errno.ENOSPC: "the disk is full", errno.EDQUOT: "your quota of the disk is full"}
_swept: dict[Path, float] = {}


def write_file(path: Path, content: bytes | str, *, private: bool = False) -> None:
    """As `write_files`, for one."""
    write_files({path: content}, private=private)


def write_files(contents: Mapping[Path, bytes | str], *, private: bool = False) -> None:
    """Writes all of them, or raises an OSError whose `filename` is the path at fault and changes none.

    Text is written as UTF-8, with its line ends as they are. Missing folders are made. An existing file keeps its
    permissions, and a symbolic link stays a link. With `private`, only the owner can read the files.
    """
    targets = {destination(path): path for path in contents}
    drafts: dict[Path, Path] = {}
    folders: list[Path] = []
    try:
        for target, path in targets.items():
            with _blaming(path):
                folders += [folder for folder in reversed(target.parents) if not folder.exists()]
                mode = _mode_to_keep(target)
                target.parent.mkdir(parents=True, exist_ok=True)
                _sweep(target.parent)
                drafts[target] = _beside(target)
                _fill(drafts[target], contents[path], 0o600 if private else mode)
        _swap(drafts, targets)
    except BaseException:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        for folder in reversed(folders):
            with suppress(OSError):
                folder.rmdir()
        raise


def check_writable(path: Path) -> None:
    """Raises the OSError that writing there would, as far as that can be told without touching anything."""
    target = destination(path)
    with _blaming(path):
        _mode_to_keep(target)
        if not os.access(next(folder for folder in target.parents if folder.exists()), os.W_OK):
            raise _error(errno.EACCES)


def destination(path: Path) -> Path:
    """The file that writing there would replace. `out/../in.step` is `in.step` even while there is no `out`."""
    return Path(os.path.realpath(path))


def is_taken(path: Path) -> bool:
    """Whether anything has that name, or would be replaced by writing there."""
    return os.path.lexists(path) or os.path.lexists(destination(path))


def unwritable(problem: OSError, name: object = None) -> Fault:
    """Why a write failed, for a person. `name` is what was being written, if the error doesn't say."""
    what = f"can't write {name or problem.filename}"
    if full := _FULL.get(problem.errno or 0):
        return Fault("output-unwritable", f"{what}: {full}", "make room on it, or write to another disk")
    hint = "choose another place, or close the program that has the file open"
    return Fault("output-unwritable", f"{what}: {problem.strerror}", hint)


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        raise OSError(problem.errno, problem.strerror, str(path)) from problem


def _mode_to_keep(target: Path) -> int | None:
    """Refuses what renaming could replace but plain writing couldn't: a read-only file, a device, a pipe."""
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise _error(errno.EISDIR) if stat.S_ISDIR(mode) else OSError(errno.EINVAL, "Not a regular file")
    if not os.access(target, os.W_OK):
        raise _error(errno.EACCES)
    return stat.S_IMODE(mode)


def _beside(target: Path) -> Path:
    return target.with_name(f"{_PREFIX}{int(time.time())}-{os.urandom(6).hex()}")


def _fill(draft: Path, content: bytes | str, mode: int | None) -> None:
    created = 0o666 if mode is None else mode
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, created)) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    if mode is not None:
        draft.chmod(mode)


def _swap(drafts: dict[Path, Path], targets: dict[Path, Path]) -> None:
    """Renames each draft into place. Windows refuses a file that is open elsewhere: then the earlier ones go back."""
    originals: dict[Path, Path] = {}
    done: list[Path] = []
    try:
        for target, draft in drafts.items():
            with _blaming(targets[target]):
                if len(done) < len(drafts) - 1 and target.exists():
                    originals[target] = _beside(target)
                    _keep(target, originals[target])
                draft.replace(target)
                done.append(target)
    except BaseException:
        for target in done:
            with suppress(OSError):
                originals[target].replace(target) if target in originals else target.unlink()
        raise
    finally:
        for original in originals.values():
            with suppress(OSError):
                original.unlink()


def _keep(target: Path, copy: Path) -> None:
    try:
        os.link(target, copy)
    except OSError:  # FAT and many network drives have no hard links.
        import shutil

        shutil.copy2(target, copy)


def _sweep(folder: Path) -> None:
    """Removes abandoned drafts. Listing a large folder is slow, so a process does it only now and then."""
    now = time.time()
    if now - _swept.get(folder, 0.0) < _ABANDONED_SECONDS:
        return
    _swept[folder] = now
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 (a Path for each entry costs more than the listing)
            started = name.removeprefix(_PREFIX).partition("-")[0]
            if name.startswith(_PREFIX) and started.isdecimal() and now - int(started) > _ABANDONED_SECONDS:
                (folder / name).unlink()
