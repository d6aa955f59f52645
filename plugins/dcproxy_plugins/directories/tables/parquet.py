"""Parquet files."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from dcproxy.contracts.directory import Match, Record, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import Placed, Row
from dcproxy_plugins.directories.tables.json_text import flattened
from dcproxy_plugins.directories.tables.source import TableSource


class Parquet(TableSource):
    """A table in a Parquet file.

    Numbered classes get the names that a Hugging Face data set stores with them.
    """

    name = "parquet"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        with file.open() as stream:
            return Match.CERTAIN if stream.read(5) == b"PAR1\x15" or file.suffix == ".parquet" else Match.NONE

    def tables(self, file: SourceFile, source: Source) -> Iterator[Iterator[Record]]:
        with file.open() as stream:
            rows = partial(_rows, stream.read(), file.name)
        yield self.records(file.name, rows, source)


def _rows(content: bytes, name: str) -> Iterator[Placed]:
    from arro3.io import read_parquet

    try:
        batches = read_parquet(content)
        classes = _class_names(batches.schema.metadata_str)
        rows = (row for batch in batches for row in _batch_rows(batch, classes))
        yield from ((f"{name}: row {number}", row) for number, row in enumerate(rows, 1))
    except BaseException as error:
        # The library raises plain exceptions and, for some damage, a panic that is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{name}: cannot be read as Parquet: {error}") from None


def _batch_rows(batch: Any, classes: dict[str, dict[int, str]]) -> Iterator[Row]:
    columns = {key: batch[key].to_pylist() for key in batch.column_names if _may_be_text(batch[key])}
    for key in classes.keys() & columns.keys():
        columns[key] = [_named(value, classes[key]) for value in columns[key]]
    for values in zip(*columns.values(), strict=True):
        yield flattened({key: value for key, value in zip(columns, values, strict=True) if value is not None})


def _may_be_text(column: Any) -> bool:
    """Images, vectors and times are never a category or a listing's text."""
    kind = str(column.type)
    return "Utf8" in kind or ("Int" in kind and "Interval" not in kind) or "<Float" in kind


def _class_names(metadata: dict[str, str]) -> dict[str, dict[int, str]]:
    """Hugging Face's data sets store a class as a number, and the classes' names beside the table."""
    classes = {}
    with suppress(KeyError):
        for key, feature in json.loads(metadata["huggingface"])["info"]["features"].items():
            inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if isinstance(inner, dict) and inner.get("_type") == "ClassLabel":
                classes[key] = dict(enumerate(inner["names"]))
    return classes


def _named(value: Any, names: dict[int, str]) -> Any:
    """Each of several classes is a path of its own."""
    return [[names.get(each)] for each in value] if isinstance(value, list) else names.get(value)
