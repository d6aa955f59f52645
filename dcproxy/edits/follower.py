"""Keeps the last good edits, and follows the file in a program that has no loop to watch it."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from dcproxy.edits.file import EditList, read_edits
from dcproxy.errors import ConfigError

logger = logging.getLogger("dcproxy.edits")
T = TypeVar("T")
_SETTLED_SECONDS = 0.25
"""A file that changed more recently may be half written."""


class Follower(Generic[T]):
    """What `apply` makes of the latest good edits. Threads may share it."""

    def __init__(self, file: Path | None, apply: Callable[[EditList], T]) -> None:
        self._file, self._apply = file, apply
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
            logger.error("refused the new edits; the old ones stay: %s", error)
        self._tried = stamp

    def _stamp(self) -> tuple[float, int, int] | None:
        try:
            status = self._file.stat() if self._file else None
        except OSError:
            return None
        return status and (status.st_mtime, status.st_ino, status.st_size)


_LAST_GOOD: dict[Path | None, EditList] = {}


def read_or_last_good(file: Path | None) -> EditList:
    """A worker that is forked while the file is broken starts with what its parent read."""
    try:
        _LAST_GOOD[file] = read_edits(file)
    except ConfigError as error:
        if file not in _LAST_GOOD:
            raise
        logger.error("refused the edits; those of the start serve: %s", error)
    return _LAST_GOOD[file]
