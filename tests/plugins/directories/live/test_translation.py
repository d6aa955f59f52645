import json
from urllib.parse import parse_qs, urlsplit

import pytest

from dcproxy.building.sources import read_sources
from dcproxy.config.build import BuildSettings
from dcproxy.config.choice import Choice
from dcproxy.config.registry import Registry
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.search import Response
from dcproxy.errors import BackendError, ConfigError

URL = "http://127.0.0.1/find?q={query}&n=20"
ODD_QUERY = 'c++ & "größe" #1 \\ {query} %20/../?n=1'
GUITARS = ("Music", "Electric guitars")


def create(name, **options):
    return Registry().directories.create(Choice(name=name, **{"search_url": URL, **options}))


def test_the_query_stays_text_in_a_url_and_in_a_body():
    request = create("json-search").request(ODD_QUERY)
    assert (request.method, parse_qs(urlsplit(request.url).query)) == ("GET", {"q": [ODD_QUERY], "n": ["20"]})
    request = create("json-search", body={"query": [{"match": "{query}"}], "size": 5}).request(ODD_QUERY)
    assert (request.method, json.loads(request.body)) == (
        "POST",
        {"query": [{"match": ODD_QUERY}], "size": 5},
    )


@pytest.mark.parametrize(("query", "segment"), [("a/b", "a%2Fb"), ("..", "")])
def test_the_query_stays_in_its_segment_of_a_path(query, segment):
    request = create("json-search", search_url="http://127.0.0.1/bücher/{query}").request(query)
    assert request.url == f"http://127.0.0.1/b%C3%BCcher/{segment}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"search_url": "http://127.0.0.1/find?key=s3cret"}, "put {query} here"),
        ({"search_url": "http://{query}.localhost/"}, "only in the path or the parameters"),
        ({"search_url": "127.0.0.1/{query}"}, "expected an address"),
        ({"listings": "li["}, "not a CSS selector"),
        ({"title": "a::text"}, "not a CSS selector"),
    ],
)
def test_mistakes_in_the_description_are_named(options, message):
    with pytest.raises(ConfigError, match=message) as caught:
        create("html-search", **{"listings": "li", "path": "i", **options})
    assert "s3cret" not in str(caught.value)


def test_a_live_directory_cannot_be_built():
    with pytest.raises(ConfigError, match="asked at query time"):
        list(
            read_sources(
                ["x"], Registry(), BuildSettings(), formats=["json-search"], options={"search_url": URL}
            )
        )


@pytest.mark.parametrize(
    ("options", "body"),
    [
        ({}, [{"title": "Fender", "path": list(GUITARS)}, 7]),
        (
            {"listings": "a.b.c"},
            {"a": {"b": [{"c": {"name": "Fender", "path": "Music › Electric guitars"}}]}},
        ),
        ({"path": ["x", "y"], "title": "t"}, [{"t": "<em>Fender</em>", "x": GUITARS[0], "y": GUITARS[1]}]),
        ({"separator": "/"}, [{"title": "Fender", "path": "Music/Electric guitars"}]),
    ],
)
def test_json_listings(options, body):
    listings = create("json-search", **options).listings(Response(200, json.dumps(body).encode()))
    assert list(listings) == [Listing(GUITARS, "Fender")]


@pytest.mark.parametrize(
    "body", [b"<html>", b'{"results": []}', b"[" * 100_000], ids=["html", "other", "deep"]
)
def test_json_in_another_shape_is_a_failure(body):
    with pytest.raises(BackendError):
        list(create("json-search", listings="items").listings(Response(200, body)))


@pytest.mark.parametrize(
    ("selector", "markup"),
    [
        (".in", '<li><i class="in">Music &gt; Electric\n guitars</i>'),
        (".in b", '<li><i class="in"><b>Music</b> » <b>Electric guitars</b></i>'),
        ("@data-path", '<li data-path="Music > Electric guitars">'),
        (
            "a.in @href",
            '<li><a class=in href="/Music/"></a><a class=in href="/Music/Electric_guitars/?x"></a>',
        ),
    ],
)
def test_html_listings(selector, markup):
    page = f"<ul>{markup}<a class=t href=u>Fen<b>der</b></a><p>Café<script>x()</script><p>sound</ul>"
    directory = create("html-search", listings="ul > li", path=selector, title=".t", url=".t@href")
    listings = directory.listings(Response(200, page.encode("cp1252"), "text/html; charset=windows-1252"))
    assert list(listings) == [Listing(GUITARS, "Fender", "Café sound", "u")]


@pytest.mark.parametrize(
    ("flag", "reference"),
    [
        ("", '<div class="site-ref"><a href="/en/Music/E/Electric_guitars/">Music: ...</a></div>'),
        ("", '<div class="site-ref"><a href="https://curlie.org/Music/Electric%20guitars">...</a></div>'),
        (
            '<div class="site-flag"><a href="/public/flag?t=m&amp;cat=Music%2FElectric_guitars">!</a></div>',
            "",
        ),
    ],
)
def test_curlie_listings(flag, reference):
    page = f"""<div class="site-item">Not a result</div><div id="site-list-content"><div class="site-item ">
        {flag}<div class="title-and-desc"><a href="u"><div class="site-title">Fender </div></a>
        <div class="site-descr "> Pickups & strings. </div>{reference}</div></div></div>"""
    listings = create("curlie-search").listings(Response(200, page.encode(), "text/html"))
    assert list(listings) == [Listing(GUITARS, "Fender", "Pickups & strings.", "u")]


@pytest.mark.parametrize("name", ["html-search", "curlie-search"])
def test_a_malformed_link_costs_only_its_own_listings_category(name):
    page = '<li><a href="http://[broken/A">One</a><li><a href="/Music/Electric_guitars">Two</a>'
    directory = create(name, listings="li", path="a@href", title="a")
    listings = directory.listings(Response(200, page.encode(), "text/html"))
    assert [(each.path, each.title) for each in listings] == [((), "One"), (GUITARS, "Two")]
