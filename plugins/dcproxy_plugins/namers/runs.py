"""Finds the runs of words that several hits share."""

import secrets

import numpy as np

from dcproxy.toolkit.method import IntRows, Ints, kernel
from dcproxy.toolkit.wording import Hashes, Wording

MOST_WORDS = 4
# So many words in a row, in the snippets of so many hits, are a site's standing text.
_STANDING_WORDS, _STANDING_HITS = 8, 3
_SALT = secrets.randbits(62) | 1


def shared_runs(wording: Wording) -> tuple[IntRows, Ints]:
    """(MOST_WORDS, words) The number of the run of each length from each word, and how many hits hold each.

    The number is 0 for a run that only one hit holds, or that is standing text.
    """
    return _shared_runs(wording.tokens.roots, wording.texts, _SALT)


@kernel
def _shared_runs(roots: Hashes, texts: Ints, salt: int) -> tuple[IntRows, Ints]:
    """A run can be shared only if both its shorter runs are, so few long ones are looked at."""
    size, mask = len(roots), 1
    while mask < 2 * size:
        mask = 2 * mask + 1
    runs, spread = (
        np.zeros((_STANDING_WORDS, size + 1), np.int32),
        np.zeros(_STANDING_WORDS * size + 1, np.int32),
    )
    keys, latest = np.empty(len(spread), np.uint64), np.empty(len(spread), np.int32)
    slots, count = np.zeros(mask + 1, np.int32), 0
    for extra in range(_STANDING_WORDS):
        before = count  # A slot that holds a shorter run counts as empty.
        for word in range(size - extra):
            key = roots[word + extra]
            if extra:
                if (
                    not runs[extra - 1, word]
                    or not runs[extra - 1, word + 1]
                    or texts[word] != texts[word + extra]
                ):
                    continue
                key += np.uint64(runs[extra - 1, word])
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
    for word in range(size):
        if texts[word] & 1 and spread[runs[-1, word]] >= _STANDING_HITS:
            runs[:MOST_WORDS, word : word + _STANDING_WORDS] = 0
    return runs[:MOST_WORDS].copy(), spread[: count + 1]
