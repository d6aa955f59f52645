"""The rows of the table, and whether they meet their targets."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """Ours over the reference must stay within `most` and `least`. With neither, the row only informs."""

    measure: str
    ours: float
    reference: float
    unit: str
    most: float | None = None
    least: float | None = None

    @property
    def ratio(self):
        return self.ours / self.reference

    @property
    def missed(self):
        too_high = self.most is not None and self.ratio > self.most
        return too_high or (self.least is not None and self.ratio < self.least)

    def __str__(self):
        target = f"≤ {self.most:g}" if self.most else f"≥ {self.least:g}" if self.least else ""
        verdict = "**missed**" if self.missed else "met" if target else ""
        figures = (f"{_figure(value)} {self.unit}" for value in (self.ours, self.reference))
        return f"| {' | '.join([self.measure, *figures, _figure(self.ratio), target, verdict])} |"


def table(rows):
    head = "| Measure | Ours | Reference | Ratio | Target | |\n| --- | ---: | ---: | ---: | --- | --- |"
    return "\n".join([head, *map(str, rows)])


def hardware():
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {named[1] if named else platform.machine()},"
        f" {gigabytes:.0f} GB, {platform.system()}, Python {platform.python_version()}"
    )


def _figure(value):
    """Three significant digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
