"""A list without a header in which each line has a code and a name, such as MeSH's tree file."""

import re
from collections.abc import Iterator

from dcproxy.contracts.directory import DirectorySource, Match, Record, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import sniff
from dcproxy_plugins.directories.cells import cell_text
from dcproxy_plugins.directories.tables.codes import CODE, parents_by_code
from dcproxy_plugins.directories.tables.columns import ColumnOptions, Columns, Header
from dcproxy_plugins.directories.tables.taxonomies import Placed, by_code

SHAPES = (
    re.compile(rf'"?(?P<name>.+?)"?\s*[;\t,|]\s*"?(?P<code>{CODE.pattern})"?'),
    re.compile(rf'"?(?P<code>{CODE.pattern})"?(?:\s*[;\t|]\s*|,\s*|\s+[-–]\s+|\s+)"?(?P<name>[^\t]+?)"?'),
)
COLUMNS = Columns(path=("name",), code=("code",))
LONGEST_LINE = 1000


class CodeList(DirectorySource):
    """Lines such as `Oaks;B01.100.200` or `01.1 Crops`, in which the code shows the parent.

    Codes that are padded with zeros, as UNSPSC's and CPV's are, need a table with a `parent` column
    instead.
    """

    name = "codes"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        if not _shape(file) or sniff(file, lambda row: Header(row, ColumnOptions(), "").known() > 1).score:
            return Match.NONE
        return Match.LIKELY

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            shape = _shape(file) or SHAPES[1]
            rows: list[Placed] = []
            for number, line in enumerate(map(_trimmed, file.lines()), 1):
                if found := shape.fullmatch(line):
                    rows.append((f"{file.name}:{number}", found.groupdict()))
                elif rows and line:  # Lines above the first code are a title.
                    raise InputError(
                        f"{file.name}:{number}: expected a code and a name, as on the other lines"
                    )
            if not (taxonomy := by_code(iter(rows), COLUMNS)):
                raise InputError(f"{file.name}: its codes do not start with their parents' codes")
            yield from taxonomy.records(file.name, source.report)


def _trimmed(line: str) -> str:
    return "" if line.startswith(("#", "```")) else cell_text(line[:LONGEST_LINE]).rstrip(",;|")


def _shape(file: SourceFile) -> re.Pattern[str] | None:
    """The form of most lines, if their codes make a tree."""
    lines = [text for line in file.head.split("\n")[:500] if (text := _trimmed(line))]
    if 2 * sum(" > " in line for line in lines) > len(lines):
        return None
    for shape in SHAPES:
        rows = [found for line in lines if (found := shape.fullmatch(line))]
        has_words = any(" | " in row["name"] for row in rows)  # As plain lines have.
        fits = 2 * len(rows) > len(lines) and not has_words and not _are_names(rows)
        if fits and parents_by_code([row["code"] for row in rows]):
            return shape
    return None


def _are_names(rows: list[re.Match[str]]) -> bool:
    """Whether the codes are only the first words of names, such as `2 bedrooms` and `4 TB drives`."""
    plain = [
        row["name"] for row in rows if row[0] == f"{row['code']} {row['name']}" and row["code"].isalnum()
    ]
    run_on = sum(name[0].islower() for name in plain)
    return 2 * max(run_on, len(plain) - len(set(plain))) > len(rows)
