"""An evaluation's report as pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from dcproxy.console.printable import printable
from dcproxy.console.progress import Progress
from dcproxy.evaluation.drawing import GREY, picture, plain_log_ticks
from dcproxy.evaluation.measures import FlatMeasures
from dcproxy.evaluation.report import Report, Result

_MEASURES = ("hF", "exact", "level_F", "coverage", *FlatMeasures._fields, "ARI", "other_share", "tree_hF")


def draw_report(report: Report, folder: Path, say: Progress) -> None:
    results, count = report.configurations, len(report.configurations)
    names = [printable(each.name) for each in results]
    measures = [name for name in _MEASURES if any(name in each.figures for each in results)][:8]
    size, columns = (2.3, 0.9 + 0.3 * count), min(len(measures), 4)
    with picture(folder / "measures.png", say, size, len(measures), columns) as (_, panels):
        for axes, measure in zip(panels, measures, strict=True):
            _bars(axes, results, measure)
            _name_rows(axes, names)
    with picture(folder / "time.png", say, (7, 0.6 + 0.45 * count)) as (_, [axes]):
        _times(axes, results)
        _name_rows(axes, names)
    if results[0].depths:
        # A share of fewer hits than this is mostly chance, and is not drawn.
        least = min(1 + results[0].depths[0].hits // 100, 20)
        for name, draw in ("depth", _depths), ("calibration", _calibration):
            with picture(folder / f"{name}.png", say, (3.5, 3.6 + 0.12 * count), 2, 2) as (figure, panels):
                draw(panels[0], panels[1], results, least)
                figure.legend(panels[0].lines[:count], names, loc="outside lower center", ncols=2)


def _bars(axes: Axes, results: Sequence[Result], measure: str) -> None:
    places, values = range(len(results)), [each.figures.get(measure, np.nan) for each in results]
    bars = axes.barh(places, values, 0.7, color=[f"C{place}" for place in places])
    axes.bar_label(bars, fmt="%.3f", padding=3)
    title = f"{measure}\nof the covered hits" if measure in FlatMeasures._fields else measure
    lowest = min(0, *(each.figures.get("ARI", 0) for each in results))  # No other measure can be negative.
    axes.set(title=title, xlim=(lowest * 1.2, 1.2), xticks=[0, 0.5, 1])


def _times(axes: Axes, results: Sequence[Result]) -> None:
    for place, result in enumerate(results):
        times = [search.figures["milliseconds"] for search in result.searches]
        heights = place + np.random.default_rng(0).uniform(-0.25, 0.25, len(times))
        axes.scatter(times, heights, 12, f"C{place}", alpha=0.5, linewidths=0)
        axes.vlines(result.figures["milliseconds"], place - 0.38, place + 0.38, "black")
    axes.set(xscale="log", xlabel="milliseconds", title="CPU time of each search, and the mean")
    axes.set_xlim(10 ** np.floor(np.log10(axes.get_xlim()[0])), None)
    plain_log_ticks(axes.xaxis)


def _depths(left: Axes, right: Axes, results: Sequence[Result], least: int) -> None:
    for result in results:
        _line(left, [(at.depth, at.right / at.hits) for at in result.depths if at.hits >= least])
        _line(right, [(at.depth, at.right / at.placed) for at in result.depths if at.placed >= least])
    depths = [at.depth for at in results[0].depths if at.hits >= least]
    left.set(title="Of the hits that belong so deep", xlabel="depth", ylabel="share right", xticks=depths)
    right.set(title="Of the hits placed so deep", xlabel="depth", ylim=(0, 1))


def _calibration(left: Axes, right: Axes, results: Sequence[Result], least: int) -> None:
    for result in results:
        bins, total = result.calibration, sum(each.hits for each in result.calibration)
        _line(left, [(at.confidence, at.accuracy) for at in bins if at.hits >= least])
        _line(right, [(at.confidence, at.hits / total) for at in bins])
    left.plot([0, 1], [0, 1], color=GREY, marker="", linestyle=":", zorder=1)
    left.set(title="Accuracy against confidence (dotted: ideal)", xlabel="confidence", ylabel="share right")
    right.set(title="Share of the hits in each tenth", xlabel="confidence", xlim=(0, 1), ylim=(0, 1))


def _line(axes: Axes, points: Sequence[tuple[float, float]]) -> None:
    axes.plot(*np.reshape(points, (-1, 2)).T, clip_on=not points)


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False, axis="y")
    axes.tick_params(left=False)
