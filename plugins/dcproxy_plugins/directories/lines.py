"""Taxonomies with one category a line: plain, Google's and Shopify's."""

import re
from collections.abc import Iterator
from typing import ClassVar

from dcproxy.contracts.directory import Category, DirectorySource, Match, Record, Source, SourceFile
from dcproxy.directory.sources.paths import checked_path

LINE = re.compile(r"((?:\\.?|[^|\\])*+)\|?(.*)", re.S)
NAME = re.compile(r"(?:\\.?|[^>›»\\])++")
ESCAPE = re.compile(r"\\([\\>|›»#])")


class Lines(DirectorySource):
    """One category a line: `A > B > C`, then optionally `| typical words`."""

    name = "lines"
    prefix: ClassVar[re.Pattern[str]] = re.compile("")
    """What stands before the path on each line."""

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        lines = [line for line in file.head.split("\n") if _has_category(line.strip())]
        paths = sum(">" in line and "<" not in line for line in lines)
        return Match.POSSIBLE if file.suffix == ".txt" or 2 * paths >= len(lines) > 0 else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            yield from self.categories(file)

    def categories(self, file: SourceFile) -> Iterator[Category]:
        for number, line in enumerate(map(str.strip, file.lines()), 1):
            if _has_category(line) and (parts := LINE.match(self.prefix.sub("", line, 1))):
                names = (ESCAPE.sub(r"\1", name) for name in NAME.findall(parts[1]))
                yield Category(checked_path(names, f"{file.name}:{number}"), parts[2].strip())


def _has_category(line: str) -> bool:
    return bool(line) and not line.startswith("#")
