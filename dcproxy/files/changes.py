"""Notices that files have changed."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

Stamp = frozenset[tuple[Path, int, int, int]]


def stamp(paths: Iterable[Path]) -> Stamp:
    """Differs after any file at or under `paths` was written, replaced or removed."""
    found = set()
    for path in paths:
        with suppress(OSError):
            for file in path.rglob("*") if path.is_dir() else [path]:
                with suppress(OSError):  # A broken link must not hide the files after it.
                    status = file.stat()
                    found.add((file, status.st_ino, status.st_size, status.st_mtime_ns))
    return frozenset(found)
