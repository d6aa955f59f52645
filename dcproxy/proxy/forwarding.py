"""Handles every request that belongs to the backend."""

import re
from contextlib import suppress
from time import perf_counter
from typing import TypeGuard

from aiohttp import hdrs, web
from multidict import CIMultiDict

from dcproxy.contracts.search import SearchSource, Skip
from dcproxy.proxy.http.backend import Message, Reply
from dcproxy.proxy.http.buffers import SMALL_BYTES, Lease
from dcproxy.proxy.http.headers import forwarded
from dcproxy.proxy.http.relay import check_on_the_way, receive, respond
from dcproxy.proxy.options import (
    check_options,
    take_from_headers,
    take_from_parameters,
    vary_by_options,
)
from dcproxy.proxy.outcome import STATUS_HEADER, Outcome, Refusal
from dcproxy.proxy.search.pipeline import Pipeline
from dcproxy.proxy.state import Gateway, Proxy
from dcproxy.proxy.writes import is_to_be_tagged, send_write
from dcproxy.wire.splice import value_at

CALLER_GONE = 499
"""The status that is logged for a caller who left before the response."""
_READING = ("GET", "HEAD", "OPTIONS")
_TOPIC = "dc.category"
_TOPIC_IN_FORM = re.compile(rb"(?:^|&)dc\.category=")
_TOPIC_IN_PARTS = re.compile(rb'; ?name="?dc\.category[";\r]')
_NO_FORM = b"{", b"[", b"<"
"""curl labels any body as a form."""
_ONLY_SEARCHES = "dc.category applies only to a search"


async def forward(proxy: Gateway, request: web.Request) -> web.StreamResponse:
    start, patience = perf_counter(), proxy.config.listen.silence_seconds
    outcome = Outcome("pass", request.method, request.rel_url.raw_path, CALLER_GONE)
    reply, refused = None, False
    with Lease(proxy.buffers) as lease:
        try:
            try:
                given: dict[str, str] = {}
                message = _message(proxy, request, given)
                is_search = await _is_search(proxy, message, outcome)
                if is_search or _may_hold_topic(proxy, message, given):
                    reply = await _search(proxy, request, message, given, outcome, lease, is_search)
                elif _tags_writes(proxy) and is_to_be_tagged(proxy, message):
                    limit = proxy.config.proxy.limits.write_bytes
                    message.body = await receive(request, limit, patience, lease)
                    reply = await send_write(proxy, message, outcome, lease)
                else:
                    if request.body_exists:
                        message.body = await receive(request, SMALL_BYTES, patience)
                        _refuse_topic_in_form(message)
                    if message.method in _READING and isinstance(message.body, bytes):
                        message.delivery = "resend"
                    reply = await proxy.backend.send(message)
            except Refusal as refusal:
                outcome.refuse(refusal)
                reply, refused = await _error(proxy, refusal), True
            if hdrs.ORIGIN in request.headers:
                reply = await _for_browser(proxy, request, reply, outcome, refused)
            outcome.http_status = reply.status
            reply.headers[STATUS_HEADER] = outcome.status
            if outcome.kind == "search":
                outcome.timings["total"] = perf_counter() - start
                reply.headers.add("Server-Timing", outcome.server_timing)
                vary_by_options(reply.headers)
            return await respond(request, reply, outcome, patience)
        finally:
            if reply is not None:
                reply.close()
            outcome.timings["total"] = perf_counter() - start
            proxy.report(outcome)


def _may_hold_topic(proxy: Gateway, message: Message, given: dict[str, str]) -> bool:
    menu = proxy.menu_source
    has_filter = "category" in given or bool(menu and menu.takes_filter(message.method, message.path))
    return has_filter and message.method != "OPTIONS"


def _tags_writes(proxy: Gateway) -> TypeGuard[Proxy]:
    return bool(proxy.config.tags and proxy.config.tags.on_write) and isinstance(proxy, Proxy)


def _message(proxy: Gateway, request: web.Request, given: dict[str, str]) -> Message:
    """The request as the backend gets it, as yet without its body. Its options move to `given`."""
    headers, url = forwarded(request, proxy.config.upstream.preserve_host), request.rel_url
    take_from_headers(headers, given)
    return Message(request.method, url.raw_path, take_from_parameters(url.raw_query_string, given), headers)


