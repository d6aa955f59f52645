"""What the requests of one worker share."""

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

from aiohttp import web

from dcproxy.cache.caches import Caches
from dcproxy.cache.observer import Observer
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.search import EmbeddedSource
from dcproxy.proxy.backend import Backend, Embedded, Upstream
from dcproxy.proxy.engines import Engines
from dcproxy.proxy.live import Live
from dcproxy.proxy.outcome import Outcome
from dcproxy.proxy.plan_memo import PlanMemo
from dcproxy.proxy.threads import Threads

T = TypeVar("T")

_SOURCE_THREADS = 8
_LEAST_PATIENCE = 1.0
"""Seconds. Work that overruns a shorter budget still ends in the cache, for the next caller."""


class Proxy:
    """The search source, the backend, the engines and the caches. Use it with `async with`."""

    def __init__(
        self,
        config: Config,
        registry: Registry,
        examples: Sequence[str] = (),
        cache_observer: Observer | None = None,
    ) -> None:
        self.config = config
        self.examples = examples
        self.source = source = registry.searches.create(config.search)
        self.backend: Backend = (
            Embedded(source) if isinstance(source, EmbeddedSource) else Upstream(config.upstream)
        )
        self.caches = Caches(config.cache, cache_observer)
        self.engines = Engines(config, registry, source.options.fields, self.caches.store)
        self.plans = PlanMemo(config, source, self.engines)
        self.live = Live(config, registry, self.caches.live)
        self.budget = config.proxy.budget_ms / 1000
        self.classifying = Threads(config.proxy.threads, max(self.budget, _LEAST_PATIENCE))
        self.translating = Threads(_SOURCE_THREADS, max(self.budget, _LEAST_PATIENCE))
        self.nonblocking = bool(vars(type(source)).get("nonblocking"))
        self.queued = 0
        """The searches that are being fetched and classified."""
        self.warned: set[str] = set()
        self.ready = True
        self.observers: list[Callable[[Outcome], None]] = []

    async def translate(self, work: Callable[..., T], *arguments: Any) -> T:
        """Run work that calls the search source, so that one which hangs stops no other request."""
        return work(*arguments) if self.nonblocking else await self.translating.run(work, *arguments)

    def report(self, outcome: Outcome) -> None:
        for observer in self.observers:
            observer(outcome)

    async def __aenter__(self) -> Self:
        await self.caches.__aenter__()
        return self

    async def __aexit__(self, *error: Any) -> None:
        await self.live.close()
        await self.caches.__aexit__(*error)
        await self.backend.close()
        self.classifying.close()
        self.translating.close()


PROXY = web.AppKey("proxy", Proxy)
