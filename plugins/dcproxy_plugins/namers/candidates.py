"""The phrases that could name each group, rated by how its hits hold them."""

from dataclasses import dataclass

import numpy as np

from dcproxy.contracts.given import Ids, Mask, Scores
from dcproxy.toolkit.method import ByteRows, Floats, IntRows, Ints, kernel
from dcproxy.toolkit.wording import CAPITAL, GLUED, LANGUAGES, NUMBER, OPENS, UNSPACED, Bytes, Wording
from dcproxy_plugins.namers.runs import shared_runs
from dcproxy_plugins.namers.traits import (
    ADJECTIVE,
    ASKED,
    COMMON,
    FILLER,
    FUNCTION,
    PARTICIPLE,
    TELLING,
    VAGUE,
    word_classes,
    word_ranks,
)

# The columns of the table of counts, which has a row for each phrase in each group.
_GROUP, _LENGTH = 0, 1
_FIRST = 2  # The first word of an occurrence in the group's commonest spelling.
_HOLDERS = 3  # The hits of the group that hold it.
_IN_TITLES = 4  # Those that hold it in their title.
_OCCURRENCES = 5
_WHOLE = 6  # The occurrences that are not cut out of a joined word, as Fi is of Wi-Fi.
_OPENED = 7  # Those that follow punctuation or a function word.
_CLOSED = 8  # Those that come before one, or a number. An adjective or the start of a name seldom does.
_CONTINUED = 9  # The most holders of a phrase that is one word longer.
_COLUMNS = 10

_SHARE_POWER, _PRECISION_POWER = 1.3, 0.4
_SHORTEST_STEM = 5
# A title's spelling of a phrase counts this many times.
_TITLE_VOTES = 3
_ENGLISH, _GERMAN = LANGUAGES.index("en"), LANGUAGES.index("de")


@dataclass(frozen=True)
class Candidates:
    """A few phrases for each group."""

    groups: Ids
    firsts: Ids
    """The first word of the phrase, where it has the group's commonest spelling."""
    lasts: Ids
    ratings: Scores
    holders: Mask
    """(candidates, hits) The hits of its group that hold it, alone or inside a longer word."""


