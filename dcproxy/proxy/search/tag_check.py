"""Finds out which stored tags the searches of an index will find, by counting those of all its documents."""

from collections.abc import Mapping

from msgspec.structs import replace
from multidict import CIMultiDict

from dcproxy.contracts.search import Skip, TagCounts
from dcproxy.proxy.http.buffers import Lease
from dcproxy.proxy.http.headers import on_behalf
from dcproxy.proxy.outcome import Failure, Refusal
from dcproxy.proxy.search.exchange import fetch_result
from dcproxy.proxy.state import Proxy
from dcproxy.proxy.tag_tree import OUTDATED, PINS_REFUSED, Counted, TagTree


async def describe_tags(
    proxy: Proxy, index: str, headers: CIMultiDict[str], parameters: Mapping[str, str]
) -> tuple[str, str | None]:
    """The state of the index's tags, and the field that holds them if any does."""
    state, profile = "not used: tags need a `model` of your own", proxy.engines.profile(index)
    for tags in profile.tags.trees.values():
        counted = await count_tags(proxy, tags, index, headers, parameters)
        state, has_tags = (counted, False) if isinstance(counted, str) else _describe(tags.count(counted[0]))
        if has_tags:
            takes_pins = isinstance(counted, str) or counted[1]
            if profile.engine.edits.pins and not takes_pins:
                state = "; ".join([*PINS_REFUSED, *([] if state == "ok" else [state])])
            return state, tags.field
    return state, None


async def count_tags(
    proxy: Proxy, tags: TagTree, index: str, headers: CIMultiDict[str], parameters: Mapping[str, str]
) -> tuple[TagCounts, bool] | str:
    """The tags of all documents, as a search without words counts them, and whether pins apply there.

    If they cannot be counted, the reason.
    """
    source = proxy.source
    request = source.with_credentials(source.plain_request("", index), parameters)
    headers = on_behalf(headers, request.headers)
    search = source.read(replace(request, headers=headers))[0]
    if not search.counts_tags:
        return f"not used: the search source {source.name} cannot count them"
    facet = tags.facet(None, narrows_facets=False, with_pins=False)
    try:
        with Lease(proxy.buffers) as lease:
            _, result = await fetch_result(proxy, search.with_tags(request, facet), headers, lease, "facet")
        return search.read_tags(result, facet, None)[1], search.counts_tags == "beside-filter"
    except (Failure, Refusal, Skip) as fault:
        return f"not counted ({fault}), so searches use the window; run `dcproxy tag`"


async def may_filter(proxy: Proxy, tags: TagTree, index: str, headers: CIMultiDict[str]) -> bool:
    """Whether a field serves the index, for a request that has no facet to show it.

    If the tags cannot be counted, it is left to the backend to apply or refuse a filter by them.
    """
    counted, fields = await count_tags(proxy, tags, index, headers, {}), proxy.engines.profile(index).tags
    if isinstance(counted, str):
        return True
    if tags.count(counted[0]).is_useless:
        fields.failed(index, tags, everywhere=True)
        return False
    fields.served(index, tags)
    return True


def _describe(counted: Counted) -> tuple[str, bool]:
    if counted.untagged == counted.total:
        return "no document has tags, so searches use the window; run `dcproxy tag`", False
    if counted.is_outdated:
        return f"{OUTDATED}; run `dcproxy tag`", True
    if (stale := counted.stale - counted.untagged) > 0:
        return f"{stale:,} documents have the tags of another model or other edits; run `dcproxy tag`", True
    if counted.untagged:
        return f"{counted.untagged:,} of {counted.total:,} documents have none; run `dcproxy tag`", True
    return "ok", True
