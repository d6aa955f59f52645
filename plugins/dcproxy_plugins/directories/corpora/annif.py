"""Annif's subject vocabularies and document corpora."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile
from typing import Any

from dcproxy.contracts.directory import (
    Category,
    DirectorySource,
    Identifier,
    Listing,
    Match,
    Record,
    Reference,
    Skipped,
    Source,
    SourceFile,
)
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import Rows, checked_path, sniff
from dcproxy_plugins.directories.cells import cell_text, name_text
from dcproxy_plugins.directories.corpora.texts import read_text
from dcproxy_plugins.directories.judging import first_lines, share
from dcproxy_plugins.directories.languages import LabelOptions, in_language
from dcproxy_plugins.directories.tables.json_text import json_values

URI = r"<?(?i:https?://|urn:)[^\s<>]+>?"
SUBJECT_LINE = re.compile(rf'"?({URI})"?(?: *\t|(?:(?<=>)|(?<=>"))[,;]) *"?([^\t]*?)"?(\t.*)?')
DOCUMENT_LINE = re.compile(rf'([^\t]*)\t *"?({URI}(?:\s+{URI})*)"?')
HEADER = re.compile(r"\bsubject.uris\b|\buri\b.*\blabel[_ ]\w\w\b|\blabel[_ ]\w\w\b.*\buri\b", re.I)
JSON_SUBJECTS = re.compile(r'[\s\[]*\{.*?"subjects"\s*:\s*\[\s*\{\s*"(uri|label)"', re.S)
OWN_CATEGORY = re.compile(r'"(path|category|categories)"\s*:')


class Annif(DirectorySource):
    """Annif's vocabulary as TSV or CSV, and its corpus as TSV, CSV, JSON or text files with subject files.

    The vocabulary may also be SKOS: `dcproxy build thesaurus.ttl corpus.tsv --out model`.
    """

    name = "annif"
    options_model = LabelOptions
    options: LabelOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        """Without angle brackets, lines of text and URIs could be any table of links."""
        reader = _reader(file)
        is_bare = reader in (_tsv_documents, _tsv_subjects) and not re.search("(?i)<(http|urn)", file.head)
        return Match.CERTAIN if reader and not is_bare else Match.NONE

    @classmethod
    def recognises_together(cls, files: Sequence[SourceFile]) -> Sequence[SourceFile]:
        pairs = _pairs(files)
        texts = [file for file in files if file.suffix == ".txt"]
        if 2 * len(pairs) <= len(texts) or not all(map(_lists_subjects, list(pairs.values())[:20])):
            return ()
        return [*texts, *pairs.values()]

    def read(self, source: Source) -> Iterator[Record]:
        files = source.files()
        pairs = _pairs(files)
        paired = {file.name for file in pairs.values()}
        for file in (file for file in files if file.name not in paired):
            if file.name in pairs:
                subjects = (_subject(line) for _, line in _lines(pairs[file.name]))
                yield from _references(list(subjects), Listing((), *read_text(file)))
            elif reader := _reader(file):
                yield from reader(file, self.options.tag(source))
            elif pairs:
                yield Skipped("documents without a subject")
            else:
                raise InputError(f"{file.name}: is neither a vocabulary nor a corpus in Annif's formats")


def _reader(file: SourceFile) -> Callable[[SourceFile, str], Iterator[Record]] | None:
    if JSON_SUBJECTS.match(file.head):
        return None if OWN_CATEGORY.search(file.head) else _json_documents
    lines = first_lines(file, 50)
    if file.suffix in (".csv", ".tsv") and any(HEADER.search(line[:500]) for line in lines[:6]):
        return _table
    for pattern, reader in ((DOCUMENT_LINE, _tsv_documents), (SUBJECT_LINE, _tsv_subjects)):
        if share(map(pattern.fullmatch, lines)) >= 0.5:
            return reader
    return None


def _pairs(files: Sequence[SourceFile]) -> dict[str, SourceFile]:
    """For each `NAME.txt`, the `NAME.tsv` or else the `NAME.key` that lists its subjects."""
    names = {file.name for file in files}
    lists = (file for suffix in (".key", ".tsv") for file in files if file.name.endswith(suffix))
    return {text: file for file in lists if (text := f"{file.name[:-4]}.txt") in names}


def _lists_subjects(file: SourceFile) -> bool:
    return file.suffix == ".key" or not file.head.strip() or bool(re.match(rf"\s*{URI}", file.head))


def _lines(file: SourceFile) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file.lines(), 1):
        if (text := cell_text(line)) and not text.startswith("```"):
            yield f"{file.name}:{number}", text


def _subject(line: str) -> tuple[str, str]:
    """The URI and the label on a line, which may lack either."""
    first, *others = map(str.strip, line.split("\t"))
    return (first, "".join(others[:1])) if re.fullmatch(URI, first) else ("", first)


def _references(subjects: Sequence[tuple[str, str]], listing: Listing) -> Iterator[Record]:
    if not subjects:
        yield Skipped("documents without a subject")
    for uri, label in subjects:
        yield Reference(uri.strip("<> "), name_text(label), listing)


def _concept(uri: str, label: str, place: str) -> Iterator[Record]:
    if not (path := checked_path([name_text(label)], place)):
        yield Skipped("subjects without a label")  # Annif keeps a retired subject so.
        return
    yield Identifier(path, uri.strip("<> "))
    yield Category(path)


def _tsv_subjects(file: SourceFile, language: str) -> Iterator[Record]:
    for place, line in dropwhile(lambda each: not SUBJECT_LINE.fullmatch(each[1]), _lines(file)):
        if not ((found := SUBJECT_LINE.fullmatch(line)) or re.fullmatch(URI, line)):
            raise InputError(f"{place}: expected a subject's <URI>, a tab and its label")
        yield from _concept(found[1], found[2], place) if found else _concept(line, "", place)


def _tsv_documents(file: SourceFile, language: str) -> Iterator[Record]:
    for place, line in _lines(file):
        text, _, uris = line.partition("\t")
        uris = uris.strip('"')
        if not all(re.fullmatch(URI, uri) for uri in uris.split()):
            raise InputError(f"{place}: expected a text, a tab and the <URI> of each subject")
        yield from _references([(uri, "") for uri in uris.split()], Listing((), description=text.strip()))


def _table(file: SourceFile, language: str) -> Iterator[Record]:
    found = sniff(file, lambda row: any(_key(name) in ("uri", "subject_uris") for name in row))
    header = list(map(_key, found.header))
    label = in_language([name for name in header if name.startswith("label_")], language)
    for number, cells in Rows(file, found.delimiter, found.line):
        row = dict(zip(header, map(cell_text, cells), strict=False))
        if "subject_uris" in header and any(row.values()):
            yield from _references([(uri, "") for uri in row.get("subject_uris", "").split()], _listing(row))
        elif row.get("uri"):
            yield from _concept(row["uri"], row.get(label, ""), f"{file.name}:{number}")


def _key(column: str) -> str:
    return column.strip().lower().replace(" ", "_")


def _json_documents(file: SourceFile, language: str) -> Iterator[Record]:
    values = json_values("".join(file.lines()), file.name)
    for number, document in enumerate(values[0] if isinstance(values[0], list) else values, 1):
        try:
            subjects = [
                (cell_text(subject.get("uri")), cell_text(subject.get("label")))
                for subject in document.get("subjects") or ()
            ]
            listing = _listing((document.get("metadata") or {}) | document)
        except (AttributeError, TypeError):
            raise InputError(
                f'{file.name}: document {number}: expected {{"text": "…", "subjects": [{{"uri": "…"}}]}}'
            ) from None
        yield from _references(subjects, listing)


def _listing(fields: dict[str, Any]) -> Listing:
    text = " ".join(cell_text(fields.get(key)) for key in ("abstract", "description", "text"))
    return Listing((), cell_text(fields.get("title")), text.strip())
