"""JSON Lines: one listing a line."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from dcproxy.contracts.directory import Match, Record, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import Placed
from dcproxy_plugins.directories.tables.columns import Columns, Header
from dcproxy_plugins.directories.tables.json_text import flattened, json_values
from dcproxy_plugins.directories.tables.layouts import row_records, special_records
from dcproxy_plugins.directories.tables.source import TableSource
from dcproxy_plugins.directories.tables.table import Table

OWN_KEYS = {"path", "title", "description", "url", "words"}
SAMPLED_LINES = 200
OPENS_A_BLOCK = re.compile(r"\s*(\[|\{[ \t]*\n)")
TWO_OBJECTS = re.compile(r"\s*\{.*\n\s*\{")


class Listings(TableSource):
    """JSON Lines, each with a `path` and a `title`, `description` and `url`."""

    name = "listings"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        if OPENS_A_BLOCK.match(file.head):
            return Match.NONE
        first = file.head.lstrip().partition("\n")[0].rstrip()
        one_a_line = first.endswith("}") and TWO_OBJECTS.match(file.head)
        return Match.LIKELY if one_a_line or file.suffix in (".jsonl", ".ndjson") else Match.NONE

    def tables(self, file: SourceFile, source: Source) -> Iterator[Iterator[Record]]:
        names = list({key: None for _, row in islice(_rows(file), SAMPLED_LINES) for key in row})
        if self.unlabelled:
            yield self.records(file.name, partial(_rows, file), source, names)
        else:
            yield _records(Table(file.name, partial(_rows, file), self.options, source, names))


def _records(table: Table) -> Iterator[Record]:
    """Lines need not all have the same keys, so each set of keys has its own columns."""
    if not OWN_KEYS.issuperset(table.names) and (records := special_records(table)):
        yield from records
        return
    known: dict[tuple[str, ...], Columns] = {}
    for place, row in table.read():
        if (columns := known.get(keys := tuple(row))) is None:
            columns = known[keys] = Header(keys, table.options, place).columns(strict=not known)
            if len(known) == 1 and not OWN_KEYS.issuperset(keys):
                table.source.report(f"{table.name}: {columns.described(keys)}")
        yield from row_records(table, place, row, columns)


def _rows(file: SourceFile) -> Iterator[Placed]:
    for number, line in enumerate(file.lines(), 1):
        for value in json_values(line, file.name, number):
            if not isinstance(value, dict):
                raise InputError(f'{file.name}:{number}: must be an object, such as {{"path": ["A", "B"]}}')
            yield f"{file.name}:{number}", flattened(value)
