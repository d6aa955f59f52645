"""Log-log plots of size against rank: a picture for each level, with a panel for each configuration."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes

from dcproxy.console.printable import printable
from dcproxy.console.progress import Progress, quiet
from dcproxy.evaluation.drawing import GREY, picture, plain_log_ticks
from dcproxy.evaluation.markdown import number
from dcproxy.evaluation.power_law.ranking import Level, Ranking, Standing


def draw_ranking(ranking: Ranking, folder: Path, say: Progress = quiet) -> None:
    """Leaves out the levels at which no configuration has a fit."""
    standings, count = ranking.configurations, len(ranking.configurations)
    columns = 2 if count == 4 else min(count, 3)
    for depth, levels in enumerate(zip(*(each.levels for each in standings), strict=True), 1):
        if any(level.gap is not None for level in levels):
            with picture(folder / f"level-{depth}.png", say, (3.2, 3), count, columns) as (figure, panels):
                for axes, standing, level in zip(panels, standings, levels, strict=True):
                    _panel(axes, standing, level)
                figure.suptitle(f"Level {depth}: the more parallel the lines, the better")
                figure.supxlabel("rank of the category", fontsize=10)
                figure.supylabel("documents in the category", fontsize=10)


def _panel(axes: Axes, standing: Standing, level: Level) -> None:
    _curve(axes, level.training_sizes, level.expected.exponent if level.expected else None, GREY, "training")
    _curve(axes, level.sizes, level.exponent, "C1", "classified")
    title = f"{standing.rank or '-'}. {printable(standing.name).replace(',', ', ')}"
    axes.set_title(fill(title, 40, break_on_hyphens=False), fontsize=10)
    axes.set(xscale="log", yscale="log")
    plain_log_ticks(axes.xaxis)
    plain_log_ticks(axes.yaxis)
    axes.legend(loc="upper right", handletextpad=0.1)


def _curve(axes: Axes, sizes: Sequence[int], exponent: float | None, shade: str, name: str) -> None:
    """The points are one sample, and the line has the mean exponent of many."""
    ranks = np.arange(1, len(sizes) + 1)
    label = f"{name}, α {number(exponent, '.2f')}"
    axes.plot(ranks, sizes, "o", color=shade, markersize=3, alpha=0.7, label=label)
    if exponent is not None:
        largest = np.exp(np.average(np.log(sizes * ranks**exponent), weights=1 / ranks))
        axes.plot(ranks, largest * ranks**-exponent, color=shade, marker="", linewidth=1)
