"""All the caches of one process."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from dcproxy.cache.arrays import ArrayCache, Compute
from dcproxy.cache.observer import Observer
from dcproxy.cache.results import ResultCache
from dcproxy.config.cache import CacheSettings
from dcproxy.contracts import store

if TYPE_CHECKING:
    from dcproxy.cache.link import Link


class Caches:
    """They work in the process at once, and with Redis inside `async with`. This is an engine's `Store`."""

    def __init__(self, settings: CacheSettings, observer: Observer | None = None) -> None:
        self._settings, self._observer = settings, observer or Observer()
        self.windows = ResultCache("windows", settings.windows, self._observer)
        self.live = ResultCache("live", settings.live, self._observer)
        self.phrases = ResultCache("phrases", settings.phrases, self._observer)
        self.rows = ArrayCache("rows", settings.rows, self._observer)
        self.models = ArrayCache("models", settings.models, self._observer)
        self.link: Link | None = None

    def fetch(self, tier: store.Tier, keys: Sequence[bytes], compute: Compute) -> list[store.Arrays]:
        return (self.rows if tier == "rows" else self.models).fetch(keys, compute)

    async def __aenter__(self) -> Self:
        if address := self._settings.redis.address:
            from dcproxy.cache.link import Link  # Only here, since importing redis-py slows the start.

            self.link = Link(address, self._settings.redis, self._observer)
            for tier in (self.windows, self.live, self.phrases, self.rows, self.models):
                tier.connect(self.link)
            await self.link.started()
        return self

    async def __aexit__(self, *error: object) -> None:
        for each in (self.windows, self.live, self.phrases, self.link):
            if each:
                await each.close()
