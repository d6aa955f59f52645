"""`python -m benchmarks --data DIR`: each speed and memory target, beside its reference in the same run."""

import os
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from threadpoolctl import threadpool_limits

from benchmarks.speed import classifying, memory, scaling, serving, starting, tagged, window
from benchmarks.speed.load import WrongResponses
from benchmarks.speed.report import hardware, table
from benchmarks.speed.workspace import LISTINGS_PER_CATEGORY, Workspace, data_option, progress, work_option
from dcproxy.errors import DcproxyError
from tests.servers import NotInstalled

PARTS = {
    "classify": classifying.measure,
    "start": starting.measure,
    "categories": scaling.measure_categories,
    "hits": scaling.measure_hits,
    "search": serving.measure_search,
    "forwarding": serving.measure_forwarding,
    "workers": serving.measure_workers,
    "features": serving.measure_features,
    "memory": memory.measure,
    "solr-window": window.measure_solr,
    "opensearch-window": window.measure_opensearch,
    "tagged-backends": tagged.measure_backends,
    "tagged-worker": tagged.measure_worker,
}


@click.command()
@data_option
@work_option
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)), help="Run this part. May be repeated.")
@click.option(
    "--listings-per-category",
    type=click.FloatRange(1, 100),
    default=LISTINGS_PER_CATEGORY,
    show_default=True,
    help="For the generated directories. The paper's has 7.6.",
)
def main(data, work, only, listings_per_category):
    """Print one Markdown table. The exit code is 1 if a target is missed or a part fails.

    It needs Linux, `make servers`, nginx and wrk, and a machine that does nothing else.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    load, start, rows, failures = os.getloadavg()[0], time.monotonic(), [], []
    with ExitStack() as stack, threadpool_limits(1):
        work = work or Path(stack.enter_context(TemporaryDirectory(prefix="dcproxy-benchmarks-")))
        workspace = Workspace(data, work, stack, listings_per_category)
        for name in dict.fromkeys(only) or PARTS:
            progress(f"Measuring {name}, after {time.monotonic() - start:.0f} s")
            try:
                rows += PARTS[name](workspace)
            except (DcproxyError, NotInstalled, WrongResponses) as error:
                failures.append(f"`{name}` failed: {error}")
                progress(failures[-1])
    minutes = (time.monotonic() - start) / 60
    conditions = f"{hardware()}. Load average before the run: {load:.1f}. It took {minutes:.1f} minutes."
    print(table(rows), conditions, *failures, sep="\n\n")
    sys.exit(bool(failures) or any(row.missed for row in rows))


if __name__ == "__main__":
    main()
