"""What each category is like by its own text: its name, the names above it, and its description."""

import re
from collections import Counter

import numpy as np
from scipy import sparse

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.given import Ids, Mask, Model, Vectors
from dcproxy.toolkit.method import ROOT, ancestry, subtrees, unit, unit_rows
from dcproxy_plugins.classifiers.linear.corpus import Texts
from dcproxy_plugins.classifiers.linear.options import ProfileOptions
from dcproxy_plugins.classifiers.linear.table import Features, scaled, scaled_vectors

# The weight of the path beside a full description, and of a few synonyms beside the path.
_PATH_WEIGHT, _SYNONYM_WEIGHT = 0.5, 0.7
_OWN_NAME_WEIGHT, _RELATED_WEIGHT = 0.22, 2.0
_NAMES_AT_ONCE = 1000
_MOST_LANDMARKS = 1024
_ALTERNATIVES = re.compile(r"[&,/;]| and | or ")
_AFTER_THE_HEAD = re.compile(r"(?: for | of | with | in |\().*")
# A head that ends more names than this, such as `Accessories`, is too general to be expected in a hit.
_MOST_NAMES, _MOST_SHARE = 3, 0.005
_HEAD = -1000


class Profiles:
    """All that training knows of the categories before it sees a listing."""

    def __init__(self, model: Model, names: Texts, descriptions: Texts, options: ProfileOptions) -> None:
        tree, ids = model.tree, np.arange(len(model.tree))
        self.parents, self.known_by = tree.parents, model.known_by
        self.subtrees = scaled(subtrees(tree), ids != ROOT)
        self.inner: Mask = tree.ends > ids + 1
        paths = ancestry(tree)[:, : max(int(tree.depths.max()) - 1, 1)]
        self.branches = paths * self.inner[paths]
        self.described: Mask = np.diff(descriptions.terms.indptr) > 0
        self.bare: Mask = (self.subtrees @ model.sizes == 0) & ~self.described & (ids != ROOT)
        """Neither a listing nor a description says what it holds."""
        self.beside_bare: Mask = (self.subtrees @ self.bare > 0)[paths[:, 0]]
        """Its top-level branch has bare names, so it would be there even without its listings."""
        self.landmarks = _landmarks(model, self.bare)

        named = np.where(self.bare, 1, self.known_by.name)
        path_weight = _PATH_WEIGHT + (1 - _PATH_WEIGHT) * named
        description_weight = 1 - (1 - _SYNONYM_WEIGHT) * named
        own = (1 - options.ancestor_weight) * sparse.eye_array(len(tree), dtype=np.float32, format="csr")
        on_paths = own + options.ancestor_weight * self.subtrees.T.tocsr()
        by_path = scaled(unit_rows(on_paths @ names.terms), path_weight)
        self.terms = unit_rows(scaled(descriptions.terms, description_weight) + by_path)
        """(categories, features)"""
        held = (descriptions.terms > 0).astype(np.float32)
        self.typical_terms = unit_rows(held) + _OWN_NAME_WEIGHT * names.terms
        """(categories, features) The description's terms, which all count the same, and the own name's."""
        self.wording = names.wording + descriptions.wording
        vectors = names.vectors()
        if named.any() and options.related_words:
            related = _related(vectors[named > 0], model.encoder.common_words(), options.related_words)
            vectors[named > 0] += _RELATED_WEIGHT * named[named > 0, None] * related
        vectors = scaled_vectors(unit(on_paths @ unit(vectors)), path_weight)
        self.vectors = unit(vectors + scaled_vectors(descriptions.vectors(), description_weight))
        """(categories, dimensions)"""


def _landmarks(model: Model, bare: Mask) -> Ids:
    """The categories known mostly by name, the shallowest first. Listed ones too, if all have room."""
    chosen = bare | (model.known_by.name > 0.5)
    if (chosen | (model.sizes > 0)).sum() <= _MOST_LANDMARKS:
        chosen |= model.sizes > 0
    found = np.flatnonzero(chosen).astype(np.int32)
    return np.sort(found[np.argsort(model.tree.depths[found], kind="stable")[:_MOST_LANDMARKS]])


def _related(names: Vectors, words: Vectors, count: int) -> Vectors:
    """For each name, the direction of the `count` words nearest to it."""
    directions, related = unit(words), np.zeros_like(names)
    for start in range(0, len(names) if len(words) >= count else 0, _NAMES_AT_ONCE):
        cosines = names[start : start + _NAMES_AT_ONCE] @ directions.T
        least = np.partition(cosines, -count, axis=1)[:, -count, None]
        related[start : start + _NAMES_AT_ONCE] = sparse.csr_array(cosines * (cosines >= least)) @ words
    return unit(related)


def qualifier_table(model: Model, features: Features, names: sparse.csr_array) -> sparse.csr_array:
    """(features, categories) 1 at a name's qualifiers, and far below 0 at its heads.

    In `Wallet Chains`, `Wallet` only qualifies the head. A hit that holds it without `Chains` is most likely
    about something else. The rule for the head, the last word of each alternative, holds only for English.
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
