"""SKOS thesauri."""

from collections.abc import Iterator

from dcproxy.contracts.directory import (
    Category,
    DirectorySource,
    Match,
    Record,
    Skipped,
    Source,
    SourceFile,
)
from dcproxy.contracts.plugin import Options
from dcproxy_plugins.directories.hierarchy import paths_from_parents
from dcproxy_plugins.directories.rdf import JSON, XML, statements
from dcproxy_plugins.directories.thesaurus import SKOS, Thesaurus

SUFFIXES = {".ttl", ".rdf", ".nt", ".nq", ".n3", ".trig", ".jsonld", ".skos", ".owl"}

LANGUAGE_TAGS = {
    "armenian": "hy", "basque": "eu", "czech": "cs", "dutch": "nl", "dutch_porter": "nl", "esperanto": "eo",
    "estonian": "et", "german": "de", "greek": "el", "indonesian": "id", "irish": "ga", "lithuanian": "lt",
    "norwegian": "nb", "persian": "fa", "polish": "pl", "porter": "en", "portuguese": "pt", "serbian": "sr",
    "sesotho": "st", "spanish": "es", "swedish": "sv", "turkish": "tr",
}  # fmt: skip
"""The stemmers' languages whose tag is not their first two letters."""


class SkosOptions(Options):
    labels: str | None = None
    """The language tag of the labels, such as `de` or `en-GB`. Unset: that of the model's language."""


class Skos(DirectorySource):
    """A SKOS thesaurus as Turtle, RDF/XML, N-Triples, N-Quads, TriG or JSON-LD."""

    name = "skos"
    options_model = SkosOptions
    options: SkosOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        head = file.head.lstrip()
        turtle = head.startswith(("<", "@", "PREFIX", "BASE", "_:")) or "@prefix" in head
        if SKOS in head and (turtle or XML.match(head) or (JSON.match(head) and '"@' in head)):
            return Match.CERTAIN
        return Match.LIKELY if file.suffix in SUFFIXES else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        language = self.options.labels or LANGUAGE_TAGS.get(source.language, source.language[:2])
        files = source.files()
        thesaurus = Thesaurus((each for file in files for each in statements(file)), language.lower())
        retired = thesaurus.retired()
        names = {}
        for concept in thesaurus.concepts():
            if concept in retired:
                yield Skipped("deprecated concepts")
            elif name := thesaurus.name(concept):
                names[concept] = name
            else:
                yield Skipped("concepts without a label")
        paths = paths_from_parents(names, thesaurus.parents(names), files[0].name)
        for concept in sorted(paths, key=lambda concept: (paths[concept], thesaurus.words(concept))):
            yield Category(paths[concept], thesaurus.words(concept))
        yield from thesaurus.attributions()
