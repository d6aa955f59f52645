"""Finds out which search source fits a running server, and what each of its indexes needs."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from multidict import CIMultiDict

from dcproxy.config.proxy import Limits, UpstreamSettings
from dcproxy.contracts.search import Fields, Request, Response, SearchSource
from dcproxy.errors import BackendError
from dcproxy.proxy.http.backend import Backend, Message, Upstream
from dcproxy.proxy.outcome import Refusal

_TIMEOUT_SECONDS = 15


class Prober:
    """The `fetch` with which a search source asks a server about itself. It sends the caller's headers."""

    def __init__(self, backend: Backend, headers: CIMultiDict[str], limits: Limits) -> None:
        self._backend = backend
        self._headers = headers
        self._limit = limits.response_bytes
        self.refused = False
        """Whether the server has turned a request down for its credentials."""
        self.wants_password = False
        """Whether it has asked for basic authentication."""

    async def __call__(self, request: Request) -> Response:
        reply = await self._backend.send(Message.on_behalf(self._headers, request))
        await reply.fill(self._limit)
        reply.close()
        self.refused |= reply.status in (401, 403)
        challenges = reply.headers.getall("WWW-Authenticate", ())
        self.wants_password |= any(each.lower().startswith("basic") for each in challenges)
        return Response(reply.status, reply.body, reply.headers.get("Content-Type", ""))


class Detected(Struct):
    """The settings that fit a server."""

    name: str
    options: dict[str, Any]
    other_fields: dict[str, dict[str, Any]]
    """The fields of each index whose text is not where `options` says."""


async def detect_backend(
    settings: UpstreamSettings,
    sources: Sequence[type[SearchSource]],
    headers: CIMultiDict[str],
    every_index: bool = True,
) -> Detected:
    """The settings for the first source that recognises the server.

    Without `every_index` it is enough to know the server's kind, for which credentials may not be needed.
    """
    upstream = Upstream(settings.model_copy(update={"timeout_seconds": _TIMEOUT_SECONDS}))
    refused = False
    try:
        for kind in sources:
            fetch = Prober(upstream, headers, Limits())
            if (options := await kind.detect(fetch)) is None:
                refused |= fetch.refused
            elif every_index and options.get("index"):
                source = kind(kind.options_model.model_validate(options))
                return Detected(kind.name, options, await _other_fields(source, fetch))
            elif every_index and fetch.refused:
                raise _credentials_error(settings, headers)
            else:
                return Detected(kind.name, options, {})
    except Refusal as refusal:
        raise BackendError(f"{settings.url}: {refusal}") from None
    finally:
        await upstream.close()
    if refused and every_index:
        raise _credentials_error(settings, headers)
    if refused:
        raise BackendError(f"{settings.url} does not say what it is without credentials")
    raise BackendError(
        f"{settings.url} is no search server that dcproxy recognises; give the server's own address, "
        "without an index, or describe its API for the `http` search source"
    )


async def _other_fields(source: SearchSource, fetch: Prober) -> dict[str, dict[str, Any]]:
    other = {}
    for index in await source.indexes(fetch):
        fields = None if index == source.options.index else await source.detect_fields(fetch, index)
        if fields is not None and Fields(**fields) != source.options.fields:
            other[index] = fields
    return other


def _credentials_error(settings: UpstreamSettings, headers: CIMultiDict[str]) -> BackendError:
    if headers:
        return BackendError(
            f"{settings.url} refuses the credentials in --header; give some that may list its indexes"
        )
    return BackendError(
        f"{settings.url} asks for credentials; give them with --header, such as 'Authorization: Bearer KEY'"
    )
