from itertools import pairwise

import pytest

from tests.crawl.sites import Site, article, crawl, redirect, texts

PAGES = {path: article(f"Text of {path}") for path in ("/open", "/closed/a", "/closed/but-open", "/a.cgi")}
RULES = "\ufeffUser-agent: *\r\nDisallow: /closed\r\nAllow: /closed/but-open\r\nDisallow: /*.cgi$\r\n"


def test_rules_are_fetched_once_and_obeyed(tmp_path, started):
    site = started(Site({**PAGES, "/robots.txt": RULES}))
    result = crawl(tmp_path, [site.url + path for path in PAGES])
    assert site.paths == ["/robots.txt", "/open", "/closed/but-open"]
    assert "No text for 2: forbidden by robots.txt" in result.stderr


@pytest.mark.parametrize(("agent", "paths"), [("dcproxy", []), ("Acme/1.0 (webmaster)", ["/open"])])
def test_rules_for_the_crawlers_name_hold(tmp_path, started, agent, paths):
    site = started(
        Site({**PAGES, "/robots.txt": "User-agent: DCProxy\nDisallow: /\n\nUser-agent: *\nAllow: /"})
    )
    crawl(tmp_path, [f"{site.url}/open"], "--user-agent", agent)
    assert site.paths[1:] == paths
    assert site.asked[0][2]["User-Agent"] == agent


@pytest.mark.parametrize(("status", "is_open"), [(404, True), (403, True), (429, False), (503, False)])
def test_a_missing_file_allows_all_and_an_unreachable_one_nothing(tmp_path, started, status, is_open):
    site = started(Site({**PAGES, "/robots.txt": (status, {}, "User-agent: *\nDisallow: /")}))
    crawl(tmp_path, [f"{site.url}/open"])
    assert ("/open" in site.paths) == is_open


def test_a_redirect_obeys_the_rules_where_it_leads(tmp_path, started):
    target = started(Site({**PAGES, "/robots.txt": redirect("/rules"), "/rules": RULES}))
    site = started(Site({"/1": redirect(f"{target.url}/closed/a"), "/2": redirect(f"{target.url}/open")}))
    crawl(tmp_path, [f"{site.url}/1", f"{site.url}/2"])
    assert target.paths == ["/robots.txt", "/rules", "/open"]
    assert texts(tmp_path) == ["", "Text of /open"]


@pytest.mark.parametrize(("rules", "delay"), [("", 0.2), ("User-agent: *\nCrawl-delay: 0.2", 0)])
def test_requests_to_one_host_keep_their_distance(tmp_path, started, rules, delay):
    site = started(Site({**PAGES, "/robots.txt": rules, "/moved": redirect("/open")}))
    crawl(tmp_path, [f"{site.url}/moved", f"{site.url}/a.cgi"], "--delay", delay)
    gaps = [later - earlier for (_, earlier, _), (_, later, _) in pairwise(site.asked)]
    assert len(gaps) == 3
    assert min(gaps) >= 0.19


def test_a_site_that_asks_for_very_long_pauses_is_left_alone(tmp_path, started):
    site = started(Site({**PAGES, "/robots.txt": "User-agent: *\nCrawl-delay: 86400"}))
    assert "asks for pauses over 60 s" in crawl(tmp_path, [f"{site.url}/open"]).stderr
    assert site.paths == ["/robots.txt"]


@pytest.mark.parametrize(
    "rules",
    [
        bytes(range(256)) * 50,
        b"<html><body>Not found</body></html>",
        b"User-agent: *\nCrawl-delay: nan\nRequest-rate: 1/0x\nVisit-time: soon\nDisallow: //[\nAllow: %zz",
        b"User-agent: *\nCrawl-delay: -5\nDisallow: /" + b"*o" * 2000 + b"x$",
    ],
    ids=["binary", "html", "nonsense", "wildcards"],
)
def test_a_file_that_makes_no_sense_forbids_nothing(tmp_path, started, rules):
    site = started(Site({**PAGES, "/robots.txt": (200, {}, rules)}))
    crawl(tmp_path, [f"{site.url}/open"])
    assert texts(tmp_path) == ["Text of /open"]


@pytest.mark.parametrize(
    ("rules", "agent", "fetched"),
    [
        ("User-agent: dc\nAllow: /\nUser-agent: *\nDisallow: /", "dcproxy", []),
        ("User-agent: dcproxy/2\nDisallow: /", "dcproxy", []),
        ("User-agent: mail\nDisallow: /", "acme (mail@a.example)", ["/", "/index.html"]),
        ("User-agent: acme\nDisallow: /", "Mozilla/5.0 (compatible; Acme/1.0)", []),
        ("User-agent: *\nDisallow: /\nAllow: /index.html # Only this", "dcproxy", ["/index.html"]),
    ],
)
def test_names_and_paths_match_as_the_rfc_says(tmp_path, started, rules, agent, fetched):
    site = started(Site({"/": article("Home"), "/index.html": article("Index"), "/robots.txt": rules}))
    crawl(tmp_path, [f"{site.url}/", f"{site.url}/index.html"], "--user-agent", agent)
    assert site.paths[1:] == fetched
