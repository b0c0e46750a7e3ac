"""A server on a thread, and a plain client for it."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit


@contextmanager
def running(server):
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    try:
        yield server.url
    finally:
        server.should_exit = True
        thread.join()


def ask(url, body=None, headers=None):
    """The status and the reply, decoded if it is JSON. With a body, it is a POST."""
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.hostname, parts.port, timeout=120)) as connection:
        target = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
        data = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", target, data, headers or {})
        reply = connection.getresponse()
        content = reply.read()
        return reply.status, json.loads(content) if "json" in reply.getheader("content-type", "") else content
