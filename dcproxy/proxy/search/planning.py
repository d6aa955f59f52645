"""Decides which searches of a request get an answer, and plans each with a window or with tags."""

from hashlib import blake2b

import msgspec
from msgspec.structs import replace
from multidict import CIMultiDict

from dcproxy.contracts.search import Request, SearchRequest, Skip
from dcproxy.errors import PluginError
from dcproxy.proxy.engines import Profile
from dcproxy.proxy.http.backend import Message
from dcproxy.proxy.http.bodies import opened
from dcproxy.proxy.http.headers import credentials, is_signed
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.outcome import Refusal
from dcproxy.proxy.search.menu import Menu, Menus
from dcproxy.proxy.search.plan import Chosen, Plan, Plans, TagPlan, WindowPlan
from dcproxy.proxy.state import Gateway, Proxy
from dcproxy.proxy.tag_fields import Tried
from dcproxy.proxy.tag_tree import TagTree
from dcproxy.proxy.topics import Named, shown_category

MAX_QUERY_CHARACTERS = 1000


def plan_searches(
    proxy: Proxy, message: Message, options: RequestOptions, menus: Menus, tried: Tried | None = ()
) -> Plans:
    request = request_of(proxy, message)
    try:
        searches = proxy.source.read(request)
    except RecursionError:
        raise Skip("too-deep") from None
    except (ValueError, OverflowError):
        raise Skip("unreadable") from None
    wanted, skips = _wanted(proxy, message, searches, options, dict(menus))
    may_be_edited = not is_signed(message.headers) and all(
        each.has_window and not each.has_effects for each in searches
    )
    trees = [
        tags
        for plan in (wanted if tried is not None and may_be_edited else ())
        if plan.search.counts_tags and (tags := plan.profile.tags.choose(plan.search.index, tried or ()))
    ]
    if wanted and len(trees) == len(wanted):
        if wanted[0].search.counts_tags == "filter-only":
            raise Skip("no-hits-wanted")
        return _by_tags(request, wanted, trees, len(searches))
    plans: list[Plan] = []
    for plan in wanted:
        try:
            if not plan.query:
                raise Skip("no-query")
            plans.append(by_window(proxy, plan, message.headers, options))
        except Skip as skip:
            if plan.chosen:
                raise
            skips.append(skip)
    if not plans:
        # A multi-search often has searches for counts alone. Any other's reason says more.
        raise min(skips, key=lambda skip: skip.reason == "no-hits-wanted", default=Skip("no-query"))
    return Plans(plans, len(searches))


def plan_of(
    proxy: Proxy,
    search: SearchRequest,
    headers: CIMultiDict[str],
    options: RequestOptions,
    menu: Menu | None = None,
) -> Plan:
    """What a search asks for, wherever its topics come from."""
    caller = credentials(headers, proxy.config.proxy.credential_headers)
    return Plan(
        search=search,
        query=(options.query or search.query)[:MAX_QUERY_CHARACTERS].strip(),
        profile=proxy.engines.profile(search.index),
        caller=blake2b(ascii((caller, search.index)).encode(), digest_size=16).digest(),
        chosen=chosen_by(options, menu),
        filters=bool(options.category or (menu and menu.filters)),
        narrows_facets=narrows_facets_of(proxy, options, menu),
    )


def by_window(proxy: Proxy, plan: Plan, headers: CIMultiDict[str], options: RequestOptions) -> WindowPlan:
    search, profile = plan.search, plan.profile
    if (options.window or 0) > max(proxy.config.proxy.limits.window, profile.window.size):
        raise Skip("window-too-large")
    # A multi-search is sent whole, and each of its drill-downs sends a search a second time.
    if plan.filters and (not search.has_window or (search.place and search.has_effects)):
        raise Skip("unrepeatable")
    window = replace(profile.window, size=options.window) if options.window else profile.window
    if (signed := is_signed(headers)) or not search.has_window:  # Only the caller's own hits can be had.
        window = window.as_asked()
    request, refined = checked(search.window_request(window)), None
    if window.refinements:
        refined = checked(search.window_request(replace(window, refinements=())))
        refined = None if refined == request else refined
    differs = bool(refined) or (search.is_refined and request != search.window_request(window.as_asked()))
    covered = not search.has_window or (not plan.filters and not differs and search.covers(window))
    if signed and not covered:
        raise Skip("signed")
    # Cache neither an explanation, which quotes the documents, nor the answer for a caller's own page.
    is_cached = search.has_window and not options.explain
    key = window_key(plan, request, window.size) if is_cached else b""
    return WindowPlan(window, request, key, options.explain, covered, differs, refined, **plan.common())


