"""The caches that the classifying thread asks: count rows and pruned models."""

from collections.abc import Callable, Sequence

from dcproxy.cache.allowance import Allowance
from dcproxy.cache.observer import Observer
from dcproxy.cache.tier import Tier
from dcproxy.config.cache import CacheSettings
from dcproxy.contracts import store
from dcproxy.contracts.store import Arrays

ARRAY_BYTES = 256
"""What Python itself spends on a named array."""


class ArrayStore:
    """The `Store` of an engine."""

    def __init__(self, settings: CacheSettings, observer: Observer) -> None:
        self.tiers = {
            "rows": Tier("rows", settings.rows, observer, _size_of),
            "models": Tier("models", settings.models, observer, _size_of),
        }

    def fetch(
        self, tier: store.Tier, keys: Sequence[bytes], compute: Callable[[list[int]], list[Arrays]]
    ) -> list[Arrays]:
        cache = self.tiers[tier]
        if not cache.settings.enabled:
            return compute(list(range(len(keys))))
        values = [cache.memory.get(key) for key in keys]
        missing = [at for at, value in enumerate(values) if value is None]
        cache.count("process", len(keys) - len(missing))
        with Allowance():
            if missing and cache.shared:
                for at, value in zip(
                    missing, cache.shared.read_blocking([keys[at] for at in missing]), strict=True
                ):
                    values[at] = value
                missing = [at for at in missing if values[at] is None]
            if missing:
                cache.count("miss", len(missing))
                fresh = {at: _frozen(value) for at, value in zip(missing, compute(missing), strict=True)}
                cache.add({keys[at]: value for at, value in fresh.items()})
        return [fresh[at] if value is None else value for at, value in enumerate(values)]


def _size_of(arrays: Arrays) -> int:
    return sum(array.nbytes + ARRAY_BYTES for array in arrays.values())


def _frozen(arrays: Arrays) -> Arrays:
    """Read-only, and no views: one would keep a whole batch or a replaced model alive, uncounted."""
    owned = {name: array if array.base is None else array.copy("A") for name, array in arrays.items()}
    for array in owned.values():
        array.setflags(write=False)
    return owned
