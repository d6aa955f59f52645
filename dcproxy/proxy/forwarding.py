"""Handles every request that belongs to the backend."""

from time import perf_counter

from aiohttp import web
from multidict import CIMultiDict

from dcproxy.contracts.search import SearchSource, Skip
from dcproxy.proxy.backend import SMALL_BYTES, Message, Reply
from dcproxy.proxy.headers import forwarded
from dcproxy.proxy.options import check_options, take_from_headers, take_from_parameters
from dcproxy.proxy.outcome import STATUS_HEADER, Outcome, Refusal
from dcproxy.proxy.pipeline import Pipeline
from dcproxy.proxy.relay import receive, stream, whole
from dcproxy.proxy.state import Proxy

CALLER_GONE = 499
"""The status that is logged for a caller who left before the response."""


async def forward(proxy: Proxy, request: web.Request) -> web.StreamResponse:
    start = perf_counter()
    outcome = Outcome("pass", request.method, request.rel_url.raw_path, CALLER_GONE)
    reply = None
    try:
        try:
            given: dict[str, str] = {}
            message = _message(proxy, request, given)
            if await _is_search(proxy, message, outcome):
                reply = await _search(proxy, request, message, given, outcome)
            else:
                if request.body_exists:
                    message.body = await receive(request, SMALL_BYTES)
                reply = await proxy.backend.send(message)
        except Refusal as refusal:
            outcome.refuse(refusal)
            reply = await _error(proxy, refusal)
        outcome.http_status = reply.status
        reply.headers[STATUS_HEADER] = outcome.status
        if outcome.kind == "search":
            outcome.timings["total"] = perf_counter() - start
            reply.headers.add("Server-Timing", outcome.server_timing)
        if reply.rest is None:
            return whole(request, reply)
        return await stream(request, reply, reply.rest.content, outcome)
    finally:
        if reply is not None:
            reply.close()
        outcome.timings["total"] = perf_counter() - start
        proxy.report(outcome)


def _message(proxy: Proxy, request: web.Request, given: dict[str, str]) -> Message:
    """The request as the backend gets it, as yet without its body. Its options move to `given`."""
    headers, url = forwarded(request, proxy.config.upstream.preserve_host), request.rel_url
    take_from_headers(headers, given)
    return Message(request.method, url.raw_path, take_from_parameters(url.raw_query_string, given), headers)


async def _search(
    proxy: Proxy, request: web.Request, message: Message, given: dict[str, str], outcome: Outcome
) -> Reply:
    outcome.kind = "search"
    if request.body_exists:
        message.body = await receive(request, proxy.config.proxy.limits.request_bytes)
        _take_from_form(message, given)
    options = check_options(given)
    if options.enabled is False:
        outcome.blame(Skip("disabled"))
        return await proxy.backend.send(message)
    return await Pipeline(proxy, message, options, outcome).run()


async def _is_search(proxy: Proxy, message: Message, outcome: Outcome) -> bool:
    recognises, method, path = proxy.source.recognises, message.method, message.path
    try:
        if recognises(method, path) if proxy.nonblocking else await proxy.translate(recognises, method, path):
            return True
        outcome.state, outcome.reason = "skipped", "not-a-search"
    except Exception as error:
        outcome.blame(error)
    return False


def _take_from_form(message: Message, given: dict[str, str]) -> None:
    """Clients such as pysolr move the parameters of a long search, ours among them, into a form."""
    is_form = message.headers.get("Content-Type", "").startswith("application/x-www-form-urlencoded")
    if is_form and isinstance(message.body, bytes) and "Content-Encoding" not in message.headers:
        rest = take_from_parameters(message.body.decode("latin-1"), given).encode("latin-1")
        if rest != message.body:
            message.body, message.headers["Content-Length"] = rest, str(len(rest))


async def _error(proxy: Proxy, refusal: Refusal) -> Reply:
    """The refusal in the backend's form, or in the plain one if the source fails at that too."""
    message = f"dcproxy: {refusal}"
    try:
        response = await proxy.translate(proxy.source.error, refusal.status, message)
        body, content_type = b"" + response.body, "" + response.content_type
    except Exception:
        response = SearchSource.error(proxy.source, refusal.status, message)
        body, content_type = response.body, response.content_type
    return Reply(refusal.status, None, CIMultiDict({"Content-Type": content_type}), body)
