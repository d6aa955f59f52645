"""Finds out which search source fits a running server."""

from collections.abc import Sequence
from typing import Any

from multidict import CIMultiDict

from dcproxy.config.proxy import Limits, UpstreamSettings
from dcproxy.contracts.search import Request, Response, SearchSource
from dcproxy.errors import BackendError
from dcproxy.proxy.backend import Message, Upstream
from dcproxy.proxy.headers import on_behalf
from dcproxy.proxy.outcome import Refusal

_TIMEOUT_SECONDS = 15


async def detect_backend(
    settings: UpstreamSettings, sources: Sequence[type[SearchSource]], headers: CIMultiDict[str]
) -> tuple[str, dict[str, Any]]:
    """The name and options of the first source that recognises the server."""
    upstream = Upstream(settings.model_copy(update={"timeout_seconds": _TIMEOUT_SECONDS}))
    statuses = set()

    async def fetch(request: Request) -> Response:
        sent = on_behalf(headers, request.headers)
        message = Message(request.method, request.path, request.query, sent, request.body)
        reply = await upstream.send(message, Limits().response_bytes)
        reply.close()
        statuses.add(reply.status)
        return Response(reply.status, reply.body, reply.headers.get("Content-Type", ""))

    try:
        for source in sources:
            if (options := await source.detect(fetch)) is not None:
                return source.name, options
    except Refusal as refusal:
        raise BackendError(f"{settings.url}: {refusal}") from None
    finally:
        await upstream.close()
    if statuses & {401, 403}:
        raise BackendError(f"{settings.url} asks for credentials; give them with --header 'NAME: VALUE'")
    raise BackendError(
        f"{settings.url} is no search server that dcproxy recognises; give the server's own address, "
        "without an index, or describe its API for the `http` search source"
    )
