"""The caches that the classifying thread asks: count rows and pruned models."""

from collections.abc import Callable, Sequence

from dcproxy.cache.memory import Memory
from dcproxy.cache.observer import Observer
from dcproxy.config.cache import CacheSettings
from dcproxy.contracts.store import Arrays, Tier

ARRAY_BYTES = 256
"""What Python itself spends on a named array."""


class ArrayStore:
    """The `Store` of an engine."""

    def __init__(self, settings: CacheSettings, observer: Observer) -> None:
        self._settings = {"rows": settings.rows, "models": settings.models}
        self._observer = observer
        self._memory = {name: Memory[Arrays](int(s.memory_mb * 1e6)) for name, s in self._settings.items()}

    def fetch(
        self, tier: Tier, keys: Sequence[bytes], compute: Callable[[list[int]], list[Arrays]]
    ) -> list[Arrays]:
        settings, memory = self._settings[tier], self._memory[tier]
        if not settings.enabled:
            return compute(list(range(len(keys))))
        found = {at: value for at, key in enumerate(keys) if (value := memory.get(key)) is not None}
        if found:
            self._observer.looked_up(tier, "process", len(found))
        if missing := [at for at in range(len(keys)) if at not in found]:
            self._observer.looked_up(tier, "miss", len(missing))
            for at, value in zip(missing, compute(missing), strict=True):
                found[at] = value
                size = sum(array.nbytes + ARRAY_BYTES for array in value.values())
                memory.put(keys[at], value, size, settings.lifetime_seconds)
        return [found[at] for at in range(len(keys))]
