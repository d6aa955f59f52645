"""Decides whether a search may cost a place in the queue, and whether it may cost the backend a window."""

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from time import monotonic

from dcproxy.contracts.search import Skip
from dcproxy.proxy.threads import Threads

FAULTS_TO_PAUSE = 3
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 1.0, 30.0
_MAX_INDICES = 1000


class Queue:
    """The searches that are being fetched and classified, by index."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._held: Counter[str] = Counter()
        self.length = 0

    def check(self, index: str, threads: Threads) -> None:
        """Skip if there is no place. If one index fills the queue, the others share half as many more."""
        if threads.behind:
            raise Skip("overloaded")
        if self.length >= self._size:
            [(busiest, most)] = self._held.most_common(1)
            if index == busiest or self.length - most >= self._size // 2:
                raise Skip("overloaded")

    @contextmanager
    def place(self, index: str, threads: Threads) -> Iterator[None]:
        self.check(index, threads)
        self._held[index] += 1
        self.length += 1
        try:
            yield
        finally:
            self.length -= 1
            self._held[index] -= 1
            if not self._held[index]:
                del self._held[index]


@dataclass
class _Trouble:
    faults: int = 0
    """In a row."""
    pause: float = 0.0
    since: float = -inf
    until: float = -inf


class Backoff:
    """Stops the window requests for an index while the backend is short of capacity.

    A pause that comes soon after another is twice as long. When it ends, a single window tries the backend.
    `started` is when a request was sent: one from before the pause says nothing new.
    """

    def __init__(self) -> None:
        self._troubles: dict[str, _Trouble] = {}
        self._served: deque[float] = deque(maxlen=100)

    def check(self, index: str) -> None:
        """Skip if no window may be sent now."""
        if (trouble := self._troubles.get(index)) and trouble.faults >= FAULTS_TO_PAUSE:
            if (now := monotonic()) < trouble.until:
                raise Skip("backing-off")
            trouble.until = now + trouble.pause

    def succeeded(self, index: str, started: float) -> None:
        self._served.append(monotonic())
        if (trouble := self._troubles.get(index)) and started >= trouble.since:
            trouble.faults = 0

    def failed(self, index: str, started: float, retry_after: float = 0) -> None:
        trouble = self._trouble(index)
        if started >= trouble.since:
            trouble.faults += 1
            if trouble.faults >= FAULTS_TO_PAUSE or retry_after:
                self._pause(trouble, retry_after)

    def caller_was_limited(self, index: str, retry_after: float) -> None:
        """A caller's own request got 429, which pauses the windows at once."""
        if (trouble := self._trouble(index)).faults < FAULTS_TO_PAUSE:
            self._pause(trouble, retry_after)

    def owes_a_retry(self) -> bool:
        """Whether a window of the last second may have used up a caller's turn. Each window counts once."""
        return bool(self._served) and monotonic() - self._served.pop() < 1

    def _trouble(self, index: str) -> _Trouble:
        if index not in self._troubles and len(self._troubles) >= _MAX_INDICES:
            del self._troubles[next(iter(self._troubles))]
        return self._troubles.setdefault(index, _Trouble())

    @staticmethod
    def _pause(trouble: _Trouble, retry_after: float) -> None:
        now = monotonic()
        again = now - trouble.until < LONGEST_PAUSE_SECONDS
        trouble.pause = min(
            max(2 * trouble.pause if again else FIRST_PAUSE_SECONDS, retry_after), LONGEST_PAUSE_SECONDS
        )
        trouble.faults, trouble.since, trouble.until = FAULTS_TO_PAUSE, now, now + trouble.pause
