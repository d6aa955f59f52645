"""The step `topics` with stored tags: the backend counts and filters in the caller's request."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from dcproxy.contracts.search import Request, Skip, TagCounts
from dcproxy.proxy.detection import Prober
from dcproxy.proxy.http.backend import Reply
from dcproxy.proxy.http.bodies import decompress
from dcproxy.proxy.http.buffers import SMALL_BYTES
from dcproxy.proxy.http.results import result_at
from dcproxy.proxy.outcome import Failure, Refusal, unknown_category
from dcproxy.proxy.search.exchange import Exchange, Part, fetch_result
from dcproxy.proxy.search.plan import TagPlan
from dcproxy.proxy.tag_fields import PAUSE_SECONDS
from dcproxy.proxy.tag_tree import OUTDATED, PINS_REFUSED, Counted
from dcproxy.proxy.topics import labels

_REFUSED_SECONDS = 30
"""How long a caller's searches of an index go without the facet, after the backend has refused it."""
_NOT_OUR_DOING = (401, 404, 429, 502, 503, 504)
"""The caller's own request would get these too, and a busy backend must not get it as well."""
_RUN_TAG = "run `dcproxy tag`"
_FAULTS = {
    "tags-refused": ("the backend refuses a facet on tags.field", f"{_RUN_TAG}, or set a route's `tags`"),
    "facet-cut": ("the backend cut the facet of tags short", f"{_RUN_TAG}, or raise its limit on values"),
    "untagged": ("most matches of a search lack today's tags, so it uses the window", _RUN_TAG),
}


@dataclass(eq=False)
class NoTags(Exception):
    """Stored tags do not serve this request, so it starts again and takes the window."""

    reason: str = ""
    plans: Sequence[TagPlan] = ()
    """Those for which the backend itself has blamed the facet."""
    is_unexplained: bool = False
    counted: tuple[int, int, int] = 0, 0, 0
    """The matches, and those of them that are untagged and stale, if the backend has counted them."""

    def note(self, exchange: Exchange) -> None:
        """For when the request has worked without the facet. Otherwise the fault was not the facet's."""
        proxy, message, outcome = exchange.proxy, exchange.message, exchange.outcome
        outcome.without_tags, (outcome.matches, outcome.untagged, outcome.stale) = self.reason, self.counted
        asked = unquote_to_bytes(message.query) + (message.body if isinstance(message.body, bytes) else b"")
        for plan in self.plans:
            if plan.facet.field.encode() in asked:  # The error may only quote the caller.
                continue
            if self.reason == "tags-refused":
                is_set_up = plan.profile.tags.is_sure(plan.search.index)  # If not, it may be at any moment.
                proxy.tags_refused.put(plan.caller, True, 0, _REFUSED_SECONDS if is_set_up else PAUSE_SECONDS)
            proxy.warn_once(*_FAULTS[self.reason], plan.search.index)


