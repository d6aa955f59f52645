"""The concepts of a thesaurus, or the classes of an ontology: their labels, words and links."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from dcproxy.contracts.directory import Attribution
from dcproxy_plugins.directories.languages import distance
from dcproxy_plugins.directories.rdf import Statement

SKOS = "http://www.w3.org/2004/02/skos/core#"
XL = "http://www.w3.org/2008/05/skos-xl#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
LABEL = f"{RDFS}label"
DEPRECATED = f"{OWL}deprecated"
ISO = "http://purl.org/iso25964/skos-thes#"
OBO = "http://www.geneontology.org/formats/oboInOwl#"
GEMET = "http://www.eionet.europa.eu/gemet/2004/06/gemet-schema.rdf#"
EUROVOC_DOMAIN = "http://eurovoc.europa.eu/schema#domain"
DC = "http://purl.org/dc/terms/"
CC = "http://creativecommons.org/ns#"
CLASS_WORDS = (
    f"{RDFS}comment",
    f"{OBO}hasExactSynonym",
    f"{OBO}hasDefinition",
    "http://purl.obolibrary.org/obo/IAO_0000115",
)
KEPT = (SKOS, XL, TYPE, RDFS, DEPRECATED, DC, CC, ISO, GEMET, EUROVOC_DOMAIN, *CLASS_WORDS)

Links = dict[str, set[str]]
"""What stands above each node."""


class Thesaurus:
    """The statements about concepts, as seen in one language."""

    def __init__(self, given: Iterable[Statement], language: str) -> None:
        self._language = language
        self._facts: dict[str, dict[str, list[Statement]]] = defaultdict(lambda: defaultdict(list))
        for statement in given:
            if statement.predicate.startswith(KEPT):
                self._facts[statement.predicate][statement.subject].append(statement)
        self.parents = self._links([f"{SKOS}broader"], [f"{SKOS}narrower"])
        self._declared = set(self._of_type(f"{SKOS}Concept"))
        # A thesaurus often declares a few classes, and an ontology a few concepts. Those are no topics.
        self._is_ontology = len(self.concepts()) < max(1, len(self._facts[f"{RDFS}subClassOf"]))
        if self._is_ontology:
            classes = self._links([f"{RDFS}subClassOf"], [])
            self.parents = {
                node: set(filter(_is_class, classes[node])) - {node} for node in filter(_is_class, classes)
            }
            self._declared = {*self.parents, *filter(_is_class, self._of_type(f"{OWL}Class", f"{RDFS}Class"))}
        self.wider = self._links(
            [f"{ISO}superGroup", f"{GEMET}subGroupOf", EUROVOC_DOMAIN], [f"{SKOS}member", f"{ISO}subGroup"]
        )
        """The groups above each group."""

    def values(self, subject: str, predicate: str) -> list[str]:
        return [statement.value for statement in self._facts[predicate].get(subject, ())]

    def concepts(self) -> list[str]:
        return sorted(self._declared.union(self.parents, *self.parents.values()))

    def labelled(self) -> list[str]:
        """All that has a preferred label. A file of translations may say nothing else of a concept."""
        return sorted({*self._facts[f"{SKOS}prefLabel"], *self._facts[f"{XL}prefLabel"]})

    def retired(self) -> set[str]:
        """The deprecated concepts, except those that a current one still hangs from."""
        marked = {
            each for each in self._facts[DEPRECATED] if {"true", "1"} & {*self.values(each, DEPRECATED)}
        }
        return marked.difference(*(above for each, above in self.parents.items() if each not in marked))

    def groupings(self) -> Iterator[Links]:
        """The groups of each concept: first collections, then the schemes that are a thesaurus's parts."""
        yield self._links([f"{GEMET}group"], [f"{SKOS}member"])
        yield self._links([f"{SKOS}topConceptOf", f"{SKOS}inScheme"], [f"{SKOS}hasTopConcept"])

    def name(self, concept: str) -> str:
        """The preferred label, without the notation that some thesauri put before it."""
        name = self._best(self._names(concept))
        # Among labelled classes, one without a label or a parent is only borrowed from another ontology.
        is_own = concept in self.parents or 2 * len(self._facts[LABEL]) < len(self._declared)
        if not name and self._is_ontology and is_own:
            return _name_in_uri(concept)
        return self._without_notation(name, concept)

    def translations(self, concept: str) -> dict[str, str]:
        """The preferred label in each language that has one."""
        labels = sorted(self._names(concept), key=lambda label: label.value, reverse=True)
        return {
            label.language: self._without_notation(name, concept)
            for label in labels
            if label.language and (name := " ".join(label.value.split()))
        }

    def _names(self, concept: str) -> list[Statement]:
        labels = self._labels(concept, "prefLabel") or self._facts[LABEL].get(concept)
        return labels or self._facts[f"{DC}title"].get(concept, [])

    def _without_notation(self, name: str, concept: str) -> str:
        code, _, rest = name.partition(" ")
        return rest if rest and code in self.values(concept, f"{SKOS}notation") else name

    def words(self, concept: str) -> str:
        texts = [
            text for kind in ("altLabel", "hiddenLabel", "definition") for text in self._labels(concept, kind)
        ]
        if self._is_ontology:
            texts += [text for predicate in CLASS_WORDS for text in self._facts[predicate].get(concept, ())]
        return ", ".join(sorted({text.value for text in texts if self._distance(text) <= 2}))

    def attributions(self) -> Iterator[Attribution]:
        for scheme in self._of_type(f"{SKOS}ConceptScheme"):
            title, holder, licence, other_licence = (
                self._best(self._facts[predicate].get(scheme, []))
                for predicate in (f"{DC}title", f"{CC}attributionName", f"{CC}license", f"{DC}license")
            )
            if holder or licence or other_licence:
                text = ", ".join(filter(None, (title, holder, licence or other_licence)))
                yield Attribution(text, scheme if scheme.startswith(("http://", "https://")) else "")

    def _of_type(self, *kinds: str) -> list[str]:
        return sorted(each for each in self._facts[TYPE] if {*kinds} & {*self.values(each, TYPE)})

    def _links(self, upward: Iterable[str], downward: Iterable[str]) -> Links:
        """The links that either end states, by predicates that lead up or down."""
        links: Links = {}
        for predicate in upward:
            for lower in self._facts[predicate]:
                links.setdefault(lower, set()).update(self.values(lower, predicate))
        for predicate in downward:
            for upper in self._facts[predicate]:
                for lower in self.values(upper, predicate):
                    links.setdefault(lower, set()).add(upper)
        return links

    def _labels(self, concept: str, kind: str) -> list[Statement]:
        forms = self._facts[f"{XL}literalForm"]
        extended = [form for label in self.values(concept, XL + kind) for form in forms.get(label, ())]
        return self._facts[SKOS + kind].get(concept, []) + extended

    def _best(self, texts: list[Statement]) -> str:
        best = min(texts, key=lambda text: (self._distance(text), text.language, text.value), default=None)
        return " ".join(best.value.split()) if best else ""

    def _distance(self, text: Statement) -> int:
        return distance(text.language, self._language)


def _is_class(node: str) -> bool:
    """False for a restriction, which has no URI, and for the classes that hold everything."""
    return not node.startswith(("_:", OWL, RDFS))


def _name_in_uri(uri: str) -> str:
    """`Ice Cream` for `…#IceCream`. Empty where the URI ends in an id, such as `GO_0008150`."""
    name = re.split("[#/:]", uri)[-1]
    return "" if re.search(r"\d{3}", name) else re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).strip()
