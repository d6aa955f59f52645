"""Fetches a window, classifies its hits, and keeps the answer for all who ask the same."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic, perf_counter

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dcproxy.cache.results import Uncached
from dcproxy.classify.answer import walk
from dcproxy.contracts.answer import Answer, CategoryPath, Hit
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.search import Document, Request, SearchRequest, Skip
from dcproxy.proxy.http.buffers import SMALL_BYTES, Lease
from dcproxy.proxy.http.headers import retry_after
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import BackendRefusal, Failure, Refusal
from dcproxy.proxy.search.exchange import Exchange, fetch_result
from dcproxy.proxy.search.plan import WindowPlan
from dcproxy.proxy.search.planning import by_window
from dcproxy.proxy.search.regroup import Regrouping
from dcproxy.proxy.search.write import encode_answer
from dcproxy.proxy.state import Proxy
from dcproxy.wire.hits import all_encodable, read_hits
from dcproxy.wire.mending import mended

_BUSY = (429, 502, 503, 504)
_PATIENCE_SECONDS = 10
"""How long classifying may take for a request that cannot do without it."""


class Classified(Struct, array_like=True):
    """A window as it is cached."""

    answer: bytes
    """JSON. Empty if no hit has text, or if only the keys were wanted."""
    packed_keys: msgspec.Raw
    """Each hit's key, as a list in MessagePack that most searches need not unpack."""
    totals: list[int]
    """The numbers of matches that a caller's own result may show while this window is current."""
    have_ids: bool
    is_new: bool = False
    """It was fetched for this very request."""

    @property
    def keys(self) -> list[str]:
        return msgspec.msgpack.decode(self.packed_keys, type=list[str])


unpack = msgspec.msgpack.Decoder(Classified).decode


class Hits(Struct):
    """A window as it was read from a result."""

    hits: list[Hit]
    keys: list[str]
    have_ids: bool
    cacheable: bool
    total: int | None

    @property
    def lack_text(self) -> bool:
        return bool(self.hits) and not any(hit.title or hit.snippet for hit in self.hits)


Sort = Callable[[WindowPlan, Hits, list[Listing]], Answer | None]
"""Makes a window's answer, in a thread. The listings are a live directory's."""


def into_topics(
    plan: WindowPlan, window: Hits, live: list[Listing], held: tuple[CategoryPath, ...] = ()
) -> Answer | None:
    """`held` are chosen topics that the tree must have."""
    if window.lack_text:
        return None
    regrouping = Regrouping(plan.profile.engine, plan.query, plan.explain, live)
    answer = regrouping.classified(window.hits, plan.profile.window.size)
    return regrouping.holding(answer, window.hits, held) if held else answer


def keys_alone(plan: WindowPlan, window: Hits, live: list[Listing]) -> None:
    """Without ids, a hit of this window cannot be found in another."""
    if not window.have_ids:
        raise Skip("no-id")


async def classified(
    exchange: Exchange,
    plan: WindowPlan,
    result: bytes = b"",
    sort: Sort = into_topics,
    renew: list[int] | None = None,
) -> Classified:
    """From a cache, or computed once for all who ask. `result` is the window, if it is at hand.

    With `renew` the cached window is replaced. It holds the total, if any, that showed that one to be stale.
    """
    window = await _cached(exchange, plan, result, sort, renew)
    if not window.answer and sort is not keys_alone:
        with suppress(Skip, BackendRefusal):
            if fuller := await exchange.proxy.translate(with_highlights, exchange, plan):
                if sort is not into_topics:
                    fuller = replace(fuller, key=plan.key and plan.key + b"highlights")
                return await _cached(exchange, fuller, result if fuller.covered else b"", sort, renew)
    return window


def with_highlights(exchange: Exchange, plan: WindowPlan) -> WindowPlan | None:
    """The next thing to try when the window's hits have no text."""
    if (search := plan.search.with_highlights()) is None:
        return None
    options = RequestOptions(window=plan.window.size, explain=plan.explain)
    return by_window(exchange.proxy, replace(plan, search=search), exchange.message.headers, options)


