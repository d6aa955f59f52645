"""What all plots share: the look, and saving. Only they need matplotlib, so import them late."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context, rcsetup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from dcproxy.console.progress import Progress

GREY = "#666666"
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933")
_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": rcsetup.cycler(color=_COLOURS, marker=[*"osD^vPX<>"]),  # C0, C1... name the colours.
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.size": 9.5,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 5,
    "text.parse_math": False,  # A name may hold a dollar sign.
}


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis 1, 10, 100; a short one 1, 2, 5, 10."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


@contextmanager
def picture(
    file: Path, say: Progress, inches: tuple[float, float], panels: int = 1, columns: int = 1
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure whose panels share their scales. `inches` are one panel's. It is saved when the block ends."""
    rows = -(-panels // columns)
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((2 + inches[0] * columns, 0.6 + inches[1] * rows), layout="constrained")
        grid = list(figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).flat)
        for unused in grid[panels:]:
            unused.remove()
        for axes in grid[:panels]:
            axes.tick_params(labelbottom=True)
        yield figure, grid[:panels]
        figure.savefig(file, dpi=130)
    say(f"Drew {file}")
