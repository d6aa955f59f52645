"""Listings kept on disk during a build, so that classifiers can train on their text."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec

from dcproxy.contracts.directory import Listing


class Spool:
    """Append listings, close, then iterate as often as needed."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._writer = file.open("wb")

    def append(self, listing: Listing) -> None:
        self._writer.write(msgspec.json.encode(listing) + b"\n")

    def close(self) -> None:
        self._writer.close()

    def __iter__(self) -> Iterator[Listing]:
        return self.sample(1)

    def sample(self, step: int) -> Iterator[Listing]:
        """The first listing, and every `step`th after it."""
        with self._file.open("rb") as lines:
            yield from map(msgspec.json.Decoder(Listing).decode, islice(lines, 0, None, step))
