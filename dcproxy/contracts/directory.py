"""The contract of directory sources."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from enum import IntEnum
from typing import BinaryIO, Protocol

from msgspec import Struct

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.plugin import Plugin


class Listing(Struct, frozen=True, gc=False):
    """A document that an editor put into a category."""

    path: CategoryPath
    title: str = ""
    description: str = ""
    url: str = ""


class Example(Listing, frozen=True, gc=False):
    """A listing that an editor taught to correct the model, so it outweighs other evidence."""


class Document(Listing, frozen=True, gc=False):
    """A document that no person has sorted. Its path is a guess of `dcproxy learn`, or empty."""


class Category(Struct, frozen=True, gc=False):
    """A category that exists with or without listings. `words` is text that describes it."""

    path: CategoryPath
    words: str = ""


def typical_words(text: str) -> list[str]:
    """The words and phrases between the commas, of any script. Prose gives a few long ones."""
    return [word for each in re.split("[,，、،]", text) if (word := each.strip())]


class Attribution(Struct, frozen=True):
    """The credit that a directory's licence asks for. The model carries it to the page."""

    text: str
    url: str = ""


class Skipped(Struct, frozen=True):
    """A record that was left out. The build's summary counts these by reason."""

    reason: str


class Identifier(Struct, frozen=True, gc=False):
    """The URI by which rules and other sources refer to a category. It comes before the categories."""

    path: CategoryPath
    uri: str


class Reference(Struct, frozen=True, gc=False):
    """A listing whose category another source defines. The build finds the path by `uri`, or by `label`."""

    uri: str
    label: str
    listing: Listing


class Translation(Struct, frozen=True, gc=False):
    """The name of the category at `path` in a language, which is given as a tag such as `de` or `pt-BR`."""

    path: CategoryPath
    language: str
    name: str


Record = Listing | Category | Attribution | Skipped | Identifier | Reference | Translation


class SourceFile(Protocol):
    """One file of a source, wherever it came from. It can be read any number of times."""

    @property
    def name(self) -> str:
        """What to call the file in a message."""

    @property
    def suffix(self) -> str:
        """The extension in lower case, without that of its compression: `.csv` for `Shop.CSV.gz`."""

    @property
    def head(self) -> str:
        """The start of the text, to recognise a format by."""

    def open(self) -> AbstractContextManager[BinaryIO]:
        """The bytes, decompressed."""

    def lines(self) -> Iterator[str]:
        """The text, line by line. Every kind of line end reads as a line feed."""


class Source(Protocol):
    """One SOURCE of `dcproxy build`."""

    @property
    def location(self) -> str:
        """What the user typed: a path, a URL or a word such as `starter`."""

    @property
    def language(self) -> str:
        """The language of the model, such as `english`."""

    def files(self, location: str | None = None) -> Sequence[SourceFile]:
        """The source's files in this format, or all those at another path or URL; downloaded and unpacked."""

    def report(self, message: str) -> None:
        """Show the user a line of progress."""


class Match(IntEnum):
    """How surely a file is in a format. The source with the surest match reads it."""

    NONE = 0
    POSSIBLE = 1
    """It has the usual extension."""
    LIKELY = 2
    """Its content has the shape of a general format."""
    CERTAIN = 3
    """Its content has a mark that only this format has."""


class DirectorySource(Plugin, ABC):
    """Reads one format of directory. One that neither claims nor recognises is chosen by `--format`."""

    @classmethod
    def claims(cls, location: str) -> bool:
        """Whether `location` is this source's own, to be handed over unopened."""
        return False

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        """Whether `file` is in this format."""
        return Match.NONE

    @classmethod
    def recognises_together(cls, files: Sequence[SourceFile]) -> Sequence[SourceFile]:
        """Those files of a folder or archive that only together show this format. It is asked first."""
        return ()

    @property
    def left_out(self) -> Sequence[CategoryPath]:
        """The branches that a build drops unless the user includes them."""
        return ()

    @abstractmethod
    def read(self, source: Source) -> Iterator[Record]:
        """The directory's records, in any order. Raises InputError, naming the file and place, at a fault."""

    def read_documents(self, source: Source) -> Iterator[Record]:
        """For `dcproxy learn`: a listing for each document. Its path is not used, and may be empty."""
        return self.read(source)
