"""Finds the names that could stand over some documents, and how well each fits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dcproxy.building.learning.general_names import GeneralNames
from dcproxy.building.learning.phrases import Phrases, singular
from dcproxy.building.learning.points import has_vectors
from dcproxy.classify.reading import Reading
from dcproxy.contracts.answer import Hit
from dcproxy.contracts.given import Ids, Mask, Scores
from dcproxy.text.names import name_key
from dcproxy.text.vectors import unit

LONGEST_NAME = 48
_CANDIDATES, _ALTERNATIVES = 30, 6
_PRECISION_POWER, _SEVERAL_WORDS = 0.6, 1.4
# The cosine of a phrase's vector with that of documents that it has nothing to do with.
_UNRELATED = 0.15
# The usual aptness of a good name, which stands in where there are no vectors.
_UNJUDGED = 0.7
# The least aptness of a general name.
_SUITING = 0.3
# A phrase of this worth is preferred to a general name.
_OWN_NAME = 0.25
# A name of one phrase, and one of two, needs no further phrase once this share of the documents hold it.
_ENOUGH = (0.6, 0.45)
# A further phrase must add this share of the documents, and this much of the first one's worth.
_LEAST_GAIN, _LEAST_WORTH = 0.08, 0.27
# A phrase names a group of topics if this share of each holds it.
_THROUGHOUT = 0.4
_WORD = re.compile(r"\w[\w+#]*")
_STEM = 5


@dataclass(frozen=True)
class Name:
    parts: tuple[str, ...]
    fit: float
    """The share of the documents that it is known to cover."""
    worth: float = 0
    """How good a name it is: how telling its phrases are, and how near their meaning."""

    def __str__(self) -> str:
        """`A, B & C`, with signs that serve in any language."""
        *first, last = self.parts
        return f"{', '.join(first)} & {last}" if first else last


@dataclass(frozen=True)
class _Candidate:
    text: str
    holders: Mask
    """(members,)"""
    worth: float


class Naming:
    def __init__(self, reading: Reading, phrases: Phrases, general: GeneralNames | None) -> None:
        self._phrases, self.general, self._encoder = phrases, general, reading.model.encoder
        vectors = unit(reading.terms.vectors)
        self._vectors = vectors - vectors.mean(axis=0) if has_vectors(reading) else None

    def names(self, members: Ids) -> Iterator[Name]:
        """For a topic without subtopics, the best first. It may be that none fits well."""
        candidates = self._candidates(members)
        for number, first in enumerate(candidates[:_ALTERNATIVES]):
            name = _completed(first, candidates[number + 1 :])
            diffuse = not number and first.holders.mean() < 0.5 and first.worth < _OWN_NAME
            if diffuse and self.general and (general := self.general.name(members)):
                yield Name((general,), 1, first.worth)
            yield name

    def best(self, members: Ids) -> Name:
        """Its fit is 0 if the documents hold no phrase."""
        return next(self.names(members), Name(("",), 0))

    def suits(self, name: str, members: Ids) -> bool:
        """Whether the name's meaning is near that of the documents."""
        return bool(self._aptness([name], members)[0] >= _SUITING)

    def shared_name(self, parts: Sequence[Ids]) -> str:
        """The best phrase of these clusters together, if it runs through each of them."""
        cuts = np.cumsum([len(each) for each in parts])[:-1]
        for best in self._candidates(np.concatenate(parts))[:1]:
            if all(each.mean() >= _THROUGHOUT for each in np.split(best.holders, cuts)):
                return best.text
        return ""

    def _candidates(self, members: Ids) -> list[_Candidate]:
        """The best first."""
        phrases = self._phrases
        counts = phrases.held[members].sum(axis=0)
        looks = phrases.forms * np.where(phrases.lengths > 1, _SEVERAL_WORDS, 1)
        held = np.flatnonzero(counts * looks)
        rough = _telling(counts[held], len(members), phrases.spread[held]) * looks[held]
        best = held[np.argsort(-rough, kind="stable")[:_CANDIDATES]].tolist()
        texts, found = [phrases.label(each) for each in best], []
        for phrase, text, aptness in zip(best, texts, self._aptness(texts, members), strict=True):
            holders = phrases.holders(phrase)
            wide = _telling(holders[members].sum(), len(members), holders.sum())
            exact = _telling(counts[phrase], len(members), phrases.spread[phrase])
            # A word such as C# has a poor vector, so being in nearly all titles makes up for low aptness.
            worth = float(np.sqrt(wide * exact) * looks[phrase] * max(aptness, _UNJUDGED * exact**2))
            if len(text) <= LONGEST_NAME:
                found.append(_Candidate(text, holders[members] > 0, worth))
        return sorted(found, key=lambda each: -each.worth)

    def _aptness(self, texts: list[str], members: Ids) -> Scores:
        """(texts,) How near each one's meaning is to that of the documents, where there are vectors."""
        if self._vectors is None or not texts:
            return np.full(len(texts), _UNJUDGED)
        vectors = unit(self._encoder.encode([Hit("", text) for text in texts]).vectors)
        cosines: Scores = vectors @ unit(self._vectors[members].sum(axis=0, keepdims=True))[0]
        return (cosines + _UNRELATED).clip(0.1, 1)


def _telling(count: Scores, size: int, spread: Scores) -> Scores:
    """(a phrase's share of the documents) × (their share of all that hold it)^0.6."""
    rated: Scores = count / size * (count / (spread + 1)) ** _PRECISION_POWER
    return rated


def _completed(first: _Candidate, others: list[_Candidate]) -> Name:
    """With up to two more phrases, for the documents that the first leaves out."""
    name, holders = Name((first.text,), float(first.holders.mean()), first.worth), first.holders
    for enough in _ENOUGH:
        best, most = None, _LEAST_WORTH * first.worth
        for each in others if name.fit < enough else ():
            gain = (each.holders & ~holders).mean()
            worth = each.worth * gain / each.holders.mean()
            if gain >= _LEAST_GAIN and worth > most and can_join(name.parts, each.text):
                best, most = each, worth
        if best:
            holders = holders | best.holders
            name = Name((*name.parts, best.text), float(holders.mean()), name.worth + most)
    return name


def can_join(parts: Sequence[str], other: str) -> bool:
    """Whether the name stays short, and says no word twice."""
    starts = {word[:_STEM] for part in parts for word in meaning(part)}
    inside = any(
        name_key(one) in name_key(two) for part in parts for one, two in ((part, other), (other, part))
    )
    repeats = inside or any(word[:_STEM] in starts for word in meaning(other))
    return not repeats and len(str(Name((*parts, other), 0))) <= LONGEST_NAME


def meaning(name: str) -> frozenset[str]:
    """Equal for names that differ only in case, order or a plural s."""
    return frozenset(singular(name_key(word)) for word in _WORD.findall(name))
