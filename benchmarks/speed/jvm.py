"""A Java server's CPU time, and the end of its warming up."""

from contextlib import suppress
from pathlib import Path
from time import monotonic

from benchmarks.speed.workspace import progress

SPELL_SECONDS = 8
QUIET = 0.04
"""The compilers' CPU time in a warm server, at most, against that of its other threads."""
MOST_SECONDS = 300


def cpu_seconds(server, work):
    """What `work` returns, and meanwhile the CPU time of the server's compilers and of its other threads."""
    before, result, spent = _nanoseconds_by_thread(server), work(), {True: 0, False: 0}
    for (compiler, thread), nanoseconds in _nanoseconds_by_thread(server).items():
        spent[compiler] += (nanoseconds - before.get((compiler, thread), 0)) / 1e9
    return result, spent[True], spent[False]


def warm_up(server, work):
    """Repeat `work` until the compilers rest. Until then, maybe for minutes, Java runs at half speed."""

    def spell():
        end = monotonic() + SPELL_SECONDS
        while monotonic() < end:
            work()

    start, share = monotonic(), 1
    while share > QUIET and monotonic() - start < MOST_SECONDS:
        _, compiling, working = cpu_seconds(server, spell)
        share = compiling / working
    progress(
        f"Warmed for {monotonic() - start:.0f} s; compiling now adds {share:.0%} to the server's CPU time"
    )


def _nanoseconds_by_thread(server):
    spent = {}
    for thread in Path(f"/proc/{server.process.pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            compiler = "CompilerThre" in (thread / "comm").read_text()
            spent[compiler, thread.name] = int((thread / "schedstat").read_text().split()[0])
    return spent
