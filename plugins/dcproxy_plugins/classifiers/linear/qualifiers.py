"""Finds the words of a name that only qualify it, as `Wallet` does in `Wallet Chains`.

A hit that holds such a word and not the name's head, `Chains`, is most likely about something else.
"""

import re
from collections import Counter

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.given import Model
from dcproxy_plugins.classifiers.linear.table import Features, scaled

_ALTERNATIVES = re.compile(r"[&,/;]| and | or ")
_AFTER_THE_HEAD = re.compile(r"(?: for | of | with | in |\().*")
# A head that ends more names than this, such as `Accessories`, is too general to be expected in a hit.
_MOST_NAMES, _MOST_SHARE = 3, 0.005
_HEAD = -1000


def qualifier_table(model: Model, features: Features, names: sparse.csr_array) -> sparse.csr_array:
    """(features, categories) 1 at a name's qualifiers, and far below 0 at its heads.

    The rule for the head, the last word of each alternative, holds only for English.
    """
    tree = model.tree
    heads: list[list[str]] = [[] for _ in range(len(tree))]
    if model.word_settings.languages[0] == "english":
        for category in np.flatnonzero(model.known_by.name).tolist():
            parts = _ALTERNATIVES.split(_AFTER_THE_HEAD.sub("", tree.names[category].lower()))
            heads[category] = [part.split()[-1] for part in parts if part.strip()]
    uses, most = Counter(head for own in heads for head in own), max(_MOST_NAMES, _MOST_SHARE * len(tree))
    chosen = np.array([bool(own) and uses[own[-1]] <= most for own in heads])
    terms = model.encoder.encode([Hit("", " ".join(own)) for own in heads])
    table = (names > 0) + np.float32(_HEAD) * (features.rows(terms.keys, terms.weights) > 0)
    return scaled(table, chosen).T.tocsr()
