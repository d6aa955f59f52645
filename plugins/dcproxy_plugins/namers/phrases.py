"""The default namer."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from pydantic import Field

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.given import Ids, Mask, Reading, Scores, Vectors
from dcproxy.contracts.method import Namer
from dcproxy.contracts.plugin import Options
from dcproxy.toolkit.method import unit, unit_without
from dcproxy.toolkit.wording import Wording, read_likeness, read_wording, stem
from dcproxy_plugins.namers.candidates import Candidates, find_candidates, rate
from dcproxy_plugins.namers.spelling import Speller
from dcproxy_plugins.namers.weights import BELONGS
from dcproxy_plugins.namers.words import Word, Words, read_words

# A hit joins a topic if it is this likely to belong there. One that lacks the phrase must be likelier.
_LEAST_BELONGING, _LEAST_FOLLOWING = 0.5, 0.7
# Two words are synonyms above this cosine.
_SYNONYMOUS = 0.8
# The usual cosine of a phrase's vector and its group's, and the usual length of a word's vector.
_USUAL_COSINE, _USUAL_LENGTH = 0.35, 10
# Near copies are far more alike than this, but say no more.
_MOST_LIKENESS = 4
# In choosing among names, a hit that lacks the phrase counts for this much.
_FOLLOWER_WORTH = 0.5
# A candidate with a smaller share of its holders still unnamed is a second name for the same hits.
_LEAST_FREE = 0.6
# A shorter word is not sought inside compounds.
_SHORTEST_PART = 5


class PhraseOptions(Options):
    least_share: float = Field(0.35, gt=0, le=1)
    """The share of a topic's hits that must hold its phrase. A group's outliers are left out to keep it."""
    least_rating: float = Field(0.75, ge=0)
    """How likely a phrase must be to make a good name. Higher: fewer, better names, and more in `other`."""


class Phrases(Namer):
    """Names hits by a noun phrase that many of their group hold, and few others."""

    name = "phrases"
    options_model = PhraseOptions
    options: PhraseOptions

    def names(self, reading: Reading, groups: Sequence[Ids]) -> list[str]:
        hits, wording = reading.search.hits, reading.once(read_wording)
        names, group_of = [""] * len(hits), np.full(len(hits), -1)
        if not groups or not len(wording.texts):
            return names
        group_of[np.concatenate(groups)] = np.arange(len(groups)).repeat(list(map(len, groups)))
        words = read_words(wording)
        found = find_candidates(wording, words, group_of, self.options.least_rating)
        if not len(found.phrases):
            return names

        members, speller = found.phrases["group"][:, None] == group_of, Speller(wording, words)
        _seek_in_compounds(wording, words, found, members)
        vectors = self._vectors(wording, words, found)
        found.features["no_grammar"] = ~speller.has_grammar[words["language"][found.phrases["first"]]]
        ratings, belonging = _rate(reading, found, members, vectors)
        least = np.where(found.held > 0, _LEAST_BELONGING, _LEAST_FOLLOWING)
        belonging *= (belonging >= least) & (ratings >= self.options.least_rating)[:, None]

        topics, free = _Topics(unit(vectors)), group_of >= 0
        for each, taken in self._choices(found, ratings, belonging * members, free):
            place = slice(found.phrases["first"][each], found.phrases["last"][each] + 1)
            span, proper = list(map(Word._make, words[place].tolist())), found.features["proper"][each] > 0.5
            if name := speller.name(place.start, span, proper, [hits[hit] for hit in taken]):
                topics.add(each, span, wording.tokens.roots[place].tolist(), name)
                free[taken] = False
                for hit in taken:
                    names[hit] = topics.names[each]
        # A hit that its own group left without a name may hold another group's.
        if chosen := list(topics.names):
            offers = belonging[chosen] * free * (found.held[chosen] > 0)
            takers = np.flatnonzero(offers.any(axis=0))
            for hit, topic in zip(takers.tolist(), offers[:, takers].argmax(axis=0).tolist(), strict=True):
                names[hit] = topics.names[chosen[topic]]
        return names

    def _vectors(self, wording: Wording, words: Words, found: Candidates) -> Vectors:
        """Zero for a phrase in a language that the encoder does not cover."""
        firsts, lasts = found.phrases["first"], found.phrases["last"]
        encoder, covered = self.model.encoder, wording.covered[wording.texts[firsts] >> 1]
        if not covered.any():
            return np.zeros((len(covered), encoder.dimensions), np.float32)
        places = zip(words["start"][firsts].tolist(), words["end"][lasts].tolist(), strict=True)
        phrases = [Hit("", wording.tokens.text[start:end]) for start, end in places]
        vectors: Vectors = encoder.encode(phrases).vectors * covered[:, None]
        return vectors

    def _choices(
        self, found: Candidates, ratings: Scores, belonging: Scores, free: Mask
    ) -> Iterator[tuple[int, list[int]]]:
        """In turn, the candidate that would put the most `free` hits under a good name, and those hits.

        The caller changes `free`.
        """
        holding, untried = found.held > 0, np.ones(len(ratings), np.bool)
        gains = belonging * ratings[:, None] ** 2 * np.where(holding, 1, _FOLLOWER_WORTH)
        holders = ((belonging > 0) & holding).astype(np.float32)
        least = (_LEAST_FREE * holders.sum(axis=1)).clip(2)
        while (untried := untried & ((left := holders @ free) >= least)).any():
            each = int(((gains @ free) * untried).argmax())
            untried[each], hits = False, (belonging[each] * free).nonzero()[0]
            room = int(max((left[each] - 0.6) / self.options.least_share, left[each]))
            if len(hits) > room:  # The holders stay, and the likeliest of the others.
                hits = hits[np.argsort(-belonging[each, hits] - holding[each, hits], kind="stable")[:room]]
            yield each, hits.tolist()


class _Topics:
    """The chosen candidates' names. Those that mean the same get one name, and so become one topic."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._by_meaning: dict[frozenset[int], str] = {}
        self._single_words: list[int] = []
        self.names: dict[int, str] = {}

    def add(self, candidate: int, words: list[Word], roots: list[int], name: str) -> None:
        meaning = frozenset(compress(roots, [not (word.function or word.asked) for word in words]))
        # Only single words count as synonyms: "language teacher" is near "teacher", but narrower.
        if len(words) == 1:
            cosines = self._vectors[self._single_words] @ self._vectors[candidate]
            if len(cosines) and cosines.max() > _SYNONYMOUS:
                name = self.names[self._single_words[cosines.argmax()]]
            self._single_words.append(candidate)
        self.names[candidate] = self._by_meaning.setdefault(meaning, name)


