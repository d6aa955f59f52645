"""What all plots share: the optional library, the look, and saving."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dcproxy.errors import ConfigError

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

GREY = "#666666"
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933")
_MARKERS = "osD^vPX<>*"
_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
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


def prepare_folder(folder: Path) -> None:
    """Fail before the work, not after it, if plots cannot be drawn or kept."""
    if find_spec("matplotlib") is None:
        raise ConfigError('plots need matplotlib; in a clone of dcproxy, run: pip install ".[plots]"')
    folder.mkdir(parents=True, exist_ok=True)


def colour(place: int) -> str:
    return _COLOURS[place % len(_COLOURS)]


def marker(place: int) -> str:
    return _MARKERS[place % len(_MARKERS)]


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis 1, 10, 100; a short one 1, 2, 5, 10."""
    from matplotlib.ticker import LogLocator, NullFormatter

    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


@contextmanager
def picture(file: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure of that size in inches, saved when the block ends."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), layout="constrained")
        yield figure
        figure.savefig(file, dpi=130)
