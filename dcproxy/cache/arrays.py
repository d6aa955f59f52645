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
        with Allowance():
            if not cache.settings.enabled:
                return compute(list(range(len(keys))))
            values = _look_up(cache, keys)
            if missing := [at for at in range(len(keys)) if at not in values]:
                cache.count("miss", len(missing))
                values.update(zip(missing, map(_frozen, compute(missing)), strict=True))
                cache.add({keys[at]: values[at] for at in missing})
        return [values[at] for at in range(len(keys))]


def _look_up(cache: Tier[Arrays], keys: Sequence[bytes]) -> dict[int, Arrays]:
    """By position: the values in the process and, of the rest, those that one batch from Redis brings."""
    found = {at: value for at, key in enumerate(keys) if (value := cache.memory.get(key)) is not None}
    cache.count("process", len(found))
    if cache.shared and (rest := [at for at in range(len(keys)) if at not in found]):
        shared = cache.shared.read_blocking([keys[at] for at in rest])
        found.update((at, value) for at, value in zip(rest, shared, strict=True) if value is not None)
    return found


def _size_of(arrays: Arrays) -> int:
    return sum(array.nbytes + ARRAY_BYTES for array in arrays.values())


def _frozen(arrays: Arrays) -> Arrays:
    """Read-only, and no views: one would keep a whole batch or a replaced model alive, uncounted."""
    owned = {name: array if array.base is None else array.copy("A") for name, array in arrays.items()}
    for array in owned.values():
        array.setflags(write=False)
    return owned
