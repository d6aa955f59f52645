"""The noun phrases that could name each group, with the features by which they are rated."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from dcproxy.contracts.given import Ids, Scores
from dcproxy.toolkit.method import Floats, Ints, kernel
from dcproxy.toolkit.wording import ADJECTIVE, GERUND, NOT_NOMINAL, NOUN, PROPER_NOUN, Wording
from dcproxy_plugins.namers.runs import Phrases, count_phrases, find_holders, shared_runs
from dcproxy_plugins.namers.weights import GOOD_NAME
from dcproxy_plugins.namers.words import Words

# A group keeps this many candidates, and one more for every so many of its hits.
_FEWEST_KEPT, _HITS_FOR_ONE_MORE = 3, 4
# A sign that this share of a phrase's occurrences or holders show is its rule.
_NEARLY_ALL = 0.8
# In a list of at least this many hits, a phrase that nearly all of them hold is a heading.
_LONG_LIST = 10
# The features that need vectors seldom add more than this to a phrase's log odds.
_MOST_TO_GAIN = 1.3

_FEATURES = np.dtype([(name, np.float32) for name in GOOD_NAME])
_WEIGHTS = np.array(list(GOOD_NAME.values()), np.float32)
_NameFeatures = Annotated[NDArray[Any], _FEATURES, 1]


@dataclass(frozen=True)
class Candidates:
    """A few phrases for each group."""

    phrases: Phrases
    features: _NameFeatures
    """Those of `GOOD_NAME`. The ones that need vectors or likenesses are still 0."""
    held: Ids
    """(candidates, hits) 2 where the hit's title holds it, and 1 where only its snippet does."""
    parts_held: Scores
    """(candidates, hits) The share of its own words that the hit holds."""


def rate(features: _NameFeatures, bonus: float = 0) -> Scores:
    """How likely each phrase is to make a good name. `bonus` adds to the log odds."""
    odds = features.view(np.float32).reshape(-1, len(_WEIGHTS)) @ _WEIGHTS + bonus
    ratings: Scores = 1 / (1 + np.exp(-odds))
    return ratings


