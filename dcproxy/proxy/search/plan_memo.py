"""Remembers the plans of recent requests, so that a request which is repeated is not read again."""

import msgspec
from msgspec.structs import replace
from multidict import CIMultiDict

from dcproxy.proxy.http.backend import Message
from dcproxy.proxy.search.plan import Plan, Plans, WindowPlan
from dcproxy.proxy.state import Proxy

_MAX_REQUEST_BYTES = 8192
_PLAN_BYTES = 2000
_HEADER_BYTES = 200
_PARSED = 50
"""The most that a byte of JSON takes once it is parsed, as in nested empty arrays."""
_WIDEST = 4
"""The most bytes that a character takes."""

_encode = msgspec.msgpack.Encoder().encode


def key_of(proxy: Proxy, message: Message, *options: object) -> bytes | None:
    """The whole request but for its tracing headers. None if its plans are not to be remembered."""
    body = message.body
    if not proxy.repeatable or not isinstance(body, bytes) or len(body) > _MAX_REQUEST_BYTES:
        return None
    if body and "Content-Encoding" in message.headers:  # Its size says nothing about its plans'.
        return None
    try:
        key = _encode((message.method, message.path, message.query, body, _headers(proxy, message), options))
    except (UnicodeError, OverflowError):
        return None
    return key if len(key) <= _MAX_REQUEST_BYTES else None


def untraced(proxy: Proxy, message: Message) -> Message:
    """The request to plan from. It has only what the key has, so a plan holds no more of a caller."""
    return replace(message, headers=CIMultiDict(_headers(proxy, message)))


def recall(proxy: Proxy, key: bytes) -> Plans | None:
    """None if the request is new, or if its profiles or their fields of tags have changed since."""
    plans, known = proxy.engines.plans.get(key) or (None, None)
    return plans if plans and [_current(proxy, plan.search.index) for plan in plans.each] == known else None


def keep(proxy: Proxy, key: bytes, message: Message, plans: Plans) -> None:
    parsed = len(message.query) * len(plans.each)  # Each search may hold its own reading of the URL.
    parsed += len(message.body) if isinstance(message.body, bytes) else 0
    size = _PARSED * parsed + _WIDEST * len(key) + _HEADER_BYTES * len(message.headers)
    size += sum(_size(plan, plans) for plan in plans.each)
    known = [(plan.profile, plan.profile.tags.choose(plan.search.index)) for plan in plans.each]
    proxy.engines.plans.put(key, (plans, known), size, proxy.config.cache.windows.lifetime_seconds)


def _current(proxy: Proxy, index: str) -> tuple[object, object]:
    profile = proxy.engines.profile(index)
    return profile, profile.tags.choose(index)


def _headers(proxy: Proxy, message: Message) -> list[tuple[str, str]]:
    headers, tracing = message.headers.items(), proxy.tracing_headers
    return [(low, value) for name, value in headers if (low := name.lower()) not in tracing]


def _size(plan: Plan, plans: Plans) -> int:
    """A tagged request counts twice, since the plan holds its conditions too."""
    if isinstance(plan, WindowPlan):
        requests = [plan.request, plan.refined]
    else:
        requests = [plans.tagged, plans.tagged, plans.unfiltered]
    texts = [plan.query, plan.search.query, plan.search.index]
    texts += [text for each in requests if each for text in (each.path, each.query)]
    return _PLAN_BYTES + _WIDEST * sum(map(len, texts)) + sum(len(each.body) for each in requests if each)
