"""Progress in long work."""

from collections.abc import Callable
from time import monotonic


def throttled(report: Callable[[str], None], seconds: float = 2) -> Callable[[str], None]:
    """`report`, without the messages that come within `seconds` of the start or of the last one shown."""
    shown = monotonic()

    def report_if_due(message: str) -> None:
        nonlocal shown
        if monotonic() - shown > seconds:
            report(message)
            shown = monotonic()

    return report_if_due
