"""The steps `topics` and `hits` over a window: the best hits, fetched beside the search and classified."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from typing import NoReturn

import msgspec
from msgspec.structs import replace

from dcproxy.contracts.search import DrillDown, Skip
from dcproxy.proxy.http.backend import Reply
from dcproxy.proxy.http.results import check_label
from dcproxy.proxy.outcome import Failure, unknown_category
from dcproxy.proxy.search.classified import Classified, Sort, classified, into_topics, keys_alone, unpack
from dcproxy.proxy.search.drill_down import drill_down
from dcproxy.proxy.search.exchange import Exchange, Part
from dcproxy.proxy.search.page_hits import leaves_window, place_page
from dcproxy.proxy.search.plan import WindowPlan
from dcproxy.proxy.search.planning import window_key
from dcproxy.proxy.search.regroup import narrowed, paths_in
from dcproxy.proxy.topics import Named, category_of, labels, named_in, ranks_under
from dcproxy.wire.hits import fields_with_text

Pending = Classified | asyncio.Task[Classified] | None
"""A window that was cached, is on its way, or waits for the caller's own result."""


class WindowPart(Part[WindowPlan]):
    pending: Pending = None
    pending_refined: Pending = None
    window: Classified
    refined: Classified | None = None
    """The window with the caller's refinements. The tree counts only the hits that are in both."""
    keys: list[str]
    """Those of the answer's hits."""


