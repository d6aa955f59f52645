"""The way of one search. Whatever goes wrong on it, the caller gets the backend's own response."""

import asyncio
import logging
from collections.abc import Coroutine
from time import perf_counter
from typing import Any, TypeVar

import msgspec

from dcproxy.contracts.search import Skip
from dcproxy.proxy.backend import Message, Reply
from dcproxy.proxy.buffers import Lease
from dcproxy.proxy.drill_down import choose, fetch_chosen
from dcproxy.proxy.headers import retry_after
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import BackendRefusal, Failure, Outcome, Refusal
from dcproxy.proxy.plan import Plan
from dcproxy.proxy.planning import plan_searches
from dcproxy.proxy.results import check_label, is_large, readable, result_at, with_answer, with_body
from dcproxy.proxy.state import Proxy
from dcproxy.proxy.windows import Classified, classified_window, unpack
from dcproxy.wire.hits import fields_with_text
from dcproxy.wire.splice import replace

T = TypeVar("T")
Pending = Classified | asyncio.Task[Classified] | None
"""A window that was cached, is on its way, or waits for the caller's own result."""
Drilled = list[tuple[Reply, bytes]]

logger = logging.getLogger("dcproxy.proxy")
_LARGE_REQUEST_BYTES = 1 << 15
_RETRY_SECONDS = 0.25
_MAX_WARNINGS = 100
_NO_ANSWER = b'{"model":"","window":0,"tree":[],"other":{"count":0,"hits":[]},"hits":[]}'


