"""An evaluation's report as pictures."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dcproxy.console.printable import printable
from dcproxy.evaluation.drawing import GREY, colour, marker, picture, plain_log_ticks
from dcproxy.evaluation.measures import FlatMeasures
from dcproxy.evaluation.report import Report, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MEASURES = ("hF", "exact", "level_F", "coverage", *FlatMeasures._fields, "ARI", "other_share", "tree_hF")


def draw_report(report: Report, folder: Path) -> list[Path]:
    """The files written."""
    results = report.configurations
    files = [_measures(results, folder / "measures.png"), _time(results, folder / "time.png")]
    if results[0].depths:
        files += [_depth(results, folder / "depth.png"), _calibration(results, folder / "calibration.png")]
    return files


def _measures(results: Sequence[Result], file: Path) -> Path:
    names = [name for name in _MEASURES if any(name in each.figures for each in results)][:8]
    columns = min(len(names), 4)
    rows = -(-len(names) // columns)
    with picture(file, 2.5 + 2.2 * columns, 0.3 + rows * (0.9 + 0.3 * len(results))) as figure:
        grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        for axes, name in zip(grid, names, strict=False):
            title = f"{name}\nof the covered hits" if name in FlatMeasures._fields else name
            _bars(axes, [each.figures.get(name, np.nan) for each in results], title)
        for axes in grid[len(names) :]:
            axes.remove()
        _name_rows(grid[0], results)
    return file


def _bars(axes: Axes, values: Sequence[float], title: str) -> None:
    places = range(len(values))
    bars = axes.barh(places, values, 0.7, color=[colour(place) for place in places])
    axes.bar_label(bars, fmt="%.3f", padding=3)
    axes.set(title=title, xlim=(np.nanmin([0, *values]) * 1.2, 1.2), xticks=[0, 0.5, 1])
    axes.grid(False, axis="y")
    axes.tick_params(left=False)


def _time(results: Sequence[Result], file: Path) -> Path:
    with picture(file, 9, 1.2 + 0.45 * len(results)) as figure:
        axes = figure.subplots()
        for place, result in enumerate(results):
            times = [search.figures["milliseconds"] for search in result.searches]
            heights = place + np.random.default_rng(0).uniform(-0.25, 0.25, len(times))
            axes.scatter(times, heights, 12, colour(place), alpha=0.5, linewidths=0)
            axes.vlines(result.figures["milliseconds"], place - 0.38, place + 0.38, "black")
        axes.set(xscale="log", xlabel="milliseconds", title="CPU time of each search, and the mean")
        axes.set_xlim(10 ** np.floor(np.log10(axes.get_xlim()[0])), None)
        plain_log_ticks(axes.xaxis)
        axes.grid(False, axis="y")
        _name_rows(axes, results)
    return file


def _depth(results: Sequence[Result], file: Path) -> Path:
    least = _least_hits(results)
    with picture(file, 9, 4 + 0.12 * len(results)) as figure:
        left, right = figure.subplots(1, 2, sharex=True, sharey=True)
        for place, result in enumerate(results):
            accuracy = [(at.depth, at.right / at.hits) for at in result.depths if at.hits >= least]
            precision = [(at.depth, at.right / at.placed) for at in result.depths if at.placed >= least]
            _line(left, accuracy, place)
            _line(right, precision, place)
        depths = [at.depth for at in results[0].depths if at.hits >= least]
        left.set(title="Of the hits that belong so deep", xlabel="depth", ylabel="share right", xticks=depths)
        right.set(title="Of the hits placed so deep", xlabel="depth", ylim=(0, 1))
        _legend(figure, left, results)
    return file


def _calibration(results: Sequence[Result], file: Path) -> Path:
    least = _least_hits(results)
    with picture(file, 9, 4.4 + 0.12 * len(results)) as figure:
        left, right = figure.subplots(1, 2, sharex=True, sharey=True)
        for place, result in enumerate(results):
            bins, total = result.calibration, sum(each.hits for each in result.calibration)
            _line(left, [(at.confidence, at.accuracy) for at in bins if at.hits >= least], place)
            _line(right, [(at.confidence, at.hits / total) for at in bins], place)
        left.plot([0, 1], [0, 1], color=GREY, linestyle=":", zorder=1)
        left.set(
            title="Accuracy against confidence (dotted: ideal)", xlabel="confidence", ylabel="share right"
        )
        right.set(title="Share of the hits in each tenth", xlabel="confidence", xlim=(0, 1), ylim=(0, 1))
        _legend(figure, left, results)
    return file


def _least_hits(results: Sequence[Result]) -> int:
    """A share of fewer hits than this is mostly chance, and is not drawn."""
    return min(1 + results[0].depths[0].hits // 100, 20)


def _line(axes: Axes, points: Sequence[tuple[float, float]], place: int) -> None:
    across, upward = np.reshape(points, (-1, 2)).T
    axes.plot(across, upward, color=colour(place), marker=marker(place), clip_on=not points)


def _name_rows(axes: Axes, results: Sequence[Result]) -> None:
    axes.set_yticks(range(len(results)), [printable(each.name) for each in results])
    axes.set_ylim(len(results) - 0.5, -0.5)


def _legend(figure: Figure, axes: Axes, results: Sequence[Result]) -> None:
    names = [printable(each.name) for each in results]
    figure.legend(axes.lines[: len(names)], names, loc="outside lower center", ncols=2)