class WindowTopics:
    """Creating it starts the requests for the windows."""

    def __init__(self, exchange: Exchange, plans: Sequence[WindowPlan]) -> None:
        self._exchange, self._proxy = exchange, exchange.proxy
        self.parts = [WindowPart(plan) for plan in plans]
        self.named: Named = {}
        """The path of each chosen topic that has one."""
        exchange.outcome.cached = True
        for part in self.parts:
            part.pending = self._begin(part.plan)
            if part.plan.refined:
                part.pending_refined = self._begin(_refined(part.plan), keys_alone)

    async def check(self, reply: Reply) -> None:
        """Raise why no search can get an answer, if that is known, before the reply is held in memory."""
        if reply.rest is None:
            return
        check_label(reply)
        faults = []
        for part in self.parts:
            plan, pending = part.plan, part.pending
            try:
                if pending is None:
                    self._proxy.queue.check(plan.search.index, self._proxy.threads_for(plan.window.size))
                elif isinstance(pending, asyncio.Task) and pending.done() and not _own_hits_will_do(plan):
                    pending.result()
                return
            except Exception as error:
                faults.append(error)
        raise faults[0]

    async def topics(self, part: WindowPart) -> None:
        plan = part.plan
        try:
            window = await self._arrived(part, plan, part.pending)
            if plan.refined:
                part.refined = await self._arrived(part, _refined(plan), part.pending_refined, keys_alone)
        except (Failure, Skip) as fault:
            if fault.reason == "timeout" or not _own_hits_will_do(plan):
                raise
            own = {"window": plan.window.as_asked(), "covered": True, "differs": False, "refined": None}
            part.plan = replace(plan, key=b"", **own)
            window = await self._arrived(part, part.plan, None)
        if not window.answer:
            await self._proxy.translate(self._raise_no_text, part)
        part.window, part.encoded = window, window.answer

    async def choose(self, parts: Sequence[WindowPart]) -> None:
        """Find out what each chosen id means. A Refusal if one of `dc.category` names nothing."""
        exchange, named = self._exchange, self.named
        for part in parts:
            chosen, edits = part.plan.chosen, part.plan.profile.engine.edits
            named |= {topic: path for topic, path in chosen.items() if path and topic not in named}
            if chosen and (edits or not all(chosen.values())):
                named |= named_in(chosen, part.answer, edits)
        for topic in exchange.options.topics if parts else ():
            if topic not in named:
                named[topic] = await self._not_in_tree([part.plan for part in parts], topic)
        in_menu = (part.plan.chosen for part in parts if part.plan.filters)
        exchange.outcome.topics = labels([exchange.options.topics, *in_menu], named)

    async def hits(self, part: WindowPart) -> None:
        plan = part.plan
        if self._exchange.filters or part.refined:
            await self.settle(part)
        if plan.filters:
            await self._drill_down(part)
        elif leaves_window(plan):
            with suppress(Exception):  # If this fails, the window's answer stands.
                await place_page(self._exchange, part)

    async def settle(self, part: WindowPart) -> None:
        """Give the tree the chosen topics that it lacks, and count only the refined hits."""
        plan, window = part.plan, part.window
        # The menu's upper levels are counted by other searches for the same words, which must agree.
        alike = (p.plan for p in self.parts if (p.plan.query, p.plan.caller) == (plan.query, plan.caller))
        held = {path for each in alike for topic in each.chosen if (path := self.named.get(topic))}
        if held and (lacking := tuple(sorted(held - paths_in(part.answer)))):
            key = plan.key and blake2b(msgspec.msgpack.encode((plan.key, window.answer, lacking))).digest()
            result, sort = part.result if plan.covered else b"", partial(into_topics, held=lacking)
            window = await classified(self._exchange, replace(plan, key=key), result, sort)
            part.encoded, part.decoded = window.answer, None
        part.keys = window.keys
        if refined := part.refined:
            passing = set(refined.keys)
            kept = {
                hit.id: key for hit, key in zip(part.answer.hits, part.keys, strict=True) if key in passing
            }
            total = refined.totals[0] if refined.totals else msgspec.UNSET
            part.answer, part.keys = replace(narrowed(part.answer, kept), total=total), list(kept.values())

    def chosen_ranks(self, part: WindowPart) -> list[int]:
        return ranks_under([self.named[each] for each in part.plan.chosen if each in self.named], part.answer)

    def _begin(self, plan: WindowPlan, sort: Sort = into_topics) -> Pending:
        if cached := self._proxy.caches.windows.peek(plan.key):
            window = unpack(cached)
            if window.answer or sort is keys_alone:
                return window
        self._proxy.live.ask(plan.query)
        return None if plan.covered else self._exchange.spawn(classified(self._exchange, plan, sort=sort))

    async def _arrived(
        self, part: WindowPart, plan: WindowPlan, window: Pending, sort: Sort = into_topics
    ) -> Classified:
        """The window, fetched again if the caller's own result shows another number of matches."""
        exchange, result = self._exchange, part.result if plan.covered else b""
        if not isinstance(window, Classified):
            window = await exchange.in_time(window or classified(exchange, plan, result, sort))
        if plan.filters and not (window.is_new or window.have_ids):  # Ranks hold only for a moment.
            return await classified(exchange, plan, result, sort, renew=[])
        if window.is_new or not (part.result and window.totals and _counts_alike(plan)):
            return window
        total = await self._total(part)
        if total is None or total in window.totals:
            return window
        return await exchange.in_time(classified(exchange, plan, result, sort, renew=[total]))

    async def _total(self, part: WindowPart) -> int | None:
        return await self._proxy.translate(part.plan.search.total, part.result, size=len(part.result))

    async def _drill_down(self, part: WindowPart, is_renewed: bool = False) -> None:
        """If the backend lacks some of the chosen hits, the cached window is stale, and all is done again."""
        exchange, plan, ranks = self._exchange, part.plan, self.chosen_ranks(part)
        chosen = DrillDown(plan.window, [part.keys[rank] for rank in ranks], ranks, plan.narrows_facets)
        reply, part.result = await drill_down(exchange, plan.search, chosen)
        if not plan.search.place:
            exchange.reply = reply
        if is_renewed or (part.refined or part.window).is_new or (plan.window.ranked and plan.differs):
            return
        if (total := await self._total(part)) is None or total >= len(ranks):
            return
        if part.refined:
            part.refined = await classified(exchange, _refined(plan), sort=keys_alone, renew=[])
        else:
            part.window = await classified(exchange, plan, renew=[])
        part.encoded, part.decoded = part.window.answer, None
        await self.settle(part)
        if not plan.search.has_effects:
            await self._drill_down(part, is_renewed=True)

    async def _not_in_tree(self, plans: list[WindowPlan], topic: str) -> tuple[str, ...]:
        """The path of a category, or of a phrase that this caller was shown earlier."""
        for plan in plans:
            if path := await self._proxy.caches.phrases.get(plan.caller + topic.encode(errors="replace")):
                return msgspec.msgpack.decode(path, type=tuple[str, ...])
            if category := await asyncio.to_thread(category_of, plan.profile.engine.model.tree, topic):
                return category
        raise unknown_category(topic)

    def _raise_no_text(self, part: WindowPart) -> NoReturn:
        """Also report which fields do have text in the caller's own result."""
        search, outcome = part.plan.search, self._exchange.outcome
        if part.result:
            found = fields_with_text(search.documents(part.result))
            if not outcome.state:
                outcome.fields_found = found
            advice = f"set search.fields. Fields with text: {found or 'none'}"
            self._proxy.warn_once("the hits have no text to classify", advice, search.index)
        raise Skip("no-text")


def _refined(plan: WindowPlan) -> WindowPlan:
    assert plan.refined
    key = plan.key and window_key(plan, plan.refined, "keys")
    return replace(plan, request=plan.refined, key=key, refined=None)


def _counts_alike(plan: WindowPlan) -> bool:
    """Whether the window has all the caller's filters, and so the same number of matches."""
    return not (plan.refined or (plan.window.ranked and plan.differs))


def _own_hits_will_do(plan: WindowPlan) -> bool:
    """Whether the caller's own hits stand in for a window that could not be fetched.

    A search pipeline that asks a language model may refuse a window that asks it nothing. And a sorted page
    as long as a window needs no second request, which a gateway may forbid.
    """
    search = plan.search
    return not plan.filters and (search.has_effects or (plan.differs and search.covers(plan.window)))