class TagTopics:
    """One request does it all. Only where the filter would narrow the counts, a second goes beside it."""

    def __init__(self, exchange: Exchange, plans: Sequence[TagPlan]) -> None:
        self._exchange, self._proxy, self._plans = exchange, exchange.proxy, plans
        self.parts = [Part(plan) for plan in plans]
        self._counting: asyncio.Task[tuple[Reply, bytes]] | None = None

    async def begin(self, unfiltered: Request | None) -> None:
        exchange, proxy, plans = self._exchange, self._proxy, self._plans
        if any(proxy.tags_refused.get(plan.caller) for plan in plans):
            raise NoTags("tags-refused")
        if not exchange.filters:
            return
        named = {topic: path for plan in plans for topic, path in plan.paths.items()}
        if unknown := next((topic for topic in exchange.options.topics if topic not in named), ""):
            # A phrase comes from a tree over the window, as after a facet that was cut short.
            is_phrase = await proxy.caches.phrases.get(plans[0].caller + unknown.encode(errors="replace"))
            is_sure = all(plan.profile.tags.is_sure(plan.search.index) for plan in plans)
            raise NoTags() if is_phrase or not is_sure else unknown_category(unknown)
        exchange.outcome.topics = labels([plan.chosen for plan in plans if plan.filters], named)
        if unfiltered:
            counting = fetch_result(proxy, unfiltered, exchange.message.headers, exchange.lease)
            self._counting = exchange.spawn(counting)

    async def check(self, reply: Reply) -> None:
        """NoTags if the facet or the filter may have caused an error."""
        if reply.status < 400:
            return
        reason, plans = "", self._plans
        with suppress(Exception):
            await reply.fill(SMALL_BYTES)
            said = decompress(reply.body, reply.headers.get("Content-Encoding", ""), SMALL_BYTES)
            reason = await self._proxy.translate(plans[0].search.tag_fault, said, plans[0].facet)
        if reason in _FAULTS:
            raise NoTags(reason, plans if len({plan.caller for plan in plans}) == 1 else [])
        if reply.status not in _NOT_OUR_DOING:
            raise NoTags("tags-refused", is_unexplained=True)

    async def topics(self, part: Part[TagPlan]) -> None:
        plan, counts, fault = part.plan, None, None
        if self._counting and plan.filters:
            try:
                counts = (await self._counting)[1]
            except (Skip, Failure, Refusal):
                fault = Failure("drill-down", "the backend did not answer the request for the counts")
        part.result, found, counted = await self._proxy.translate(
            _read, plan, part.result, counts, size=len(part.result)
        )
        if fault:
            raise fault
        if found.may_be_cut and len(found.counts) >= await self._exchange.in_time(self._most_values(plan)):
            raise NoTags("facet-cut", [plan])
        if counted.is_useless:
            plan.profile.tags.failed(plan.search.index, plan.tags)
            raise NoTags("untagged", [plan], counted=(found.total, counted.untagged, counted.stale))
        part.answer = counted.answer
        self._note(plan, counted, found.max_hits)

    def _note(self, plan: TagPlan, counted: Counted, max_hits: int) -> None:
        outcome, answer, index, warn = (
            self._exchange.outcome,
            counted.answer,
            plan.search.index,
            self._proxy.warn_once,
        )
        if counted.total:
            plan.profile.tags.served(index, plan.tags)
        outcome.matches += counted.total
        outcome.untagged += counted.untagged
        outcome.stale += counted.stale
        if counted.is_outdated:
            warn(OUTDATED, _RUN_TAG, index)
        if plan.profile.engine.edits.pins and plan.search.counts_tags != "beside-filter":
            warn(*PINS_REFUSED, index)
        if max_hits and max([answer.other.count, *(node.count for node in answer.tree)]) > max_hits:
            answer.max_hits = max_hits
            warn("a topic has more hits than the backend pages through", "raise its limit on hits", index)

    async def _most_values(self, plan: TagPlan) -> int:
        """How many values the backend counts of one field. It is asked once in a window's lifetime."""
        proxy, tags = self._proxy, plan.tags
        fetch = Prober(proxy.backend, self._exchange.message.headers, proxy.config.proxy.limits)

        async def ask() -> bytes:
            async with asyncio.timeout(proxy.deadline):
                most = await proxy.source.most_values(fetch, plan.search.index, tags.field, tags.lacking)
            return b"%d" % most

        return int(await proxy.caches.windows.fetch(b"values" + plan.caller + plan.profile.fingerprint, ask))


def _read(plan: TagPlan, result: bytes, counts: bytes | None) -> tuple[bytes, TagCounts, Counted]:
    """`counts` is the response to the second request, if there was one."""
    try:
        result, found = plan.search.read_tags(
            result, plan.facet, counts and result_at(counts, plan.search.place)
        )
    except Skip as skip:
        if skip.reason in _FAULTS:
            raise NoTags(skip.reason, [plan]) from None
        raise
    return result, found, plan.tags.count(found, plan.paths.values())
