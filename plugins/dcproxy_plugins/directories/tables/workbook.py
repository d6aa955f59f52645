"""Spreadsheets: xlsx, xlsm, xlsb, xls and ods."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from dcproxy.contracts.directory import Match, Record, Source, SourceFile
from dcproxy.errors import InputError, suggest
from dcproxy_plugins.directories.cells import indented_text
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.tables.grid import Grid, GridOptions
from dcproxy_plugins.directories.tables.source import TableSource

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_EMPTY_CELLS = 5_000_000
FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?=(?:[^<>]*?\bs=["'](\d{1,9}))?)"""
    rb"""[^<>]*?\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>(?!</)"""
)
"""A cell of xlsx: the number of its style, its column and its row."""


class WorkbookOptions(GridOptions):
    sheet: str | None = None
    """The name of the sheet. Unset: every visible sheet that has a header."""


class Workbook(TableSource):
    """A spreadsheet: xlsx, and also xls and ods."""

    name = "xlsx"
    options_model = WorkbookOptions
    options: WorkbookOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        with file.open() as stream:
            return Match.CERTAIN if stream.read(4) in SIGNATURES else Match.NONE

    def tables(self, file: SourceFile, source: Source) -> Iterator[Iterator[Record]]:
        sizes = {}
        for name, rows in _sheets(file, self.options.sheet).items():
            grid = Grid(f"{file.name}[{name}]", partial(enumerate, rows, 1), self.options, self.unlabelled)
            sizes[grid] = sum(len(cell) for row in rows for cell in row)
        largest = sorted(sizes, key=sizes.__getitem__)[-1:]
        if self.unlabelled:
            wanted = [grid for grid in sizes if _holds_documents(grid, largest[0], sizes)]
        else:
            wanted = [each for each in sizes if each.names_category] or [
                each for each in sizes if each.has_header
            ]
        lack = "seems to hold no documents" if self.unlabelled else "has no column for the category"
        for grid in sizes:
            if grid in (wanted or largest):
                yield grid.records(self, source)
            else:
                source.report(f"Warning: {grid.name} {lack} and is left out; see --option sheet=NAME")


def _holds_documents(grid: Grid, largest: Grid, sizes: dict[Grid, int]) -> bool:
    """A small sheet with other columns than the largest holds notes or a key to the columns."""
    is_large = 4 * sizes[grid] >= sizes[largest] and grid.has_header >= largest.has_header
    return is_large or share(name in grid.header for name in set(largest.header) - {""}) > 0.5


def _cells(sheet: "CalamineSheet", indents: dict[tuple[int, int], int]) -> list[list[str]]:
    rows = [list(map(indented_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (row, column), indent in indents.items():
        if row < len(rows) and any(rows[row][column : column + 1]):
            rows[row][column] = "  " * indent + rows[row][column]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for below in rows[top + 1 : bottom + 1]:
            below[left : left + 1] = rows[top][left : left + 1]  # A merged cell stands in each of its rows.
    return rows


def _sheets(file: SourceFile, wanted: str | None) -> dict[str, list[list[str]]]:
    """The cells of the sheet called `wanted`, or of every visible one, unless it is blank."""
    import python_calamine as calamine

    with file.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        archive = zipfile.ZipFile(content) if zipfile.is_zipfile(content) else None
        if archive and sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{file.name}: unpacks to more than 2 GB; save the sheet as CSV")
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content.getvalue()))
        usual = (calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet)
        names = [sheet.name for sheet in book.sheets_metadata if (sheet.visible, sheet.typ) == usual]
        if wanted and not (names := [name for name in book.sheet_names if name.lower() == wanted.lower()]):
            raise InputError(f"{file.name}: no sheet {wanted!r}; {suggest(wanted, book.sheet_names)}")
        indents = {name: _scan(archive, name, f"{file.name}[{name}]") for name in names} if archive else {}
        try:
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
        except calamine.MergedCellsNotSupported:
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        return {sheet.name: _cells(sheet, indents.get(sheet.name, {})) for sheet in sheets if sheet.height}
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        # `zipfile` raises RuntimeError for a password or an unknown compression.
        raise InputError(f"{file.name}: cannot be read as a workbook: {error}") from None


def _scan(archive: zipfile.ZipFile, sheet: str, place: str) -> dict[tuple[int, int], int]:
    """The indents of a sheet's cells, by row and column, which the library does not give.

    It also holds each cell up to the farthest one in memory, so a stray cell far away is refused first.
    """
    styles = {
        str(number).encode(): min(int(each.get("indent", "")), 250)
        for number, style in enumerate(_xml(archive, "styles.xml", "{*}cellXfs/{*}xf"))
        for each in style.iterfind("{*}alignment[@indent]")
        if each.get("indent", "").isdecimal() and each.get("horizontal") != "right"
    }
    indents, filled, lowest, rightmost = {}, 0, (0, b""), (0, b"", b"")
    for style, letters, row in _filled_cells(archive, sheet):
        filled += 1
        lowest = max(lowest, (int(row), letters))
        rightmost = max(rightmost, (len(letters), letters, row))
        if styles.get(style):
            indents[int(row) - 1, _column(letters) - 1] = styles[style]
    if lowest[0] * _column(rightmost[1]) > MAX_EMPTY_CELLS + 20 * filled:
        far = {f"{lowest[1].decode()}{lowest[0]}", (rightmost[1] + rightmost[2]).decode()}
        raise InputError(
            f"{place}: has only {filled:,} filled cells but reaches {' and '.join(sorted(far))}; "
            "delete the stray cell, or copy the table to a new sheet"
        )
    return indents


def _filled_cells(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[bytes, bytes, bytes]]:
    sheets = (
        each for each in _xml(archive, "workbook.xml", "{*}sheets/{*}sheet") if each.get("name") == sheet
    )
    ids = [value for each in sheets for key, value in each.items() if key.endswith("}id")]
    for link in _xml(archive, "_rels/workbook.xml.rels", "{*}Relationship"):
        member = "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/")
        if link.get("Id") in ids and member in archive.namelist():
            with archive.open(member) as stream:
                rest = b""
                while piece := stream.read(1 << 22):
                    whole, _, rest = (rest + piece).rpartition(b"row>")
                    yield from FILLED_CELL.findall(whole)


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**at for at, letter in enumerate(letters[::-1]))


def _xml(archive: zipfile.ZipFile, member: str, path: str) -> list[Any]:
    """The elements at `path` in a member of xlsx. A workbook in another format has none."""
    from lxml import etree

    try:
        return list(etree.parse(archive.open(f"xl/{member}")).findall(path))
    except (KeyError, etree.XMLSyntaxError):
        return []
