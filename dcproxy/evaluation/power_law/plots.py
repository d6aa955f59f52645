"""Log-log plots of size against rank: a picture for each level, with a panel for each configuration."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from dcproxy.console.printable import printable
from dcproxy.evaluation.drawing import GREY, colour, picture, plain_log_ticks
from dcproxy.evaluation.markdown import number
from dcproxy.evaluation.power_law.levels import Level
from dcproxy.evaluation.power_law.ranking import Ranking, Standing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = 3


def draw_ranking(ranking: Ranking, folder: Path) -> list[Path]:
    """The files written: one for each level at which some configuration has a fit."""
    standings = ranking.configurations
    return [
        _draw_level(standings, levels, folder / f"level-{levels[0].level}.png")
        for levels in zip(*(each.levels for each in standings), strict=True)
        if any(level.gap is not None for level in levels)
    ]


def _draw_level(standings: Sequence[Standing], levels: Sequence[Level], file: Path) -> Path:
    columns = 2 if len(levels) == 4 else min(len(levels), _COLUMNS)
    rows = -(-len(levels) // columns)
    with picture(file, 1.2 + 3.4 * columns, 0.8 + 3 * rows) as figure:
        grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, standing, level in zip(grid, standings, levels, strict=False):
            _panel(axes, level)
            title = f"{standing.rank or '-'}. {printable(standing.name).replace(',', ', ')}"
            axes.set_title(fill(title, 40, break_on_hyphens=False), fontsize=10)
        for axes in grid[len(levels) :]:
            axes.remove()
        figure.suptitle(f"Level {levels[0].level}: the more parallel the lines, the better")
        figure.supxlabel("rank of the category", fontsize=10)
        figure.supylabel("documents in the category", fontsize=10)
    return file


def _panel(axes: Axes, level: Level) -> None:
    _curve(axes, level.training_sizes, level.expected.exponent if level.expected else None, GREY, "training")
    _curve(axes, level.sizes, level.exponent, colour(1), "classified")
    axes.set(xscale="log", yscale="log")
    plain_log_ticks(axes.xaxis)
    plain_log_ticks(axes.yaxis)
    axes.tick_params(labelbottom=True)
    axes.legend(loc="upper right", handletextpad=0.1)


def _curve(axes: Axes, sizes: Sequence[int], exponent: float | None, shade: str, name: str) -> None:
    """The points are one sample, and the line has the mean exponent of many."""
    ranks = np.arange(1, len(sizes) + 1)
    label = f"{name}, α {number(exponent, '.2f')}"
    axes.plot(ranks, sizes, "o", color=shade, markersize=3, alpha=0.7, label=label)
    if exponent is not None:
        largest = np.exp(np.average(np.log(sizes * ranks**exponent), weights=1 / ranks))
        axes.plot(ranks, largest * ranks**-exponent, color=shade, linewidth=1)