async def _cached(
    exchange: Exchange, plan: WindowPlan, result: bytes, sort: Sort, renew: list[int] | None
) -> Classified:
    proxy, outcome, is_new = exchange.proxy, exchange.outcome, False
    cache, threads = proxy.caches.windows, proxy.threads_for(plan.window.size)
    patience = _PATIENCE_SECONDS if exchange.waits else None

    async def compute() -> bytes:
        nonlocal is_new
        is_new, outcome.cached = True, False
        with proxy.queue.place(plan.search.index, threads), Lease(proxy.buffers) as lease:
            own = result or await window_result(exchange, plan, plan.request, lease)
            live = [] if sort is keys_alone else await proxy.live.listings(plan.query)
            start, work = perf_counter(), partial(_read_and_sort, proxy, plan, own, sort, live, renew or [])
            value, answer = await threads.run(
                work, late=lambda done: cache.keep(plan.key, done[0]), patience=patience
            )
        if answer:
            outcome.timings["classify"] = perf_counter() - start
            outcome.classified.append((plan.profile.engine, answer))
            phrases = (node for node in walk(answer.tree) if node.source == "hits" and node.count)
            proxy.caches.phrases.note(
                {plan.caller + node.id.encode(): msgspec.msgpack.encode(node.path) for node in phrases}
            )
        return value

    try:
        value = await cache.fetch(plan.key, compute, renew is not None)
    except (Failure, Skip):
        if is_new or not exchange.waits:
            raise
        # It had joined a search that could do without its window, and so gave up sooner.
        value = await cache.fetch(plan.key, compute, renew is not None)
    window = unpack(value)
    window.is_new = is_new
    return window


async def window_result(exchange: Exchange, plan: WindowPlan, request: Request, lease: Lease) -> bytes:
    """Fetch a window, and tell the back-off how the backend coped.

    A chosen topic cannot do without it, so neither the deadline nor a pause holds then.
    """
    proxy, index, start = exchange.proxy, plan.search.index, monotonic()
    backoff = proxy.backoff
    if not exchange.waits:
        backoff.check(index)
    try:
        async with asyncio.timeout(None if exchange.waits else proxy.deadline):
            _, result = await fetch_result(proxy, request, exchange.message.headers, lease)
    except TimeoutError:
        backoff.failed(index, start)
        detail = f"the backend did not answer the window request in {proxy.deadline:g} s"
        raise Failure("window", detail, 504) from None
    except BackendRefusal as refusal:
        if refusal.status in _BUSY:
            backoff.failed(index, start, retry_after(refusal.headers))
        raise
    except Refusal as refusal:
        raise Failure("window", str(refusal), refusal.status) from None
    finally:
        exchange.outcome.timings["window"] = monotonic() - start
    if request.place and len(result) < SMALL_BYTES and await proxy.translate(_is_busy, plan.search, result):
        backoff.failed(index, start)
        raise Failure("window", "the backend answered the window request with status 429", 429)
    backoff.succeeded(index, start)
    return result


def documents_of(search: SearchRequest, result: bytes) -> tuple[list[Document], bytes]:
    """The hits, and the result as it was read. One odd value in one hit must not cost the whole tree."""
    try:
        return search.documents(result), result
    except ValueError:
        result = mended(result)
        return search.documents(result), result


def read_window(proxy: Proxy, plan: WindowPlan, result: bytes) -> Hits:
    documents, result = documents_of(plan.search, result)
    documents = documents[: plan.window.size]
    hits = read_hits(documents, plan.window.fields, proxy.config.proxy.limits.hit_characters)
    keys = [str(each.key or each.id or hit.id) for each, hit in zip(documents, hits, strict=True)]
    total, have_ids = plan.search.total(result), not documents or documents[0].id is not None
    total = total if type(total) is int else None
    return Hits(hits, all_encodable(keys), have_ids, plan.search.cacheable(result), total)


def _is_busy(search: SearchRequest, result: bytes) -> bool:
    """A multi-search reports its 429 inside a response of status 200."""
    if b"429" in result:
        try:
            documents_of(search, result)
        except Skip as skip:
            return skip.reason == "backend-busy"
    return False


def _read_and_sort(
    proxy: Proxy, plan: WindowPlan, result: bytes, sort: Sort, live: list[Listing], totals: list[int]
) -> tuple[bytes, Answer | None]:
    """The value for the cache, and its answer. As one job, it waits for a thread only once."""
    window = read_window(proxy, plan, result)
    answer = sort(plan, window, live)
    if answer and window.total is not None:
        answer.total = window.total
    totals = [] if window.total is None else [window.total, *totals]
    encoded = encode_answer(proxy, answer) if answer else b""
    value = msgspec.msgpack.encode((encoded, window.keys, totals, window.have_ids))
    return value if window.cacheable else Uncached(value), answer
