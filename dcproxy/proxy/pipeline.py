"""The way of one search. Whatever goes wrong on it, the caller gets the backend's own response."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from time import perf_counter
from typing import Any, TypeVar

from dcproxy.contracts.search import DrillDown, Skip
from dcproxy.proxy.backend import Message, Reply
from dcproxy.proxy.drill_down import choose, fetch_chosen, unknown_category
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import Failure, Outcome, Refusal
from dcproxy.proxy.plan import Plan
from dcproxy.proxy.planning import plan_searches
from dcproxy.proxy.results import readable, result_at, with_answer, with_body
from dcproxy.proxy.state import Proxy
from dcproxy.proxy.windows import Classified, classified_window, unpack
from dcproxy.wire.hits import fields_with_text
from dcproxy.wire.splice import replace

T = TypeVar("T")
Pending = Classified | asyncio.Task[Classified] | None
"""A window that was cached, is on its way, or waits for the caller's own result."""

logger = logging.getLogger("dcproxy.proxy")
_LARGE_BYTES = 1 << 18
_MAX_WARNINGS = 100


class Pipeline:
    """One caller's request, which may hold several searches."""

    def __init__(self, proxy: Proxy, message: Message, options: RequestOptions, outcome: Outcome) -> None:
        self.proxy = proxy
        self.message = message
        self.options = options
        self.outcome = outcome
        self._tasks: list[asyncio.Task[Classified]] = []

    async def run(self) -> Reply:
        # 1. The search source reads the request.
        try:
            plans = await self._plans()
        except Exception as error:
            self.outcome.blame(error)
            return await self.proxy.backend.send(self.message)
        self.outcome.query, self.outcome.cached = plans[0].query, True
        try:
            # 2. The caller's request goes upstream, and beside it each window is fetched.
            # 3, 4. As soon as a window is here, a thread finds the candidates and scores the hits.
            pending = [self._begin(plan) for plan in plans]
            if self.options.category:
                return await self._drill_down(plans, pending)
            reply = await self._forward()
            # 5. The answers are added to the backend's response.
            return await self._with_answers(reply, plans, pending)
        finally:
            self.outcome.cached &= self.outcome.state == "classified"
            for task in self._tasks:
                if not task.cancel() and not task.cancelled():
                    task.exception()  # Seen, so that asyncio does not log it.

    async def _plans(self) -> list[Plan]:
        proxy, memo = self.proxy, self.proxy.plans
        if not (key := memo.key(self.message, self.options)):
            return await proxy.translate(plan_searches, proxy, self.message, self.options)
        if not (plans := memo.recall(key)):
            message = memo.untraced(self.message)
            plans = await proxy.translate(plan_searches, proxy, message, self.options)
            memo.keep(key, message, plans)
        return plans

    def _begin(self, plan: Plan, result: bytes | None = None) -> Pending:
        if (cached := self.proxy.caches.windows.peek(plan.key)) is not None:
            return unpack(cached)
        self.proxy.live.ask(plan.query)
        if plan.covered and result is None:
            return None
        window = classified_window(self.proxy, plan, self.message.headers, self.outcome, result)
        self._tasks.append(asyncio.create_task(window))
        return self._tasks[-1]

    async def _forward(self) -> Reply:
        start = perf_counter()
        reply = await self.proxy.backend.send(self.message, self.proxy.config.proxy.limits.response_bytes)
        self.outcome.timings["backend"] = perf_counter() - start
        return reply

    async def _with_answers(self, reply: Reply, plans: list[Plan], pending: list[Pending]) -> Reply:
        try:
            body = await self._sized(reply.body, readable, reply, self.proxy.config.proxy.limits)
            pending = [
                window or self._begin(plan, result_at(body, plan.search.place))
                for plan, window in zip(plans, pending, strict=True)
            ]
            await self._wait()
            return await self._sized(body, self._add_answers, reply, body, plans, pending)
        except Exception as error:
            self.outcome.blame(error)
            return reply
        except BaseException:
            reply.close()
            raise

    def _add_answers(self, reply: Reply, body: bytes, plans: list[Plan], pending: list[Pending]) -> Reply:
        edited = body
        for plan, window in zip(plans, pending, strict=True):
            try:
                result = result_at(edited, plan.search.place)
                answer = _arrived(window).answer or self._lack_text(plan, result)
                edited = replace(edited, plan.search.place, with_answer(plan.search, result, answer))
            except Exception as error:
                self.outcome.blame(error)
        if edited is body:
            return reply
        reply = with_body(reply, edited)
        self.outcome.succeed()
        return reply

    async def _drill_down(self, plans: list[Plan], pending: list[Pending]) -> Reply:
        """The chosen hits take the place of each search's own result."""
        try:
            await self._wait(self.proxy.config.upstream.timeout_seconds)
            windows = [_arrived(window) for window in pending]
            drilled = await asyncio.gather(*map(self._fetch_chosen, plans, self._choose(plans, windows)))
            reply = await self._forward() if plans[0].search.place else drilled[0][0]
            reply.close()
            body = readable(reply, self.proxy.config.proxy.limits)
            for plan, window, (_, result) in zip(plans, windows, drilled, strict=True):
                result = await self.proxy.translate(with_answer, plan.search, result, window.answer)
                body = replace(body, plan.search.place, result)
        except Exception as error:
            return await self._instead_of_drill_down(error)
        self.outcome.succeed()
        return with_body(reply, body)

    async def _instead_of_drill_down(self, error: Exception) -> Reply:
        """The backend's response. Its refusal comes before ours, which would betray a cached tree."""
        if isinstance(error, Refusal) and error.status >= 500:
            raise error
        reply = await self._forward()
        if isinstance(error, Refusal) and reply.status < 300:
            reply.close()
            raise error
        self.outcome.blame(Skip("backend-error") if reply.status >= 300 else error)
        return reply

    def _choose(self, plans: list[Plan], windows: list[Classified]) -> list[DrillDown]:
        if not all(window.answer for window in windows):
            raise Skip("no-text")
        chosen = [choose(*each, self.options.category) for each in zip(plans, windows, strict=True)]
        if not any(chosen):
            raise unknown_category(self.options.category)
        return [each or DrillDown(plan.window, [], []) for plan, each in zip(plans, chosen, strict=True)]

    def _fetch_chosen(self, plan: Plan, chosen: DrillDown) -> Awaitable[tuple[Reply, bytes]]:
        return fetch_chosen(self.proxy, plan, chosen, self.message.headers)

    async def _wait(self, seconds: float | None = None) -> None:
        if waiting := [task for task in self._tasks if not task.done()]:
            await asyncio.wait(waiting, timeout=seconds or self.proxy.budget)

    def _sized(self, body: bytes, work: Callable[..., T], *arguments: Any) -> Awaitable[T]:
        """Work on a large body leaves the event loop to other requests."""
        run = self.proxy.translating.run if len(body) > _LARGE_BYTES else self.proxy.translate
        return run(work, *arguments)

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


def _arrived(window: Pending) -> Classified:
    if isinstance(window, Classified):
        return window
    if window is None or not window.done():
        raise Failure("timeout", "the answer was not ready within proxy.budget_ms")
    return window.result()