def _seek_in_compounds(wording: Wording, words: Words, found: Candidates, members: Mask) -> None:
    """Change `found.held`: outside English, a hit with Zivilrecht holds Recht."""
    tokens, firsts = wording.tokens, found.phrases["first"]
    sizes = tokens.ends[firsts] - tokens.starts[firsts]
    sought = (firsts == found.phrases["last"]) & (sizes >= _SHORTEST_PART) & ~words["english"][firsts]
    if not sought.any():
        return
    texts = tokens.text.lower().split("\0")
    stems = [stem(tokens.spelling(word, word), _SHORTEST_PART) for word in firsts.tolist()]
    for each, hit in np.argwhere(members & sought[:, None] & (found.held == 0)).tolist():
        found.held[each, hit] = 2 if stems[each] in texts[2 * hit] else stems[each] in texts[2 * hit + 1]


def _rate(reading: Reading, found: Candidates, members: Mask, vectors: Vectors) -> tuple[Scores, Scores]:
    """(candidates,) How likely each is to be a good name, and (candidates, hits) each hit to belong there."""
    holds, likeness = found.held > 0, np.minimum(reading.once(read_likeness), _MOST_LIKENESS)
    np.fill_diagonal(likeness, 0)
    holders, features = (holds & members).astype(np.float32), found.features
    count, squares = holders.sum(axis=1), np.vecdot(vectors, vectors)
    alike = holders @ likeness / np.maximum(count[:, None] - holders, 1)
    features["share"] = np.sqrt(count / members.sum(axis=1))
    features["cohesion"] = np.vecdot(alike, holders) / count
    of_hits = {
        "holds": holds,
        "in_title": found.held > 1,
        "part": found.parts_held * ~holds,
        "likeness": alike,
        "lacks_proper_name": (features["proper"] > 0.5)[:, None] & ~holds,
        "other_group": ~members,
    }
    if (judged := squares > 0).any():
        hit_vectors = unit_without(reading.terms.vectors, reading.query_vector, 1)
        phrases = unit_without(vectors, reading.query_vector, 1)
        of_hits["meaning"] = (phrases @ hit_vectors.T - _USUAL_COSINE / 2) * judged[:, None]
        # How near the phrase is to its whole group, and not to the whole list.
        centres = unit(members.astype(np.float32) @ (hit_vectors - hit_vectors.mean(axis=0) / 2))
        features["apt"] = (np.vecdot(phrases, centres) - _USUAL_COSINE) * judged
        lengths = np.sqrt(squares / (found.phrases["last"] - found.phrases["first"] + 1))
        features["specific"] = np.minimum(np.log(np.maximum(lengths, 1) / _USUAL_LENGTH), 0.7) * judged
    odds = np.full(holds.shape, BELONGS["constant"], np.float32)
    for name, values in of_hits.items():
        odds += np.multiply(values, BELONGS[name], dtype=np.float32)
    return rate(features), 0.5 + 0.5 * np.tanh(odds / 2)
