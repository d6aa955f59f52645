"""All the caches of one process."""

from typing import TYPE_CHECKING, Self

from dcproxy.cache.arrays import ArrayStore
from dcproxy.cache.observer import Observer
from dcproxy.cache.results import ResultCache
from dcproxy.cache.values import pack_arrays, unpack_arrays
from dcproxy.config.cache import CacheSettings
from dcproxy.config.redis import Address

if TYPE_CHECKING:
    from dcproxy.cache.link import Link


class Caches:
    """The tiers. They work in the process at once, and with Redis inside `async with`."""

    def __init__(self, settings: CacheSettings, observer: Observer | None = None) -> None:
        self._settings = settings
        self._observer = observer or Observer()
        self.windows = ResultCache("windows", settings.windows, self._observer)
        self.live = ResultCache("live", settings.live, self._observer)
        self.phrases = ResultCache("phrases", settings.phrases, self._observer)
        self.store = ArrayStore(settings, self._observer)
        self.link: Link | None = None

    async def __aenter__(self) -> Self:
        if address := self._settings.redis.address:
            self.link = self._connect(address)
            await self.link.started()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.windows.close()
        await self.live.close()
        await self.phrases.close()
        if self.link:
            await self.link.close()

    def _connect(self, address: Address) -> "Link":
        """redis-py is imported only by those who use it, which keeps start-up quick."""
        from dcproxy.cache.link import Link
        from dcproxy.cache.shared import Shared

        link = Link(address, self._settings.redis, self._observer)
        for results in (self.windows.tier, self.live.tier, self.phrases.tier):
            if results.settings.redis:
                results.shared = Shared(results, link, bytes, bytes)
        for arrays in self.store.tiers.values():
            if arrays.settings.redis:
                arrays.shared = Shared(arrays, link, pack_arrays, unpack_arrays)
        return link
