"""`python -m benchmarks.curating --data DIR`: how long an editor waits, at two sizes ten times apart.

Each size is a share of `web-directory`: its listings make the model, and a like share of 4 MB the edits file.
"""

import json
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed.report import hardware
from benchmarks.speed.workspace import data_option
from benchmarks.tagging import cpu_seconds
from dcproxy.edits.file import written
from dcproxy.evaluation.markdown import table
from dcproxy.files.jsonlines import read_json_lines
from tests.curate.support import Curate
from tests.servers import wait_until
from tests.servers.dcproxy import Dcproxy

EDITS_BYTES = 3_900_000


def edits_text(kind, paths, size):
    """About so many bytes of one kind of edit."""
    draw, lines = random.Random(0), [f"{kind}:"]
    while size > 0:
        topic, number = json.dumps(written(draw.choice(paths))), len(lines)
        new = f'{topic[:-1]} > New {number}"'
        edit = {"pin": f"d{number}: {topic}", "words": f"{new}: [word{number}, other{number} words]"}[kind]
        lines.append(f"  {edit}")
        size -= len(lines[-1].encode()) + 1
    return "\n".join([*lines, ""])


def measure(data, share, folder):
    """Each step's name and its time."""
    listings = [value for _, value in read_json_lines(data / "web-directory/directory.jsonl.gz")]
    listings = random.Random(0).sample(listings, round(share * len(listings)))
    (folder / "listings.jsonl").write_text("\n".join(map(json.dumps, listings)))
    build = [sys.executable, "-m", "dcproxy", "build", "listings.jsonl", "--out", "model"]
    subprocess.run(build, cwd=folder, check=True, capture_output=True)
    documents = [{"title": each["title"], "description": each["description"]} for each in listings[:1000]]
    paths = sorted({tuple(each["path"]) for each in listings if ">" not in "".join(each["path"])})
    with Curate({"model": folder / "model"}, documents=documents) as curate:

        def timed(route, **given):
            """The page asks for the overview after each step."""
            with timer(curate) as seconds:
                curate.ask(route, **given)
                curate.ask("overview")
            return seconds[0]

        yield "Rename", timed("act", action="rename", path=paths[0], name="Renamed")
        yield "New topic", timed("act", action="words", topic="Snakes", text="python")
        yield "Retrain", timed("retrain")
        for kind in "pin", "words":
            curate.edits.write_text(edits_text(kind, paths, share * EDITS_BYTES), "utf-8")
            yield f"Take up a file of {kind} edits", timed("overview")
            yield "Rename in it", timed("act", action="rename", path=paths[0], name="Renamed")
            yield "A proxy takes it up", served(folder, curate.edits)


def served(folder, edits):
    """From the moment when a running proxy's file is replaced. It looks ten times a second."""
    (file := folder / "edits.yaml").write_text("")
    settings = {"model": folder / "model", "edits": file, "listen": {"reload_seconds": 0.1}}
    with Dcproxy(settings, "--search", "embedded") as proxy:
        wait_until(lambda: proxy.fetch("GET", "/_dcproxy/ready")[0] == 200, 120)
        with timer(proxy) as seconds:
            file.write_bytes(edits.read_bytes())
            wait_until(lambda: proxy.metric("reloads_total", what="edits", result="loaded"), 120)
        return seconds[0]


@contextmanager
def timer(server):
    """A list that gets the block's seconds, with the server's CPU seconds in brackets."""
    start, cpu, seconds = time.monotonic(), cpu_seconds(server), []
    yield seconds
    seconds.append(f"{time.monotonic() - start:.2f} ({cpu_seconds(server) - cpu:.2f})")


@click.command()
@data_option
def main(data):
    """Print one Markdown table."""
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        both = zip(list(measure(data, 0.1, Path(small))), measure(data, 1, Path(large)), strict=True)
        rows = [[name, first, second] for (name, first), (_, second) in both]
    print(table(["Step", "A tenth", "All"], rows), hardware(), sep="\n\n")


if __name__ == "__main__":
    main()
