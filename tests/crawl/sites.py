"""Web sites on loopback addresses, and a crawl of them. No test names any other address."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from click.testing import CliRunner

from dcproxy.cli import main
from dcproxy.crawl.store import reading


def article(text):
    return (
        "<html><head><title>A page</title><script>var tracker = 1</script></head><body>"
        '<nav><a href="/">Homepage</a> <a href="/login">Login</a></nav>'
        f"<main><article><p>{text}</p></article></main><footer>Copyright notice</footer></body></html>"
    )


def redirect(url):
    return 302, {"Location": url}, ""


class Site(ThreadingHTTPServer):
    """`pages` maps a path to HTML, to (status, headers, body) or to a function that returns either.

    A body may be an iterator of bytes. `asked` holds each request's path, time and headers.
    """

    def __init__(self, pages, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.pages = pages
        self.asked = []
        self.url = f"http://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [path for path, _, _ in self.asked]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, time.monotonic(), self.headers))
        page = self.server.pages.get(self.path, (404, {}, "missing"))
        page = page() if callable(page) else page
        status, headers, body = (200, {}, page) if isinstance(page, str) else page
        body = body.encode() if isinstance(body, str) else body
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    def log_message(self, *message):
        pass


def write_listings(folder, urls):
    file = folder / "listings.jsonl"
    lines = (
        {"url": url, "title": f"Site {at}", "path": ["Topics", f"Topic {at}"]} for at, url in enumerate(urls)
    )
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return file


def dcproxy(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def crawl(folder, urls, *flags, allow=("--allow", "127.0.0.1")):
    sources = [write_listings(folder, urls)] if urls else []
    return dcproxy("crawl", *sources, "--out", folder / "store", "--delay", 0, *allow, *flags)


def texts(folder):
    """Each listing's stored text, in the directory's order."""
    with reading(folder / "store") as store:
        return [record.description for record in store.records(20_000)]
