"""Reading directory sources in tests, and the archives and downloads that they come in."""

import io
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from dcproxy.building.sources import read_sources
from dcproxy.config.build import BuildSettings
from dcproxy.config.registry import Registry
from dcproxy.contracts.directory import Category, Listing, Skipped

REGISTRY = Registry()


def write(folder, name, content):
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def read(*locations, formats=(), options=None, messages=None, **settings):
    progress = ([] if messages is None else messages).append
    build = BuildSettings(**settings)
    return list(read_sources(locations, REGISTRY, build, formats=formats, options=options, progress=progress))


def paths(records):
    return [" > ".join(record.path) for record in records if isinstance(record, Listing | Category)]


def only(kind, records):
    return [record for record in records if isinstance(record, kind)]


def reasons(records):
    return sorted(record.reason for record in only(Skipped, records))


def tar(members, compression="gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


@contextmanager
def serving(pages):
    """A loopback server's URL. A page is its body, a path to redirect to, or a body and a claimed length."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path.partition("?")[0])
            self.send_response(404 if page is None else 302 if isinstance(page, str) else 200)
            if isinstance(page, str):
                self.send_header("Location", page)
            body, length = page if isinstance(page, tuple) else (page if isinstance(page, bytes) else b"", 0)
            self.send_header("Content-Length", str(length or len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def leaves(records):
    """The deepest categories, in alphabetical order."""
    found = set(paths(records))
    return sorted(path for path in found if not any(other.startswith(f"{path} > ") for other in found))
