"""The default method against its accuracy targets, with one configuration for all data.

    python benchmarks/accuracy.py DATA

DATA holds web-directory/ and products/, each with directory.jsonl.gz and searches.jsonl.gz, and ambient/ with
searches.jsonl.gz. The exit code is 1 if a target is missed.
"""

import argparse
import operator
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from dcproxy.building.sources import read_sources
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.directory import Category, Listing, Record
from dcproxy.evaluation.engines import build_engines
from dcproxy.evaluation.labelled import read_labelled
from dcproxy.evaluation.markdown import number, table
from dcproxy.evaluation.report import evaluate_engines

OWN, STARTER, NAMES = "its own", "the starter", "its category names"
TARGETS = {
    ("web-directory", OWN): [("hF", "≥", 0.54), ("exact", "≥", 0.30)],
    ("ambient", STARTER): [("ARI", "≥", 0.62), ("other_share", "≤", 0.25), ("group_depth", "≥", 2)],
    ("products", OWN): [("level_F", "≥", 0.87)],
    ("products", NAMES): [("level_F", "≥", 0.42)],
}
MEETS = {"≥": operator.ge, "≤": operator.le}


def records(folder: Path, directory: str, registry: Registry) -> Iterator[Record]:
    source = "starter" if directory == STARTER else folder / "directory.jsonl.gz"
    for record in read_sources([source], registry, Config().build):
        yield Category(record.path) if directory == NAMES and isinstance(record, Listing) else record


def measure(folder: Path, directory: str) -> dict[str, float]:
    registry = Registry()
    with TemporaryDirectory() as scratch:
        read = records(folder, directory, registry)
        engines = build_engines({"default": Config()}, read, Path(scratch), registry)
        [result] = evaluate_engines(engines, read_labelled(folder / "searches.jsonl.gz")).configurations
    return result.figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data, rows, missed = parser.parse_args().data, [], False
    for (name, directory), targets in TARGETS.items():
        figures = measure(data / name, directory)
        met = all(MEETS[sign](figures[figure], target) for figure, sign, target in targets)
        missed |= not met
        measured = ", ".join(f"{figure} {figures[figure]:.3f}" for figure, _, _ in targets)
        wanted = ", ".join(f"{sign} {target:.2f}" for _, sign, target in targets)
        error = number(figures.get("calibration_error"))
        rows.append([name, directory, measured, wanted, "yes" if met else "NO", error])
    print(
        table(["data", "directory", "measured", "target", "met", "calibration error"], rows, text_columns=5)
    )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
