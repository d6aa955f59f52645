"""`dcproxy check`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import click
import msgspec

from dcproxy.cli.flags import Pairs, configure, method_flags, search_flags, setting
from dcproxy.cli.one_search import Caller
from dcproxy.cli.recognising import with_detected_search
from dcproxy.cli.terminal import say
from dcproxy.config.registry import Registry
from dcproxy.console.printable import printable
from dcproxy.console.progress import throttled
from dcproxy.contracts.answer import Answer
from dcproxy.contracts.search import Fields
from dcproxy.contracts.tags import Refused
from dcproxy.errors import BackendError, ConfigError
from dcproxy.kernels.compiler import compile_kernels
from dcproxy.proxy.detection import Prober
from dcproxy.proxy.outcome import Refusal
from dcproxy.proxy.search.plain import Found
from dcproxy.proxy.search.tag_check import describe_tags
from dcproxy.proxy.state import Proxy
from dcproxy.tagging.opening import can_tag, open_writer
from dcproxy.tagging.values import Tagger

_SAMPLE_QUERIES = ("", "*", "the")
"""One of these finds something on most backends."""
_ROLES = ("title", "snippet", "url")


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@search_flags
@method_flags
@setting("--redis URL", "cache.redis.url", "A Redis to try.")
def check(words: Sequence[str], index: str, headers: Pairs, parameters: Pairs) -> None:
    """Try the configuration, the model, every index, its tags, Redis and the live directory.

    It shows a sample hit. Documents without tags are reported. Tags that searches would match fail the check.

    \b
    Example:
      dcproxy check --config config.yaml jaguar
    """
    config, registry = configure()
    config = with_detected_search(config, registry, headers, say)
    compile_kernels(throttled(say, 4))
    proxy = Proxy(config, registry)
    _line("configuration", f"ok: search source {config.search.name}")
    for model in proxy.engines.models:
        model.verify()
        manifest = model.manifest
        _line("model", f"ok: {model.hash}, {manifest.categories:,} categories, {manifest.depth} deep")
    asyncio.run(_Checker(proxy, headers, parameters, registry).try_servers(" ".join(words), index))


@dataclass(frozen=True)
class _Checker(Caller):
    registry: Registry

    async def try_servers(self, query: str, index: str) -> None:
        async with self.proxy as proxy:
            found = await self._sample(index, [query] if query else _SAMPLE_QUERIES)
            if not found.hits:
                raise BackendError(
                    "the backend answers but found no hits; give a QUERY that has some, or another --index"
                )
            _line("backend", f"ok: {proxy.config.upstream.url or 'embedded'} gave {len(found.hits)} hits")
            _show(found)
            if fault := self._field_without_text(found):
                raise ConfigError(printable(fault))
            await self._try_tags(found.index)
            if not index:
                await self._try_other_indexes(found.index)
            if link := proxy.caches.link:
                if link.breaker.is_open:
                    raise BackendError(f"Redis does not work: {link.breaker.reason}")
                _line("redis", "ok")
            if proxy.config.live:
                query = query or found.hits[0].title or "news"
                _line("live directory", f"ok: {await proxy.live.check(query, proxy.engines.default.model)}")

    async def _sample(self, index: str, queries: Sequence[str]) -> Found:
        """The first search that has hits, or else one that has none."""
        errors, found = [], None
        for query in queries:
            try:
                if (found := await self.search(query, index)).hits:
                    break
            except BackendError as error:
                if _lacks_text(error):
                    raise
                errors.append(error)
        if found is None:
            raise errors[0]
        return found

    async def _try_tags(self, index: str) -> None:
        proxy, config = self.proxy, self.proxy.config
        if not (config.tags and config.route_for(index).tags):
            return
        state, field = await describe_tags(proxy, index, self.headers, self.parameters)
        _line("tags", f"{index or 'all indexes'}: {state}")
        if field and index and can_tag(config, self.registry):
            profile = proxy.engines.profile(index)
            tagger = Tagger(profile.engine, profile.window.fields, config.proxy.limits.hit_characters)
            with open_writer(config, self.registry, index, self.headers, tagger) as writer:
                try:
                    if searched := writer.searched(field):
                        writer.refuse("searched-tags", printable(searched))
                except Refused as refusal:
                    _line("", f"not checked whether searches match the tags: {refusal}")

    async def _try_other_indexes(self, tried: str) -> None:
        """Only wrong `fields` fail the check: a server may well hold indexes that nobody searches."""
        fetch, wrong = Prober(self.proxy.backend, self.headers, self.proxy.config.proxy.limits), []
        try:
            names = await self.proxy.source.indexes(fetch)
        except Refusal as refusal:
            raise BackendError(f"{self.proxy.config.upstream.url}: {refusal}") from None
        if fetch.refused and not names:
            _line("other indexes", "not tried: these credentials may not list them")
        for name in (each for each in names if each != tried):
            verdict = await self._verdict(name)
            _line("index", f"{name}: {verdict}")
            if verdict.startswith("wrong"):
                wrong.append(name)
            elif verdict.startswith("ok"):
                await self._try_tags(name)
        if wrong:
            advice = "give each a route with its own `fields`, or with `classify: never`"
            raise ConfigError(printable(f"the fields do not fit these indexes: {', '.join(wrong)}; {advice}"))

    async def _verdict(self, index: str) -> str:
        profile = self.proxy.engines.profile(index)
        if profile.mode == "never":
            return "not classified"
        try:
            found = await self._sample(index, _SAMPLE_QUERIES)
        except BackendError as error:
            misdirected = _lacks_text(error) and profile.window.fields != Fields()
            return f"{'wrong' if misdirected else 'gets no topics'}: {error}"
        if not found.hits:
            return "empty"
        if fault := self._field_without_text(found):
            return f"wrong: {fault}"
        return f"ok: its hits have {', '.join(role for role in _ROLES if _has_text(found, role))}"

    def _field_without_text(self, found: Found) -> str | None:
        for role, paths in self.proxy.engines.profile(found.index).window.fields:
            if paths and not _has_text(found, role):
                return f"fields.{role}: no hit has text at {', '.join(paths)}"
        return None


def _has_text(found: Found, role: str) -> bool:
    return any(getattr(hit, role) for hit in found.hits)


def _lacks_text(error: BackendError) -> bool:
    return "no text" in str(error)


def _show(found: Found) -> None:
    hit = next(hit for hit in found.hits if hit.title or hit.snippet)
    paths = {each.id: each.path for each in msgspec.json.decode(found.answer, type=Answer).hits}
    _line("sample hit", hit.id)
    for role in _ROLES:
        _line(f"  {role}", getattr(hit, role)[:200] or f"(none; search.fields.{role} names its field)")
    _line("  category", " > ".join(paths[hit.id]) or "(none)")


def _line(subject: str, text: str) -> None:
    click.echo(f"{subject:<15}{printable(text)}")
