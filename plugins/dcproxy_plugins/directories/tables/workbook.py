"""Spreadsheets: xlsx, xlsm, xlsb, xls and ods."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dcproxy.contracts.directory import Match, Record, Source, SourceFile
from dcproxy.errors import InputError, suggest
from dcproxy_plugins.directories.cells import cell_text
from dcproxy_plugins.directories.tables.grid import Grid, GridOptions
from dcproxy_plugins.directories.tables.table import TableSource

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_EMPTY_CELLS = 5_000_000
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>(?!</)""")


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

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            grids = [self._grid(file, sheet) for sheet in _sheets(file, self.options.sheet)]
            if grids and not any(grid.has_header for grid in grids):
                raise grids[0].no_header()
            wanted = [grid for grid in grids if grid.names_category] or [g for g in grids if g.has_header]
            for grid in grids:
                if grid in wanted:
                    yield from grid.records(source)
                else:
                    source.report(f"Warning: {grid.name} has no column for the category and is left out")

    def _grid(self, file: SourceFile, sheet: "CalamineSheet") -> Grid:
        rows = [[cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]  # A merged cell stands in each of its rows.
        return Grid(f"{file.name}[{sheet.name}]", lambda: enumerate(rows, 1), self.options)


def _sheets(file: SourceFile, wanted: str | None) -> list["CalamineSheet"]:
    """The sheet called `wanted`, or every visible one, unless it is blank."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with file.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        _check_size(file, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content.getvalue()))
        usual = (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
        names = [sheet.name for sheet in book.sheets_metadata if (sheet.visible, sheet.typ) == usual]
        if wanted and not (names := [name for name in book.sheet_names if name.lower() == wanted.lower()]):
            raise InputError(f"{file.name}: no sheet {wanted!r}; {suggest(wanted, book.sheet_names)}")
        if zipfile.is_zipfile(content):
            _check_extent(file, content, names)
        return [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.height]
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{file.name}: cannot be read as a workbook: {error}") from None


def _check_size(file: SourceFile, content: io.BytesIO) -> None:
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{file.name}: unpacks to more than 2 GB; save the sheet as CSV")


def _check_extent(file: SourceFile, content: io.BytesIO, sheets: list[str]) -> None:
    """The library holds each cell up to the farthest one in memory, so one stray cell can take gigabytes."""
    with zipfile.ZipFile(content) as archive:
        for sheet, member in _xlsx_members(archive).items():
            if sheet not in sheets:
                continue
            filled, lowest, rightmost = 0, (0, b""), (0, b"", b"")
            with archive.open(member) as stream:
                rest = b""
                while piece := stream.read(1 << 22):
                    whole, _, rest = (rest + piece).rpartition(b"row>")
                    for letters, row in FILLED_CELL.findall(whole):
                        filled += 1
                        lowest = max(lowest, (int(row), letters))
                        rightmost = max(rightmost, (len(letters), letters, row))
            width = sum((letter - ord("@")) * 26**at for at, letter in enumerate(rightmost[1][::-1]))
            if lowest[0] * width > MAX_EMPTY_CELLS + 20 * filled:
                far = {f"{lowest[1].decode()}{lowest[0]}", (rightmost[1] + rightmost[2]).decode()}
                raise InputError(
                    f"{file.name}[{sheet}]: has only {filled:,} filled cells but reaches "
                    f"{' and '.join(sorted(far))}; "
                    "delete the stray cell, or copy the table to a new sheet"
                )


def _xlsx_members(archive: zipfile.ZipFile) -> dict[str, str]:
    """The member that holds each sheet. Empty for a workbook in another format."""
    from lxml import etree

    try:
        book, links = (
            etree.parse(archive.open(f"xl/{name}")) for name in ("workbook.xml", "_rels/workbook.xml.rels")
        )
    except (KeyError, etree.XMLSyntaxError):
        return {}
    targets = {
        link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/")
        for link in links.iter("{*}Relationship")
    }
    members = {
        sheet.get("name", ""): targets.get(str(value), "")
        for sheet in book.iter("{*}sheet")
        for key, value in sheet.items()
        if str(key).endswith("}id")
    }
    return {sheet: member for sheet, member in members.items() if member in archive.namelist()}
