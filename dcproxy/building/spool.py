"""Records on disk, so that a build can read its listings again and a model can keep its sources."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from xopen import xopen

from dcproxy.contracts.directory import (
    Attribution,
    Category,
    Document,
    Example,
    Identifier,
    Listing,
    Record,
    Reference,
    Skipped,
    Translation,
)

# A line is one of these letters, then the record in JSON. Models store them, so a letter keeps its meaning.
_LETTERS: dict[type[Any], bytes] = {
    Listing: b"L",
    Document: b"D",
    Example: b"E",
    Category: b"C",
    Identifier: b"I",
    Reference: b"R",
    Translation: b"T",
    Attribution: b"A",
    Skipped: b"S",
}
_DECODERS = {letter[0]: msgspec.json.Decoder(kind).decode for kind, letter in _LETTERS.items()}
_Kept = TypeVar("_Kept", bound=Record)


class Spool(Generic[_Kept]):
    """Append records, close, then iterate as often as needed. A file named `.zst` is compressed."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._writer = xopen(file, "wb", threads=0)

    def append(self, record: _Kept) -> None:
        letter = next(_LETTERS[kind] for kind in type(record).__mro__ if kind in _LETTERS)
        self._writer.write(letter + msgspec.json.encode(record) + b"\n")

    def close(self) -> None:
        self._writer.close()

    def __iter__(self) -> Iterator[_Kept]:
        return read_spool(self._file)


def read_spool(file: Path) -> Iterator[Any]:
    with xopen(file, "rb", threads=0) as lines:
        for line in lines:
            yield _DECODERS[line[0]](line[1:])
