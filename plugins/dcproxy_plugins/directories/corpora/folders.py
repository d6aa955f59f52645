"""A folder for each category, with a text file for each document."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from dcproxy.contracts.directory import DirectorySource, Listing, Record, Skipped, Source, SourceFile
from dcproxy.toolkit.directories import checked_path, is_named_as_text
from dcproxy_plugins.directories.corpora.texts import first_line, read_text
from dcproxy_plugins.directories.judging import first_lines, share

SPLIT = re.compile(r"(.*[-_])?(train(ing)?|test(ing)?|dev|val(id(ation)?)?)", re.I)
NOT_PROSE = re.compile(r'\S\s[>›»]\s|::|\w\t\w|^[{\[]|^"?\w+"?[,;]"?\w|__label__')
SAMPLED_FILES = 40


class Folders(DirectorySource):
    """A folder for each category, with a text file for each document. Folders may nest.

    A level of `train` and `test` is dropped. Markdown, HTML, reStructuredText and mails give their title
    and content, without front matter, headers, menus or markup.
    """

    name = "folders"

    @classmethod
    def recognises_together(cls, files: Sequence[SourceFile]) -> Sequence[SourceFile]:
        """Text files in several folders, unless they hold lists of categories or tables."""
        texts = list(filter(is_named_as_text, files))
        if 2 * len(texts) <= len(files) or len(set(filter(None, _folders(texts)))) < 2:
            return ()
        sample = texts[:: len(texts) // SAMPLED_FILES + 1]
        return files if share(map(_is_prose, sample)) > 0.5 else ()

    def read(self, source: Source) -> Iterator[Record]:
        files = source.files()
        texts = list(filter(is_named_as_text, files))
        yield from [Skipped("files that are not named as text")] * (len(files) - len(texts))
        for file, names in zip(texts, _folders(texts), strict=True):
            title, text = read_text(file)
            listing = Listing(checked_path(names, file.name), title, " ".join(text.split()))
            yield listing if title or text else Skipped("empty files")

    def read_documents(self, source: Source) -> Iterator[Record]:
        for title, text in map(read_text, filter(is_named_as_text, source.files())):
            yield Listing((), title or first_line(text), text)


def _folders(files: Sequence[SourceFile]) -> list[tuple[str, ...]]:
    """Each file's folders, without those that all share and without a level of `train` and `test`."""
    folders = [PurePosixPath(file.name).parent.parts for file in files]
    distinct = set(folders)
    start = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*distinct, strict=False))))
    if all(SPLIT.fullmatch(names[start]) for names in distinct if len(names) > start):
        start += 1
    return [names[start:] for names in folders]


def _is_prose(file: SourceFile) -> bool:
    """A list of categories has several short lines, or separators in most of them."""
    if share(map(NOT_PROSE.search, lines := first_lines(file))) > 0.5:
        return False
    ends = (".", "?", "!", "。")
    return len(lines) < 2 or any(line.endswith(ends) or len(line.partition("|")[0]) > 60 for line in lines)
