"""Moves bodies between the caller and the backend, in constant memory."""

from collections.abc import AsyncIterator

import aiohttp
from aiohttp import web

from dcproxy.proxy.backend import Body, Reply, read_up_to
from dcproxy.proxy.outcome import Outcome, Refusal


class _Whole(web.Response):
    unsent: tuple[str, ...] = ()


class _Streamed(web.StreamResponse):
    unsent: tuple[str, ...] = ()


async def receive(request: web.Request, limit: int) -> Body:
    """The caller's body: as bytes if it is within `limit`, otherwise as a stream."""
    if not request.body_exists:
        return b""
    start = await read_up_to(request.content, limit, request.content_length)
    return start if request.content.at_eof() else _continued(start, request.content)


async def _continued(start: bytes, rest: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    if start:
        yield start
    async for chunk in rest.iter_any():
        yield chunk


async def respond(request: web.Request, reply: Reply, outcome: Outcome) -> web.StreamResponse:
    """Give the caller the reply as it is."""
    response: _Whole | _Streamed
    if reply.rest is None:
        body = None if request.method == "HEAD" else reply.body
        response = _Whole(status=reply.status, reason=reply.reason, headers=reply.headers, body=body)
    else:
        response = _Streamed(status=reply.status, reason=reply.reason, headers=reply.headers)
    response.unsent = tuple(name for name in ("Server", "Content-Type") if name not in reply.headers)
    if reply.rest is not None:
        await _stream(request, response, _continued(reply.body, reply.rest.content), outcome)
    return response


async def _stream(
    request: web.Request, response: web.StreamResponse, chunks: AsyncIterator[bytes], outcome: Outcome
) -> None:
    try:
        await response.prepare(request)
        async for chunk in chunks:
            await response.write(chunk)
    except (aiohttp.ClientError, OSError):
        if request.transport is not None and not request.transport.is_closing():
            outcome.refuse(Refusal(502, "backend-unreachable", "the backend's response broke off"))
            request.transport.close()  # A proper end would pass the part off as the whole.


async def remove_defaults(_: web.Request, response: web.StreamResponse) -> None:
    """Take back the headers that aiohttp adds where the backend sent none."""
    for name in getattr(response, "unsent", ()):
        response.headers.popall(name, None)
