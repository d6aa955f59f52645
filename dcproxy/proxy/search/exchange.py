"""One caller's request while it is under way, and the requests that are sent for it."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from math import inf
from time import perf_counter
from typing import Any, Generic, TypeVar

import msgspec
from aiohttp.hdrs import ACCEPT_ENCODING, CONTENT_ENCODING
from multidict import CIMultiDict

from dcproxy.contracts.answer import Answer
from dcproxy.contracts.search import Request, Skip
from dcproxy.proxy.http.backend import Message, Reply
from dcproxy.proxy.http.bodies import decompress
from dcproxy.proxy.http.buffers import SMALL_BYTES, Lease
from dcproxy.proxy.http.headers import retry_after
from dcproxy.proxy.http.results import readable, result_at, unpacked_size
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import BackendRefusal, Failure, Outcome
from dcproxy.proxy.search.menu import Menus
from dcproxy.proxy.search.plan import Plan
from dcproxy.proxy.state import Gateway, Proxy

T = TypeVar("T")
P = TypeVar("P", bound=Plan)

_RETRY_SECONDS = 0.25
_decode = msgspec.json.Decoder(Answer).decode


class Part(Generic[P]):
    """One search on its way through the steps. Its answer is decoded at most once, and often never."""

    def __init__(self, plan: P) -> None:
        self.plan = plan
        self.result = b""
        """What the caller gets, as yet without the answer. Empty while the backend has not been asked."""
        self.encoded = b""
        """The answer's JSON, while that is current."""
        self.decoded: Answer | None = None
        self.failed = False

    @property
    def answer(self) -> Answer:
        if self.decoded is None:
            self.decoded = _decode(self.encoded)
        return self.decoded

    @answer.setter
    def answer(self, answer: Answer) -> None:
        self.encoded, self.decoded = b"", answer


class Exchange:
    """The request may hold several searches."""

    def __init__(
        self, gateway: Gateway, message: Message, options: RequestOptions, outcome: Outcome, lease: Lease
    ) -> None:
        self.gateway = gateway
        self.message = message
        self.options = options
        self.outcome = outcome
        self.lease = lease
        self.menus: Menus = {}
        self.filters = bool(options.category)
        """A topic is chosen."""
        self.waits = self.filters
        """There is nothing to fall back on, so neither the budget nor the window's deadline holds."""
        self.reply: Reply | None = None
        """The backend's reply, out of which the caller's response is made."""
        self._end = inf
        self._tasks: list[asyncio.Task[Any]] = []

    @property
    def proxy(self) -> Proxy:
        if not isinstance(self.gateway, Proxy):
            raise Skip("starting")
        return self.gateway

    async def forward(self, plans: list[Plan], edited: Request | None = None) -> Reply:
        """Send the caller's own request. If a window took its turn at a rate limit, it gets another."""
        backend, start, message = self.gateway.backend, perf_counter(), self.message
        if edited:
            message = Message.on_behalf(message.headers, edited, message.delivery)
            if accepted := self.message.headers.get(ACCEPT_ENCODING):  # The response goes to the caller.
                message.headers[ACCEPT_ENCODING] = accepted
        self.reply = reply = await backend.send(message)
        if reply.status == 429 and plans:
            proxy, pause = self.proxy, retry_after(reply.headers)
            for plan in plans:
                proxy.backoff.caller_was_limited(plan.search.index, pause)
            if pause <= proxy.budget and proxy.backoff.owes_a_retry():
                self.drop_reply()
                await asyncio.sleep(pause or min(_RETRY_SECONDS, proxy.budget))
                self.reply = reply = await backend.send(message)
        self.outcome.timings["backend"] = perf_counter() - start
        return reply

    async def read(self, reply: Reply) -> bytes:
        """The reply's JSON. The budget runs from here."""
        gateway = self.gateway
        limits = gateway.config.proxy.limits
        if reply.rest is not None:
            start = perf_counter()
            await reply.fill(limits.response_bytes, self.lease)
            self.outcome.timings["backend"] += perf_counter() - start
        body = await gateway.translate(readable, reply, limits, self.lease, size=unpacked_size(reply))
        self._end = inf if self.waits else perf_counter() + gateway.budget
        return body

    def drop_reply(self) -> None:
        if self.reply:
            self.reply.close()
            self.reply = None

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """A task that ends with the caller's request at the latest."""
        self._tasks.append(asyncio.create_task(work))
        return self._tasks[-1]

    async def in_time(self, work: asyncio.Task[T] | Coroutine[Any, Any, T]) -> T:
        """The work's value, or a Failure when the budget is spent."""
        task = work if isinstance(work, asyncio.Task) else self.spawn(work)
        if not task.done():
            await asyncio.wait([task], timeout=None if self._end == inf else self._end - perf_counter())
        if not task.done():
            raise too_late()
        return task.result()

    def end_tasks(self) -> None:
        for task in self._tasks:
            if not task.cancel() and not task.cancelled():
                task.exception()  # Seen, so that asyncio does not log it.
        self._tasks.clear()


async def fetch_result(
    proxy: Proxy,
    request: Request,
    headers: CIMultiDict[str],
    lease: Lease,
    purpose: str = "window",
    once: bool = False,
) -> tuple[Reply, bytes]:
    """The reply to a search source's request, sent with the caller's credentials, and the result in it."""
    limits = proxy.config.proxy.limits
    reply = await proxy.backend.send(Message.on_behalf(headers, request, "once" if once else "resend"))
    try:
        await reply.fill(limits.response_bytes, lease)
    finally:
        reply.close()
    if reply.status >= 300:
        with suppress(Skip):
            reply.body = decompress(reply.body, reply.headers.get(CONTENT_ENCODING, ""), SMALL_BYTES)
            reply.headers.popall(CONTENT_ENCODING, None)
        raise BackendRefusal(purpose, reply.status, reply.body, reply.headers)
    result = await proxy.translate(
        lambda: result_at(readable(reply, limits, lease), request.place), size=unpacked_size(reply)
    )
    # The source may have asked for an encoding that the caller did not.
    reply.headers.popall(CONTENT_ENCODING, None)
    return reply, result


def too_late() -> Failure:
    return Failure("timeout", "the answer was not ready within proxy.budget_ms")
