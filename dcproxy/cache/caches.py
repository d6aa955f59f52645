"""All the caches of one process."""

from typing import Self

from dcproxy.cache.arrays import ArrayStore
from dcproxy.cache.observer import Observer
from dcproxy.cache.results import ResultCache
from dcproxy.config.cache import CacheSettings


class Caches:
    """The four tiers. They work in the process at once, and with Redis inside `async with`."""

    def __init__(self, settings: CacheSettings, observer: Observer | None = None) -> None:
        observer = observer or Observer()
        self.windows = ResultCache("windows", settings.windows, observer)
        self.live = ResultCache("live", settings.live, observer)
        self.store = ArrayStore(settings, observer)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.windows.close()
        await self.live.close()
