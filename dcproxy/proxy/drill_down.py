"""`dc.category`: asks the backend for just the hits under one node of the tree."""

import asyncio
from collections.abc import Iterator
from typing import Any

import msgspec
from multidict import CIMultiDict

from dcproxy.contracts.answer import Answer, Node, node_id
from dcproxy.contracts.search import DrillDown, Skip
from dcproxy.edits.topics import Edits
from dcproxy.proxy.backend import Reply
from dcproxy.proxy.buffers import Lease
from dcproxy.proxy.exchange import Exchange, Pending, arrived, fault_of, too_late, wait_for
from dcproxy.proxy.outcome import Failure, Refusal
from dcproxy.proxy.plan import Plan
from dcproxy.proxy.planning import checked
from dcproxy.proxy.results import LARGE_BYTES, check_label, is_large, result_at, with_answer, with_body
from dcproxy.proxy.state import Proxy
from dcproxy.proxy.windows import Classified, fetch_result
from dcproxy.wire.splice import replace

OTHER = "other"
"""The id that stands for the hits under no topic."""
_NO_ANSWER = b'{"model":"","window":0,"tree":[],"other":{"count":0,"hits":[]},"hits":[]}'

Drilled = list[tuple[Reply, bytes]]


async def drill_down(exchange: Exchange, plans: list[Plan], pending: list[Pending]) -> Reply:
    """The chosen hits take the place of each search's own result.

    A lone search's own request is sent only if the drill-down fails or outlasts the budget. Then the
    first of the two to succeed is the response.
    """
    drilling = exchange.spawn(_fetch_all(exchange, plans, pending))
    search = plans[0].search
    if search.place:
        reply = await exchange.forward(plans)
    else:
        await asyncio.wait([drilling], timeout=None if search.has_effects else exchange.proxy.budget)
        forwarding = None
        if not _succeeded(drilling):
            if isinstance(fault := fault_of(drilling), Refusal) and fault.status >= 500:
                raise fault
            forwarding = exchange.spawn(exchange.forward(plans))
            await asyncio.wait([drilling, forwarding], return_when=asyncio.FIRST_COMPLETED)
        if forwarding is None or _succeeded(drilling):
            if forwarding and _succeeded(forwarding):
                forwarding.result().close()
            exchange.outcome.succeed()
            return with_body(*drilling.result()[0])
        reply = await forwarding
    return await exchange.or_as_it_is(reply, _with_chosen(exchange, reply, plans, drilling))


async def _fetch_all(exchange: Exchange, plans: list[Plan], pending: list[Pending]) -> Drilled:
    await wait_for(pending, exchange.proxy.budget)
    windows = [arrived(window) for window in pending]
    fetches = [
        exchange.spawn(
            _fetch(exchange.proxy, plan, chosen, window.answer, exchange.message.headers, exchange.lease)
        )
        for plan, window, chosen in zip(
            plans, windows, _choose(plans, windows, exchange.options.category), strict=True
        )
    ]
    return [await fetch for fetch in fetches]


async def _with_chosen(
    exchange: Exchange, reply: Reply, plans: list[Plan], drilling: asyncio.Task[Drilled]
) -> Reply:
    """`reply` is the backend's response to the caller's own request."""
    check_label(reply)
    if plans[0].search.place:
        await asyncio.wait([drilling], timeout=exchange.proxy.budget)
    if not drilling.done():
        raise too_late()
    if isinstance(fault := drilling.exception(), Refusal) and fault.status < 500:
        # Send the backend's error first: our 400 would tell a refused caller what the cached tree holds.
        await exchange.proxy.translate(
            _check_accepted, await exchange.read(reply), plans, large=is_large(reply)
        )
    elif isinstance(fault, Refusal):
        raise Failure("drill-down", str(fault))
    results = [result for _, result in drilling.result()]

    def edit(body: bytes) -> Reply:
        for plan, result in zip(plans, results, strict=True):
            body = replace(body, plan.search.place, result)
        return with_body(reply, body)

    edited = await exchange.proxy.translate(edit, await exchange.read(reply), large=is_large(reply))
    exchange.outcome.succeed()
    return edited


def ranks_under(category: str, encoded_answer: bytes, edits: Edits) -> list[int] | None:
    """The ranks of the hits under a node, or None if the tree has no such node."""
    answer = msgspec.json.decode(encoded_answer, type=Answer)
    nodes = {node.id: node for node in _walk(answer.tree)}
    path = edits.topic(category, (hit.path for hit in answer.hits))
    if category == OTHER:
        chosen = set(answer.other.hits)
    elif node := nodes.get(category) or nodes.get(node_id(path) if path else ""):
        chosen = {hit for inner in _walk([node]) for hit in inner.hits}
    elif path:
        chosen = {hit.id for hit in answer.hits if hit.path[: len(path)] == path}
    else:
        return None
    return [rank for rank, hit in enumerate(answer.hits) if hit.id in chosen]


def unknown_category(category: str) -> Refusal:
    return Refusal(400, "unknown-category", f"dc.category: this search's tree has no node {category[:64]!r}")


def _choose(plans: list[Plan], windows: list[Classified], category: str) -> list[DrillDown]:
    """What the search source needs to fetch each search's hits under a node. A tree without it gives none."""
    if not all(window.answer for window in windows):
        raise Skip("no-text")
    chosen = [_under(plan, window, category) for plan, window in zip(plans, windows, strict=True)]
    if not any(chosen):
        raise unknown_category(category)
    return [each or DrillDown(plan.window, [], []) for plan, each in zip(plans, chosen, strict=True)]


def _under(plan: Plan, window: Classified, category: str) -> DrillDown | None:
    if (ranks := ranks_under(category, window.answer, plan.profile.engine.edits)) is None:
        return None
    keys = msgspec.msgpack.decode(window.keys, type=list[str])
    return DrillDown(plan.window, [keys[rank] for rank in ranks], ranks)


async def _fetch(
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


def _check_accepted(body: bytes, plans: list[Plan]) -> None:
    """Skip unless the backend accepted every search."""
    for plan in plans:
        plan.search.add_answer(result_at(body, plan.search.place), _NO_ANSWER)


def _succeeded(task: asyncio.Task[Any]) -> bool:
    return task.done() and task.exception() is None
