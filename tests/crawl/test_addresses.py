import socket

import pytest

from tests.crawl.sites import Site, article, crawl, redirect, texts

PAGE = {"/page": article("Inner text")}


@pytest.fixture
def inner(started):
    """A site on a second loopback address, which `--allow 127.0.0.1` leaves private."""
    try:
        return started(Site(PAGE, "127.0.0.2"))
    except OSError:
        pytest.skip("this machine has only one loopback address")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "127.1", "2130706433"])
def test_a_private_address_gets_no_request_however_it_is_spelt(tmp_path, started, host):
    site = started(Site(PAGE))
    result = crawl(tmp_path, [f"http://{host}:{site.server_port}/page"], allow=())
    assert (result.exit_code, site.asked) == (1, [])
    assert (
        "private address" if "127.0.0.1" in host or host == "localhost" else "No text for 1"
    ) in result.stderr


@pytest.mark.parametrize("allow", [("--allow-private",), ("--allow", "127.0.0.0/8")])
def test_a_later_run_may_allow_it(tmp_path, started, allow):
    site = started(Site(PAGE))
    crawl(tmp_path, [f"{site.url}/page"], allow=())
    assert crawl(tmp_path, [], allow=allow).exit_code == 0
    assert texts(tmp_path) == ["Inner text"]


@pytest.mark.parametrize("redirected", ["/page", "/robots.txt"])
def test_a_redirect_cannot_lead_to_one(tmp_path, started, inner, redirected):
    site = started(Site({**PAGE, redirected: redirect(f"{inner.url}/page")}))
    result = crawl(tmp_path, [f"{site.url}/page"])
    assert redirected in site.paths
    assert inner.asked == []
    assert "No text for 1: private address" in result.stderr


def test_the_address_that_is_connected_to_is_checked_each_time(tmp_path, started, inner, monkeypatch):
    """The name leads to an allowed address for robots.txt, and to a private one for the page."""
    site = started(Site(PAGE))
    places = iter([site.server_address])

    async def resolve(self, host, port, traces=None):
        address, port = next(places, inner.server_address)
        return [
            {
                "hostname": host,
                "host": address,
                "port": port,
                "family": socket.AF_INET,
                "proto": 0,
                "flags": 0,
            }
        ]

    monkeypatch.setattr("aiohttp.TCPConnector._resolve_host", resolve)
    result = crawl(tmp_path, [f"http://localhost:{site.server_port}/page"])
    assert (site.paths, inner.asked) == (["/robots.txt"], [])
    assert "private address" in result.stderr


def test_a_proxy_in_the_environment_is_not_a_way_round(tmp_path, started, inner, monkeypatch):
    site = started(Site(PAGE))
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "")
    assert "private address" in crawl(tmp_path, [f"{inner.url}/page"]).stderr
    assert site.asked == inner.asked == []


def test_only_the_web_is_crawled(tmp_path, started):
    file = tmp_path / "secret.html"
    file.write_text(article("Secret"))
    site = started(Site({"/page": redirect(file.as_uri())}))
    result = crawl(tmp_path, [file.as_uri(), "no address", "http://[", f"{site.url}/page"])
    assert "No text for 4: not an http or https URL" in result.stderr
