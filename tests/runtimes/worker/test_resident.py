"""Each client is a process of its own, on a copy of the package that a test may edit."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys

import psutil
import pytest

from pacdsl.runtimes.storage.version import PACKAGE
from pacdsl.runtimes.worker.connection import LOOPBACK, Connection, connect, read_address
from tests.runtimes.worker.support import STAND_IN, eventually, is_gone, only_diagnostic, spinner

CLIENT = """
import json, signal, sys
from pacdsl.runtimes.worker import client
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    print(json.dumps(eval(sys.argv[1], vars(client))))
except KeyboardInterrupt:
    sys.exit(130)
"""


class User:
    def __init__(self, home, install):
        self.home = home
        self.state = home / "cache" / "resident"
        paths = os.pathsep.join([str(STAND_IN), str(install)])
        self.environment = {**os.environ, "PYTHONPATH": paths, "PACDSL_CACHE_DIR": str(home / "cache")}

    def start(self, call, **options):
        options = {"cwd": self.home, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([sys.executable, "-c", CLIENT, call], env=self.environment, **options)

    def start_run(self, source="", **options):
        return self.start(f"run_resident({{'source': {source!r}}})", **options)

    def call(self, call):
        return answer(self.start(call))

    def run(self, source="", **options):
        return answer(self.start_run(source, **options))

    def processes(self):
        folder = self.environment["PACDSL_CACHE_DIR"]
        everyone = psutil.process_iter(["environ"])
        return [each for each in everyone if (each.info["environ"] or {}).get("PACDSL_CACHE_DIR") == folder]

    @property
    def address_file(self):
        (path,) = self.state.iterdir()
        return path


def answer(client):
    """Also shows that the daemon holds none of the client's pipes, or this would wait for it."""
    printed, errors = client.communicate(timeout=30)
    assert (client.returncode, errors) == (0, b"")
    return json.loads(printed)


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    shutil.copytree(PACKAGE, folder / "pacdsl")
    return folder


@pytest.fixture
def user(tmp_path, install):
    user = User(tmp_path, install)
    yield user
    user.call("stop()")
    eventually(lambda: not user.processes())


def test_it_starts_on_first_use_is_reused_and_stops(user):
    assert user.call("[status(), stop()]") == [None, False]
    first, second = user.run(), user.run()
    status = user.call("status()")
    assert first["pid"] == second["pid"]
    assert (status["pid"], status["runs"], status["active"], status["workers"]) == (first["parent"], 2, 0, 1)
    assert status["memory"] > 0
    assert all(each.cwd() != str(user.home) for each in user.processes())
    assert user.call("[stop(), status()]") == [True, None]
    assert is_gone(first["pid"])
    assert not list(user.state.iterdir())


def test_each_run_has_its_own_directory_and_umask(user):
    for name, umask, mode in [("one", 0o077, 0o600), ("two", 0o002, 0o664)]:
        (user.home / name).mkdir()
        user.run("write part.step", cwd=user.home / name, umask=umask)
        assert stat.S_IMODE((user.home / name / "part.step").stat().st_mode) == mode


def test_progress_and_crashes_reach_the_client(user):
    call = "[seen := [], run_resident({'source': 'segfault'}, seen.append)]"
    seen, report = user.call(call)
    assert seen[-1][0] == "`a`"
    assert (only_diagnostic(report)["code"], only_diagnostic(report)["line"]) == ("kernel-crash", 7)
    assert user.run()["ok"]


def test_racing_first_runs_all_succeed_and_leave_one_daemon(user):
    clients = [user.start_run(f"echo {number}") for number in range(4)]
    reports = [answer(client) for client in clients]
    assert [report["request"]["source"] for report in reports] == [f"echo {number}" for number in range(4)]
    others = {report["parent"] for report in reports} - {user.run()["parent"]}
    eventually(lambda: all(map(is_gone, others)))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_endless_run_blocks_no_other_and_ends_with_its_client(user, ending):
    client = user.start_run(f"spin {user.home / 'pid'}")
    pid = spinner(user.home / "pid")
    daemon = user.run()["parent"]
    client.send_signal(ending)
    assert client.communicate(timeout=20) == (b"", b"")
    eventually(lambda: is_gone(pid))
    assert user.run()["parent"] == daemon


@pytest.mark.parametrize("how", ["killed", "stopped"])
def test_a_run_outlives_its_daemon(user, how):
    client = user.start_run(f"once {user.home / 'pid'}")
    pid = spinner(user.home / "pid")
    if how == "killed":
        psutil.Process(pid).parent().kill()
    else:
        user.call("stop()")
    assert answer(client)["parent"] == client.pid
    eventually(lambda: is_gone(pid))
    assert user.run()["parent"] == user.call("status()")["pid"]


def test_an_edited_install_gets_a_new_daemon_and_the_old_one_goes(user, install):
    old = user.run()["parent"]
    with (install / "pacdsl" / "dsl" / "limits.py").open("a") as file:
        file.write("# edited\n")
    assert user.run()["parent"] != old
    eventually(lambda: is_gone(old))


def test_it_ends_when_idle_but_not_during_a_run(user):
    user.environment["STAND_IN_IDLE_SECONDS"] = "0.2"
    client = user.start_run("sleep 0.6")
    assert answer(client)["parent"] != client.pid
    eventually(lambda: not user.processes())
    assert not list(user.state.iterdir())


def test_only_the_holder_of_the_token_is_served(user):
    daemon = psutil.Process(user.run()["parent"])
    assert [each.laddr.ip for each in daemon.net_connections() if each.status == "LISTEN"] == ["127.0.0.1"]
    assert stat.S_IMODE(user.address_file.stat().st_mode) == 0o600
    address = read_address(user.address_file)
    assert connect({**address, "token": "wrong"}) is None
    for greeting in (b"GET / HTTP/1.1\r\n\r\n", b"stop null\n", b"\xff\n", b"x" * 5000):
        with socket.create_connection((LOOPBACK, address["port"]), timeout=20) as channel:
            channel.sendall(greeting)
            assert channel.recv(100) == b""
    assert user.call("status()")["runs"] == 1


def test_another_program_on_a_stale_port_is_sent_no_plan(user):
    psutil.Process(user.run()["parent"]).kill()
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(20)
        stale = {**read_address(user.address_file), "port": listener.getsockname()[1]}
        user.address_file.write_text(json.dumps(stale))
        client = user.start_run("private")
        with Connection(listener.accept()[0]) as connection:
            _, token = connection.receive(20)
            connection.send("countersign", token)
            with pytest.raises(EOFError):
                connection.receive(20)
    assert answer(client)["ok"]


def test_a_damaged_address_is_replaced(user):
    old = user.run()["parent"]
    user.address_file.write_text('{"port": ')
    assert user.run()["parent"] == user.call("status()")["pid"] != old


@pytest.mark.parametrize("trouble", ["unwritable", "shared"])
def test_without_a_private_folder_a_private_worker_does_the_run(user, trouble):
    if trouble == "unwritable":
        user.state.parent.write_text("a file is in the way")
    else:
        user.state.mkdir(parents=True)
        user.state.chmod(0o777)
    client = user.start_run()
    assert answer(client)["parent"] == client.pid
    assert not user.processes()


def test_the_client_imports_nothing_heavy(user):
    loaded = user.call("run_resident({}) and list(__import__('sys').modules)")
    assert not {"rich", "lark", "numpy", "psutil", "asyncio", "OCP"} & set(loaded)
