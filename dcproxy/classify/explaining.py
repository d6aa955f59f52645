"""The words that placed each hit."""

import numpy as np

from dcproxy.classify.reading import Reading
from dcproxy.contracts.method import Classifier, Ids, Shortlists
from dcproxy.model.model import Model
from dcproxy.model.tree import ROOT, Tree

_MOST_WORDS = 5
_LEAST_SHARE = 0.15


def explanations(
    classifier: Classifier, reading: Reading, choices: Shortlists, placed: Ids
) -> list[list[str]]:
    """Each hit's strongest tokens for the likeliest candidate under its category."""
    categories = _likeliest_beneath(reading.model.tree, choices, placed)
    strengths = classifier.explain(reading, categories) or _by_counts(reading.model, reading, categories)
    return [_strongest(each) if category else [] for each, category in zip(strengths, placed, strict=True)]


def _likeliest_beneath(tree: Tree, choices: Shortlists, placed: Ids) -> Ids:
    beneath = (choices.categories >= placed[:, None]) & (choices.categories < tree.ends[placed][:, None])
    best = choices.categories[np.arange(len(placed)), np.where(beneath, choices.scores, -1).argmax(axis=1)]
    return np.where(beneath.any(axis=1) & (placed != ROOT), best, placed)


def _by_counts(model: Model, reading: Reading, categories: Ids) -> list[dict[str, float]]:
    """A token's strength is the share of its word's occurrences that lie in the category's subtree."""
    found = []
    for hit, category in zip(reading.search.hits, categories, strict=True):
        tokens = model.vocabulary.words.tokens(f"{hit.title} {hit.snippet}")
        known = {
            word: token for token, word in zip(tokens, model.vocabulary.ids(tokens), strict=True) if word >= 0
        }
        words = np.array(list(known), np.int32)
        counts = model.subtree_counts[np.full_like(words, category), words] if known else np.zeros(0)
        shares = counts / np.maximum(model.word_counts[words], 1)
        found.append(dict(zip(known.values(), shares.tolist(), strict=True)))
    return found


def _strongest(strengths: dict[str, float]) -> list[str]:
    least = _LEAST_SHARE * max([0.0, *strengths.values()])
    ranked = sorted(strengths, key=lambda token: -strengths[token])
    return [token for token in ranked[:_MOST_WORDS] if strengths[token] > least]