class Pipeline:
    """One caller's request, which may hold several searches."""

    def __init__(
        self, proxy: Proxy, message: Message, options: RequestOptions, outcome: Outcome, lease: Lease
    ) -> None:
        self.proxy = proxy
        self.message = message
        self.options = options
        self.outcome = outcome
        self.lease = lease
        self._tasks: list[asyncio.Task[Any]] = []

    async def run(self) -> Reply:
        # 1. The search source reads the request.
        try:
            plans = await self._plans()
        except Exception as error:
            self.outcome.blame(error)
            return await self.proxy.backend.send(self.message)
        self.outcome.query, self.outcome.cached = plans[0].query, True
        if any(plan.search.has_effects for plan in plans):
            self.message.delivery = "once"
        try:
            # 2. The caller's request goes upstream, and beside it each window is fetched.
            # 3, 4. As soon as a window is here, a thread finds the candidates and scores the hits.
            pending = [self._begin(plan) for plan in plans]
            if self.options.category:
                return await self._drill_down(plans, pending)
            reply = await self._forward(plans)
            # 5. The answers are added to the backend's response.
            return await self._or_as_it_is(reply, self._with_answers(reply, plans, pending))
        finally:
            self.outcome.cached &= self.outcome.state == "classified"
            for task in self._tasks:
                if not task.cancel() and not task.cancelled():
                    task.exception()  # Seen, so that asyncio does not log it.

    async def _plans(self) -> list[Plan]:
        proxy, memo, message = self.proxy, self.proxy.plans, self.message
        if not (key := memo.key(message, self.options)):
            body = message.body
            large = "Content-Encoding" in message.headers or (
                isinstance(body, bytes) and len(body) > _LARGE_REQUEST_BYTES
            )
            return await proxy.translate(plan_searches, proxy, message, self.options, large=large)
        if not (plans := memo.recall(key)):
            message = memo.untraced(message)
            plans = await proxy.translate(plan_searches, proxy, message, self.options)
            memo.keep(key, message, plans)
        return plans

    def _begin(self, plan: Plan, result: bytes | None = None) -> Pending:
        if (cached := self.proxy.caches.windows.peek(plan.key)) and (window := unpack(cached)).answer:
            return window
        self.proxy.live.ask(plan.query)
        if plan.covered and result is None:
            return None
        return self._spawn(classified_window(self.proxy, plan, self.message.headers, self.outcome, result))

    async def _forward(self, plans: list[Plan]) -> Reply:
        """Send the caller's own request. If a window took its turn at a rate limit, it gets another."""
        proxy, start = self.proxy, perf_counter()
        reply = await proxy.backend.send(self.message)
        if reply.status == 429:
            pause = retry_after(reply.headers)
            for plan in plans:
                proxy.backoff.caller_was_limited(plan.search.index, pause)
            if pause <= proxy.budget and proxy.backoff.owes_a_retry():
                reply.close()
                await asyncio.sleep(pause or min(_RETRY_SECONDS, proxy.budget))
                reply = await proxy.backend.send(self.message)
        self.outcome.timings["backend"] = perf_counter() - start
        return reply

    async def _or_as_it_is(self, reply: Reply, editing: Coroutine[Any, Any, Reply]) -> Reply:
        try:
            return await editing
        except BaseException as error:
            if isinstance(error, Refusal) or not isinstance(error, Exception):
                reply.close()
                raise
            self.outcome.blame(error)
            return reply

    async def _with_answers(self, reply: Reply, plans: list[Plan], pending: list[Pending]) -> Reply:
        if reply.rest is not None:
            check_label(reply)
            self._check_hope(plans, pending)
        body = await self._read(reply)
        if not all(isinstance(window, Classified) for window in pending):
            await self._await_windows(reply, body, plans, pending)
        edited = await self.proxy.translate(
            self._add_answers, reply, body, plans, pending, large=is_large(reply)
        )
        if edited is not reply:
            self.outcome.succeed()
        return edited

    async def _await_windows(
        self, reply: Reply, body: bytes, plans: list[Plan], pending: list[Pending]
    ) -> None:
        """Begin those that the caller's own result holds, and give all of them the budget."""
        end = perf_counter() + self.proxy.budget
        for position, plan in enumerate(plans):
            if pending[position] is None:
                pending[position] = self._begin(plan, await self._result(reply, body, plan))
        await self._wait(pending, end - perf_counter())
        for position, plan in enumerate(plans):
            # A search pipeline that asks a language model may refuse a window that asks it nothing.
            if plan.search.has_effects and isinstance(_fault(pending[position]), BackendRefusal | Skip):
                own_page = msgspec.structs.replace(plan, key=b"")
                pending[position] = self._begin(own_page, await self._result(reply, body, plan))
        await self._wait(pending, end - perf_counter())

    def _check_hope(self, plans: list[Plan], pending: list[Pending]) -> None:
        """Raise why no search can get an answer, if that is known, before the response is held in memory."""
        faults = []
        for plan, window in zip(plans, pending, strict=True):
            try:
                if window is None:
                    self.proxy.queue.check(plan.search.index, self.proxy.threads_for(plan.window.size))
                elif (fault := _fault(window)) and not plan.search.has_effects:
                    raise fault
                return
            except Exception as error:
                faults.append(error)
        raise faults[0]

    async def _read(self, reply: Reply) -> bytes:
        limits = self.proxy.config.proxy.limits
        if reply.rest is not None:
            start = perf_counter()
            await reply.fill(limits.response_bytes, self.lease)
            self.outcome.timings["backend"] += perf_counter() - start
        return await self.proxy.translate(readable, reply, limits, self.lease, large=is_large(reply))

    async def _result(self, reply: Reply, body: bytes, plan: Plan) -> bytes:
        place = plan.search.place
        return await self.proxy.translate(result_at, body, place, large=is_large(reply)) if place else body

    def _add_answers(self, reply: Reply, body: bytes, plans: list[Plan], pending: list[Pending]) -> Reply:
        edited = body
        for plan, window in zip(plans, pending, strict=True):
            try:
                result = result_at(edited, plan.search.place)
                answer = _arrived(window).answer or self._lack_text(plan, result)
                edited = replace(edited, plan.search.place, with_answer(plan.search, result, answer))
            except Exception as error:
                self.outcome.blame(error)
        return reply if edited is body else with_body(reply, edited)

    async def _drill_down(self, plans: list[Plan], pending: list[Pending]) -> Reply:
        """The chosen hits take the place of each search's own result.

        A lone search's own request is sent only if the drill-down fails or outlasts the budget. Then the
        first of the two to succeed is the response.
        """
        drilling = self._spawn(self._fetch_chosen(plans, pending))
        search = plans[0].search
        if search.place:
            reply = await self._forward(plans)
        else:
            await asyncio.wait([drilling], timeout=None if search.has_effects else self.proxy.budget)
            forwarding = None
            if not _succeeded(drilling):
                if isinstance(fault := _fault(drilling), Refusal) and fault.status >= 500:
                    raise fault
                forwarding = self._spawn(self._forward(plans))
                await asyncio.wait([drilling, forwarding], return_when=asyncio.FIRST_COMPLETED)
            if forwarding is None or _succeeded(drilling):
                if forwarding and _succeeded(forwarding):
                    forwarding.result().close()
                self.outcome.succeed()
                return with_body(*drilling.result()[0])
            reply = await forwarding
        return await self._or_as_it_is(reply, self._with_chosen(reply, plans, drilling))

    async def _fetch_chosen(self, plans: list[Plan], pending: list[Pending]) -> Drilled:
        await self._wait(pending, self.proxy.budget)
        windows = [_arrived(window) for window in pending]
        fetches = [
            self._spawn(
                fetch_chosen(self.proxy, plan, chosen, window.answer, self.message.headers, self.lease)
            )
            for plan, window, chosen in zip(
                plans, windows, choose(plans, windows, self.options.category), strict=True
            )
        ]
        return [await fetch for fetch in fetches]

    async def _with_chosen(self, reply: Reply, plans: list[Plan], drilling: asyncio.Task[Drilled]) -> Reply:
        """`reply` is the backend's response to the caller's own request."""
        check_label(reply)
        if plans[0].search.place:
            await asyncio.wait([drilling], timeout=self.proxy.budget)
        if not drilling.done():
            raise _too_late()
        if isinstance(fault := drilling.exception(), Refusal) and fault.status < 500:
            # Send the backend's error first: our 400 would tell a refused caller what the cached tree holds.
            await self.proxy.translate(_check_accepted, await self._read(reply), plans, large=is_large(reply))
        elif isinstance(fault, Refusal):
            raise Failure("drill-down", str(fault))
        results = [result for _, result in drilling.result()]

        def edit(body: bytes) -> Reply:
            for plan, result in zip(plans, results, strict=True):
                body = replace(body, plan.search.place, result)
            return with_body(reply, body)

        edited = await self.proxy.translate(edit, await self._read(reply), large=is_large(reply))
        self.outcome.succeed()
        return edited

    def _spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """A task that ends with the caller's request at the latest."""
        self._tasks.append(asyncio.create_task(work))
        return self._tasks[-1]

    @staticmethod
    async def _wait(pending: list[Pending], seconds: float) -> None:
        if waiting := [task for task in pending if isinstance(task, asyncio.Task) and not task.done()]:
            await asyncio.wait(waiting, timeout=seconds)

    def _lack_text(self, plan: Plan, result: bytes) -> bytes:
        """The lean window shows no other fields, but the caller's own result does."""
        found = fields_with_text(plan.search.documents(result))
        if not self.outcome.state:
            self.outcome.fields_found = found
        if plan.search.index not in self.proxy.warned and len(self.proxy.warned) < _MAX_WARNINGS:
            self.proxy.warned.add(plan.search.index)
            logger.warning(
                "the hits have no text to classify; set search.fields. Fields with text: %s",
                found or "none",
                extra={"fields": {"index": plan.search.index[:200]}},
            )
        raise Skip("no-text")


def _check_accepted(body: bytes, plans: list[Plan]) -> None:
    """Skip unless the backend accepted every search."""
    for plan in plans:
        plan.search.add_answer(result_at(body, plan.search.place), _NO_ANSWER)


def _succeeded(task: asyncio.Task[Any]) -> bool:
    return task.done() and task.exception() is None


def _fault(work: Classified | asyncio.Task[Any] | None) -> BaseException | None:
    return work.exception() if isinstance(work, asyncio.Task) and work.done() else None


def _arrived(window: Pending) -> Classified:
    if isinstance(window, Classified):
        return window
    if window is None or not window.done():
        raise _too_late()
    return window.result()


def _too_late() -> Failure:
    return Failure("timeout", "the answer was not ready within proxy.budget_ms")
