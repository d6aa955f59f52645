"""`python -m benchmarks.soak`: the full run. It needs Linux, nginx and the programs of `make servers`."""

import sys
from collections import Counter
from importlib.resources import files

import click

from benchmarks.soak.faults import FAULTS, no_fault
from benchmarks.soak.run import MOST_MB, Run
from benchmarks.soak.site import Site
from dcproxy.files.jsonlines import read_json_lines
from tests.servers import OpenSearch

CALM_PHASES = 7
MOST_GROWTH = 0.01
"""Of the workers' memory, over the last five phases: about a quarter of the searches."""


@click.command()
@click.option("--searches", type=click.IntRange(1000, 100_000), default=20_000, help="The least to send.")
@click.option("--documents", type=click.Path(exists=True), help="JSON Lines.  [default: the sample pages]")
@click.option("--directory", default="starter", help="What to build the model from.  [default: starter]")
def main(searches, documents, directory):
    """Search three instances through every fault. Exit with 1 if a search fails or leaks, or memory grows."""
    pages = [page for _, page in read_json_lines(documents or files("dcproxy") / "data/sample-pages.jsonl")]
    faults = [*FAULTS, *[no_fault] * CALM_PHASES]
    phases = []
    print("| Phase | Answered | Classified | Failed | Excused | Leaks | Median ms | p99 ms | MB | Peak MB |")
    print("| --- |" + " ---: |" * 9)
    with OpenSearch() as opensearch, Site(opensearch, pages, directory, compiles=True) as site:
        run = Run(site.start(), pages, -(-searches // len(faults)))
        for fault in faults:
            phases.append(run.phase(fault))
            print(row(phases[-1]), flush=True)
    sys.exit(not verdict(phases))


def row(phase):
    memory = sum(phase.memory_mb.values()) / len(phase.memory_mb)
    classified = phase.statuses["classified"] / phase.searches
    return (
        f"| {phase.name} | {phase.searches} | {classified:.0%} | {phase.problems.total()} | {phase.excused}"
        f" | {phase.leaks} | {phase.median_ms:.0f} | {phase.p99_ms:.0f}"
        f" | {memory:.1f} | {phase.peak_mb:.0f} |"
    )


def verdict(phases):
    problems = sum((phase.problems for phase in phases), Counter())
    leaks = sum(phase.leaks for phase in phases)
    before, after = phases[-6].memory_mb, phases[-1].memory_mb
    growth = sum(after.values()) / sum(before.values()) - 1
    print(f"\n{sum(phase.searches for phase in phases)} answered, {problems.total()} failed, {leaks} leaked")
    print(
        f"Memory grew by {growth:.1%} over the last {sum(phase.searches for phase in phases[-5:])} searches"
    )
    for status, count in (sum((phase.statuses for phase in phases), Counter()) + problems).most_common():
        print(f"{count:8} {status}")
    peak = max(phase.peak_mb for phase in phases)
    print(f"No worker had more than {peak:.0f} MB resident")
    return (
        not problems
        and not leaks
        and peak < MOST_MB
        and growth <= MOST_GROWTH
        and before.keys() == after.keys()
    )


if __name__ == "__main__":
    main()
