import pytest


@pytest.mark.parametrize(
    "target", ["/", "//", "/a%0Ab", "/_dcproxy2", "/_dcproxy%2Fhealth", "/a/_dcproxy/health"]
)
def test_every_other_path_is_the_backends(proxy_with, elastic, target):
    assert proxy_with().send("PURGE", target).state == "skipped; reason=not-a-search"
    assert [seen.target for seen in elastic.seen] == [target]


@pytest.mark.parametrize(
    ("page", "method", "target", "status", "allowed"),
    [
        (True, "OPTIONS", "*", 404, None),
        (True, "POST", "/_dcproxy", 405, "HEAD, GET"),
        (True, "POST", "/_dcproxy/", 405, "HEAD, GET"),
        (True, "GET", "/_dcproxy//health", 404, None),
        (True, "GET", "/%5Fdcproxy/a%0Ab/c", 404, None),
        (False, "GET", "/_dcproxy", 404, None),
        (False, "GET", "/_dcproxy/", 404, None),
    ],
)
def test_what_never_reaches_the_backend(proxy_with, elastic, page, method, target, status, allowed):
    got = proxy_with(proxy={"page": page}).send(method, target)
    assert (got.status, got.headers["Allow"], elastic.seen) == (status, allowed, [])
