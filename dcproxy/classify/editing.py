"""Puts the edits on engines, and reports those that match nothing."""

import logging
from collections.abc import Sequence

from dcproxy.classify.engine import Engine
from dcproxy.edits.file import EditList
from dcproxy.edits.report import unmatched

logger = logging.getLogger("dcproxy.edits")
_MOST_LOGGED = 20


def with_edits(listed: EditList, *engines: Engine) -> Sequence[Engine]:
    """One file serves every route, so an edit is reported only if it fits no engine's model."""
    edited = [engine.edited(listed) for engine in engines]
    phrases = any(engine.method.topics != "directory" for engine in engines)
    found = unmatched([engine.edits for engine in edited], phrases)
    lines = [each.message for each in found[:_MOST_LOGGED]]
    if len(found) > _MOST_LOGGED:
        lines.append(f"and {len(found) - _MOST_LOGGED} more, which `dcproxy curate` lists")
    if lines:
        logger.warning("%s", "\n".join(lines))
    return edited
