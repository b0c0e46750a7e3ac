"""A stand-in for Rhino.Compute over real HTTP, written from McNeel's published source. It is not Rhino.

It takes only known URLs and argument shapes, and has the dispatcher's quirks. `stand_in_geometry` does the geometry.
"""

import json
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import rhino3dm as r3

from tests.runtimes.compute.stand_in_geometry import ENDPOINTS

KEY = "stand-in-key-4711"
# What the front end sends for any exception outside debug mode (Startup.cs), be it Rhino's, "No compute server found"
# (ComputeChildren.cs) or, until ReverseProxy.cs came to send 504 for it, its own time-out.
EXCEPTION = 500, b'{"error": "Internal Server Error", "message": "An unexpected error occurred."}'
ENUM_SIZES = {
    "blendtype": 3,
    "railtype": 3,
    "lofttype": 4,
    "extrudecornertype": 5,
    "curveend": 4,
    "curveextensionstyle": 3,
}


def converted(type_name, value):
    """Raises where Compute's JSON converter would."""
    if type_name.endswith("array"):
        assert isinstance(value, list)
        return [converted(type_name.removesuffix("array"), each) for each in value]
    if type_name in ("brep", "curve"):
        assert set(value) == {"version", "archive3dm", "opennurbs", "data"}
        geometry = r3.CommonObject.Decode(value)
        # An Extrusion isn't converted where a Brep is expected.
        assert isinstance(geometry, r3.Brep if type_name == "brep" else r3.Curve) and geometry.IsValid
        return geometry
    if type_name in ("point3d", "vector3d"):
        assert set(value) == set("XYZ")
        return tuple(converted("double", value[axis]) for axis in "XYZ")
    if type_name == "plane":
        return [converted("point3d", value[part]) for part in ("Origin", "XAxis", "YAxis", "ZAxis")]
    assert type(value) in {"double": (int, float), "bool": (bool,)}.get(type_name, (int,))
    assert type_name in ("double", "bool", "int") or 0 <= value < ENUM_SIZES[type_name]
    return value


def encoded(geometry):
    return {**geometry.Encode(), "archive3dm": 70} if isinstance(geometry, r3.CommonObject) else geometry.Encode()


def dispatch(path, body):
    route, _, query = path.partition("?")
    function = ENDPOINTS.get(route.removeprefix("/rhino/geometry/")) if route.startswith("/rhino/geometry/") else None
    if function is None:
        return 404, b""
    # Out parameters are in the URL, but not in the body.
    types = route.partition("-")[2].split("_")[: function.__code__.co_argcount]
    arguments = json.loads(body)
    batch = query == "multiple=true" and len(arguments) > 1
    rows = arguments if batch else [arguments]
    if query and not batch:
        return 200, b""
    if any(len(row) != len(types) for row in rows):
        return 200, b"[," if batch else b""
    try:
        results = [function(*map(converted, types, row)) for row in rows]
    except Exception:
        traceback.print_exc()
        return EXCEPTION
    return 200, json.dumps(results if batch else results[0], default=encoded).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.connections += 1

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.path)
        if self.headers.get("RhinoComputeKey") != KEY:
            reply = 401, b"Unauthorized client."
        elif not self.server.has_rhino:
            reply = EXCEPTION
        elif self.command == "GET":
            version = {"rhino": "stand-in", "compute": "stand-in", "git_sha": None}
            reply = 200, json.dumps(version).encode() if self.path == "/version" else b""
        else:
            reply = self.server.mishap(self.path) or dispatch(self.path, body)
        if reply == "hang up":
            self.close_connection = True
            return
        # The front end drops the reply's Content-Type.
        self.send_response(reply[0])
        self.send_header("Content-Length", str(len(reply[1])))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(reply[1])

    do_GET = do_POST

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """`mishap(path)` may give a status and a body, or "hang up", in place of the right reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.connections = [], 0
        self.has_rhino = True
        self.mishap = lambda path: None
        self.settings = {"RHINO_COMPUTE_URL": f"http://127.0.0.1:{self.server_port}", "RHINO_COMPUTE_KEY": KEY}

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that gave up waiting has closed its end."""
