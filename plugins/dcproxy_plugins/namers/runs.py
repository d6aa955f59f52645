"""Finds the runs of words that several hits share, and counts how each group holds them."""

import secrets
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dcproxy.toolkit.method import ByteRows, FloatRows, IntRows, Ints, kernel, record
from dcproxy.toolkit.wording import Bytes, Hashes, Wording
from dcproxy_plugins.namers.words import Words

MOST_WORDS = 5
# So many words in a row, in the snippets of so many hits, are standing text, such as a signature.
_STANDING_WORDS, _STANDING_HITS = 8, 3
# At a snippet's end, fewer words are: "Sent from my iPhone".
_CLOSING_WORDS = 4
_SALT = secrets.randbits(62) | 1
# A title's spelling of a phrase counts this many times.
_TITLE_VOTES = 3
_SPELLINGS = 32


class Phrase(NamedTuple):
    """How one group holds one run of words."""

    group: int
    run: int
    first: int  # The first word of an occurrence in the group's commonest spelling.
    last: int
    holders: int  # The hits of the group that hold it.
    in_titles: int  # Those that hold it in their title.
    fresh: int  # Those that hold it elsewhere than in a further copy of standing text.
    continued: int  # The most holders of a longer phrase that starts or ends with it.
    occurrences: int
    opened: int  # The occurrences that start a noun phrase.
    closed: int  # Those that end one.
    cut_before: int  # Those that a sign joins to the word before.
    cut_after: int
    name_before: int  # Those that continue a row of capitalised words.
    name_after: int
    measure: int  # Those that start with a short word after a number, as in 12 oz.
    numbered: int  # Those that a number follows.
    named: int  # Those that end as a proper name does.
    lower: int  # Those that end with a word in lower case.


PHRASE = record(Phrase)
Phrases = Annotated[NDArray[Any], PHRASE, 1]


def shared_runs(wording: Wording) -> tuple[IntRows, Ints, Bytes]:
    """(MOST_WORDS, words) The number of the run of each length from each word, or 0 if only one hit holds it.

    Also (numbers,) how many hits hold each run, and (words,) 1 in every copy of standing text but the first.
    """
    return _shared_runs(wording.tokens.roots, wording.texts, _SALT)


@kernel
def _shared_runs(roots: Hashes, texts: Ints, salt: int) -> tuple[IntRows, Ints, Bytes]:
    """A run can be shared only if both its shorter runs are, so few long ones are looked at."""
    size, mask = len(roots), 1
    while mask < 2 * size:
        mask = 2 * mask + 1
    runs = np.zeros((_STANDING_WORDS, size + 1), np.int32)
    spread = np.zeros(_STANDING_WORDS * size + 1, np.int32)
    keys, latest = np.empty(len(spread), np.uint64), np.empty(len(spread), np.int32)
    slots, count = np.zeros(mask + 1, np.int32), 0
    for extra in range(_STANDING_WORDS):
        before = count  # A slot that holds a shorter run counts as empty.
        for word in range(size - extra):
            key = roots[word + extra]
            if extra:
                shorter = runs[extra - 1, word]
                if not shorter or not runs[extra - 1, word + 1] or texts[word] != texts[word + extra]:
                    continue
                key += np.uint64(shorter)
            slot = np.int64(key) * salt >> 32 & mask
            while slots[slot] > before and keys[slots[slot]] != key:
                slot = (slot + 1) & mask
            if slots[slot] <= before:
                slots[slot] = count = count + 1
                keys[count], latest[count] = key, -1
            runs[extra, word] = run = slots[slot]
            spread[run] += latest[run] != texts[word] >> 1
            latest[run] = texts[word] >> 1
        for word in range(size):
            if spread[runs[extra, word]] < 2:
                runs[extra, word] = 0
    copied, seen = np.zeros(size, np.uint8), np.zeros(count + 1, np.uint8)
    for word in range(size):
        closing = word + _CLOSING_WORDS >= size or texts[word + _CLOSING_WORDS] != texts[word]
        length = _CLOSING_WORDS if closing else _STANDING_WORDS
        run = runs[length - 1, word]
        if texts[word] & 1 and spread[run] >= _STANDING_HITS:
            for each in range(word, word + length):
                copied[each] |= seen[run]
            seen[run] = 1
    return runs[:MOST_WORDS], spread[: count + 1], copied


