import os
import stat
import subprocess
import sys
from typing import NamedTuple

import pytest

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.runtimes import cache
from pacdsl.runtimes.builder.store import Entry, Note
from pacdsl.runtimes.cache import Cache
from pacdsl.runtimes.kernel.body import Counts
from pacdsl.runtimes.storage import disk
from pacdsl.runtimes.storage.disk import Disk


class Lump(NamedTuple):
    data: bytes
    counts: Counts = Counts(1, 6, 12)


class LumpKernel(NamedTuple):
    identity: str = "lumps 1"

    def dump(self, body):
        return body.data

    def restore(self, data, kind):
        return Lump(data)


KERNEL = LumpKernel()
BOX = Node(ops.EXTRUDE, "solid")
ENTRY = Entry(Lump(b"two\nlines"), None, {"abc": Note((1, 4), True, "nudged", warnings=(("left-out", "text", None),))})


@pytest.fixture
def folder(tmp_path):
    yield str(tmp_path)
    cache.clear(tmp_path)


def save(folder, node=BOX, entry=ENTRY):
    cache.open_store(KERNEL, folder).put(node, entry, 1.0)
    cache.flush()


def on_disk(folder, node=BOX, kernel=KERNEL):
    return Cache(kernel, folder).get(node)


def chain(store, length, seconds):
    nodes = [BOX]
    for number in range(length):
        nodes.append(Node(ops.CUT, "solid", nodes[-1], number=number))
        store.put(nodes[-1], ENTRY, seconds)
    return nodes[1:]


def test_bodies_values_and_notes_come_back_from_disk(folder):
    volume = Node(ops.MEASUREMENTS["volume"], "value", BOX)
    measured = Entry(None, {"at": [0.1 + 0.2, 1e-300]}, {})
    save(folder)
    save(folder, volume, measured)
    assert on_disk(folder) == ENTRY
    assert on_disk(folder, volume) == measured
    assert on_disk(folder, Node(ops.REVOLVE, "solid")) is None


def test_memory_serves_the_next_run_and_nothing_is_written_before_a_flush(folder):
    cache.open_store(KERNEL, folder).put(BOX, ENTRY, 1.0)
    assert cache.open_store(KERNEL, folder).get(BOX) is ENTRY
    cache.flush(give_way=lambda: True)
    assert cache.size(folder) == 0
    cache.flush()
    assert on_disk(folder) == ENTRY


def test_a_run_sees_what_another_process_has_saved_since_the_last(folder):
    assert cache.open_store(KERNEL, folder).get(BOX) is None
    other = Cache(KERNEL, folder)
    other.put(BOX, ENTRY, 1.0)
    other.flush(lambda: False)
    assert cache.open_store(KERNEL, folder).get(BOX) == ENTRY


def test_another_kernel_or_source_shares_nothing(folder, monkeypatch):
    save(folder)
    assert cache.open_store(LumpKernel("lumps 2"), folder).get(BOX) is None
    monkeypatch.setattr(cache, "source_hash", lambda: "edited")
    assert on_disk(folder) is None


def test_a_chain_of_cheap_steps_is_saved_at_intervals_and_at_its_end(folder):
    nodes = chain(cache.open_store(KERNEL, folder), 25, 0.1 * cache.WORTH_SECONDS)
    cache.flush()
    assert [number for number, node in enumerate(nodes, 1) if on_disk(folder, node)] == [11, 22, 25]


def test_thousands_of_cheap_copies_are_not_written(folder, tmp_path):
    store = cache.open_store(KERNEL, folder)
    store.put(BOX, ENTRY, 1.0)
    for number in range(2000):
        store.put(Node(ops.TRANSFORM, "solid", BOX, number=number), ENTRY, 1e-4)
    cache.flush()
    assert len(list((tmp_path / "results").iterdir())) == 1


def test_long_work_is_saved_before_the_run_ends(folder):
    nodes = chain(cache.open_store(KERNEL, folder), 3, 0.6 * cache.CHECKPOINT_SECONDS)
    assert [on_disk(folder, node) for node in nodes] == [None, ENTRY, None]


