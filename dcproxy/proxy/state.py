"""What the requests of one worker share."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

from aiohttp import web

from dcproxy.cache.caches import Caches
from dcproxy.cache.memory import Memory
from dcproxy.cache.observer import Observer
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.menu import MenuSource
from dcproxy.contracts.search import EmbeddedSource
from dcproxy.proxy.admission import Backoff, Queue
from dcproxy.proxy.engines import Engines
from dcproxy.proxy.http.backend import Backend, Embedded, Upstream
from dcproxy.proxy.http.buffers import Buffers
from dcproxy.proxy.http.cors import BackendGrants
from dcproxy.proxy.http.headers import TRACING
from dcproxy.proxy.live.lookup import Live
from dcproxy.proxy.outcome import Outcome
from dcproxy.proxy.threads import Threads

T = TypeVar("T")
logger = logging.getLogger("dcproxy.proxy")

_LARGE_BYTES = 1 << 18
_SOURCE_THREADS = 8
_LARGE_BODY_THREADS = 2
"""Editing a body copies it a few times, so each such thread adds to a worker's peak memory."""
_LEAST_PATIENCE = 1.0
"""Seconds. Work that overruns a shorter budget still ends in the cache, for the next caller."""
_BUDGETS_FOR_A_WINDOW = 4
_LEAST_LARGE_WINDOW = 200
_MAX_WARNINGS = 100


class Gateway:
    """All that passing traffic through takes: the search source and the backend. Use it with `async with`."""

    def __init__(self, config: Config, registry: Registry) -> None:
        self.config = config
        self.source = source = registry.searches.create(config.search)
        self.menu_source = source if isinstance(source, MenuSource) else None
        self.backend: Backend = (
            Embedded(source) if isinstance(source, EmbeddedSource) else Upstream(config.upstream)
        )
        self.grants = BackendGrants(self.backend, config.proxy.cors_origins)
        limits = config.proxy.limits
        self.buffers = Buffers(max(limits.buffered_bytes, 2 * limits.response_bytes))
        self.budget = config.proxy.budget_ms / 1000
        self.nonblocking = bool(vars(type(source)).get("nonblocking"))
        self.patience = max(self.budget, _LEAST_PATIENCE)
        """The seconds after which work in a thread is given up."""
        threads = _LARGE_BODY_THREADS if self.nonblocking else _SOURCE_THREADS
        self.translating = Threads(threads, self.patience)
        self.observers: list[Callable[[Outcome], None]] = []
        self.ready = isinstance(self, Proxy)
        """False while starting or stopping. No caller is then left with an idle connection."""

    async def translate(self, work: Callable[..., T], *arguments: Any, size: int = 0) -> T:
        """Run work that calls the search source. It takes a thread if it may hang, or reads many bytes."""
        if self.nonblocking and size <= _LARGE_BYTES:
            return work(*arguments)
        return await self.translating.run(work, *arguments)

    def report(self, outcome: Outcome) -> None:
        for observer in self.observers:
            observer(outcome)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: Any) -> None:
        await self.backend.close()
        self.translating.close()


class Proxy(Gateway):
    """A gateway that classifies: it adds the engines and the caches."""

    def __init__(
        self,
        config: Config,
        registry: Registry,
        examples: Sequence[str] = (),
        cache_observer: Observer | None = None,
    ) -> None:
        super().__init__(config, registry)
        self.examples = examples
        self.caches = Caches(config.cache, cache_observer)
        self.engines = Engines(config, registry, self.source.options.fields, self.caches)
        self.repeatable = config.cache.windows.enabled and bool(vars(type(self.source)).get("repeatable"))
        """Whether the plans of one request may serve an equal one."""
        self.tracing_headers = TRACING - {name.lower() for name in config.proxy.credential_headers or ()}
        self.live = Live(config, registry, self.caches.live)
        self.deadline = max(_BUDGETS_FOR_A_WINDOW * self.budget, _LEAST_PATIENCE)
        """The seconds that the backend gets for a window."""
        self.queue = Queue(config.proxy.queue)
        self.backoff = Backoff()
        self.classifying = Threads(config.proxy.threads, self.patience)
        self._classifying_large = Threads(1, self.deadline)
        self.tagging = Threads(1, self.patience)
        """Writes have a thread of their own, so that no search waits for them."""
        self._warned: set[str] = set()
        self.tags_refused: Memory[bool] = Memory(1 << 20)
        """The callers, each with an index, for whom the backend has lately refused the field of tags."""
        self.healthy: Callable[[], bool] = lambda: True

    def warn_once(self, cause: str, advice: str, index: str) -> None:
        """Once for each index. Callers choose the indices, so the number of warnings is limited."""
        if (about := cause + index[:200]) not in self._warned and len(self._warned) < _MAX_WARNINGS:
            self._warned.add(about)
            logger.warning("%s; %s", cause, advice, extra={"fields": {"index": index[:200]}})

    def threads_for(self, hits: int) -> Threads:
        """Unusually large windows have a thread of their own, so that ordinary ones never wait for them."""
        large = hits > max(2 * self.config.proxy.window, _LEAST_LARGE_WINDOW)
        return self._classifying_large if large else self.classifying

    async def __aenter__(self) -> Self:
        await self.caches.__aenter__()
        return self

    async def __aexit__(self, *error: Any) -> None:
        await self.live.close()
        await self.caches.__aexit__(*error)
        await super().__aexit__(*error)
        for threads in (self.classifying, self._classifying_large, self.tagging):
            threads.close()


GATEWAY = web.AppKey("gateway", Gateway)
PROXY = web.AppKey("proxy", Proxy)
