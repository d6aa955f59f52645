"""Decides when Redis is left alone."""

import asyncio
import logging
from time import monotonic

from dcproxy.cache.observer import Observer

log = logging.getLogger("dcproxy.cache")

FAILURES_TO_OPEN = 3


class Breaker:
    """Opens after three failures in a row. It starts open, and only a probe closes it, never a search."""

    def __init__(self, observer: Observer) -> None:
        self.opened = asyncio.Event()
        self.opened.set()
        self.reason = ""
        """Why it last opened."""
        self._observer = observer
        self._failures = 0
        self._last_failure = 0.0

    @property
    def is_open(self) -> bool:
        return self.opened.is_set()

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, started: float, reason: str) -> None:
        """Waits that overlap count once: one pause of this process must not look like many faults."""
        if started >= self._last_failure and not self.is_open:
            self._last_failure = monotonic()
            self._failures += 1
            if self._failures >= FAILURES_TO_OPEN:
                self.open(reason)

    def open(self, reason: str) -> None:
        if not self.is_open or not self.reason:
            log.warning("Redis is not in use, so each worker caches for itself: %s", reason)
            self._observer.breaker_changed(True)
        self.reason = reason
        self.opened.set()

    def close(self) -> None:
        log.info("Redis is in use")
        self._observer.breaker_changed(False)
        self._failures = 0
        self.opened.clear()
