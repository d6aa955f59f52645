"""The Deep Classifier paper's three comparisons: strategies, classifiers, and the SVM's time.

    python benchmarks/paper.py DATA

DATA holds web-directory/ and products/, each with directory.jsonl.gz, and the first with searches.jsonl.gz.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from dcproxy.config.registry import Registry
from dcproxy.evaluation.configurations import read_configurations
from dcproxy.evaluation.engines import Bench
from dcproxy.evaluation.held_out import hold_out
from dcproxy.evaluation.labelled import read_labelled
from dcproxy.evaluation.markdown import number, table
from dcproxy.evaluation.measures import FlatMeasures
from dcproxy.evaluation.report import Report, evaluate_engines
from dcproxy.evaluation.significance import paired_tests
from dcproxy.evaluation.tables import p_text

STRATEGIES = FLAT, HIERARCHICAL, ANCESTORS = "flat", "hierarchical", "ancestor-assistant"
CLASSIFIERS = DISCRIMINATIVE, STANDARD, SVM = "discriminative-naive-bayes", "naive-bayes", "svm"
NAMES = [f"{strategy},{classifier}" for classifier in CLASSIFIERS for strategy in STRATEGIES]
NAMES.remove(f"{HIERARCHICAL},{SVM}")
BAYES_NAMES = [name for name in NAMES if SVM not in name]
SMOOTHINGS = {"ε = 0.01": "", "ε = 0.1": ",classifier.epsilon=0.1", "ε = 1": ",classifier.epsilon=1"}
CLAIMS = [
    ((ANCESTORS, DISCRIMINATIVE), (FLAT, DISCRIMINATIVE)),
    ((ANCESTORS, DISCRIMINATIVE), (HIERARCHICAL, DISCRIMINATIVE)),
    ((ANCESTORS, STANDARD), (FLAT, STANDARD)),
    ((ANCESTORS, STANDARD), (HIERARCHICAL, STANDARD)),
    ((ANCESTORS, DISCRIMINATIVE), (ANCESTORS, STANDARD)),
    ((FLAT, DISCRIMINATIVE), (FLAT, STANDARD)),
    ((ANCESTORS, SVM), (ANCESTORS, DISCRIMINATIVE)),
    ((ANCESTORS, SVM), (ANCESTORS, STANDARD)),
    ((FLAT, SVM), (FLAT, STANDARD)),
]
MEASURES = FlatMeasures._fields


def evaluate(folder: Path, split: bool) -> Report:
    registry, sources = Registry(), [folder / "directory.jsonl.gz"]
    smoothed = [name + option for name in BAYES_NAMES for option in SMOOTHINGS.values() if option]
    configurations = read_configurations(NAMES + smoothed, None, {"method.preset": "paper"}, registry)
    with TemporaryDirectory() as scratch:
        bench = Bench(configurations, sources, Path(scratch), registry)
        if split:
            engines, searches = hold_out(bench)
        else:
            engines = bench.engines()
            searches = read_labelled(folder / "searches.jsonl.gz")
        return evaluate_engines(engines, searches)


def figures_table(report: Report) -> str:
    figures = {result.name: result.figures for result in report.configurations}
    rows = []
    for name in NAMES:
        own, (strategy, classifier) = figures[name], name.split(",")
        ratio = own["milliseconds"] / figures[f"{strategy},{DISCRIMINATIVE}"]["milliseconds"]
        scores = (number(own[measure]) for measure in (*MEASURES, "hF"))
        rows.append([classifier, strategy, *scores, f"{own['milliseconds']:.1f}", f"{ratio:.1f}"])
    return table(["classifier", "strategy", *MEASURES, "hF", "ms", "time ratio"], rows, text_columns=2)


def claims_table(report: Report) -> str:
    searches = {each.name: [search.figures for search in each.searches] for each in report.configurations}
    rows = []
    for claim in CLAIMS:
        challenger, baseline = map(",".join, claim)
        tests = paired_tests(searches[challenger], searches[baseline])
        cells = (f"{tests[name].difference:+.3f} (p {p_text(tests[name])})" for name in MEASURES)
        rows.append([challenger, baseline, *cells])
    return table(["this", "beats this", *MEASURES], rows, text_columns=2)


def smoothing_table(report: Report) -> str:
    scores = {result.name: result.figures["micro_F1"] for result in report.configurations}
    rows = [
        [name, *(number(scores[name + option]) for option in SMOOTHINGS.values())] for name in BAYES_NAMES
    ]
    return table(["micro_F1", *SMOOTHINGS], rows)


def study(folder: Path, split: bool) -> None:
    report = evaluate(folder, split)
    figures = report.configurations[0].figures
    summary = (
        f"{report.searches} searches, {report.hits:,} hits. The candidates cover"
        f" {figures['coverage']:.1%} of the hits, in {figures['covered_searches']} searches."
    )
    tables = figures_table(report), claims_table(report), smoothing_table(report)
    print(f"## {folder.name}", summary, *tables, sep="\n\n", end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    study(data / "web-directory", split=False)
    study(data / "products", split=True)  # Its searches have no queries to find candidates with.


if __name__ == "__main__":
    main()
