import gzip
import itertools
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.crawl.sites import Site, article, crawl, redirect, texts, write_listings
from tests.servers import wait_until

CATS = "The spotted jaguar hunts capybara along the rivers of the rainforest. " * 5


def test_only_the_main_text_is_kept(tmp_path, started):
    site = started(Site({"/": article(CATS)}))
    assert crawl(tmp_path, [site.url]).exit_code == 0
    assert texts(tmp_path) == [CATS.strip()]


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/html; charset=koi8-r", article("Ягуар живёт в лесу").encode("koi8-r")),
        ("text/html", ('<meta charset="windows-1251">' + article("Ягуар живёт в лесу")).encode("cp1251")),
        ("TEXT/HTML; charset=no-such", article("Ягуар живёт в лесу").encode()),
        ("text/html", article("Ягуар живёт в лесу").encode("cp1251")),
        ("text/plain", "Ягуар\r\nживёт в лесу".encode()),
    ],
)
def test_encodings(tmp_path, started, content_type, body):
    site = started(Site({"/": (200, {"Content-Type": content_type}, body)}))
    crawl(tmp_path, [site.url])
    assert texts(tmp_path) == ["Ягуар живёт в лесу"]


def test_a_page_is_fetched_once_without_cookies_or_credentials(tmp_path, started):
    site = started(Site({"/robots.txt": (200, {"Set-Cookie": "a=1"}, ""), "/": article("Text")}))
    url = f"http://user:word@localhost:{site.server_port}/"
    crawl(tmp_path, [url, url, f"{url}#part"])
    assert (site.paths, texts(tmp_path)) == (["/robots.txt", "/"], ["Text"] * 3)
    assert not {"Cookie", "Authorization"} & set(site.asked[1][2])


def test_size_is_limited_after_decompression(tmp_path, started):
    plain = {"Content-Type": "text/plain"}
    endless = lambda: (200, plain, itertools.repeat(b"word " * 1000))  # noqa: E731
    packed = 200, {**plain, "Content-Encoding": "gzip"}, gzip.compress(b"word " * 5_000_000)
    site = started(Site({"/endless": endless, "/packed": packed}))
    crawl(tmp_path, [f"{site.url}/endless", f"{site.url}/packed"], "--max-bytes", 14)
    assert texts(tmp_path) == ["word word word"] * 2


def test_faults_are_counted_and_only_they_are_retried(tmp_path, started):
    trickle = (time.sleep(0.05) or b"x" for _ in itertools.count())
    faults = {
        "timed out": (200, {}, trickle),
        "status 500": (500, {}, ""),
        "status 404": (404, {}, article("Not here")),
        "too many redirects": redirect("/3"),
        "not HTML or plain text": (200, {"Content-Type": "application/pdf"}, "%PDF"),
        "no text": "<html><body><script>draw()</script></body></html>",
        "broken response": (200, {"Content-Length": "999"}, article("Cut")),
    }
    broken = {f"/{at}": page for at, page in enumerate(faults.values())}
    site = started(Site({**broken, "/good": article("Good")}))
    result = crawl(tmp_path, [site.url + path for path in site.pages], "--timeout", 1)
    assert {f"No text for 1: {fault}" for fault in faults} <= set(result.stderr.splitlines())
    assert site.paths.count("/1") == 1

    site.asked.clear()
    site.pages.update(dict.fromkeys(broken, article("Mended")))
    crawl(tmp_path, [])
    assert site.paths == ["/robots.txt", *broken]
    assert texts(tmp_path) == ["Mended"] * len(broken) + ["Good"]


def test_a_failing_host_is_left_and_its_untried_pages_come_first_next_time(tmp_path, started):
    site = started(Site({f"/{at}": (503, {}, "") for at in range(8)}))
    assert "No text for 3: not tried yet" in crawl(tmp_path, [site.url + path for path in site.pages]).stderr
    site.asked.clear()
    crawl(tmp_path, [])
    assert site.paths[1:4] == ["/5", "/6", "/7"]


def test_retry_after_is_obeyed(tmp_path, started):
    site = started(Site({"/a": (429, {"Retry-After": "1"}, ""), "/b": article("Text")}))
    crawl(tmp_path, [f"{site.url}/a", f"{site.url}/b"])
    assert site.asked[2][1] - site.asked[1][1] >= 0.99


def test_hosts_are_crawled_side_by_side(tmp_path, started):
    both = threading.Barrier(2, timeout=15)
    site = started(Site({"/": lambda: article(f"Arrival {both.wait()}")}))
    crawl(tmp_path, [site.url, f"http://localhost:{site.server_port}"])
    assert sorted(texts(tmp_path)) == ["Arrival 0", "Arrival 1"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_crawl_goes_on_where_it_was(tmp_path, started, ending):
    release = threading.Event()
    pages = {"/a": article("A"), "/b": lambda: release.wait(60) and article("B"), "/c": article("C")}
    site = started(Site(pages))
    urls = [site.url + path for path in pages]
    flags = [write_listings(tmp_path, urls), "--out", tmp_path / "store", "--delay=0", "--allow=127.0.0.1"]
    with subprocess.Popen(
        [sys.executable, "-m", "dcproxy", "crawl", *flags],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            wait_until(lambda: "/b" in site.paths, 60)
            assert "another crawl is using this store" in crawl(tmp_path, []).stderr
            assert texts(tmp_path) == ["A", "", ""]
        finally:
            process.send_signal(ending)
        assert b"Traceback" not in process.stderr.read()
    release.set()
    site.asked.clear()
    crawl(tmp_path, urls)
    assert (site.paths, texts(tmp_path)) == (["/robots.txt", "/b", "/c"], ["A", "B", "C"])


def test_malformed_urls_do_not_end_the_crawl(tmp_path, started):
    site = started(
        Site({"/b%C3%BCcher%20neu": article("Text"), "/moved": redirect("http://127.0.0.1:port/")})
    )
    odd = ["http://127.0.0.1:99999/", "http://127.0.0.1:port/", "http://", "http://[::1", f"{site.url}/moved"]
    result = crawl(tmp_path, [*odd, f"HTTP://127.0.0.1:{site.server_port}/bücher neu"])
    assert "No text for 5: not an http or https URL" in result.stderr
    assert texts(tmp_path)[-1] == "Text"
