"""Steps 2 to 4 for one search: fetches its window, classifies the hits, and keeps the answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import msgspec
from msgspec import Struct
from multidict import CIMultiDict

from dcproxy.cache.results import Uncached
from dcproxy.classify.engine import Engine
from dcproxy.contracts.answer import Answer, Hit, Search
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.search import Request, Skip
from dcproxy.proxy.backend import Message, Reply
from dcproxy.proxy.error_text import error_text
from dcproxy.proxy.headers import on_behalf
from dcproxy.proxy.outcome import BackendRefusal, Failure, Outcome, Refusal
from dcproxy.proxy.plan import Plan
from dcproxy.proxy.results import readable, result_at
from dcproxy.proxy.state import Proxy
from dcproxy.wire.facets import facet_levels
from dcproxy.wire.hits import read_hits
from dcproxy.wire.splice import add_member


class Classified(Struct, array_like=True):
    """A window as it is cached."""

    answer: bytes
    """JSON. Empty if no hit has text."""
    keys: msgspec.Raw
    """Each hit's key as a list in MessagePack, which only a drill-down needs to unpack."""


unpack = msgspec.msgpack.Decoder(Classified).decode


class Hits(Struct):
    """A window as it was read from a result."""

    hits: list[Hit]
    keys: list[str]
    cacheable: bool

    @property
    def lack_text(self) -> bool:
        return bool(self.hits) and not any(hit.title or hit.snippet for hit in self.hits)


async def classified_window(
    proxy: Proxy, plan: Plan, headers: CIMultiDict[str], outcome: Outcome, result: bytes | None = None
) -> Classified:
    """From a cache, or computed once for all who ask. `result` is the window, if it is at hand."""

    async def compute() -> bytes:
        outcome.cached = False
        with admitted(proxy):
            own = result if result is not None else await _window_result(proxy, plan, headers, outcome)
            live = await proxy.live.listings(plan.query)
            start = perf_counter()
            window, answer = await proxy.classifying.run(_read_and_classify, proxy, plan, own, live)
        encoded = record(proxy, plan.profile.engine, answer, start, outcome) if answer else b""
        value = msgspec.msgpack.encode((encoded, window.keys))
        return value if window.cacheable else Uncached(value)

    return unpack(await proxy.caches.windows.fetch(plan.key, compute))


@contextmanager
def admitted(proxy: Proxy) -> Iterator[None]:
    """A place in the bounded queue. Without one, a search costs the backend no window and us no work."""
    if proxy.queued >= proxy.config.proxy.queue or proxy.classifying.behind:
        raise Skip("overloaded")
    proxy.queued += 1
    try:
        yield
    finally:
        proxy.queued -= 1


async def fetch_result(
    proxy: Proxy, request: Request, headers: CIMultiDict[str], purpose: str = "window"
) -> tuple[Reply, bytes]:
    """Send a request that the search source made, with the caller's credentials."""
    message = Message(
        request.method, request.path, request.query, on_behalf(headers, request.headers), request.body
    )
    reply = await proxy.backend.send(message, proxy.config.proxy.limits.response_bytes)
    reply.close()
    if reply.status >= 300:
        quote = error_text(reply.body)
        raise BackendRefusal(purpose, reply.status, quote, reply.headers.getall("WWW-Authenticate", []))
    return reply, result_at(readable(reply, proxy.config.proxy.limits), request.place)


async def _window_result(proxy: Proxy, plan: Plan, headers: CIMultiDict[str], outcome: Outcome) -> bytes:
    start = perf_counter()
    try:
        return (await fetch_result(proxy, plan.window_request, headers))[1]
    except Refusal as refusal:
        raise Failure("window", str(refusal)) from None
    finally:
        outcome.timings["window"] = perf_counter() - start


def read_window(proxy: Proxy, plan: Plan, result: bytes) -> Hits:
    search, window = plan.search, plan.window
    documents = search.documents(result)[: window.size]
    hits = read_hits(documents, window.fields, proxy.config.proxy.limits.hit_characters)
    keys = [str(each.key or each.id or hit.id) for each, hit in zip(documents, hits, strict=True)]
    return Hits(hits, keys, search.cacheable(result))


def _read_and_classify(
    proxy: Proxy, plan: Plan, result: bytes, live: list[Listing]
) -> tuple[Hits, Answer | None]:
    """One job for both, so that a search waits for a thread only once."""
    window = read_window(proxy, plan, result)
    if window.lack_text:
        return window, None
    return window, plan.profile.engine.classify(Search(plan.query, window.hits), plan.explain, live)


def record(proxy: Proxy, engine: Engine, answer: Answer, start: float, outcome: Outcome) -> bytes:
    """Note a fresh answer in the outcome, and give its JSON."""
    outcome.timings["classify"] = perf_counter() - start
    outcome.classified.append((engine, answer))
    encoded = msgspec.json.encode(answer)
    if proxy.config.proxy.facets:
        return add_member(encoded, "facets", msgspec.json.encode(facet_levels(answer.tree)))
    return encoded