async def _search(
    proxy: Gateway,
    request: web.Request,
    message: Message,
    given: dict[str, str],
    outcome: Outcome,
    lease: Lease,
    is_search: bool,
) -> Reply:
    """Any other request that has a topic comes here too: it is filtered, as a count can be, or refused."""
    config = proxy.config
    outcome.kind = "search" if is_search else "pass"
    if request.body_exists:
        message.body = await receive(
            request, config.proxy.limits.request_bytes, config.listen.silence_seconds, lease
        )
        _take_from_form(message, given)
        if isinstance(message.body, bytes):
            _refuse_topic_in_json(message.body)
    if is_search:
        resend = isinstance(message.body, bytes) and not proxy.source.moves_cursor(message.path)
        message.delivery = "resend" if resend else "once"
        return await Pipeline(proxy, message, check_options(given), outcome, lease).run()
    options = check_options(given if "category" in given else {})
    if "category" in given and not options.category and message.method not in _READING:
        raise Refusal(400, "not-a-search", _ONLY_SEARCHES)  # An empty topic must not widen a deletion.
    if message.method in _READING and isinstance(message.body, bytes):
        message.delivery = "resend"
    return await Pipeline(proxy, message, options, outcome, lease).run(Skip("not-a-search"))


async def _is_search(proxy: Gateway, message: Message, outcome: Outcome) -> bool:
    recognises, method, path = proxy.source.recognises, message.method, message.path
    try:
        if recognises(method, path) if proxy.nonblocking else await proxy.translate(recognises, method, path):
            return True
        outcome.state, outcome.reason = "skipped", "not-a-search"
    except Exception as error:
        outcome.blame(error)
    return False


async def _for_browser(
    proxy: Gateway, request: web.Request, reply: Reply, outcome: Outcome, refused: bool
) -> Reply:
    """The reply to a request that a page has made. A search's preflight counts as that search."""
    is_search, method = outcome.kind == "search", request.headers.get(hdrs.ACCESS_CONTROL_REQUEST_METHOD)
    if method and request.method == "OPTIONS":
        announced = Message(method, outcome.path, "", CIMultiDict())
        is_search = await _is_search(proxy, announced, Outcome("pass", method, outcome.path))
    if refused:
        return await proxy.grants.for_error(request, reply, is_search)
    proxy.grants.relay(request, reply, is_search)
    return reply


def _take_from_form(message: Message, given: dict[str, str]) -> None:
    """Clients such as pysolr move the parameters of a long search, ours among them, into a form."""
    if not isinstance(message.body, bytes) or _has_parts(message):
        _refuse_topic_in_form(message)
    elif _is_form(message):
        rest = take_from_parameters(message.body.decode("latin-1"), given).encode("latin-1")
        if rest != message.body:
            message.body, message.headers["Content-Length"] = rest, str(len(rest))


def _refuse_topic_in_json(body: bytes) -> None:
    """Solr takes parameters in `params` too, and ignores those that it does not know."""
    if _TOPIC.encode() in body:
        with suppress(ValueError):
            if value_at(body, ("params", _TOPIC)):
                raise Refusal(400, "unreadable", f"{_TOPIC} belongs in the URL, and not in the JSON")


def _refuse_topic_in_form(message: Message) -> None:
    """The backend would ignore it."""
    topic = _TOPIC_IN_PARTS if _has_parts(message) else _TOPIC_IN_FORM

    def check(start: bytes, piece: bytes) -> None:
        if topic.search(piece) and not start.lstrip().startswith(_NO_FORM):
            where = "in the URL or in a URL-encoded form within proxy.limits.request_bytes"
            raise Refusal(400, "unreadable", f"{_ONLY_SEARCHES}, {where}")

    if _is_form(message) or _has_parts(message):
        check_on_the_way(message, check)


def _is_form(message: Message) -> bool:
    label = message.headers.get("Content-Type", "").lower()
    return label.startswith("application/x-www-form-urlencoded") and "Content-Encoding" not in message.headers


def _has_parts(message: Message) -> bool:
    return message.headers.get("Content-Type", "").lower().startswith("multipart/form-data")


async def _error(proxy: Gateway, refusal: Refusal) -> Reply:
    """The refusal in the backend's form, or in the plain one if the source fails at that too."""
    message = f"dcproxy: {refusal}"
    try:
        response = await proxy.translate(proxy.source.error, refusal.status, message)
        # The additions raise if a plugin gave the wrong types.
        body, content_type = b"" + response.body, "" + response.content_type
    except Exception:
        response = SearchSource.error(proxy.source, refusal.status, message)
        body, content_type = response.body, response.content_type
    return Reply(refusal.status, None, CIMultiDict({"Content-Type": content_type}), body)