class PhraseFinder:
    """Reads one list, and can then be asked for any grouping of it."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._runs, self._spread = shared_runs(wording)
        self.ranks = word_ranks(wording, self._runs[0])
        self._written = np.frombuffer(wording.tokens.text.encode("utf-32-le", "replace"), np.int32)

    def best(self, groups: Ids, limit: int) -> Candidates:
        """`groups` is (hits,), with -1 for a hit in none."""
        wording, tokens, runs, ranks = self._wording, self._wording.tokens, self._runs, self.ranks
        order = np.argsort(groups, kind="stable")
        table = _count(
            runs,
            len(self._spread),
            self._written,
            tokens.starts,
            tokens.ends,
            tokens.flags,
            ranks,
            tokens.bounds,
            order[groups[order] >= 0],
            groups,
        )
        sizes = np.bincount(groups + 1)[1:]
        titled = np.bincount(groups + 1, np.diff(tokens.bounds)[::2] > 0)[1:] / sizes
        languages = wording.languages[wording.texts[table[:, _FIRST]] >> 1]
        classes = word_classes(wording, table[:, _FIRST] + table[:, _LENGTH] - 1)
        ratings = _rate(table, runs, self._spread, tokens.flags, ranks, languages, classes, sizes, titled)
        order = np.lexsort((-ratings, table[:, _GROUP]))
        places = np.arange(len(order)) - table[:, _GROUP].searchsorted(table[order, _GROUP])
        best = order[(places < limit) & (ratings[order] > 0)]
        table, words = table[best], (tokens.starts, tokens.ends, tokens.bounds)
        holders = _holders(table, runs, tokens.letters, *words, groups).view(np.bool)
        ratings = ratings[best] * (holders.sum(axis=1) / table[:, _HOLDERS])
        return Candidates(
            table[:, _GROUP], table[:, _FIRST], table[:, _FIRST] + table[:, _LENGTH] - 1, ratings, holders
        )


@kernel
def _count(
    runs: IntRows,
    numbers: int,
    written: Ints,
    starts: Ints,
    ends: Ints,
    flags: Bytes,
    ranks: Bytes,
    bounds: Ints,
    hits: Ints,
    groups: Ints,
) -> IntRows:
    """The counts of the phrases that two hits of a group hold. `hits` come group by group.

    A phrase has no punctuation inside, and no function word or furniture at either end. Its spellings, as
    `written`, collect votes in 32 slots by their hash. A closed one counts twice: religion, not religious.
    """
    most, rows, group_start = np.count_nonzero(runs), 0, 0
    table, row_of = np.zeros((most, _COLUMNS), np.int32), np.full(numbers, -1, np.int32)
    latest, lead = np.full(most, -1, np.int32), np.zeros(most, np.int32)
    votes = np.zeros((most, 32), np.uint16)
    for number, hit in enumerate(hits):
        for word in range(bounds[2 * hit], bounds[2 * hit + 2]):
            spelling, read = np.uint64(0), starts[word]
            for extra in range(len(runs) if ranks[word] > FUNCTION else 0):
                last, run = word + extra, runs[extra, word]
                if not run or (extra and flags[last] & OPENS):
                    break
                for code in written[read : ends[last]]:
                    spelling = (spelling + np.uint64(code)) * np.uint64(0x9E3779B97F4A7C15)
                read = ends[last]
                if ranks[last] <= FUNCTION:
                    continue
                if row_of[run] < group_start:
                    row_of[run], table[rows, _GROUP], table[rows, _LENGTH] = rows, groups[hit], extra + 1
                    rows += 1
                row, after = row_of[run], flags[last + 1] if last + 1 < len(flags) else OPENS
                if latest[row] != hit:
                    latest[row] = hit
                    table[row, _HOLDERS] += 1
                    table[row, _IN_TITLES] += word < bounds[2 * hit + 1]
                table[row, _OCCURRENCES] += 1
                table[row, _WHOLE] += not (flags[word] | after) & GLUED
                table[row, _OPENED] += flags[word] & OPENS != 0 or ranks[word - 1] == FUNCTION
                closed = after & (OPENS | NUMBER) != 0 or ranks[last + 1] == FUNCTION
                table[row, _CLOSED] += closed
                slot = np.int32(spelling >> np.uint64(59))
                before = votes[row, lead[row]]
                votes[row, slot] += (_TITLE_VOTES if word < bounds[2 * hit + 1] else 1) * (1 + closed)
                if not before or (slot != lead[row] and votes[row, slot] > before):
                    table[row, _FIRST], lead[row] = word, slot
        if number + 1 == len(hits) or groups[hits[number + 1]] != groups[hit]:
            for row in range(group_start, rows):
                word, length = table[row, _FIRST], table[row, _LENGTH]
                for start in range(word, word + 2 if length > 1 else word):
                    part = row_of[runs[length - 2, start]]
                    if part >= group_start:
                        table[part, _CONTINUED] = max(table[part, _CONTINUED], table[row, _HOLDERS])
            group_start = rows
    return table[:rows][table[:rows, _HOLDERS] >= 2]


@kernel
def _rate(
    table: IntRows,
    runs: IntRows,
    spread: Ints,
    flags: Bytes,
    ranks: Bytes,
    languages: Ints,
    classes: Bytes,
    sizes: Ints,
    titled: Floats,
) -> Floats:
    """(its share of the group)^1.3 × (the group's share of its holders)^0.4 × how much it looks like a name.

    `titled` is the share of each group's hits that have a title. `classes` are those of the last words.
    """
    ratings = np.zeros(len(table), np.float32)
    for row, counts in enumerate(table):
        first, length, holders, occurrences = (
            counts[_FIRST],
            counts[_LENGTH],
            counts[_HOLDERS],
            counts[_OCCURRENCES],
        )
        last, size, english = first + length - 1, sizes[counts[_GROUP]], languages[row] == _ENGLISH
        best, linked = ranks[first : last + 1].max(), ranks[first : last + 1].min() == FUNCTION
        numbered = length == 2 and flags[last] & NUMBER != 0 and ranks[last] != ASKED
        if numbered and ranks[first] == ASKED and flags[first] & CAPITAL:
            best = TELLING  # Fahrenheit 451
        german, noun = languages[row] == _GERMAN, flags[last] & (CAPITAL | NUMBER) != 0
        if best == COMMON and german and noun and not flags[last] & OPENS:
            best = TELLING  # Das Recht, not recht gut. German writes every noun with a capital.
        continued = counts[_CONTINUED] >= 0.75 * holders
        # A lone letter at the end is an initial, as in "James M", unless nothing follows it, as in "OS X".
        initial = ranks[last] == FILLER and not flags[last] & (NUMBER | UNSPACED) and counts[_CONTINUED] > 1
        cut = 3 * counts[_WHOLE] < occurrences
        # A number adds nothing to a vague word: "Chapter 2", "April 10".
        lone = np.count_nonzero(ranks[first : last + 1] >= ASKED) == 1
        weak = lone and (best == VAGUE or (best == COMMON and not english))
        # "Economic" and "Soziale" leave a reader waiting for the noun that always follows them.
        adjective = classes[row] == ADJECTIVE and occurrences > 3 and 6 * counts[_CLOSED] < occurrences
        if best < VAGUE or weak or initial or adjective or (continued and cut):
            continue
        rating = (holders / size) ** _SHARE_POWER * (
            holders / (spread[runs[length - 1, first]] + 0.5)
        ) ** _PRECISION_POWER
        # Everyday words name a group only if its titles keep saying them: "need a visa".
        if best != TELLING:
            rating *= counts[_IN_TITLES] / size * (0.7 if length > 1 else 0.4)
        if length > 1:
            rating *= 1 if linked and not flags[last] & CAPITAL else 1.2
            for edge in range(first, last + 1, length - 1):
                if ranks[edge] == COMMON and not (english and flags[edge] & CAPITAL):
                    rating *= 0.65 if english else 0.3
                if linked and ranks[edge] == ASKED and not (english and flags[edge] & CAPITAL):
                    rating *= 0.7  # "limit" says as much as "limit on my visa".
        if german and not noun:
            rating *= 0.4
        # A text repeats what it is about, and says it in its title.
        rating *= min(occurrences / holders, 3) ** 0.4
        rating *= 1 - 0.6 * titled[counts[_GROUP]] * (1 - np.sqrt(counts[_IN_TITLES] / holders))
        if (
            not counts[_IN_TITLES] and not english
        ):  # No vector tells such a word from a blurb's stock phrases.
            rating *= 1 - 0.6 * titled[counts[_GROUP]]
        # The signs of a fragment.
        if classes[row] == PARTICIPLE:
            rating *= 0.4
        rating *= (0.6 if continued else 1) * (0.3 if cut else 1)
        rating *= 0.3 + 0.7 * min((2 * counts[_CLOSED] + 0.5) / (occurrences + 0.5), 1)
        ratings[row] = rating * (0.75 + 0.25 * min((2 * counts[_OPENED] + 0.5) / (occurrences + 0.5), 1))
    return ratings


@kernel
def _holders(
    table: IntRows, runs: IntRows, letters: Ints, starts: Ints, ends: Ints, bounds: Ints, groups: Ints
) -> ByteRows:
    """(phrases, hits) A single word is also sought, less its ending, in longer ones: Recht in Zivilrecht."""
    held = np.zeros((len(table), len(groups)), np.int8)
    for row, counts in enumerate(table):
        first, own = counts[_FIRST], runs[counts[_LENGTH] - 1]
        stem, size = starts[first], ends[first] - starts[first]
        size = max(size - 2, _SHORTEST_STEM) if size >= _SHORTEST_STEM and counts[_LENGTH] == 1 else 0
        for hit in np.flatnonzero(groups == counts[_GROUP]):
            for word in range(bounds[2 * hit], bounds[2 * hit + 2]):
                found, spare = own[word] == own[first], ends[word] - starts[word] - size
                for offset in range(spare + 1 if size else 0):
                    place = 0
                    while place < size and letters[starts[word] + offset + place] == letters[stem + place]:
                        place += 1
                    found |= place == size
                if found:
                    held[row, hit] = 1
                    break
    return held
