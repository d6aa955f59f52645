"""The base of the formats whose files hold rows with named columns."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

from dcproxy.contracts.directory import DirectorySource, Record, Source, SourceFile
from dcproxy_plugins.directories.cells import Placed
from dcproxy_plugins.directories.tables.columns import ColumnOptions
from dcproxy_plugins.directories.tables.layouts import documents, plain_records, special_records
from dcproxy_plugins.directories.tables.table import EmptyTableError, Table


class TableSource(DirectorySource):
    options_model = ColumnOptions
    options: ColumnOptions
    unlabelled = False
    """Whether the rows are read as documents, without looking for a category."""

    @abstractmethod
    def tables(self, file: SourceFile, source: Source) -> Iterator[Iterator[Record]]:
        """The records of each table in the file."""

    def read(self, source: Source) -> Iterator[Record]:
        empty, found = [], False
        for records in (each for file in source.files() for each in self.tables(file, source)):
            try:
                yield from records
                found = True
            except EmptyTableError as error:
                empty.append(error)
        if empty and not found:
            raise empty[0]
        for each in empty:
            source.report(f"Warning: {each}")

    def read_documents(self, source: Source) -> Iterator[Record]:
        reader = type(self)(self.options)
        reader.unlabelled = True
        return reader.read(source)

    def records(
        self, name: str, read: Callable[[], Iterable[Placed]], source: Source, names: Sequence[str] = ()
    ) -> Iterator[Record]:
        """Those of one table. The arguments are `Table`'s."""
        if not any(read()):
            raise EmptyTableError(f"{name}: is empty" + ": it has a header and no rows" * bool(names))
        table = Table(name, read, self.options, source, names)
        yield from documents(table) if self.unlabelled else special_records(table) or plain_records(table)