def test_memory_is_bounded_by_weight_and_by_age(folder, monkeypatch):
    monkeypatch.setattr(cache, "MEMORY_WEIGHT", 3 * (1 + 6 + 12))
    nodes = chain(cache.open_store(KERNEL, folder), 5, 0.0)
    store = cache.open_store(KERNEL, folder)
    assert [store.get(node) for node in nodes] == [None, None, ENTRY, ENTRY, ENTRY]
    for _ in range(cache.MEMORY_RUNS):
        assert cache.open_store(KERNEL, folder).get(nodes[4]) is ENTRY
    assert store.get(nodes[3]) is None


def test_any_damage_is_a_miss_and_is_mended(folder, tmp_path):
    save(folder)
    (path,) = (tmp_path / "results").iterdir()
    good = path.read_bytes()
    flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in range(len(good))]
    for damaged in [*flipped, *(good[:at] for at in range(len(good))), good + b"\0"]:
        path.write_bytes(damaged)
        assert on_disk(folder) is None
    save(folder)
    assert on_disk(folder) == ENTRY


def test_a_good_file_under_another_name_is_a_miss(tmp_path):
    Disk(tmp_path).write("a.result", b"data")
    (tmp_path / "a.result").rename(tmp_path / "b.result")
    assert Disk(tmp_path).read("b.result") is None


def test_files_are_private_and_a_folder_that_others_can_write_is_not_used(folder, tmp_path):
    save(folder)
    results = tmp_path / "results"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (results, *results.iterdir())] == [0o700, 0o600]
    results.chmod(0o777)
    assert on_disk(folder) is None


def test_a_folder_that_cannot_be_made_leaves_the_memory_layer(folder, tmp_path):
    (tmp_path / "results").write_text("a file is in the way")
    save(folder)
    assert cache.open_store(KERNEL, folder).get(BOX) is ENTRY
    assert (on_disk(folder), cache.size(folder)) == (None, 0)


def test_a_kernel_that_cannot_save_or_restore_only_misses(folder):
    class Broken(LumpKernel):
        def dump(self, *_):
            raise RuntimeError

        restore = dump

    save(folder)
    assert on_disk(folder, kernel=Broken()) is None
    (node,) = chain(cache.open_store(Broken(), folder), 1, 1.0)
    cache.flush()
    assert on_disk(folder, node) is None


@pytest.mark.parametrize(("bound", "value"), [("MOST_FILES", 4), ("MOST_BYTES", 4 * 132)])
def test_the_least_recently_used_files_go_first(tmp_path, monkeypatch, bound, value):
    monkeypatch.setattr(disk, bound, value)
    for age, name in enumerate("dcba", 1):
        Disk(tmp_path).write(f"{name}.result", bytes(100))
        os.utime(tmp_path / f"{name}.result", (1e9 - age, 1e9 - age))
    assert Disk(tmp_path).read("a.result") == bytes(100)
    Disk(tmp_path).write("e.result", bytes(100))
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["a", "c", "d", "e"]


def test_clearing_removes_only_our_own_files(folder, tmp_path):
    save(folder)
    (tmp_path / "results" / "thesis.txt").write_text("mine")
    assert cache.size(folder) > len(ENTRY.body.data)
    cache.clear(folder)
    assert (cache.size(folder), cache.open_store(KERNEL, folder).get(BOX)) == (0, None)
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["thesis.txt"]


def test_readers_see_whole_files_among_writers_that_are_killed(tmp_path):
    script = """
import pathlib, sys
from pacdsl.runtimes.storage.disk import Disk
disk = Disk(pathlib.Path(sys.argv[1]))
disk.write("a.result", sys.argv[2].encode() * 300_000)
print(flush=True)
while True:
    disk.write("a.result", sys.argv[2].encode() * 300_000)
"""
    writers = [
        subprocess.Popen([sys.executable, "-c", script, tmp_path, each], stdout=subprocess.PIPE) for each in "xy"
    ]
    whole = {b"x" * 300_000, b"y" * 300_000}
    reader = Disk(tmp_path)
    try:
        assert all(writer.stdout.readline() for writer in writers)
        assert all(reader.read("a.result") in whole for _ in range(200))
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate()
    assert reader.read("a.result") in whole
