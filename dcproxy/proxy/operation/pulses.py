"""Tells a worker that is frozen from one that is merely idle."""

import asyncio
import mmap
from time import monotonic

BEAT_SECONDS = 0.25


class Pulses:
    """When each worker's event loop last turned, in memory that all processes share. 0: it does not serve."""

    def __init__(self, workers: int) -> None:
        self._times = memoryview(mmap.mmap(-1, 8 * workers)).cast("d")

    async def beat(self, worker: int) -> None:
        try:
            while True:
                self._times[worker] = monotonic()
                await asyncio.sleep(BEAT_SECONDS)
        finally:
            self.forget(worker)

    def forget(self, worker: int) -> None:
        self._times[worker] = 0

    def still_for(self, seconds: float) -> list[int]:
        """The workers that have stood still for that long."""
        now = monotonic()
        return [worker for worker, time in enumerate(self._times) if time and now - time > seconds]
