"""One cache: memory in the process and, while there is one, Redis behind it."""

from collections.abc import Callable, Sequence
from math import ceil
from time import time
from typing import TYPE_CHECKING, Generic

from dcproxy.cache.memory import Memory, Value
from dcproxy.cache.observer import Observer, Origin, TierName
from dcproxy.cache.values import Command, KeyNames, Values, Write, seal, unseal
from dcproxy.config.cache import TierSettings

if TYPE_CHECKING:
    from dcproxy.cache.link import Link


class Tier(Generic[Value]):
    """A value that was read from Redis stays in memory until it expires in Redis."""

    _size_of: Callable[[Value], int]
    _pack: Callable[[Value], bytes]
    _unpack: Callable[[bytes], Value]

    def __init__(self, name: TierName, settings: TierSettings, observer: Observer) -> None:
        self.name, self.settings, self._observer = name, settings, observer
        self.memory: Memory[Value] = Memory(int(settings.memory_mb * 1e6))
        self._link: Link | None = None

    def connect(self, link: "Link") -> None:
        if self.settings.redis:
            self._link, self._name = link, KeyNames(link.settings, self.name)

    def add(self, values: dict[bytes, Value]) -> None:
        """Hold fresh values in the process, and queue them for Redis."""
        for key, value in values.items():
            self.memory.put(key, value, self._size_of(value), self.settings.lifetime_seconds)
        if self._link:
            self._link.write([self._setting(key, value) for key, value in values.items()])

    def discard(self, key: bytes) -> None:
        self.memory.discard(key)
        if self._link:
            self._link.write([Write(lambda: ("DEL", self._name(key)))])

    def _count(self, origin: Origin, keys: int = 1) -> None:
        if keys:
            self._observer.looked_up(self.name, origin, keys)

    def _setting(self, key: bytes, value: Value) -> Write:
        """If another instance wrote first, its value stands and ours is forgotten, so that both agree."""
        expiry = time() + self.settings.lifetime_seconds

        def command() -> Command:
            name, milliseconds = self._name(key), max(1, ceil((expiry - time()) * 1000))
            return "SET", name, seal(name, self._pack(value), expiry), "PX", milliseconds, "NX"

        return Write(command, self._size_of(value), lambda: self.memory.discard(key))

    def _accept(self, keys: Sequence[bytes], replies: Values | None) -> dict[bytes, Value]:
        """The sound values among Redis's replies for these keys. They are kept in the process too."""
        values = {}
        for key, sealed in zip(keys, replies or (), strict=False):
            try:
                if sealed is not None:
                    payload, expiry = unseal(self._name(key), sealed)
                    value = values[key] = self._unpack(payload)
                    seconds = min(expiry - time(), self.settings.lifetime_seconds)
                    self.memory.put(key, value, self._size_of(value), seconds)
            except ValueError:
                self._observer.redis_failed("corrupt")
                self.discard(key)
        self._count("redis", len(values))
        return values
