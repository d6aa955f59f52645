"""fastText's training files."""

import re
from collections.abc import Iterator

from dcproxy.contracts.directory import DirectorySource, Listing, Match, Record, Skipped, Source, SourceFile
from dcproxy.toolkit.directories import checked_path
from dcproxy_plugins.directories.cells import cell_text
from dcproxy_plugins.directories.judging import first_lines, share
from dcproxy_plugins.directories.values import Levels, ValueOptions, levels_in, read_paths

LABEL = re.compile(r"(?<!\S)__label__(\S+)", re.I)


class FastText(DirectorySource):
    """fastText's training file: one document a line, with a `__label__NAME` for each of its categories."""

    name = "fasttext"
    options_model = ValueOptions
    options: ValueOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.CERTAIN if share(map(LABEL.search, first_lines(file))) >= 0.5 else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            labels = sorted({label for line in file.lines() for label in _labels(line)})
            paths = read_paths(labels, self.options, file.name)
            for number, line in enumerate(file.lines(), 1):
                found = dict.fromkeys(path for label in _labels(line) for path in paths[label])
                text = " ".join(cell_text(LABEL.sub("", line)).split()).removeprefix(", ")
                if text and not found:
                    yield Skipped("lines without a label")
                for path in found:
                    yield Listing(checked_path(path, f"{file.name}:{number}"), description=text)


def _labels(line: str) -> list[Levels]:
    return [levels_in([label.rstrip(",")]) for label in LABEL.findall(cell_text(line))]
