"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice

from dcproxy.contracts.directory import SourceFile
from dcproxy.errors import InputError

DELIMITERS = "\t,;|"
HEADER_WITHIN_ROWS = 50
MAX_CELL_CHARACTERS = 1 << 24
HINT = re.compile(r'"?sep=(.)"?\s*', re.I)
"""The first line by which a file tells Excel its delimiter."""


class Rows:
    """The cells of each row below line `after`, with the line on which it starts. Iterate it at will."""

    def __init__(self, file: SourceFile, delimiter: str, after: int = 0) -> None:
        csv.field_size_limit(MAX_CELL_CHARACTERS)
        self.delimiter = delimiter
        self._file = file
        self._after = after
        self._quoted = delimiter != "\t" or self._quotes_are_balanced()

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            self._lines(),
            delimiter=self.delimiter,
            skipinitialspace=True,
            strict=True,
            quoting=csv.QUOTE_MINIMAL if self._quoted else csv.QUOTE_NONE,
        )
        number = self._after + 1
        try:
            for row in reader:
                yield number, row
                number = self._after + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{self._file.name}:{number}: a quotation mark is not closed, "
                f"or not doubled inside a cell ({error})"
            ) from None

    def _lines(self) -> Iterator[str]:
        for number, line in islice(enumerate(self._file.lines()), self._after, None):
            yield "\n" if number == 0 and HINT.fullmatch(line) else line.rstrip(" \n") + "\n"

    def _quotes_are_balanced(self) -> bool:
        """Spreadsheets quote cells in a TSV file; databases do not, and a quotation mark is then text."""
        try:
            return all(True for _ in csv.reader(self._lines(), delimiter="\t", strict=True))
        except csv.Error:
            return False


def find_table(file: SourceFile, is_wanted: Callable[[str], bool]) -> tuple[list[str], Rows] | None:
    """The first line that names a wanted column, and the rows below it.

    The delimiter is the one that gives this header most columns, or the comma if there is only one.
    """
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    filled = (each for each in enumerate(file.head.split("\n"), 1) if each[1].strip())
    for number, line in islice(filled, HEADER_WITHIN_ROWS):
        split = {delimiter: _names(line, delimiter) for delimiter in DELIMITERS}
        if fitting := [delimiter for delimiter, names in split.items() if any(map(is_wanted, names))]:
            best = max(fitting, key=lambda delimiter: (len(split[delimiter]), delimiter == ","))
            return split[best], Rows(file, best, number)
    return None


def _names(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
