"""Reads a user's JSON Lines file, plain or compressed."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from dcproxy.errors import InputError
from dcproxy.files.opening import open_files


def read_json_lines(file: Path | str) -> Iterator[tuple[str, Any]]:
    """Each value with its place, as `file:line`. `-` is standard input, read as it arrives."""
    if str(file) == "-":
        lines = (line.removeprefix(b"\xef\xbb\xbf") for line in sys.stdin.buffer)
        yield from line_values("standard input", lines)
        return
    with open_files(file) as files:
        for opened in files:
            yield from line_values(opened.name, opened.lines())


def line_values(name: str, lines: Iterable[str | bytes]) -> Iterator[tuple[str, Any]]:
    """The value on each line that is not blank, with its place."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = msgspec.json.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"{name}:{number}: expected one JSON value a line: {error}") from None
        yield f"{name}:{number}", value
