"""The words that tell a topic's documents from the rest."""

from collections import Counter

import numpy as np
from scipy import sparse

from dcproxy.contracts.given import Ids, Scores
from dcproxy.text.wording import Wording

_SPELLINGS_COMPARED = 50


class TypicalWords:
    """The sample's words, with their inflections counted together."""

    def __init__(self, wording: Wording) -> None:
        self._tokens = tokens = wording.tokens
        self._words = np.flatnonzero(wording.meaningful & (tokens.ends - tokens.starts > 1))
        roots, self._roots = np.unique(tokens.roots[self._words], return_inverse=True)
        self._documents = wording.texts[self._words] >> 1
        entries = np.ones(len(self._words)), (self._documents, self._roots)
        self._held = sparse.csr_array(entries, shape=(len(wording.languages), len(roots))).sign()
        self._spread = self._held.sum(axis=0)

    def of(self, members: Ids, limit: int) -> list[str]:
        """The best first, each in its commonest spelling among the members."""
        holders = self._held[members].sum(axis=0)
        ratings = rating(holders / len(members), (self._spread + 1) / (self._held.shape[0] + 2)) * (
            holders > 1
        )
        best = np.argsort(-ratings, kind="stable")[: min(limit, (ratings > 0).sum())]
        own = np.flatnonzero(np.isin(self._documents, members))
        roots = self._roots[own]
        return [self._spelling(self._words[own[roots == root][:_SPELLINGS_COMPARED]]) for root in best]

    def _spelling(self, words: Ids) -> str:
        return Counter(self._tokens.spelling(word, word) for word in words.tolist()).most_common(1)[0][0]


def rating(share: Scores, usual: Scores) -> Scores:
    """p ln(p / q), for a word that a share p of a topic's documents hold, and a share q of all."""
    rated: Scores = share * np.log(np.maximum(share, 1e-9) / usual)
    return rated
