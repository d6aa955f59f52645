"""What a window request takes over from the caller's search, and how many hits it may ask for."""

from collections.abc import Iterator
from itertools import product
from typing import Any
from urllib.parse import quote

from dcproxy.toolkit.searches import values_at

KEPT = frozenset(
    (
        *("query", "knn", "retriever", "rank", "sub_searches", "post_filter", "min_score", "indices_boost"),
        *("sort", "track_scores", "collapse", "rescore", "search_pipeline", "runtime_mappings", "derived"),
        *("pit", "slice", "project_routing", "terminate_after", "timeout"),
    )
)
"""Body keys that choose or order the hits, and are safe to send a second time."""
SORTING = frozenset(("sort", "track_scores"))
"""Those of them, and the URL parameters, that an unsorted window does without."""
SHAPES_FIELDS = frozenset(
    (
        *("_source", "_source_include", "_source_includes", "_source_exclude", "_source_excludes"),
        *("stored_fields", "script_fields", "filter_path"),
    )
)
"""With any of these, the caller's hits may lack the text or the ids."""
LEFT_OUT = SHAPES_FIELDS | {
    *("from", "size", "search_after", "fields", "docvalue_fields", "highlight", "aggs", "aggregations"),
    *("suggest", "suggest_field", "suggest_mode", "suggest_size", "suggest_text", "explain", "profile"),
    *("version", "seq_no_primary_term", "track_total_hits", "rest_total_hits_as_int", "typed_keys", "pretty"),
    *("stats", "ext", "verbose_pipeline", "include_named_queries_score"),
}
"""Body keys and URL parameters that change neither which hits come first nor their order."""
KEPT_EXTENSIONS = frozenset(("rerank",))
LEFT_OUT_EXTENSIONS = frozenset(("generative_qa_parameters", "ubi", "ltr_log"))
"""The members of `ext` that a window leaves out: they ask a language model, or log the search."""

_COMPOUND_RETRIEVERS = ("rrf", "linear", "text_similarity_reranker", "rule", "pinned", "diversify")
_DEFAULT_RANK_WINDOW = 10
_MAX_DOTS = 3
_USUAL_COUNT = 10_000


def size_limits(retriever: Any, rank: Any, rescore: Any) -> Iterator[int]:
    """The backend refuses a `size` above any of these."""
    limited = [each for each in _objects(rescore) if "learning_to_rank" in each]
    for kind, content in retriever.items() if isinstance(retriever, dict) else ():
        if kind in _COMPOUND_RETRIEVERS:
            limited += _objects(content)
        elif kind == "rescorer":
            limited += _objects(values_at(content, "rescore"))
    limited += _objects(list(rank.values())) if isinstance(rank, dict) else []
    for each in limited:
        yield int(str(each.get("rank_window_size", each.get("window_size", _DEFAULT_RANK_WINDOW))))


def counts_up_to(parameters: dict[str, str], in_body: Any) -> int | bool:
    """The caller's `track_total_hits`, in one spelling so that the window's key does not depend on it."""
    given = parameters.get("track_total_hits", in_body)
    if given is None:
        return parameters.get("rest_total_hits_as_int", "false") != "false" or _USUAL_COUNT
    text = str(given).lower()
    return int(text) if text.isdecimal() else text in ("true", "")


def source_filters(paths: list[str]) -> Iterator[str]:
    """The `filter_path` for these fields of `_source`.

    Unlike the request's `_source` key, it applies after the search pipeline, whose processors read other
    fields. A dot in a path may also stand inside a key, which the filter spells with a backslash.
    """
    for path in paths:
        first, *rest = (quote(step, safe="*") for step in path.split(".")[: _MAX_DOTS + 1])
        for dots in product((".", "%5C."), repeat=len(rest)):
            steps = "".join(dot + step for dot, step in zip(dots, rest, strict=True))
            yield f"hits.hits._source.{first}{steps}{'*' if path.count('.') > _MAX_DOTS else ''}"


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in values_at(value, "") if isinstance(each, dict)]
