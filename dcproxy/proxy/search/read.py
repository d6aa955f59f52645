"""The step `read`: turns a caller's request into a plan for each search that gets an answer."""

import sys
from contextlib import suppress
from functools import partial
from typing import cast

from msgspec.structs import replace

from dcproxy.contracts.search import Request, SearchRequest, Skip, TagFacet
from dcproxy.proxy.http.backend import Message
from dcproxy.proxy.http.headers import ABOUT_THE_BYTES, is_signed
from dcproxy.proxy.http.relay import check_on_the_way
from dcproxy.proxy.outcome import Refusal, unknown_category
from dcproxy.proxy.refusals import topic_refusal
from dcproxy.proxy.search import plan_memo
from dcproxy.proxy.search.exchange import Exchange
from dcproxy.proxy.search.menu import Menus, refuse_unread_filter, take_menus
from dcproxy.proxy.search.plan import Plans
from dcproxy.proxy.search.planning import (
    checked,
    chosen_by,
    narrows_facets_of,
    paths_of,
    plan_searches,
    request_of,
)
from dcproxy.proxy.search.tag_check import may_filter
from dcproxy.proxy.tag_fields import Tried
from dcproxy.proxy.tag_tree import TagTree

_SLOWER = 8
"""How many times longer a request takes to read than a result of its size."""


async def read_menus(exchange: Exchange) -> None:
    """The backend knows nothing of the menu's attributes, so they leave the request whatever happens next."""
    gateway, message = exchange.gateway, exchange.message
    source, short_names = gateway.menu_source, gateway.config.proxy.facets
    if source is None:
        return
    is_plain = isinstance(message.body, bytes) and "Content-Encoding" not in message.headers
    if is_plain and b"lvl" not in cast(bytes, message.body) and "lvl" not in message.query:
        return

    def take() -> tuple[bytes, Menus]:
        request, sign = request_of(gateway, message), "lvl" if short_names else "dcproxy.lvl"
        if sign.encode() in request.body or sign in request.query:
            with suppress(ValueError):  # What is not JSON is the backend's to refuse.
                return take_menus(source, request, short_names)
        return b"", {}

    try:
        body, menus = await gateway.translate(take, size=_weight(message))
    except Refusal:
        raise
    except Exception:
        check_on_the_way(message, partial(refuse_unread_filter, short_names))
        raise
    filters = any(menu.choice is not None for menu in menus.values())
    if is_signed(message.headers):
        if filters:
            raise topic_refusal(Skip("signed"), gateway.config.proxy.limits, exchange.outcome)
    elif menus and (filters or exchange.outcome.kind == "search"):
        exchange.menus, message.body = menus, body
        exchange.waits = exchange.filters = exchange.filters or filters
        for name in (*ABOUT_THE_BYTES, "Content-Encoding"):
            message.headers.popall(name, None)


async def read_plans(exchange: Exchange, tried: Tried | None) -> Plans:
    """Skip if no search gets an answer, or if one with a chosen topic gets none.

    If `tried` is None, no tags are used.
    """
    if exchange.options.enabled is False:
        raise Skip("disabled")
    if exchange.lease.refused:
        raise Skip("overloaded")
    proxy, message, asked = exchange.proxy, exchange.message, (exchange.options, exchange.menus, tried)
    if not (key := plan_memo.key_of(proxy, message, exchange.options, list(exchange.menus.values()), tried)):
        return await proxy.translate(plan_searches, proxy, message, *asked, size=_weight(message))
    if (plans := plan_memo.recall(proxy, key)) is None:
        message = plan_memo.untraced(proxy, message)
        plans = await proxy.translate(plan_searches, proxy, message, *asked)
        plan_memo.keep(proxy, key, message, plans)
    return plans


async def read_plain_filter(exchange: Exchange) -> Request:
    """A request that gets no answer, narrowed to its chosen topics by stored tags. Skip if it cannot be."""
    proxy, message, options = exchange.proxy, exchange.message, exchange.options
    if not proxy.config.tags or is_signed(message.headers):
        raise Skip("no-tags")

    unsure: dict[str, TagTree] = {}
    tried: list[tuple[str, str]] = []

    def facet_for(search: SearchRequest) -> TagFacet | None:
        profile, menu = proxy.engines.profile(search.index), exchange.menus.get(search.place)
        if not (chosen := chosen_by(options, menu)):
            return None
        if not (tags := profile.tags.choose(search.index, tried)) or profile.mode == "never":
            raise Skip("no-tags")
        if not profile.tags.is_sure(search.index):
            unsure[search.index] = tags
        paths = paths_of(profile, chosen)
        if unknown := next((topic for topic in options.topics if topic not in paths), ""):
            raise unknown_category(unknown)
        narrows_facets = narrows_facets_of(proxy, options, menu) or not search.wants_hits
        with_pins = search.counts_tags == "beside-filter"
        facet = tags.facet(list(paths.values()), narrows_facets, with_pins)
        return replace(facet, size=0, pinned=[])

    def filtered() -> Request:
        return checked(proxy.source.filtered(request_of(proxy, message), facet_for))

    while True:
        unsure.clear()
        request = await proxy.translate(filtered, size=_weight(message))
        if len(unsure) > proxy.config.proxy.limits.searches:
            raise Skip("too-many-searches")
        # In a field without tags, the filter would find nothing and seem to have worked.
        before = len(tried)
        for index, tags in unsure.items():
            if not await may_filter(proxy, tags, index, message.headers):
                tried.append((index, tags.field))
        if len(tried) == before:
            return request


def _weight(message: Message) -> int:
    """Compressed, a request may be of any size."""
    if "Content-Encoding" in message.headers:
        return sys.maxsize
    return _SLOWER * len(message.body) if isinstance(message.body, bytes) else 0
