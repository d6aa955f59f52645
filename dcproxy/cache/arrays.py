"""The caches that the classifying thread asks: count rows and pruned models."""

from collections.abc import Callable, Sequence

from dcproxy.cache.allowance import Allowance
from dcproxy.cache.tier import Tier
from dcproxy.cache.values import pack_arrays, unpack_arrays
from dcproxy.contracts.store import Arrays

ARRAY_BYTES = 256
"""What Python itself spends on a named array."""

Compute = Callable[[list[int]], list[Arrays]]


class ArrayCache(Tier[Arrays]):
    _pack, _unpack = staticmethod(pack_arrays), staticmethod(unpack_arrays)

    def fetch(self, keys: Sequence[bytes], compute: Compute) -> list[Arrays]:
        """The values from the process, then from one batch from Redis, and the rest from `compute`."""
        with Allowance():
            if not self.settings.enabled:
                return compute(list(range(len(keys))))
            values = {key: value for key in keys if (value := self.memory.get(key)) is not None}
            self._count("process", len(values))
            if self._link and (rest := [key for key in keys if key not in values]):
                values |= self._accept(rest, self._link.read_blocking(list(map(self._name, rest))))
            if missing := [at for at, key in enumerate(keys) if key not in values]:
                self._count("miss", len(missing))
                fresh = {keys[at]: _frozen(each) for at, each in zip(missing, compute(missing), strict=True)}
                self.add(fresh)
                values |= fresh
        return [values[key] for key in keys]

    @staticmethod
    def _size_of(value: Arrays) -> int:
        return sum(array.nbytes + ARRAY_BYTES for array in value.values())


def _frozen(arrays: Arrays) -> Arrays:
    """Read-only, and no views: one would keep a whole batch or a replaced model alive, uncounted."""
    owned = {name: array if array.base is None else array.copy("A") for name, array in arrays.items()}
    for array in owned.values():
        array.setflags(write=False)
    return owned
