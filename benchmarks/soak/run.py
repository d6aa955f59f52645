"""Takes the site through the faults, and sums up each phase."""

import re
import statistics
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.soak.callers import Callers
from tests.servers import wait_until

THREADS = 6
MOST_MB = 600
"""What a worker may have resident at its peak."""


@dataclass
class Phase:
    name: str
    searches: int
    """Those that were answered as they should be."""
    statuses: Counter
    excused: int
    """Failures while the backend was down, or in flight while a worker died."""
    problems: Counter
    leaks: int
    median_ms: float
    p99_ms: float
    memory_mb: dict
    """The memory that each worker owns at the end, by process id. Mapped files are not part of it."""
    peak_mb: float
    """The most that any living worker has ever had resident, mapped files included."""


class Run:
    """Each fault lasts for `share` searches, besides those that it takes to begin and to recover."""

    def __init__(self, site, documents, share):
        self.site, self.documents, self.share = site, documents, share
        self.callers = Callers(site.balancer.port, documents)
        self._excuses = []

    @contextmanager
    def excusing(self):
        start = time.monotonic()
        yield
        self.excuse(start)

    def excuse(self, start):
        """Searches that were in flight at any moment since `start` may have failed."""
        self._excuses.append((start, time.monotonic()))

    def phase(self, fault):
        sent = self.callers.sent
        first = len(sent)
        with self.callers.searching(THREADS, seed=first):
            wait_until(lambda: len(sent) >= first + THREADS, 60, "the first searches")
            with fault(self):
                goal = len(sent) + self.share
                wait_until(lambda: len(sent) >= goal, 600, "the searches")
        return self._summary(fault.__name__.replace("_", " "), sent[first:])

    def _summary(self, name, sent):
        failed = [each for each in sent if each.problem]
        answered = [each for each in sent if not each.problem]
        problems = [each.problem for each in failed if not self._is_excused(each)]
        cuts = statistics.quantiles(
            [1000 * (each.end - each.start) for each in answered], n=100, method="inclusive"
        )
        workers = [pid for instance in self.site.instances for pid in instance.workers()]
        return Phase(
            name,
            len(answered),
            Counter(each.status for each in answered),
            len(failed) - len(problems),
            Counter(problems),
            sum(each.leaked for each in sent),
            cuts[49],
            cuts[98],
            {pid: _mb(pid, "RssAnon") for pid in workers},
            max(_mb(pid, "VmHWM") for pid in workers),
        )

    def _is_excused(self, sent):
        return any(sent.start <= end and start <= sent.end for start, end in self._excuses)


def _mb(pid, measure):
    return int(re.search(rf"{measure}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
