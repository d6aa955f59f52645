"""Measures how a build grows from a tenth of the paper's directory to the whole, and the time to open it.

    python benchmarks/scale.py --work /var/tmp/scale

Each step runs in a process of its own. The exit code is 1 if a target is missed. The folder keeps each size's
directory, searches and model, for other benchmarks to use.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

MAX_BUILD_SECONDS = 6 * 60
MAX_BUILD_GB = 4
MAX_OPEN_SECONDS = 1
MAX_GROWTH = 15
"""Ten times the directory may cost this many times the time and memory, and still count as about linear."""

OPEN = """
import json, sys, time
from pathlib import Path
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.model.model import Model
from dcproxy.kernels.compiler import compile_kernels
from dcproxy.config.registry import Registry
from dcproxy.wire.searches import read_search

registry = Registry()
with open(sys.argv[2], "rb") as searches:
    search = read_search(json.loads(searches.readline()))
loading = time.perf_counter()
compile_kernels()
started = time.perf_counter()
engine = Engine(Model(Path(sys.argv[1])), MethodSettings(), registry)
opened = time.perf_counter()
engine.classify(search)
manifest = engine.model.manifest
times = [started - loading, opened - started, time.perf_counter() - opened]
print(json.dumps([*times, manifest.listings, manifest.categories, manifest.words]))
"""


@dataclass(frozen=True)
class Measurement:
    build_seconds: float
    build_gb: float
    model_gb: float
    code_seconds: float
    open_seconds: float
    first_search_seconds: float
    listings: int
    categories: int
    words: int

    def __str__(self) -> str:
        return (
            f"| {self.listings:,} | {self.categories:,} | {self.words:,} | {self.build_seconds:.0f} s "
            f"| {self.build_gb:.2f} GB | {self.model_gb:.2f} GB | {self.code_seconds * 1000:.0f} ms "
            f"| {self.open_seconds * 1000:.0f} ms | {self.first_search_seconds * 1000:.0f} ms |"
        )


def run(*arguments: object) -> tuple[float, float]:
    """The seconds that Python takes with these arguments, and its peak resident memory in GB."""
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, arguments))}")
    return time.monotonic() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def measure(folder: Path, scale: float, seed: int) -> Measurement:
    model = folder / "model"
    run(Path(__file__).with_name("generate.py"), "--out", folder, "--scale", scale, "--seed", seed)
    seconds, peak = run("-m", "dcproxy", "build", folder / "directory.jsonl", "--out", model)
    opening = subprocess.check_output([sys.executable, "-c", OPEN, model, folder / "searches.jsonl"])
    size = sum(file.stat().st_size for file in model.rglob("*") if file.is_file())
    return Measurement(seconds, peak, size / 1e9, *json.loads(opening))


def targets(tenth: Measurement, whole: Measurement) -> list[tuple[str, float, float]]:
    """Each target's name, its measured value and its limit."""
    return [
        ("build time, seconds", whole.build_seconds, MAX_BUILD_SECONDS),
        ("peak memory, GB", whole.build_gb, MAX_BUILD_GB),
        ("time to open, seconds", whole.open_seconds, MAX_OPEN_SECONDS),
        ("build time, whole over tenth", whole.build_seconds / tenth.build_seconds, MAX_GROWTH),
        ("peak memory, whole over tenth", whole.build_gb / tenth.build_gb, MAX_GROWTH),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the directories and models")
    parser.add_argument("--scale", type=float, default=1, help="the whole, as a share of the paper's size")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    tenth = measure(given.work / "tenth", given.scale / 10, given.seed)
    whole = measure(given.work / "whole", given.scale, given.seed)
    print("| Listings | Categories | Words | Build | Peak memory | Model | Code | Open | First search |")
    print("| --- " * 9 + "|", tenth, whole, "", sep="\n")
    results = targets(tenth, whole)
    for name, value, limit in results:
        print(f"{name}: {value:.2f}, at most {limit}: {'met' if value <= limit else 'MISSED'}")
    sys.exit(any(value > limit for _, value, limit in results))


if __name__ == "__main__":
    main()