def find_candidates(wording: Wording, words: Words, groups: Ids, least: float) -> Candidates:
    """`groups` is (hits,), with -1 for a hit in none. `least` is the rating that a phrase needs."""
    tokens, order = wording.tokens, groups.argsort(kind="stable")
    runs, spread, copied = shared_runs(wording)
    written = np.frombuffer(tokens.text.encode("utf-32-le", "replace"), np.int32)
    hits = order[groups[order] >= 0]
    phrases = count_phrases(runs, len(spread), copied, written, words, tokens.bounds, hits, groups)
    sizes = np.bincount(groups + 1)[1:]
    titled = np.bincount(groups + 1, tokens.bounds[1::2] > tokens.bounds[:-1:2])[1:] / np.maximum(sizes, 1)
    most_spread = _NEARLY_ALL * len(groups) if len(groups) >= _LONG_LIST else np.inf
    whole, features = _describe(phrases, words, spread, most_spread, sizes, titled)

    hopeful = (rate(features, _MOST_TO_GAIN) >= least).nonzero()[0]
    of_group, ratings = phrases["group"][whole[hopeful]], rate(features)[hopeful]
    order = np.lexsort((-ratings / (1 - ratings) * phrases["holders"][whole[hopeful]] ** 2, of_group))
    ranks = np.arange(len(order)) - of_group.searchsorted(of_group)
    best = hopeful[order[ranks < _FEWEST_KEPT + sizes[of_group] // _HITS_FOR_ONE_MORE]]
    phrases = phrases.take(whole[best])
    held = find_holders(phrases, words, runs, len(spread), wording.texts, len(groups))
    return Candidates(phrases, features.take(best), *held)


@kernel
def _describe(
    phrases: Phrases, words: Words, spread: Ints, most_spread: float, sizes: Ints, titled: Floats
) -> tuple[Ints, _NameFeatures]:
    """The places of the whole noun phrases that say something, and their features.

    `sizes` are those of the groups, and `titled` the share of each group's hits that have a title.
    """
    whole, features, count = np.empty(len(phrases), np.int32), np.zeros(len(phrases), _FEATURES), 0
    for number, phrase in enumerate(phrases):
        holders, occurrences = phrase.holders, phrase.occurrences
        # Words of standing text count only if they also occur in several other places.
        if phrase.fresh < min(max(holders, 2), 3) or spread[phrase.run] >= most_spread:
            continue
        first, last, length = words[phrase.first], words[phrase.last], phrase.last - phrase.first + 1
        says = unusual = with_query = lower_case = False
        for at in range(phrase.first, phrase.last + 1):
            says |= words[at].own
            unusual |= words[at].own & ~words[at].common
            with_query |= words[at].asked
            lower_case |= ~(words[at].function | words[at].capital)
        # The query and a number can make a name, as in Fahrenheit 451.
        says |= (length == 2) & first.asked & last.number & ~last.asked
        single, classes, everyday = length == 1, last.classes, ~(unusual | first.german)
        continued, closed = phrase.continued / holders, phrase.closed / occurrences

        name_beside = max(phrase.name_before, phrase.name_after) / occurrences
        part = (continued >= _NEARLY_ALL) & (name_beside >= 0.5)
        part |= (continued >= 1) & (phrase.opened == 0) & (first.classes == PROPER_NOUN)
        # A word that leads into one phrase, or a joined adjective such as large-scale, waits for a noun.
        leads_on = (continued >= _NEARLY_ALL) | last.glued & (2 * phrase.lower > occurrences)
        part |= (closed < 1 - _NEARLY_ALL) & leads_on
        # A known word that only ever leads into names, as North and James do, or into German nouns.
        part |= (phrase.name_after / occurrences >= _NEARLY_ALL) & ((classes > 0) | first.german)

        cut = 3 * max(phrase.cut_before, phrase.cut_after) > 2 * occurrences
        cut |= (last.vague | last.number) & (phrase.numbered / occurrences >= _NEARLY_ALL)
        cut |= phrase.measure / occurrences >= _NEARLY_ALL
        # With a capital, an adjective or a verb may be a name, as Swift is, but then it also stands alone.
        cut |= single & (classes & (ADJECTIVE | NOT_NOMINAL) > 0) & (phrase.named == 0) & (closed < 0.5)

        second = words[phrase.first + 1]
        clause = length > 2 and second.third_person and not words[phrase.first + 2].function
        if not first.english:  # Here nothing keeps a verb out of a long run.
            linked = (length == 3) & second.function & ~first.german
            clause |= (length > 2) & lower_case & ~(linked | first.unspaced)
            clause |= ~single & first.common & first.opens
        if not says or part or cut or clause or (everyday and not first.english):
            continue

        whole[count], found, count = number, features[count], count + 1
        proper = phrase.named / (phrase.named + phrase.lower + 0.25)
        found.constant = 1
        found.share = np.sqrt(holders / sizes[phrase.group])
        found.holders = np.log(min(holders, 12))
        found.exclusive = holders / (spread[phrase.run] + 0.5)
        found.not_in_titles = titled[phrase.group] * (1 - phrase.in_titles / holders)
        found.repeated = np.log(min(occurrences / holders, 3))
        found.closed, found.continued, found.several_words = closed, continued, not single
        found.with_query, found.proper, found.everyday = with_query, proper, everyday
        found.plain_noun = single & (classes & NOUN > 0) & (proper < 0.5)
        found.by_chance = single & (holders == 2) & (classes > 0)
        found.doubtful_noun = (classes & (ADJECTIVE | GERUND | NOT_NOMINAL) > 0) * (1 - proper)
        found.vague_end = first.vague | last.vague
    return whole[:count], features[:count]
