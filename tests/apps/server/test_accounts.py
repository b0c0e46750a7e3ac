"""A server with no key is for the account that started it."""

import os
import socket
import stat
import sys
import webbrowser
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
import pytest
from click.testing import CliRunner

from pacdsl.apps.cli import main
from pacdsl.apps.grasshopper.routes import hops_server
from pacdsl.apps.server import accounts
from pacdsl.apps.server.listener import Address, Server
from pacdsl.apps.server.runner import Runner
from pacdsl.apps.viewer.routes import viewer_server
from tests.apps.server.serving import running

linux = pytest.mark.skipif(sys.platform != "linux", reason="the table of sockets is Linux's")
NOBODY = 65534
SERVERS = {
    "view": (lambda folder, address: viewer_server(folder / "a.pac", folder, {}, address), "POST", "/api/source"),
    "serve": (lambda folder, address: hops_server(folder, {}, address), "GET", "/_source"),
}


def anothers_socket(monkeypatch):
    """Root can make one. Any other account has the server take itself for someone else."""
    if os.geteuid():
        monkeypatch.setattr(os, "geteuid", lambda: NOBODY)
        return socket.socket()
    os.seteuid(NOBODY)
    try:
        return socket.socket()
    finally:
        os.seteuid(0)


def status_through(client, url, method, path, headers):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        client.connect((connection.host, connection.port))
        connection.sock = client
        connection.request(method, path, headers=headers)
        return connection.getresponse().status


@linux
@pytest.mark.parametrize(("key", "expected"), [(None, 403), ("sesame", 200)])
@pytest.mark.parametrize("command", SERVERS)
def test_another_account_is_served_only_with_a_key(tmp_path, monkeypatch, command, key, expected):
    monkeypatch.setattr(Runner, "warm_up", lambda runner: None)
    server, *request = SERVERS[command]
    with running(server(tmp_path, Address(key=key))) as url:
        asked = (url, *request, {"RhinoComputeKey": key or ""})
        assert status_through(socket.socket(), *asked) == 200
        assert status_through(anothers_socket(monkeypatch), *asked) == expected


@pytest.mark.parametrize(
    "is_own", [pytest.param(accounts.in_socket_table, marks=linux), accounts.among_own_processes], ids=["table", "any"]
)
@pytest.mark.parametrize(("family", "host"), [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::ffff:127.0.0.1")])
def test_only_an_open_connection_of_ones_own_is_found(monkeypatch, is_own, family, host):
    monkeypatch.setattr(psutil, "process_iter", lambda: [psutil.Process()])
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(family) as client:
        server = listener.getsockname()
        client.connect((host, server[1]))
        accepted, peer = listener.accept()
        with accepted:
            assert is_own(peer, server)
            assert not is_own(peer, (server[0], server[1] ^ 1))
            client.close()
            assert not is_own(peer, server)


def test_the_key_is_not_on_the_browsers_command_line(tmp_path, monkeypatch):
    opened, seen = Queue(), {}

    def look(server):
        page = Path(url2pathname(urlsplit(address := opened.get(timeout=60)).path))
        seen.update(address=address, page=page.read_text(), mode=stat.S_IMODE(page.parent.stat().st_mode))

    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setattr(Server, "serve_forever", look)
    (tmp_path / "a.pac").write_text("output a = 1")
    assert CliRunner().invoke(main, ["view", str(tmp_path / "a.pac"), "--key", "sesame"]).exit_code == 0
    assert "sesame" not in seen["address"] and "#key=sesame" in seen["page"]
    assert os.name == "nt" or seen["mode"] == 0o700
