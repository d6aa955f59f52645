"""A list without a header in which each line has a code and a name, such as MeSH's tree file."""

import csv
import re
from collections.abc import Iterator
from itertools import dropwhile
from statistics import median

from dcproxy.contracts.directory import DirectorySource, Match, Record, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import sniff
from dcproxy_plugins.directories.cells import INDENT, Placed, cell_text
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.tables.codes import CODE, parents_by_code
from dcproxy_plugins.directories.tables.columns import ColumnOptions, Columns, Header
from dcproxy_plugins.directories.tables.taxonomies import Taxonomy, by_code

SHAPES = (
    re.compile(rf'"?(?P<name>.+?)"?\s*[;\t,|]\s*"?(?P<code>{CODE.pattern})"?'),
    re.compile(rf'"?(?P<code>{CODE.pattern})"?(?:\s*[;\t|]\s*|,\s*|\s+[-–]\s+|\s+)"?(?P<name>[^\t]+?)"?'),
)
OUTLINE = re.compile(
    r"(?P<code>(?:[A-Z]{1,2}|[IVX]+|\d\d?)(?:(?:\.\d{1,3})+\.?|\.)|[A-Z\d](?! [a-z]))\s+(?P<name>[^\t]+)"
)
"""A stricter shape, for a list in which some names have no code."""
BARE_NAME = re.compile(r"[^\t|]{1,80}(?<![.:,;])")
COLUMNS = Columns(path=("name",), code=("code",))
LONGEST_LINE = 1000


class CodeList(DirectorySource):
    """Lines such as `Oaks;B01.100.200` or `01.1 Crops`, in which the code shows the parent.

    A code starts with its parent's. As in NACE and NAICS, a letter heads the numbers below it, and `31-33`
    those in its range. Codes may be padded with zeros, as in UNSPSC, CPV and GS1's GPC. In an outline
    such as `A.1.1`, a name without a code stands under the last code above it.
    """

    name = "codes"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        if not _shape(file) or sniff(file, lambda row: Header(row, ColumnOptions()).known() > 1).score:
            return Match.NONE
        rows = csv.reader(file.head.split("\n")[:50], delimiter=sniff(file, len).delimiter)
        is_table = file.suffix in (".csv", ".tsv") and median(sum(map(bool, row)) for row in rows if row) > 2
        return Match.NONE if is_table else Match.LIKELY

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            shape = _shape(file) or SHAPES[1]
            coded: list[Placed] = []
            bare: list[tuple[Placed, int]] = []
            for number, line in enumerate(map(_trimmed, file.lines()), 1):
                place = f"{file.name}:{number}"
                if found := shape.fullmatch(line):
                    coded.append((place, found.groupdict()))
                elif coded and line:  # Lines above the first code are a title.
                    if shape is not OUTLINE or not BARE_NAME.fullmatch(line):
                        raise InputError(f"{place}: expected a code and a name, as on the other lines")
                    bare.append(((place, {"name": INDENT.sub("", line)}), len(coded) - 1))
            if not (parents := parents_by_code([row["code"] for _, row in coded])):
                raise InputError(f"{file.name}: its codes do not start with their parents' codes")
            links = [*by_code(coded, COLUMNS, parents).parents, *([parent] for _, parent in bare)]
            rows = [*coded, *(row for row, _ in bare)]
            yield from Taxonomy(COLUMNS, rows, links).records(file.name, source.report)


def _trimmed(line: str) -> str:
    return "" if line.startswith(("#", "```")) else cell_text(line[:LONGEST_LINE]).rstrip(",;|")


def _shape(file: SourceFile) -> re.Pattern[str] | None:
    """The form of most lines, if their codes make a tree."""
    lines = [text for line in file.head.split("\n")[:500] if (text := _trimmed(line))]
    if share(" > " in line for line in lines) > 0.5:
        return None
    outline = list(dropwhile(lambda line: not OUTLINE.fullmatch(line), lines))
    is_mixed = any(not any(shape.fullmatch(line) for shape in SHAPES) for line in outline[:-1])
    for shape in (OUTLINE, *SHAPES) if is_mixed else (*SHAPES, OUTLINE):
        rows = [found for line in lines if (found := shape.fullmatch(line))]
        has_words = any(" | " in row["name"] for row in rows)  # As plain lines have.
        if shape is OUTLINE:
            fits = sum("." in row["code"].rstrip(".") for row in rows) > 1
        else:
            fits = 2 * len(rows) > len(lines)
        if fits and not (has_words or _are_names(rows)) and parents_by_code([row["code"] for row in rows]):
            return shape
    return None


def _are_names(rows: list[re.Match[str]]) -> bool:
    """Whether the codes are only the first words of names, such as `2 bedrooms` and `4 TB drives`."""
    plain = [
        row["name"] for row in rows if row[0] == f"{row['code']} {row['name']}" and row["code"].isalnum()
    ]
    run_on = sum(name[0].islower() for name in plain)
    return 2 * max(run_on, len(plain) - len(set(plain))) > len(rows)
