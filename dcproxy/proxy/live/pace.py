"""Decides whether the live directory may be asked now."""

from time import monotonic

FAILURES_TO_PAUSE = 3


class HeldBack(Exception):
    """No request is sent. `outcome` says why."""

    def __init__(self, outcome: str) -> None:
        self.outcome = outcome


class Pace:
    """A token bucket that holds one second's requests, and a pause after failures."""

    def __init__(self, per_second: float, retry_seconds: float) -> None:
        self._per_second = per_second
        self._retry_seconds = retry_seconds
        self._tokens = self._capacity = max(per_second, 1)
        self._filled = self._paused_until = monotonic()
        self._failures = 0

    def take_turn(self) -> None:
        now = monotonic()
        if now < self._paused_until:
            raise HeldBack("paused")
        self._tokens = min(self._tokens + (now - self._filled) * self._per_second, self._capacity)
        self._filled = now
        if self._tokens < 1:
            raise HeldBack("limited")
        self._tokens -= 1

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, retry_after: float | None = None) -> None:
        """`retry_after` is the time for which the directory asked to be left alone, if it did."""
        self._failures += 1
        if retry_after is not None or self._failures >= FAILURES_TO_PAUSE:
            seconds = max(self._retry_seconds, retry_after or 0)
            self._paused_until = max(self._paused_until, monotonic() + seconds)
