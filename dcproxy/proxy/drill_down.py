"""`dc.category`: asks the backend for just the hits under one node of the tree."""

from collections.abc import Iterator

import msgspec
from multidict import CIMultiDict

from dcproxy.contracts.answer import Answer, Node
from dcproxy.contracts.search import DrillDown, Skip
from dcproxy.proxy.backend import Reply
from dcproxy.proxy.buffers import Lease
from dcproxy.proxy.outcome import Refusal
from dcproxy.proxy.plan import Plan
from dcproxy.proxy.planning import checked
from dcproxy.proxy.results import LARGE_BYTES, with_answer
from dcproxy.proxy.state import Proxy
from dcproxy.proxy.windows import Classified, fetch_result

OTHER = "other"
"""The id that stands for the hits under no topic."""


def ranks_under(category: str, encoded_answer: bytes) -> list[int] | None:
    """The ranks of the hits under a node, or None if the tree has no such node."""
    answer = msgspec.json.decode(encoded_answer, type=Answer)
    if category == OTHER:
        chosen = set(answer.other.hits)
    elif node := next((node for node in _walk(answer.tree) if node.id == category), None):
        chosen = {hit for inner in _walk([node]) for hit in inner.hits}
    else:
        return None
    return [rank for rank, hit in enumerate(answer.hits) if hit.id in chosen]


def unknown_category(category: str) -> Refusal:
    return Refusal(400, "unknown-category", f"dc.category: this search's tree has no node {category[:64]!r}")


def choose(plans: list[Plan], windows: list[Classified], category: str) -> list[DrillDown]:
    """What the search source needs to fetch each search's hits under a node. A tree without it gives none."""
    if not all(window.answer for window in windows):
        raise Skip("no-text")
    chosen = [_under(plan, window, category) for plan, window in zip(plans, windows, strict=True)]
    if not any(chosen):
        raise unknown_category(category)
    return [each or DrillDown(plan.window, [], []) for plan, each in zip(plans, chosen, strict=True)]


def _under(plan: Plan, window: Classified, category: str) -> DrillDown | None:
    if (ranks := ranks_under(category, window.answer)) is None:
        return None
    keys = msgspec.msgpack.decode(window.keys, type=list[str])
    return DrillDown(plan.window, [keys[rank] for rank in ranks], ranks)


async def fetch_chosen(
    proxy: Proxy, plan: Plan, chosen: DrillDown, answer: bytes, headers: CIMultiDict[str], lease: Lease
) -> tuple[Reply, bytes]:
    """The backend's reply, and the result that the caller gets of it, with the answer."""
    search = plan.search
    request = checked(await proxy.translate(search.drill_down_request, chosen))
    reply, whole = await fetch_result(proxy, request, headers, lease, "drill-down", search.has_effects)
    reply.headers.popall(
        "Content-Encoding", None
    )  # The source may have asked for one that the caller did not.
    result = await proxy.translate(
        lambda: with_answer(search, search.drill_down_result(whole, chosen), answer),
        large=len(whole) > LARGE_BYTES,
    )
    return reply, result


def _walk(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _walk(node.children)
