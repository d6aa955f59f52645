"""The Deep Classifier paper's three comparisons: strategies, classifiers, and the SVM's time.

    python benchmarks/paper.py DATA

DATA holds web-directory/ and products/, each with directory.jsonl.gz, and the first with searches.jsonl.gz.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from dcproxy.evaluation.configurations import read_configurations
from dcproxy.evaluation.engines import engines_for
from dcproxy.evaluation.held_out import HoldOut, hold_out
from dcproxy.evaluation.labelled import read_labelled
from dcproxy.evaluation.markdown import number, table
from dcproxy.evaluation.measures import FlatMeasures
from dcproxy.evaluation.report import Report, evaluate_engines
from dcproxy.evaluation.significance import paired_tests
from dcproxy.evaluation.tables import p_text
from dcproxy.registry import Registry

STRATEGIES = FLAT, HIERARCHICAL, ANCESTORS = "flat", "hierarchical", "ancestor-assistant"
CLASSIFIERS = DISCRIMINATIVE, STANDARD, SVM = "discriminative-naive-bayes", "naive-bayes", "svm"
NAMES = [f"{strategy},{classifier}" for classifier in CLASSIFIERS for strategy in STRATEGIES]
NAMES.remove(f"{HIERARCHICAL},{SVM}")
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


def evaluate(folder: Path, split: bool, settings: str) -> Report:
    registry, sources = Registry(), [folder / "directory.jsonl.gz"]
    names = [name if SVM in name else f"{name},{settings}" for name in NAMES]
    read = read_configurations(names, None, {"method.preset": "paper"}, registry)
    configurations = dict(zip(NAMES, read.values(), strict=True))
    with TemporaryDirectory() as scratch:
        if split:
            engines, searches = hold_out(configurations, sources, HoldOut(), Path(scratch), registry)
        else:
            engines = engines_for(configurations, sources, Path(scratch), registry)
            searches = read_labelled(folder / "searches.jsonl.gz")
        return evaluate_engines(engines, searches)


def figures_table(report: Report) -> str:
    figures = {result.name: result.figures for result in report.configurations}
    rows = []
    for name, own in figures.items():
        strategy, classifier = name.split(",")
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
        cells = (f"{tests[name].difference:+.3f} (p {p_text(tests[name].p)})" for name in MEASURES)
        rows.append([challenger, baseline, *cells])
    return table(["this", "beats this", *MEASURES], rows, text_columns=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--epsilon", type=float, default=0.01, help="naive Bayes' smoothing")
    given = parser.parse_args()
    # The products' searches have no queries, so that directory is split, as the paper's Dataset I was.
    for name, split in (("web-directory", False), ("products", True)):
        report = evaluate(given.data / name, split, f"classifier.epsilon={given.epsilon}")
        figures = report.configurations[0].figures
        print(
            f"## {name}\n\n{report.searches} searches, {report.hits:,} hits. The candidates cover"
            f" {figures['coverage']:.1%} of the hits, in {figures['covered_searches']} searches.\n\n"
            f"{figures_table(report)}\n\n{claims_table(report)}\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
