"""Ontologies in the OBO format."""

import re
from collections import defaultdict
from collections.abc import Iterator

from dcproxy.contracts.directory import DirectorySource, Match, Record, Skipped, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy_plugins.directories.hierarchy import Hierarchy

Term = dict[str, list[str]]

TERM = re.compile(r"^\s*\[Term\]\s*\n\s*id:", re.M)
VALUE = re.compile(r'"((?:\\.|[^"\\])*+)"|((?:\\.|(?!\s+(?:!|\{.*=.*\})).)*+)')
"""Text in quotes, or all up to a comment or to the qualifiers in braces."""
ESCAPES = {"n": " ", "t": " ", "W": " "}


class Obo(DirectorySource):
    """An OBO ontology, whose `is_a` links make the tree.

    It is read into memory, and the tree is made as for `skos`.
    """

    name = "obo"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        marked = file.head.lstrip().startswith("format-version:") or TERM.search(file.head)
        return Match.CERTAIN if marked else Match.POSSIBLE if file.suffix == ".obo" else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        files = source.files()
        terms: dict[str, Term] = {}
        for term in (term for file in files for term in _terms(file)):
            if "true" in term["is_obsolete"]:
                yield Skipped("obsolete terms")
            else:  # Stanzas with the same id describe one term.
                for tag, values in term.items():
                    terms.setdefault(term["id"][0], defaultdict(list))[tag] += values
        names = {key: "".join(term["name"][:1]) for key, term in terms.items()}
        yield from (Skipped("terms without a name") for name in names.values() if not name)
        hierarchy = Hierarchy(names, {key: term["is_a"] for key, term in terms.items()}, files[0].name)
        yield from hierarchy.concepts(
            lambda key: ", ".join(terms[key]["synonym"] + terms[key]["def"]), source.report
        )


def _terms(file: SourceFile) -> Iterator[Term]:
    stanzas: dict[int, Term] = {}
    term: Term | None = None
    for number, line in enumerate(map(str.strip, file.lines()), 1):
        if line.startswith("["):
            term = (
                stanzas.setdefault(number, defaultdict(list)) if line.lower().startswith("[term]") else None
            )
        elif term is not None and line and not line.startswith("!"):
            tag, colon, rest = line.partition(":")
            if not colon:
                raise InputError(f"{file.name}:{number}: expected `tag: value`")
            term[tag.strip().lower()].append(_value(rest.strip()))
    for number, term in stanzas.items():
        if not term["id"]:
            raise InputError(f"{file.name}:{number}: the term has no id")
        yield term


def _value(text: str) -> str:
    found = VALUE.match(text)
    assert found
    plain = re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), found[1] or found[2] or "")
    return " ".join(plain.split())
