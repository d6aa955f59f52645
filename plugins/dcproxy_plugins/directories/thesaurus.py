"""The concepts of a SKOS thesaurus: their labels, words and links."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from dcproxy.contracts.directory import Attribution
from dcproxy_plugins.directories.rdf import Statement

SKOS = "http://www.w3.org/2004/02/skos/core#"
XL = "http://www.w3.org/2008/05/skos-xl#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
DC = "http://purl.org/dc/terms/"
CC = "http://creativecommons.org/ns#"


class Thesaurus:
    """The statements about concepts, as seen in one language."""

    def __init__(self, given: Iterable[Statement], language: str) -> None:
        self._language = language
        self._facts: dict[str, dict[str, list[Statement]]] = defaultdict(lambda: defaultdict(list))
        for statement in given:
            if statement.predicate.startswith((SKOS, XL, TYPE, LABEL, DEPRECATED, DC, CC)):
                self._facts[statement.predicate][statement.subject].append(statement)

    def values(self, subject: str, predicate: str) -> list[str]:
        return [statement.value for statement in self._facts[predicate].get(subject, ())]

    def concepts(self) -> list[str]:
        linked = {node for link in self._links() for node in link}
        return sorted(linked.union(self._of_type(f"{SKOS}Concept")))

    def retired(self) -> set[str]:
        """The deprecated concepts, except those that a current one still hangs from."""
        deprecated = {
            each for each in self._facts[DEPRECATED] if {"true", "1"} & {*self.values(each, DEPRECATED)}
        }
        return deprecated - {parent for child, parent in self._links() if child not in deprecated}

    def parents(self, kept: Iterable[str]) -> dict[str, set[str]]:
        parents: dict[str, set[str]] = {concept: set() for concept in kept}
        for child, parent in self._links():
            if child in parents and parent in parents:
                parents[child].add(parent)
        return parents

    def name(self, concept: str) -> str:
        """The preferred label, without the notation that some thesauri put before it."""
        name = self._best(self._labels(concept, "prefLabel") or self._facts[LABEL].get(concept, []))
        code, _, rest = name.partition(" ")
        return rest if rest and code in self.values(concept, f"{SKOS}notation") else name

    def words(self, concept: str) -> str:
        texts = (
            text for kind in ("altLabel", "hiddenLabel", "definition") for text in self._labels(concept, kind)
        )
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

    def _of_type(self, kind: str) -> list[str]:
        return sorted(subject for subject in self._facts[TYPE] if kind in self.values(subject, TYPE))

    def _links(self) -> Iterator[tuple[str, str]]:
        """Each child and its parent, whichever of them states the link."""
        for group in self._facts[f"{SKOS}broader"].values():
            yield from ((link.subject, link.value) for link in group)
        for group in self._facts[f"{SKOS}narrower"].values():
            yield from ((link.value, link.subject) for link in group)

    def _labels(self, concept: str, kind: str) -> list[Statement]:
        forms = self._facts[f"{XL}literalForm"]
        extended = [form for label in self.values(concept, XL + kind) for form in forms.get(label, ())]
        return self._facts[SKOS + kind].get(concept, []) + extended

    def _best(self, texts: list[Statement]) -> str:
        best = min(texts, key=lambda text: (self._distance(text), text.language, text.value), default=None)
        return " ".join(best.value.split()) if best else ""

    def _distance(self, text: Statement) -> int:
        """0 for the wanted tag, 1 for its language, 2 for none, 3 for English, 4 for the rest."""
        main = text.language.partition("-")[0]
        tests = [text.language == self._language, main == self._language.partition("-")[0], not main]
        return [*tests, main == "en", True].index(True)
