"""Moves bodies between the caller and the backend, in constant memory."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial

import aiohttp
from aiohttp import hdrs, web

from dcproxy.proxy.http.backend import Body, Message, Reply
from dcproxy.proxy.http.buffers import SMALL_BYTES, Lease, read_up_to
from dcproxy.proxy.outcome import Outcome, Refusal

_OVERLAP = 64
_MOST_UNPACKED = 128 << 20
"""A little more than search servers take by default."""


class _Streamed(web.StreamResponse):
    async def _prepare_headers(self) -> None:
        """Take back the headers that aiohttp adds where the backend sent none."""
        headers = self.headers
        lacking = [name for name in (hdrs.SERVER, hdrs.CONTENT_TYPE) if name not in headers]
        await super()._prepare_headers()
        for name in lacking:
            headers.popall(name, None)


class _Whole(_Streamed, web.Response):
    """The same with the body in one piece."""


async def receive(request: web.Request, limit: int, patience: float, lease: Lease | None = None) -> Body:
    """The caller's body: as bytes if `limit` and the lease allow, otherwise as a stream."""
    if not request.body_exists:
        return b""
    read = partial(_next_chunk, request, patience)
    start = await read_up_to(request.content, limit, request.content_length, lease, read)
    return start if request.content.at_eof() else _uploading(start, request, patience)


async def _uploading(start: bytes, request: web.Request, patience: float) -> AsyncIterator[bytes]:
    if start:
        yield start
    while chunk := await _next_chunk(request, patience):
        yield chunk


async def _next_chunk(request: web.Request, patience: float) -> bytes:
    """A caller who stays silent for `patience` seconds loses its connection, which ends its request."""
    if request.content.is_eof():
        return request.content.read_nowait()
    timer = asyncio.get_running_loop().call_later(patience, _hang_up, request)
    try:
        return await request.content.readany()
    finally:
        timer.cancel()


def check_on_the_way(message: Message, check: Callable[[bytes, bytes], None]) -> None:
    """Show `check` the start of a body that is not parsed, and each piece of it. The pieces overlap.

    A long body breaks off where `check` raises a Refusal, so the backend never has the whole.
    """
    is_packed = message.headers.get(hdrs.CONTENT_ENCODING, "").lower() in ("gzip", "deflate")
    if isinstance(message.body, bytes) and not is_packed:
        check(message.body[:_OVERLAP], message.body)
    else:
        message.body, message.delivery = _checked(message.body, is_packed, check), "once"


async def _checked(
    body: Body, is_packed: bool, check: Callable[[bytes, bytes], None]
) -> AsyncIterator[bytes]:
    start, tail, size, unpacker = b"", b"", 0, zlib.decompressobj(32 + zlib.MAX_WBITS)
    async for chunk in _chunks(body) if isinstance(body, bytes) else body:
        with suppress(zlib.error):  # The backend will refuse it.
            piece = unpacker.decompress(chunk, SMALL_BYTES) if is_packed else chunk
            while piece:
                start = (start + piece[:_OVERLAP])[:_OVERLAP]
                check(start, tail + piece)
                if is_packed and (size := size + len(piece)) > _MOST_UNPACKED:
                    raise Refusal(413, "too-large", f"the body unpacks to over {_MOST_UNPACKED} bytes")
                tail = (tail + piece)[-_OVERLAP:]
                piece = unpacker.decompress(unpacker.unconsumed_tail, SMALL_BYTES) if is_packed else b""
                await asyncio.sleep(0)  # One chunk may unpack to many pieces.
        yield chunk


def response_for(request: web.Request, reply: Reply) -> web.StreamResponse:
    """A small reply is ready to be sent. The body of any other is left to `stream`."""
    if reply.rest is None and len(reply.body) <= SMALL_BYTES:
        body = None if request.method == "HEAD" else reply.body
        return _Whole(status=reply.status, reason=reply.reason, headers=reply.headers, body=body)
    return _Streamed(status=reply.status, reason=reply.reason, headers=reply.headers)


def close_after(response: web.StreamResponse) -> None:
    response.force_close()
    response.headers[hdrs.CONNECTION] = "close"


async def stream(
    request: web.Request, response: web.StreamResponse, reply: Reply, outcome: Outcome, patience: float
) -> None:
    """The reply has left the process's memory when this returns."""
    if reply.rest is None:
        response.content_length = len(reply.body)
    try:
        await response.prepare(request)
        async for chunk in _chunks(reply.body, reply.rest):
            timer = asyncio.get_running_loop().call_later(patience, _hang_up, request)
            try:
                await response.write(chunk)
            finally:
                timer.cancel()
    except (aiohttp.ClientError, OSError):
        if request.transport is not None and not request.transport.is_closing():
            outcome.refuse(Refusal(502, "backend-unreachable", "the backend's response broke off"))
            request.transport.close()  # A proper end would pass the part off as the whole.


async def _chunks(body: bytes, rest: aiohttp.ClientResponse | None = None) -> AsyncIterator[bytes]:
    for start in range(0, len(body), SMALL_BYTES):
        yield body[start : start + SMALL_BYTES]
    if rest is not None:
        async for chunk in rest.content.iter_any():
            yield chunk


def _hang_up(request: web.Request) -> None:
    if request.transport is not None:
        request.transport.abort()
