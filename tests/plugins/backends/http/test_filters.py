import pytest

from dcproxy.contracts.search import Skip
from dcproxy_plugins.backends.http.filters import both


@pytest.mark.parametrize(
    ("syntax", "callers"),
    [
        ("meilisearch", "shelf = a) OR (shelf = b"),
        ("meilisearch", 'shelf = "(") OR (shelf = ")"'),
        ("typesense", "shelf:=a) || (shelf:=b"),
    ],
)
def test_a_filter_that_would_escape_its_brackets_is_refused(syntax, callers):
    with pytest.raises(Skip, match="unreadable"):
        both(syntax, callers, "ours")


@pytest.mark.parametrize(
    ("syntax", "callers", "joint"),
    [
        ("meilisearch", "(shelf = a) OR (shelf = b)", "AND"),
        ("meilisearch", r"""mood = ':)' OR mood = "\")" OR _geoRadius(1, 2, 3)""", "AND"),
        ("typesense", "mood:=`:)` || place:(1, 2, 3 km)", "&&"),
    ],
)
def test_brackets_in_pairs_or_in_quotes_are_kept(syntax, callers, joint):
    assert both(syntax, callers, "ours") == f"({callers}) {joint} (ours)"
