"""The log lines about single requests."""

import logging
from typing import Any

from dcproxy.config.operation import LogSettings
from dcproxy.proxy.outcome import Outcome

logger = logging.getLogger("dcproxy.requests")


def log_outcome(settings: LogSettings, outcome: Outcome) -> None:
    """A failure is always worth a line. Any other request gets one if the settings ask for it."""
    if outcome.state == "failed" and settings.level != "error":
        logger.warning(
            "request failed" if outcome.http_status >= 500 else "not classified", **_extra(settings, outcome)
        )
    if settings.requests:
        logger.info("request", **_extra(settings, outcome))


def _extra(settings: LogSettings, outcome: Outcome) -> dict[str, Any]:
    fields = {
        "kind": outcome.kind,
        "method": outcome.method,
        "path": outcome.path[:500],
        "status": outcome.http_status,
        "state": outcome.state,
        "reason": outcome.reason,
        "detail": outcome.detail[:500],
        "query": outcome.query[:500],
        # A topic named from the hits gives the query away.
        "topics": [topic[:500] for topic in outcome.topics[:20]] if settings.queries else [],
        "cached": outcome.cached,
        "ms": {stage: round(seconds * 1000, 2) for stage, seconds in outcome.timings.items()},
    }
    return {"extra": {"fields": {key: value for key, value in fields.items() if value}}}
