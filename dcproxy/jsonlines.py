"""Reads a user's JSON Lines file, plain or compressed."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from dcproxy.config.build import BuildSettings
from dcproxy.directory.sources.opening import Opener
from dcproxy.errors import InputError


def read_json_lines(file: Path | str) -> Iterator[tuple[str, Any]]:
    """Each value with its place, as `file:line`. `-` is standard input, read as it arrives."""
    if str(file) == "-":
        yield from _values(
            "standard input", (line.removeprefix(b"\xef\xbb\xbf") for line in sys.stdin.buffer)
        )
        return
    with TemporaryDirectory(prefix="dcproxy-") as scratch:
        for opened in Opener(Path(scratch), BuildSettings(), lambda message: None).files(str(file)):
            yield from _values(opened.name, opened.lines())


def _values(name: str, lines: Iterable[str | bytes]) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = msgspec.json.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"{name}:{number}: expected one JSON value a line: {error}") from None
        yield f"{name}:{number}", value
