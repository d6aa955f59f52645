"""`dcproxy check`."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import click
import msgspec
from multidict import CIMultiDict

from dcproxy.cli.credential_flags import header_flag, parameter_flag
from dcproxy.cli.flags import backend_flags, config_flag, configure, method_flags, model_flag
from dcproxy.cli.one_search import ask, index_flag
from dcproxy.console.printable import printable
from dcproxy.contracts.answer import Answer
from dcproxy.contracts.search import Fields
from dcproxy.errors import BackendError, ConfigError
from dcproxy.proxy.options import RequestOptions
from dcproxy.proxy.plain_search import Found
from dcproxy.proxy.state import Proxy

_SAMPLE_QUERIES = ("", "*", "the")
"""One of these finds something on most backends."""


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@config_flag
@backend_flags
@index_flag
@header_flag
@parameter_flag
@model_flag
@method_flags
@click.option("--redis", metavar="URL", help="A Redis to try.")
def check(
    words: tuple[str, ...], index: str, headers: CIMultiDict[str], parameters: CIMultiDict[str], **flags: Any
) -> None:
    """Try the configuration, the model, the backend, Redis and the live directory; show a sample hit.

    \b
    Example:
      dcproxy check --config config.yaml jaguar
    """
    config, registry = configure(**flags)
    proxy = Proxy(config, registry)
    _line("configuration", f"ok: search source {config.search.name}")
    for model in proxy.engines.models:
        model.verify()
        manifest = model.manifest
        _line("model", f"ok: {model.hash}, {manifest.categories:,} categories, {manifest.depth} deep")

    async def try_servers() -> None:
        async with proxy:
            queries = [" ".join(words)] if words else list(_SAMPLE_QUERIES)
            found = await _sample(
                queries, lambda q: ask(proxy, q, index, headers, parameters, RequestOptions())
            )
            _line("backend", f"ok: {config.upstream.url or 'embedded'} gave {len(found.hits)} hits")
            _show(found)
            _check_fields(found, proxy.engines.profile(found.index).window.fields)
            if link := proxy.caches.link:
                if link.breaker.is_open:
                    raise BackendError(f"Redis does not work: {link.breaker.reason}")
                _line("redis", "ok")
            if config.live:
                query = " ".join(words) or found.hits[0].title or "news"
                _line("live directory", f"ok: {await proxy.live.check(query, proxy.engines.default.model)}")

    asyncio.run(try_servers())


async def _sample(queries: list[str], find: Callable[[str], Awaitable[Found]]) -> Found:
    errors = []
    for query in queries:
        try:
            if (found := await find(query)).hits:
                return found
        except BackendError as error:
            errors.append(error)
    if len(errors) == len(queries) or any("no text" in str(error) for error in errors):
        raise errors[0]
    raise BackendError(
        "the backend answers but found no hits; give a QUERY that has some, or another --index"
    )


def _show(found: Found) -> None:
    hit = next(hit for hit in found.hits if hit.title or hit.snippet)
    paths = {each.id: each.path for each in msgspec.json.decode(found.answer, type=Answer).hits}
    _line("sample hit", hit.id)
    for name, text in (("title", hit.title), ("snippet", hit.snippet), ("url", hit.url)):
        _line(f"  {name}", text[:200] or f"(none; search.fields.{name} names its field)")
    _line("  category", " > ".join(paths[hit.id]) or "(none)")


def _check_fields(found: Found, fields: Fields) -> None:
    for role, paths in fields:
        if paths and not any(getattr(hit, role) for hit in found.hits):
            raise ConfigError(printable(f"fields.{role}: no hit has text at {', '.join(paths)}"))


def _line(subject: str, text: str) -> None:
    click.echo(f"{subject:<15}{printable(text)}")
