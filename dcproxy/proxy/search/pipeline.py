"""The way of every search: read, topics, hits, write.

Whatever goes wrong on it, the caller gets the backend's own response. A chosen topic is the exception: it is
applied, or the request is refused.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, cast

from dcproxy.contracts.search import Skip
from dcproxy.proxy.http.backend import Reply
from dcproxy.proxy.http.results import result_at, unpacked_size, with_body
from dcproxy.proxy.outcome import BackendRefusal, Refusal
from dcproxy.proxy.refusals import topic_refusal
from dcproxy.proxy.search.exchange import Exchange, Part
from dcproxy.proxy.search.plan import Plans, TagPlan, WindowPlan
from dcproxy.proxy.search.read import read_menus, read_plain_filter, read_plans
from dcproxy.proxy.search.tags import NoTags, TagTopics
from dcproxy.proxy.search.window import WindowTopics
from dcproxy.proxy.search.write import write
from dcproxy.proxy.tag_fields import Tried
from dcproxy.wire.splice import items, members


class Pipeline(Exchange):
    _source: WindowTopics | TagTopics | None = None
    """Where the topics come from. None while the request has no plans."""
    _is_sent = False

    async def run(self, skip: Skip | None = None) -> Reply:
        """`skip` says why the request gets no answer, if that is known already."""
        self.outcome.topics = list(self.options.topics)
        no_tags = None
        try:
            try:
                await read_menus(self)
                if skip:
                    raise skip
                reply, tried = None, cast("Tried | None", ())
                while reply is None:
                    try:
                        reply = await self._answered(tried)
                    except NoTags as fault:
                        no_tags = fault.with_traceback(None)  # The traceback holds the response in memory.
                        tried = self._start_again(no_tags, tried or ())
            except Exception as error:
                self.end_tasks()
                reply = await (self._filtered(error) if self.filters else self._as_it_is(error))
        except BaseException:
            self.drop_reply()
            raise
        finally:
            self.end_tasks()
            self._source = self.reply = None  # A cycle, or a late window, would keep the bodies in memory.
            self.outcome.cached &= self.outcome.state == "classified"
        if no_tags and reply.status == 200 and not self.outcome.matches:
            no_tags.note(self)
        return reply

    async def _answered(self, tried: Tried | None) -> Reply:
        # Read. A window is fetched and classified beside the caller's request; tags are counted inside it.
        plans = await read_plans(self, tried)
        first, body = plans.each[0], b""
        self.outcome.query = first.query
        if any(plan.search.has_effects for plan in plans.each):
            self.message.delivery = "once"
        source: WindowTopics | TagTopics
        if plans.tagged:
            self._source = source = TagTopics(self, cast("list[TagPlan]", plans.each))
            await source.begin(plans.unfiltered)
        else:
            self._source = source = WindowTopics(self, cast("list[WindowPlan]", plans.each))
        parts: list[Any] = source.parts
        if plans.tagged or first.search.place or not first.filters:  # Else the drill-down replaces it.
            self._is_sent = True
            reply = await self.forward(plans.each, plans.tagged)
            await source.check(reply)
            body = parts[0].result = await self.read(reply)
            if first.search.place:
                await self.gateway.translate(self._share_out, body, plans, parts, size=len(body))
        # Topics: each search's tree.
        working = await self._each(source.topics, parts)
        # Hits: those of the chosen topics, or else the places of the caller's own. Tags have done both.
        if isinstance(source, WindowTopics):
            if self.filters:
                await source.choose(working)
            await self._each(source.hits, working)
        # Write.
        assert self.reply
        return await self.gateway.translate(
            write, self, self.reply, body, parts, size=unpacked_size(self.reply)
        )

    def _share_out(self, body: bytes, plans: Plans, parts: list[Part[Any]]) -> None:
        """Give each search of several its result. One that the source has not read would stay unfiltered."""
        for part in parts:
            part.result = result_at(body, part.plan.search.place)
        place = parts[0].plan.search.place
        if self.options.category and len(items(result_at(body, place[:-1]))) > plans.searches:
            raise Refusal(400, "unreadable", "dc.category cannot be applied to every search of this request")

    async def _each(self, step: Callable[[Any], Awaitable[None]], parts: list[Part[Any]]) -> list[Any]:
        """Take the searches through one step side by side, and give those that have passed it."""
        if len(parts) == 1:
            await self._take(step, parts[0])
        else:
            await asyncio.gather(*(self.spawn(self._take(step, part)) for part in parts))
        return [part for part in parts if not part.failed]

    async def _take(self, step: Callable[[Any], Awaitable[None]], part: Part[Any]) -> None:
        must_filter = part.plan.chosen and isinstance(part.plan, WindowPlan)
        try:
            if must_filter and _is_error(part.result):  # It has no hits to filter.
                must_filter = False
                raise Skip("backend-error")
            await step(part)
        except Exception as error:
            if must_filter or isinstance(error, NoTags):
                raise
            part.failed = True
            self.outcome.blame(error)

    def _start_again(self, fault: NoTags, tried: Tried) -> Tried | None:
        """Where one field lacks the tags, another may have them. Any other fault leads to the window."""
        self.end_tasks()
        self.drop_reply()
        self.outcome.forget()
        self._source, self._is_sent = None, False
        if self.filters and fault.is_unexplained:
            raise Skip(fault.reason)  # The tree may have come from tags, whose topic no window holds whole.
        lacking = ((plan.search.index, plan.facet.field) for plan in fault.plans)
        return (*tried, *lacking) if fault.reason == "untagged" else None

    async def _as_it_is(self, error: Exception) -> Reply:
        """The backend's own response, with an empty menu if one was asked for."""
        if isinstance(error, Refusal):
            raise error
        self.outcome.blame(error)
        reply = self.reply or await self.forward([])
        if self.menus and reply.status == 200:
            with suppress(Skip, ValueError):
                body = await self.read(reply)
                return await self.gateway.translate(write, self, reply, body, [], size=len(body))
        return reply

    async def _filtered(self, error: Exception) -> Reply:
        """The chosen topics' hits without an answer, or the backend's error, or else a Refusal."""
        if self._source is None:
            if isinstance(error, Skip):
                request = None
                with suppress(Skip, ValueError):
                    request = await read_plain_filter(self)
                if request:
                    self.message.delivery = "once"
                    await self.forward([], request)
                    return await self._as_it_is(error)
        elif isinstance(error, Refusal) and error.reason == "unknown-category" and not self._is_sent:
            # The backend's error comes first: ours would tell a refused caller what the tree holds.
            await self.forward([])
        elif isinstance(self._source, TagTopics) and self.reply:
            return await self._as_it_is(error)
        if self.reply and _holds_no_hits(self.reply):
            self.outcome.blame(Skip("backend-error"))
            return self.reply
        self.drop_reply()
        if isinstance(error, BackendRefusal) and error.status >= 400:
            self.outcome.blame(error)
            return with_body(Reply(error.status, None, error.headers, b""), error.body)
        raise topic_refusal(error, self.gateway.config.proxy.limits, self.outcome)


def _is_error(result: bytes) -> bool:
    """A multi-search reports the errors of its searches inside a response of status 200."""
    parts = members(result or b"{}")
    return "error" in parts or parts.get("status", b"").startswith((b"4", b"5"))


def _holds_no_hits(reply: Reply) -> bool:
    """An error, a redirect, or a gateway's own page."""
    return reply.status >= 300 or reply.headers.get("Content-Type", "").startswith("text/html")