def window_key(plan: Plan, request: Request, *others: object) -> bytes:
    texts = ascii((request.method, request.path, request.query, plan.query, others))
    parts = plan.profile.fingerprint, plan.profile.window.size, plan.caller, texts, request.body
    return blake2b(msgspec.msgpack.encode(parts), digest_size=32).digest()


def checked(request: Request) -> Request:
    """A request that a search source made."""
    if not (isinstance(request, Request) and request.path.startswith("/") and type(request.body) is bytes):
        raise PluginError("the search source must return a Request with an absolute path and a body of bytes")
    return request


def request_of(gateway: Gateway, message: Message) -> Request:
    body = opened(message.body, message.headers, gateway.config.proxy.limits)
    return Request(message.method, message.path, message.query, body, message.headers)


def _wanted(
    proxy: Proxy, message: Message, searches: list[SearchRequest], options: RequestOptions, menus: Menus
) -> tuple[list[Plan], list[Skip]]:
    """The searches that get an answer, and why the others get none."""
    plans: list[Plan] = []
    skips, lists_hits = [], any(search.wants_hits for search in searches)
    for search in searches:
        menu = menus.pop(search.place, None)
        plan = plan_of(proxy, search, message.headers, options, menu)
        # Beside a search for hits, one for counts alone is a facet: it counts inside a topic only on request.
        counts_topic = plan.chosen and (plan.narrows_facets or not lists_hits)
        if not (search.wants_hits or options.insists or counts_topic or menu):
            skips.append(Skip("no-hits-wanted"))
            continue
        if plan.profile.mode == "never":
            skips.append(Skip("disabled"))
        elif plan.profile.mode == "on-request" and not (options.enabled or menu):
            skips.append(Skip("not-requested"))
        elif len(plans) == proxy.config.proxy.limits.searches:
            skips.append(Skip("too-many-searches"))
        else:
            plans.append(plan)
            continue
        if plan.chosen:
            raise skips[-1]
    if any(menu.choice is not None for menu in menus.values()):
        raise Skip("unreadable")
    return plans, skips


def _by_tags(request: Request, wanted: list[Plan], trees: list[TagTree], searches: int) -> Plans:
    plans, tagged, unfiltered = list[Plan](), request, request
    counts_apart = any(plan.filters and plan.search.counts_tags == "inside-filter" for plan in wanted)
    for plan, tags in zip(wanted, trees, strict=True):
        search, paths = plan.search, paths_of(plan.profile, plan.chosen)
        only = list(paths.values()) if plan.filters else None
        facet = tags.facet(only, plan.narrows_facets, with_pins=search.counts_tags == "beside-filter")
        tagged = checked(search.with_tags(tagged, facet))
        if counts_apart:
            unfiltered = checked(search.with_tags(unfiltered, replace(facet, only=None, counts_alone=True)))
        plans.append(TagPlan(facet, paths, **plan.common()))
    return Plans(plans, searches, tagged, unfiltered if counts_apart else None)


def chosen_by(options: RequestOptions, menu: Menu | None) -> Chosen:
    if not menu or menu.choice is None:
        return dict.fromkeys(options.topics)
    if options.category:
        raise Refusal(400, "bad-option", "choose a topic in the menu or with dc.category, not in both")
    return menu.chosen


def narrows_facets_of(proxy: Proxy, options: RequestOptions, menu: Menu | None) -> bool:
    """InstantSearch's other widgets always count inside the menu's topic."""
    in_menu = menu is not None and menu.choice is not None
    return in_menu or (options.facets or proxy.config.proxy.drill_down_facets) == "topic"


def paths_of(profile: Profile, chosen: Chosen) -> Named:
    edits = profile.engine.edits
    return {topic: path for topic in chosen if (path := shown_category(edits, topic)) is not None}
