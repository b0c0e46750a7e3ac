"""Sharing independent work with idle cores. The kernel's calls hold Python's lock, so this takes processes.

A forked child has every shape at no cost. Only on Linux is it safe to fork a process that has these libraries loaded.
"""

from __future__ import annotations

import ctypes
import mmap
import os
import pickle
import select
import signal
import stat
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from time import perf_counter
from typing import Any, NoReturn, TypeVar

# What work must be left for each process. A fork, and the pages that are copied after it, cost about half of this.
SECONDS_EACH = 0.06
# A child that is still busy this long after its parent, or as long again as its parent worked, is taken to have hung.
_PATIENCE_SECONDS = 1.0
_MOST_CHILDREN = 7
_PR_SET_PDEATHSIG = 1
_is_child = False

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def forked_map(function: Callable[[Item], Answer], items: Sequence[Item], seconds: float = 0.0) -> list[Answer]:
    """As `list(map(function, items))`, with the same answers and the same error, but with children where that pays.

    The answers must be picklable, and nothing may depend on anything else that the function does. `seconds` is a guess
    at the whole time, for a few large items. Otherwise the first items show it. The first is always done here, and so
    is any on which a child fails, crashes or hangs.
    """
    answers: list[Answer] = []
    started = perf_counter()
    for done, item in enumerate(items):
        left = len(items) - done
        expected = (perf_counter() - started) * left / done if done else seconds
        wanted = min(int(expected / SECONDS_EACH), left) - 1
        if wanted > 0 and (children := min(wanted, idle_cores(), _MOST_CHILDREN)) > 0:
            return answers + _shared(function, items[done:], children)
        answers.append(function(item))
    return answers


def in_batches(items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def idle_cores() -> int:
    """Those that a child may use. When several runs keep the machine busy, children would only slow them."""
    if sys.platform != "linux" or _is_child:
        return 0
    try:
        running = int(Path("/proc/loadavg").read_text(encoding="ascii").split()[3].partition("/")[0])
    except OSError:
        return 0
    return min(len(os.sched_getaffinity(0)) - 1, (os.cpu_count() or 1) - running)


def _shared(function: Callable[[Item], Answer], items: Sequence[Item], count: int) -> list[Answer]:
    """Each process takes the next item that no other has. If two take one at the same moment, both do it."""
    answers: dict[int, Answer] = {}
    errors: dict[int, Exception] = {}
    started = perf_counter()

    def untaken() -> Iterator[int]:
        index = 0
        while (index := taken.find(b"\0", index + 1)) > 0:
            taken[index] = 1
            yield index

    with mmap.mmap(-1, len(items)) as taken, ExitStack() as stack:
        children: list[_Child] = []
        with suppress(OSError):
            while len(children) < count:
                children.append(stack.enter_context(closing(_Child((at, function(items[at])) for at in untaken()))))
        answers[0] = function(items[0])
        for index in untaken():
            try:
                answers[index] = function(items[index])
            except Exception as error:
                # An earlier item's error would come first.
                errors[index], taken[:] = error, b"\1" * len(items)
        deadline = perf_counter() + max(_PATIENCE_SECONDS, perf_counter() - started)
        for child in children:
            answers.update(child.answers(deadline))
    for index, item in enumerate(items):
        if index in errors:
            raise errors[index]
        if index not in answers:
            answers[index] = function(item)
    return [answers[index] for index in range(len(items))]


class _Child:
    """A process that runs through an iterator. It leaves what that yields in a file in memory, so it never waits."""

    def __init__(self, work: Iterator[Any]) -> None:
        with ExitStack() as stack, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._file = stack.enter_context(os.fdopen(os.memfd_create("answers"), "w+b"))
            self._finished = os.eventfd(0)
            stack.callback(os.close, self._finished)
            parent, self._pid = os.getpid(), os.fork()
            if not self._pid:
                self._serve(work, parent)
            self._open = stack.pop_all()

    def _serve(self, work: Iterator[Any], parent: int) -> NoReturn:
        global _is_child
        _is_child, count = True, 0
        try:
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            if os.getppid() == parent:
                _disconnect()
                for answer in work:
                    self._file.write(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
                    self._file.flush()
                    count += 1
        finally:
            # Nothing may go on into the parent's code. The event's value can't be zero.
            with suppress(OSError):
                os.eventfd_write(self._finished, count + 1)
            os._exit(0)

    def answers(self, deadline: float) -> list[Any]:
        """There are none if it has crashed, or doesn't finish in time."""
        waiting = select.poll()
        waiting.register(self._finished, select.POLLIN)
        while not waiting.poll(10):
            if perf_counter() > deadline or os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                return []
        self._file.seek(0)
        return [pickle.load(self._file) for _ in range(os.eventfd_read(self._finished) - 1)]

    def close(self) -> None:
        with self._open:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)


def _disconnect() -> None:
    """Only the parent may speak to its supervisor or to a server."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in [int(path.name) for path in Path("/proc/self/fd").iterdir()]:
        with suppress(OSError):
            if stat.S_IFMT(os.fstat(descriptor).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK):
                os.dup2(nowhere, descriptor)
