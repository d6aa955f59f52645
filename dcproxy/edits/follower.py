"""Keeps the last good edits, and follows the file in a program that has no loop to watch it."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from dcproxy.edits.file import EditList, read_edits
from dcproxy.errors import ConfigError

logger = logging.getLogger("dcproxy.edits")
T = TypeVar("T")
_LATEST_REMEMBERED = 4
_SETTLED_SECONDS = 0.25
"""A file that changed more recently may be half written."""


class Follower(Generic[T]):
    """What `apply` makes of the latest good edits. Threads may share it."""

    def __init__(self, file: Path | None, apply: Callable[[EditList], T], quiet: bool = False) -> None:
        self._file, self._apply, self._quiet = file, apply, quiet
        self._lock = threading.Lock()
        self._tried = self._stamp()
        self._value = apply(read_edits(file))

    def current(self) -> T:
        if self._file and self._stamp() != self._tried:
            with self._lock:
                self._reload()
        return self._value

    def _reload(self) -> None:
        stamp = self._stamp()
        if stamp == self._tried or (stamp and abs(time.time() - stamp[0]) < _SETTLED_SECONDS):
            return
        try:
            self._value = self._apply(read_edits(self._file))
        except ConfigError as error:
            if not self._quiet:
                logger.error("refused the new edits; the old ones stay: %s", error)
        self._tried = stamp

    def _stamp(self) -> tuple[float, int, int] | None:
        try:
            status = self._file.stat() if self._file else None
        except OSError:
            return None
        return status and (status.st_mtime, status.st_ino, status.st_size)


_REMEMBERED: dict[Path | None, list[EditList]] = {}
"""A worker that is forked later inherits these. Only a worker has the model that tells if they are good."""


def remember(file: Path | None, listed: EditList) -> None:
    """Keep the edits of the start and the latest few."""
    versions = _REMEMBERED.setdefault(file, [])
    versions.append(listed)
    del versions[1:-_LATEST_REMEMBERED]


def apply_or_last_good(file: Path | None, apply: Callable[[EditList], T]) -> T:
    """A worker that is forked while the file is broken starts with the last good edits of its parent."""
    try:
        return apply(read_edits(file))
    except ConfigError as error:
        for listed in reversed(_REMEMBERED.get(file, [])):
            with suppress(ConfigError):
                value = apply(listed)
                logger.error("refused the edits; the last good ones serve: %s", error)
                return value
        raise
