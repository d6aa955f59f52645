import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.directories import LISTINGS, make_model
from tests.servers import Dcproxy


class Handler(BaseHTTPRequestHandler):
    """Every search finds the sample listings. `/held` waits for `release`; other paths count the body."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path in ("/held", "/upload"):
            self.server.arrived.set()
        reply = {"bytes": len(self.rfile.read(int(self.headers.get("Content-Length", 0))))}
        if self.path == "/held":
            self.server.holding.append(self)
            self.server.release.wait(60)
        if "/_search" in self.path:
            sources = [{"title": listing.title, "description": listing.description} for listing in LISTINGS]
            hits = [{"_index": "pages", "_id": str(n), "_source": source} for n, source in enumerate(sources)]
            reply = {"hits": {"total": {"value": len(hits), "relation": "eq"}, "hits": hits}}
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def backend():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.arrived, server.release = threading.Event(), threading.Event()
        server.holding = []
        server.socket.listen(128)
        server.handle_error = lambda *_: None  # Some tests cut requests off.
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


@pytest.fixture
def model(tmp_path):
    return make_model(tmp_path / "model")


@pytest.fixture
def settings(backend, model):
    return {
        "model": model.folder,
        "upstream": {"url": f"http://127.0.0.1:{backend.server_port}"},
        "proxy": {"budget_ms": 30_000},
    }


@pytest.fixture
def serve(started, settings):
    """Starts `dcproxy serve` before the backend, with these flags and sections."""
    return lambda *flags, **sections: started(Dcproxy(settings | sections, *flags))
