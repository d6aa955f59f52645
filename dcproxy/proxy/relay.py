"""Moves bodies between the caller and the backend, in constant memory."""

from collections.abc import AsyncIterator

import aiohttp
from aiohttp import hdrs, web
from multidict import CIMultiDict

from dcproxy.proxy.backend import Body, Reply, read_up_to
from dcproxy.proxy.outcome import Outcome, Refusal


class _Whole(web.Response):
    relayed: CIMultiDict[str]
    """The headers that the backend sent."""


class _Streamed(web.StreamResponse):
    relayed: CIMultiDict[str]
    """The headers that the backend sent."""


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


def whole(request: web.Request, reply: Reply) -> web.Response:
    """The response that gives the caller a reply as it is, once that has been read to its end."""
    body = None if request.method == "HEAD" else reply.body
    response = _Whole(status=reply.status, reason=reply.reason, headers=reply.headers, body=body)
    response.relayed = reply.headers
    return response


async def stream(
    request: web.Request, reply: Reply, rest: aiohttp.StreamReader, outcome: Outcome
) -> web.StreamResponse:
    """Give the caller the reply as it is, while the rest of it arrives."""
    response = _Streamed(status=reply.status, reason=reply.reason, headers=reply.headers)
    response.relayed = reply.headers
    try:
        await response.prepare(request)
        async for chunk in _continued(reply.body, rest):
            await response.write(chunk)
    except (aiohttp.ClientError, OSError):
        if request.transport is not None and not request.transport.is_closing():
            outcome.refuse(Refusal(502, "backend-unreachable", "the backend's response broke off"))
            request.transport.close()  # A proper end would pass the part off as the whole.
    return response


async def remove_defaults(_: web.Request, response: web.StreamResponse) -> None:
    """Take back the headers that aiohttp adds where the backend sent none."""
    if (relayed := getattr(response, "relayed", None)) is not None:
        for name in (hdrs.SERVER, hdrs.CONTENT_TYPE):
            if name not in relayed:
                response.headers.popall(name, None)
