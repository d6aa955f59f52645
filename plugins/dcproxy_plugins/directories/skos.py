"""SKOS thesauri, and OWL or RDFS ontologies."""

from collections import Counter
from collections.abc import Iterator

from dcproxy.contracts.directory import Identifier, Match, Record, Skipped, Source, SourceFile, Translation
from dcproxy_plugins.directories.editions import Editions
from dcproxy_plugins.directories.hierarchy import Hierarchy
from dcproxy_plugins.directories.languages import LabelOptions, distance
from dcproxy_plugins.directories.rdf import JSON, XML, statements
from dcproxy_plugins.directories.thesaurus import SKOS, Thesaurus

SUFFIXES = {".ttl", ".rdf", ".nt", ".nq", ".n3", ".trig", ".jsonld", ".skos", ".owl"}

MANY_TOP_CONCEPTS = 100


class SkosOptions(LabelOptions):
    groups: bool | None = None
    """Put the top concepts under the thesaurus's groups. Unset: when there are over 100 of them."""


class Skos(Editions):
    """A SKOS thesaurus or an OWL ontology, as Turtle, RDF/XML, N-Triples, N-Quads, TriG or JSON-LD.

    It is read into memory. `broader`, `narrower` and `subClassOf` make the tree. A link that another parent
    already implies is ignored, and a concept with several parents then stands once, on its shortest path. A
    cycle is cut, with a warning. A concept without a label is skipped, and its children move up. So is a
    deprecated one, unless a current one is below it.

    The name is the `prefLabel` in the language of `labels`; failing that, one without a language, in
    English, or in any language. SKOS-XL and RDFS labels count too. A notation before the name is dropped.
    Other labels, synonyms and definitions become typical words.
    """

    name = "skos"
    options_model = SkosOptions
    options: SkosOptions

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        head = file.head.lstrip()
        turtle = head.startswith(("<", "@", "PREFIX", "BASE", "_:")) or "@prefix" in head
        marked = SKOS in head or "http://www.w3.org/2002/07/owl#" in head or "subClassOf" in head
        if marked and (turtle or XML.match(head) or (JSON.match(head) and '"@' in head)):
            return Match.CERTAIN if SKOS in head else Match.LIKELY
        return Match.LIKELY if file.suffix in SUFFIXES else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        files = source.files()
        thesaurus = Thesaurus((each for file in files for each in statements(file)), self.options.tag(source))
        labels: dict[str, dict[str, str]] = {}
        for concept in thesaurus.labelled():
            for language, name in thesaurus.translations(concept).items():
                labels.setdefault(language, {})[concept] = name
        if labels and all(self.translates(names, language) for language, names in labels.items()):
            source.report(f"{files[0].name}: gives the categories' names in {', '.join(sorted(labels))}")
            for language, names in labels.items():
                yield from self.translations(names, language)
            return
        yield from (records := list(self._concepts(thesaurus, files[0].name, source)))
        paths = {each.uri: each.path for each in records if isinstance(each, Identifier)}
        nearest = min(labels, key=lambda tag: distance(tag, self.options.tag(source)), default="")
        self.add_edition(paths, nearest)
        translations = [
            Translation(path, language, name)
            for concept, path in paths.items()
            for language, name in thesaurus.translations(concept).items()
        ]
        if len({each.language for each in translations}) > 1:
            yield from translations

    def _concepts(self, thesaurus: Thesaurus, place: str, source: Source) -> Iterator[Record]:
        retired = thesaurus.retired()
        names = {
            concept: thesaurus.name(concept) for concept in thesaurus.concepts() if concept not in retired
        }
        yield from (Skipped("deprecated concepts") for concept in thesaurus.concepts() if concept in retired)
        yield from (Skipped("concepts without a label") for name in names.values() if not name)
        parents = dict(thesaurus.parents)
        if self.options.groups is not False:
            self._add_groups(thesaurus, names, parents, source)
        yield from Hierarchy(names, parents, place).concepts(thesaurus.words, source.report)
        yield from thesaurus.attributions()

    def _add_groups(
        self, thesaurus: Thesaurus, names: dict[str, str], parents: dict[str, set[str]], source: Source
    ) -> None:
        """Hangs the top concepts from the first kind of group that sorts most of them."""
        tops = {each for each in names if names[each] and not any(map(names.get, parents.get(each, ())))}
        if len(tops) <= MANY_TOP_CONCEPTS and not self.options.groups:
            return
        for links in thesaurus.groupings():
            sizes = Counter(group for top in tops for group in links.get(top, ()))
            useful = {
                group for group, size in sizes.items() if size <= 0.9 * len(tops) and thesaurus.name(group)
            }
            grouped = {top: links[top] & useful for top in tops if links.get(top, set()) & useful}
            if 2 * len(grouped) < len(tops) and not (grouped and self.options.groups):
                continue
            source.report(
                f"{len(grouped):,} top concepts stand under {len(useful):,} groups; see --option groups"
            )
            parents.update(grouped)
            while useful:
                group = useful.pop()
                names[group], parents[group] = thesaurus.name(group), thesaurus.wider.get(group, set())
                useful |= parents[group] - names.keys()
            return