@kernel
def count_phrases(
    runs: IntRows,
    numbers: int,
    copied: Bytes,
    written: Ints,
    words: Words,
    bounds: Ints,
    hits: Ints,
    groups: Ints,
) -> Phrases:
    """The runs that could be names. `hits` come group by group.

    A phrase's spellings, as `written`, collect votes in a few slots by their hash.
    """
    most, rows, group_start = len(runs) * len(words), 0, 0
    phrases, blank, row_of = np.empty(most, PHRASE), np.zeros(1, PHRASE), np.zeros(numbers, np.int32)
    latest, lead = np.empty(most, np.int32), np.empty(most, np.int32)
    votes = np.empty((most, _SPELLINGS), np.int32)
    for number, hit in enumerate(hits):
        for at in range(bounds[2 * hit], bounds[2 * hit + 2]):
            first, before, in_title = words[at], words[at - 1], at < bounds[2 * hit + 1]
            spelling, read = np.uint64(0), first.start
            for extra in range(len(runs) if first.begins else 0):
                run = runs[extra, at]
                if not run or (extra and (words[at + extra].opens or not words[at + extra].inside)):
                    break
                last, after = words[at + extra], words[at + extra + 1]
                for place in range(read, last.end):
                    spelling = (spelling + np.uint64(written[place])) * np.uint64(0x9E3779B97F4A7C15)
                read = last.end
                if not last.ends:
                    continue
                if row_of[run] <= group_start:  # Rows count from 1.
                    row_of[run] = rows = rows + 1
                    phrases[rows], latest[rows], lead[rows] = blank[0], -1, 0
                    for each in range(_SPELLINGS):
                        votes[rows, each] = 0
                row = row_of[run]
                phrase = phrases[row]
                if latest[row] != hit:
                    latest[row], phrase.group, phrase.run = hit, groups[hit], run
                    phrase.holders += 1
                    phrase.in_titles += in_title
                    phrase.fresh += not copied[at]
                closed = after.vague | ~after.joins
                phrase.occurrences += 1
                phrase.opened += ~first.joins
                phrase.closed += closed
                phrase.cut_before += first.glued
                phrase.cut_after += after.glued
                phrase.name_before += first.joins & first.capital & before.capital
                phrase.name_after += ~closed & after.capital & last.capital
                phrase.measure += before.number & ~first.opens & (first.end - first.start <= 2)
                phrase.numbered += after.number & ~after.opens
                phrase.named += last.named | last.number & words[at + extra - 1].capital
                phrase.lower += ~(last.capital | last.number)
                slot, leading = np.int64(spelling >> np.uint64(59)), votes[row, lead[row]]
                votes[row, slot] += (_TITLE_VOTES if in_title else 1) * (1 + closed)
                if not leading or (slot != lead[row] and votes[row, slot] > leading):
                    phrase.first, phrase.last, lead[row] = at, at + extra, slot
        if number + 1 == len(hits) or groups[hits[number + 1]] != groups[hit]:
            for row in range(group_start + 1, rows + 1):
                phrase = phrases[row]
                for extra in range(phrase.last - phrase.first):
                    for part in (row_of[runs[extra, phrase.first]], row_of[runs[extra, phrase.last - extra]]):
                        if part > group_start:
                            phrases[part].continued = max(phrases[part].continued, phrase.holders)
            group_start = rows
    return phrases[1 : rows + 1]


@kernel
def find_holders(
    phrases: Phrases, words: Words, runs: IntRows, numbers: int, texts: Ints, hits: int
) -> tuple[ByteRows, FloatRows]:
    """(phrases, hits) `Candidates.held` and `Candidates.parts_held`."""
    row_of, rows = np.zeros(numbers, np.int32), 0
    for phrase in phrases:
        row_of[phrase.run] = rows = rows + 1
        for at in range(phrase.first, phrase.last + 1):
            row_of[runs[0, at]] = rows = rows + 1
    by_run = np.zeros((rows + 1, hits), np.int8)
    for at, text in enumerate(texts):
        for extra in range(len(runs)):
            row = row_of[runs[extra, at]]
            by_run[row, text >> 1] = max(by_run[row, text >> 1], 2 - (text & 1))
            if not runs[extra, at]:
                break
    held, parts = np.zeros((len(phrases), hits), np.int8), np.zeros((len(phrases), hits), np.float32)
    for number, phrase in enumerate(phrases):
        own = 0
        for at in range(phrase.first, phrase.last + 1):
            own += words[at].own
            for hit in range(hits if words[at].own else 0):
                parts[number, hit] += by_run[row_of[runs[0, at]], hit] > 0
        for hit in range(hits):
            held[number, hit] = by_run[row_of[phrase.run], hit]
            parts[number, hit] /= max(own, 1)
    return held, parts
