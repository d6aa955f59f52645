"""Handles every request that belongs to the backend."""

import re
from time import perf_counter

from aiohttp import hdrs, web
from multidict import CIMultiDict

from dcproxy.contracts.search import SearchSource, Skip
from dcproxy.proxy.http.backend import Message, Reply
from dcproxy.proxy.http.buffers import SMALL_BYTES, Lease
from dcproxy.proxy.http.headers import forwarded
from dcproxy.proxy.http.relay import check_on_the_way, close_after, receive, response_for, stream
from dcproxy.proxy.options import check_options, take_from_headers, take_from_parameters, vary_by_options
from dcproxy.proxy.outcome import STATUS_HEADER, Outcome, Refusal
from dcproxy.proxy.search.pipeline import Pipeline
from dcproxy.proxy.state import Gateway, Proxy
from dcproxy.proxy.writes import is_to_be_tagged, send_write
from dcproxy.wire.parameters import parameter_pairs
from dcproxy.wire.splice import value_at

CALLER_GONE = 499
"""The status that is logged for a caller who left before the response."""
_READING = ("GET", "HEAD", "OPTIONS")
_TOPIC = "dc.category"
_TOPIC_IN_FORM = re.compile(rb"(?:^|&)dc\.category=")
_TOPIC_IN_PARTS = re.compile(rb'; ?name="?dc\.category[";\r]')
_TOPIC_AS_KEY = re.compile(rb"""[{,]\s*["']?dc\.category["']?\s*:""")
_JSON_PARAMETERS = {"json": ("params",), "json.params": ()}
"""Solr's parameters that hold JSON, and where in it further parameters stand."""
_NO_FORM = b"{", b"[", b"<"
"""curl labels any body as a form."""
_ONLY_SEARCHES = "dc.category applies only to a search"


async def forward(proxy: Gateway, request: web.Request) -> web.StreamResponse:
    start, url, reply, refused = perf_counter(), request.rel_url, None, False
    outcome = Outcome("pass", request.method, url.raw_path, CALLER_GONE)
    with Lease(proxy.buffers) as lease:
        try:
            try:
                given: dict[str, str] = {}
                headers = forwarded(request, proxy.config.upstream.preserve_host)
                take_from_headers(headers, given)
                query = take_from_parameters(url.raw_query_string, given)
                message = Message(outcome.method, outcome.path, query, headers)
                reply = await _reply(proxy, request, message, given, outcome, lease)
            except Refusal as refusal:
                outcome.refuse(refusal)
                reply, refused = await _error(proxy, refusal), True
            if hdrs.ORIGIN in request.headers:
                reply = await _for_browser(proxy, request, reply, outcome, refused)
            outcome.http_status, outcome.timings["total"] = reply.status, perf_counter() - start
            reply.headers[STATUS_HEADER] = outcome.status
            if outcome.kind == "search":
                reply.headers.add("Server-Timing", outcome.server_timing)
                vary_by_options(reply.headers)
            response = response_for(request, reply)
            if not proxy.ready:
                close_after(response)
            if not isinstance(response, web.Response):
                await stream(request, response, reply, outcome, proxy.config.listen.silence_seconds)
            return response
        finally:
            if reply is not None:
                reply.close()
            outcome.timings["total"] = perf_counter() - start
            proxy.report(outcome)


async def _reply(
    proxy: Gateway,
    request: web.Request,
    message: Message,
    given: dict[str, str],
    outcome: Outcome,
    lease: Lease,
) -> Reply:
    """`given` are the options that were taken out of `message`, which lacks its body as yet."""
    config, menu, method = proxy.config, proxy.menu_source, message.method
    is_search = await _is_search(proxy, method, message.path, outcome)
    # Any other request that may hold a topic takes a search's way too: it is filtered or refused.
    may_filter = is_search or "category" in given or (menu and menu.takes_filter(method, message.path))
    if may_filter and (is_search or method != "OPTIONS"):
        outcome.kind = "search" if is_search else "pass"
        _refuse_topic_in_json_parameters(message.query)
        if request.body_exists:
            limit = config.proxy.limits.request_bytes
            message.body = await receive(request, limit, config.listen.silence_seconds, lease)
            _take_from_body(message, given)
        options = check_options(given if is_search or "category" in given else {})
        if is_search or method in _READING:
            resend = isinstance(message.body, bytes) and not proxy.source.moves_cursor(message.path)
            message.delivery = "resend" if resend else "once"
        elif "category" in given and not options.category:  # An empty topic must not widen a deletion.
            raise Refusal(400, "not-a-search", _ONLY_SEARCHES)
        pipeline = Pipeline(proxy, message, options, outcome, lease)
        return await pipeline.run(None if is_search else Skip("not-a-search"))
    if config.tags and config.tags.on_write and isinstance(proxy, Proxy) and is_to_be_tagged(proxy, message):
        limit = config.proxy.limits.write_bytes
        message.body = await receive(request, limit, config.listen.silence_seconds, lease)
        return await send_write(proxy, message, outcome, lease)
    if request.body_exists:
        message.body = await receive(request, SMALL_BYTES, config.listen.silence_seconds)
        _refuse_topic_in_form(message)
    if method in _READING and isinstance(message.body, bytes):
        message.delivery = "resend"
    return await proxy.backend.send(message)


async def _is_search(proxy: Gateway, method: str, path: str, outcome: Outcome) -> bool:
    recognises = proxy.source.recognises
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
        is_search = await _is_search(proxy, method, outcome.path, Outcome("pass", method, outcome.path))
    if refused:
        return await proxy.grants.for_error(request, reply, is_search)
    proxy.grants.relay(request, reply, is_search)
    return reply


def _take_from_body(message: Message, given: dict[str, str]) -> None:
    """Clients such as pysolr move the parameters of a long search, ours among them, into a form."""
    if not isinstance(body := message.body, bytes) or _has_parts(message):
        _refuse_topic_in_form(message)
        return
    if _is_form(message):
        rest = take_from_parameters(body.decode("latin-1"), given).encode("latin-1")
        if rest != body:
            message.body, message.headers["Content-Length"] = rest, str(len(rest))
        _refuse_topic_in_json_parameters(rest.decode("latin-1"))
    if body.lstrip().startswith(b"{"):
        _refuse_topic_in_json(body, "params")


def _refuse_topic_in_json_parameters(query: str) -> None:
    for name, value in parameter_pairs(query) if "json" in query else ():
        if name in _JSON_PARAMETERS:
            _refuse_topic_in_json(value.encode(errors="replace"), *_JSON_PARAMETERS[name])


def _refuse_topic_in_json(text: bytes, *place: str) -> None:
    """Solr takes parameters in JSON too, and ignores unknown ones. Its JSON may lack quotes."""
    if _TOPIC.encode() not in text:
        return
    try:
        found = bool(value_at(text, (*place, _TOPIC)))
    except ValueError:
        found = bool(_TOPIC_AS_KEY.search(text))
    if found:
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
