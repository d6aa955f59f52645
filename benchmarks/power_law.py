"""How well the power-law ranking agrees with true accuracy, what it saves, and its blind spot.

    python benchmarks/power_law.py DATA

DATA holds web-directory/ (directory and documents) and products/ (directory and searches), as .jsonl.gz.
"""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from scipy.stats import spearmanr

from dcproxy.building.sources import read_sources
from dcproxy.config.build import BuildSettings
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.evaluation.configurations import read_configurations
from dcproxy.evaluation.engines import Split, build_engines
from dcproxy.evaluation.markdown import number, table
from dcproxy.evaluation.measures import hierarchical_f
from dcproxy.evaluation.power_law.documents import place_documents
from dcproxy.evaluation.power_law.plots import draw_ranking
from dcproxy.evaluation.power_law.ranking import Ranking, Standing, rank
from dcproxy.evaluation.trial import as_in_tree
from dcproxy.files.jsonlines import read_json_lines
from dcproxy.model.model import Model

DOCUMENTS = {"web-directory": "documents.jsonl.gz", "products": "searches.jsonl.gz"}
# Each family shares a model. Its first member is also timed against cross-validation.
FAMILIES = (
    ("default", "default,min_confidence=0"),
    (
        "paper,flat,naive-bayes",
        "paper,flat,naive-bayes,classifier.epsilon=1",
        "paper,hierarchical,naive-bayes",
        "paper,naive-bayes",
        "paper,flat",
        "paper",
        "paper,flat,svm,classifier.max_examples=30",
    ),
)
FOLDS = 5
TIMES = ("configuration", "build, s", "check, s", "5 folds, s", "times faster", "with the build")
REGISTRY = Registry()

Paths = Sequence[CategoryPath]


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def sample(file: Path, size: int) -> tuple[list[Hit], Paths]:
    values = [each for _, line in read_json_lines(file) for each in line.get("hits", [line])]
    values = random.Random(0).sample(values, min(size, len(values)))
    hits = [
        Hit("0", each["title"], each.get("snippet") or each.get("description", ""), each["url"])
        for each in values
    ]
    return hits, [tuple(each["path"]) for each in values]


def one_fold(name: str, config: Config, records: list[Any]) -> None:
    """Train on all but a fifth of the listings, and classify that fifth."""
    with TemporaryDirectory() as scratch:
        split = Split(records, 1 / FOLDS, 0, Path(scratch))
        engine = build_engines({name: config}, split, Path(scratch), REGISTRY)[name]
        place_documents(engine, [Hit("0", each.title, each.description, each.url) for each in split.held_out])


def run_family(
    names: Sequence[str], records: list[Any], hits: list[Hit]
) -> tuple[Model, dict[str, Paths], list[str]]:
    """The model, each member's paths, and the first member's row of times."""
    configurations, first = read_configurations(names, None, {}, REGISTRY), names[0]
    with TemporaryDirectory() as scratch:
        engines, building = timed(build_engines, configurations, records, Path(scratch), REGISTRY)
    runs = {name: timed(place_documents, engine, hits) for name, engine in engines.items()}
    model = engines[first].model
    check = runs[first][1] + timed(rank, model, {first: runs[first][0]})[1]
    folds = FOLDS * timed(one_fold, first, configurations[first], records)[1]
    times = (building, check, folds, folds / check, folds / (building + check))
    return model, {name: paths for name, (paths, _) in runs.items()}, [first, *(f"{t:.1f}" for t in times)]


def unmatched_distance(standing: Standing, ranking: Ranking) -> float:
    """As published: against the exponent of all the training data, whatever the sizes of the samples."""
    pairs = zip(standing.levels, ranking.training, strict=True)
    return fmean(abs(a.exponent - b.fit.exponent) for a, b in pairs if a.level in ranking.ranked_levels)


def agreement(distances: Sequence[float], accuracies: Sequence[float]) -> list[str]:
    pairs = list(combinations(zip(distances, accuracies, strict=True), 2))
    right = sum((a[0] - b[0]) * (a[1] - b[1]) < 0 for a, b in pairs)
    return [f"{-spearmanr(distances, accuracies).statistic:.2f}", f"{right} of {len(pairs)}"]


def ranking_tables(ranking: Ranking, placed: dict[str, Paths], truth: Paths, real: Sequence[str]) -> str:
    accuracy = {
        "exact": {name: fmean(map(tuple.__eq__, truth, paths)) for name, paths in placed.items()},
        "hF": {name: hierarchical_f(truth, paths) for name, paths in placed.items()},
    }
    rows = [
        [each.name, *map(number, (each.distance, each.noise, *(by[each.name] for by in accuracy.values())))]
        for each in ranking.configurations
    ]
    ranked = [each for each in ranking.configurations if each.name in real and each.rank]
    distances = {
        "equally many listings": [each.distance for each in ranked],
        "all listings": [unmatched_distance(each, ranking) for each in ranked],
    }
    agreements = [
        [against, measure, *agreement(values, [by[each.name] for each in ranked])]
        for against, values in distances.items()
        for measure, by in accuracy.items()
    ]
    return "\n\n".join(
        [
            table(["configuration", "distance", "noise", *accuracy], rows),
            table(["exponent of", "accuracy", "Spearman", "pairs in the right order"], agreements, 2),
        ]
    )


def study(folder: Path, size: int, plots: Path | None) -> None:
    records = list(read_sources([folder / "directory.jsonl.gz"], REGISTRY, BuildSettings()))
    hits, truth = sample(folder / DOCUMENTS[folder.name], size)
    runs = [run_family(names, records, hits) for names in FAMILIES]
    model, real = runs[0][0], {name: paths for _, placed, _ in runs for name, paths in placed.items()}
    truth = [as_in_tree(path, model.tree) for path in truth]
    placed = real | {
        "true labels": truth,
        "true labels, shuffled": random.Random(1).sample(truth, len(truth)),
    }
    ranking = rank(model, placed)
    times = table(TIMES, [row for _, _, row in runs])
    print(
        f"## {folder.name}\n\n{len(hits):,} documents, levels {ranking.ranked_levels}\n\n"
        f"{ranking_tables(ranking, placed, truth, list(real))}\n\n{times}\n",
        flush=True,
    )
    if plots:
        (plots / folder.name).mkdir(parents=True, exist_ok=True)
        draw_ranking(rank(model, real), plots / folder.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, default=3000, help="how many to classify")
    parser.add_argument("--plots", type=Path, help="a folder for the log-log plots")
    given = parser.parse_args()
    for name in DOCUMENTS:
        study(given.data / name, given.documents, given.plots)


if __name__ == "__main__":
    main()
