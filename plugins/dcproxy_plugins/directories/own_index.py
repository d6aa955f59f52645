"""Turns an index's documents into listings, whichever server holds them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
from pydantic import Field

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, DirectorySource, Listing, Record, Skipped, Source
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import (
    USUAL,
    Connection,
    ConnectionOptions,
    index_url,
    texts,
    throttled,
    wanted_paths,
)
from dcproxy_plugins.directories.documents import DocumentFields, levels_of, texts_of, with_prose
from dcproxy_plugins.directories.tables.columns import ColumnOptions, Header
from dcproxy_plugins.directories.values import Levels, read_paths

Document = dict[str, Any]
SAMPLE = 500
MAX_TEXT_CHARACTERS = 20_000
_DECORATION = re.compile(r"_(?:ss?|t|txt|str)$", re.IGNORECASE)
"""The suffixes of Solr's dynamic fields."""


class IndexOptions(ConnectionOptions, DocumentFields):
    query: str = ""
    """Learn only from the documents that match this Lucene query, or this filter of Meilisearch."""
    page_size: int = Field(default=1000, ge=1, le=10_000)
    """How many documents one request fetches."""


class OwnIndex(DirectorySource, ABC):
    options_model = IndexOptions
    options: IndexOptions

    @classmethod
    def claims(cls, location: str) -> bool:
        """Raises for a malformed URL, before any progress line can show a password in it."""
        is_url = location.lower().startswith(f"{cls.name}+http") and "://" in location
        return is_url and bool(index_url(location))

    @abstractmethod
    def documents(self, connection: Connection, fields: list[str]) -> Generator[Document, None, None]:
        """Every document, with these fields; with all its fields if the list is empty."""

    def read(self, source: Source) -> Iterator[Record]:
        """Documents wait on disk until all are seen, since the whole field shows how to read its values."""
        with closing(Connection(source.location, self.options)) as connection, TemporaryFile() as spool:
            names = self.options.path or category_fields(dict(self._sample(connection)), connection.address)
            source.report(f"Categories come from {', '.join(names)}")
            wanted = [*names, *wanted_paths(self.options.text_fields)]
            with closing(self.documents(connection, wanted)) as documents:
                distinct, have_text = self._spool(documents, names, spool, source)
            if not any(distinct):
                raise self._no_field(connection, f"a category in {', '.join(names)}", "path")
            if not have_text:
                raise self._no_field(connection, "a category and text", "title=FIELD --option description")
            spool.seek(0)
            yield from _records(spool, list(read_paths(distinct, self.options, connection.address).values()))

    def read_documents(self, source: Source) -> Iterator[Record]:
        with closing(Connection(source.location, self.options)) as connection:
            fields = self._text_fields(connection)
            source.report(f"Text comes from {', '.join((*fields.title, *fields.description))}")
            with closing(self.documents(connection, wanted_paths(fields.text_fields))) as documents:
                yield from (Listing((), *texts_of(document, fields)) for document in documents)

    def _text_fields(self, connection: Connection) -> IndexOptions:
        """The options, with the fields of the text filled in from the first documents."""
        if (given := self.options).title or given.description:
            return given
        sample = self._sample(connection)
        names = {_DECORATION.sub("", name): name for name, _ in sample}
        title, description = (
            tuple(names[name] for name in usual if name in names)[:1]
            for usual in (USUAL.title, USUAL.snippet)
        )
        if not description:
            title, description = with_prose(title, sample)
        if not (title or description):
            raise self._no_field(connection, "text", "title=FIELD --option description")
        return given.model_copy(update={"title": title, "description": description})

    def _sample(self, connection: Connection) -> list[tuple[str, str]]:
        """Each text in the first documents, with the name of its field."""
        with closing(self.documents(connection, [])) as documents:
            if not (sample := list(islice(documents, SAMPLE))):
                raise InputError(f"{connection.address}: is empty: no document matches")
        return list(texts(sample))

    def _no_field(self, connection: Connection, what: str, option: str) -> InputError:
        return InputError(
            f"{connection.address}: no document has {what}; give --option {option}=FIELD. "
            f"Stored fields with text: {', '.join(dict(self._sample(connection)))[:500]}"
        )

    def _spool(
        self, documents: Iterable[Document], names: tuple[str, ...], spool: IO[bytes], source: Source
    ) -> tuple[list[Levels], bool]:
        """Writes a line for each document. Returns the distinct categories, and whether any had text."""
        numbers: dict[Levels, int] = {}
        have_text, progress = False, throttled(source.report)
        for count, document in enumerate(documents, 1):
            levels = levels_of(document, names)
            title, description, url = texts_of(document, self.options) if levels else ("", "", "")
            have_text |= bool(title or description)
            line = numbers.setdefault(levels, len(numbers)), title, description[:MAX_TEXT_CHARACTERS], url
            spool.write(msgspec.json.encode(line) + b"\n")
            progress(f"Fetched {count:,} documents")
        return list(numbers), have_text


def category_fields(fields: Iterable[str], place: str) -> tuple[str, ...]:
    """Those of `fields` that have a usual name for a category or for its levels."""
    plain = {_DECORATION.sub("", name): name for name in sorted(fields, reverse=True)}
    return tuple(plain[name] for name in Header(plain, ColumnOptions(), place).columns().path)


def _records(spool: IO[bytes], paths: list[list[CategoryPath]]) -> Iterator[Record]:
    for line in spool:
        number, *text = msgspec.json.decode(line)
        if not paths[number]:
            yield Skipped("without a category")
        for path in paths[number]:
            yield Listing(path, *text) if any(text) else Category(path)
