"""Reads a user's file of documents."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from dcproxy.config.build import BuildSettings
from dcproxy.contracts.directory import SourceFile
from dcproxy.contracts.search import Fields
from dcproxy.directory.sources.opening import Opener
from dcproxy.errors import InputError
from dcproxy.wire.fields import USUAL, chosen_text, texts, wanted_paths
from dcproxy.wire.markup import plain_text

MAX_DOCUMENTS = 1_000_000
_MAX_CELL_CHARACTERS = 1 << 24
_ROWS_ABOVE_HEADER = 20

Placed = Iterator[tuple[str, Any]]


def read_entries(path: Path, fields: Fields) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each document's title, snippet and values. One without an id gets its position, from 0."""
    spellings = {name.lower(): name for name in reversed(["id", *wanted_paths(fields)])}
    places: dict[str, str] = {}
    found: dict[str, None] = {}
    has_text = False
    for place, given in _documents(path, spellings):
        if not isinstance(given, dict):
            raise InputError(f"{place}: a document must be a JSON object")
        values = {spellings.get(key.strip().lower(), str(key)): value for key, value in given.items()}
        values["id"] = name = str(len(places) if values.get("id") in (None, "") else values["id"])
        if places.setdefault(name, place) != place:
            raise InputError(f"{place}: the id {name[:60]!r} is already that of {places[name]}")
        if len(places) > MAX_DOCUMENTS:
            raise InputError(f"{place}: the embedded engine holds at most {MAX_DOCUMENTS:,} documents")
        title = plain_text(chosen_text(values, fields.title, USUAL.title))
        snippet = plain_text(chosen_text(values, fields.snippet, USUAL.snippet))
        if not (has_text := has_text or bool(title or snippet)):
            found.update(dict.fromkeys(field for field, _ in texts(given)))
        yield title, snippet, values
    if not has_text:
        raise InputError(_no_text(str(path), list(found)) if places else f"{path}: holds no documents")


def _documents(path: Path, spellings: dict[str, str]) -> Placed:
    with TemporaryDirectory(prefix="dcproxy-") as scratch:
        for file in Opener(Path(scratch), BuildSettings(), lambda message: None).files(str(path)):
            start = file.head.lstrip()[:1]
            if start == "[":
                values = _decode("".join(file.lines()), file.name)
                yield from ((f"{file.name}: item {number}", each) for number, each in enumerate(values, 1))
            elif start == "{":
                lines = ((f"{file.name}:{number}", line) for number, line in enumerate(file.lines(), 1))
                yield from ((place, _decode(line, place)) for place, line in lines if line.strip())
            elif start:
                yield from _rows(file, spellings.keys() - {"id"})


def _decode(text: str, place: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{place}: expected a JSON array, or one JSON object a line: {error}") from None


def _rows(file: SourceFile, wanted: set[str]) -> Placed:
    """The header is the first line that names a wanted column, and its separator is the file's."""
    top = list(islice(file.lines(), _ROWS_ABOVE_HEADER))
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    for above, line in enumerate(top):
        separator = max(",;\t|", key=line.count)
        header = [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
        if not wanted.isdisjoint(name.lower() for name in header):
            return _cells(file, above + 1, separator, header)
    raise InputError(_no_text(file.name, [line.strip()[:200] for line in top if line.strip()][:1]))


def _cells(file: SourceFile, skipped: int, separator: str, header: list[str]) -> Placed:
    rows = csv.reader(islice(file.lines(), skipped, None), delimiter=separator, strict=True)
    try:
        for row in rows:
            place = f"{file.name}:{skipped + rows.line_num}"
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(f"{place}: more cells than the header has; quote those with a {separator!r}")
            if any(cell.strip() for cell in row):
                yield place, {name: cell.strip() for name, cell in zip(header, row, strict=False) if name}
    except csv.Error as error:
        raise InputError(
            f"{file.name}:{skipped + rows.line_num}: a quotation mark is astray: {error}"
        ) from None


def _no_text(name: str, found: list[str]) -> str:
    return (
        f"{name}: no title or description to search; found {', '.join(found[:20]) or 'no text'}. "
        "Name the fields with --title and --snippet, or in search.fields"
    )
