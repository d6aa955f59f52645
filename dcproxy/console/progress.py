"""Progress in long work."""

from collections.abc import Callable
from time import monotonic

Progress = Callable[[str], None]


def quiet(message: str) -> None:
    """Show no progress."""


def throttled(report: Progress, seconds: float = 2) -> Progress:
    """`report`, without the messages that come within `seconds` of the start or of the last one shown."""
    shown = monotonic()

    def report_if_due(message: str) -> None:
        nonlocal shown
        if monotonic() - shown > seconds:
            report(message)
            shown = monotonic()

    return report_if_due
