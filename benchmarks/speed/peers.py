"""A backend that costs next to nothing, and the two forwarders that the proxy is compared with."""

import sys
from pathlib import Path

from tests.servers import Nginx, Server

_KEEP_ALIVE = "keepalive_requests 10000000;"


def replaying(responses):
    """nginx, which answers any path with `responses[q, rows]`, by those two parameters as they are sent."""
    files = {f"{query}-{rows}.json": text for (query, rows), text in responses.items()}
    server = "root .; default_type application/json; location / { try_files /$arg_q-$arg_rows.json =404; }"
    return Nginx(server, http=f"{_KEEP_ALIVE} open_file_cache max=4096; etag off;", files=files)


def nginx_to(backend):
    upstream = f"upstream backend {{ server 127.0.0.1:{backend.port}; keepalive 64; {_KEEP_ALIVE} }}"
    server = (
        'location / { proxy_pass http://backend; proxy_http_version 1.1; proxy_set_header Connection ""; }'
    )
    return Nginx(server, http=_KEEP_ALIVE + upstream)


class Forwarder(Server):
    def __init__(self, backend):
        super().__init__()
        self._backend = backend

    def command(self):
        return [sys.executable, "-P", Path(__file__).with_name("forwarder.py"), self.port, self._backend.url]

    def is_ready(self):
        return self.fetch("GET", "/", timeout=5)[0] < 500
