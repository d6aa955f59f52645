"""References as catalogues and reference managers export them."""

import re
from collections.abc import Iterator

from dcproxy.contracts.directory import Match, Record, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy_plugins.directories.cells import cell_text
from dcproxy_plugins.directories.tables.source import TableSource

START = re.compile("^TY  - ", re.MULTILINE)
TAG = re.compile(r"^([A-Z][A-Z0-9])  [-–]", re.MULTILINE)
COLUMNS = {"TI": "title", "T1": "title", "AB": "abstract", "N2": "abstract", "KW": "keywords", "UR": "url"}


class Ris(TableSource):
    """References in RIS, each with its `title`, `abstract`, `keywords` and `url`, for `dcproxy learn`."""

    name = "ris"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.CERTAIN if START.search(file.head[:2000]) else Match.NONE

    def tables(self, file: SourceFile, source: Source) -> Iterator[Iterator[Record]]:
        import rispy

        text = TAG.sub(r"\1  -", cell_text("".join(file.lines())).replace("\xa0", " "))
        references = rispy.loads(text, mapping=COLUMNS | {"TY": "type"}, skip_unknown_tags=True)
        if len(references) != len(START.findall(text)):
            raise InputError(f"{file.name}: a reference lacks its last line, 'ER  -'; get a whole copy")
        rows = [(f"{file.name}: reference {number}", row) for number, row in enumerate(references, 1)]
        yield self.records(file.name, lambda: rows, source)
