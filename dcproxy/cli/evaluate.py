"""`dcproxy evaluate`."""

from pathlib import Path

import click
from tqdm import tqdm

from dcproxy.cli.comparing import comparing_flags, open_bench, show
from dcproxy.cli.flags import flag
from dcproxy.cli.terminal import say
from dcproxy.evaluation.held_out import QUERIES, SHARE, hold_out, read_queries
from dcproxy.evaluation.labelled import read_labelled
from dcproxy.evaluation.report import evaluate_engines
from dcproxy.evaluation.tables import report_text

_PART = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command()
@click.argument("searches", required=False)
@flag("--hold-out SHARE", "The share of listings that a split searches.  [default: 0.2]", "share", type=_PART)
@flag("--queries FILE|N", "A split's queries, one a line, or how many common words to draw.  [default: 100]")
@flag("--true-candidates", "Make the hits' true categories the candidates.")
@flag("--per-search", "Add a table of each search's figures.")
@comparing_flags
def evaluate(
    searches: str | None,
    sources: tuple[str, ...],
    share: float | None,
    queries: str | None,
    true_candidates: bool,
    per_search: bool,
    seed: int,
    as_json: bool,
    plots: Path | None,
    compare: tuple[str, ...],
) -> None:
    """Measure and compare configurations on labelled data.

    SEARCHES is JSON Lines, as for `classify`, whose hits have their true `path` or a `sense`. Without it,
    the --directory is split: the models train on one part, and the embedded engine searches the other.

    A path is a list or "A > B", in any letter case. Hits without a label are classified and not judged, and
    method.listed_urls is off. In a split, listings with the same URL, or else the same text, stay on one
    side.

    The JSON (format 1; keys may be added) has the counts `searches`, `hits` and `labelled_hits`;
    `configurations`, each with its `name`, `model`, `method`, `figures`, `depths`, `calibration` and
    `searches`; `comparisons`, each with a `challenger`, a `baseline` and `tests` by measure (`searches`,
    `difference`, `p`); and `warnings`. A figure that the labels do not allow is absent.

    \b
    Examples:
      dcproxy evaluate searches.jsonl --model model
      dcproxy evaluate --directory listings.jsonl --compare paper --compare default --plots plots
      dcproxy evaluate searches.jsonl --model model --compare paper,flat --compare paper,svm
    """
    if not searches and not sources:
        raise click.UsageError("Give a file of labelled SEARCHES, or --directory SOURCE to split.")
    if searches and (share or queries):
        raise click.UsageError("--hold-out and --queries are for a split, so leave out SEARCHES.")
    if queries and queries.isdecimal() and not int(queries):
        raise click.BadParameter("draw at least one", param_hint="--queries")
    with open_bench(sources, compare) as bench:
        if searches:
            labelled, engines = read_labelled(searches), bench.engines()
        else:
            asked = read_queries(queries) if queries and not queries.isdecimal() else int(queries or QUERIES)
            engines, labelled = hold_out(bench, share or SHARE, asked, seed)
        turns = tqdm(labelled, "Classifying", unit=" searches", leave=False, disable=None)
        report = evaluate_engines(engines, turns, true_candidates)
    show(report if as_json else report_text(report, per_search), report.warnings)
    if plots:
        from dcproxy.evaluation.plots import draw_report

        draw_report(report, plots, say)
