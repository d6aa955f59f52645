"""Prunes the built-in directories to the branches and leaves that fit the documents."""

from collections import Counter

import numpy as np
from scipy import sparse

from dcproxy.building.learning.fitting import Fitter, Sorting, with_ancestors
from dcproxy.building.learning.words import Backing, Holdings, whole_branch
from dcproxy.building.starter import read_lines, starter_files
from dcproxy.console.progress import Progress
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, typical_words
from dcproxy.contracts.given import Ids

FEWEST_DOCUMENTS = 3
"""A topic with fewer counts as empty."""
# A directory is used if its leaves back this share of the documents, and is trusted from that share on.
_FITS, _TRUSTED = 0.4, 0.55
# Another directory is added if it matches the first share of the documents this many times better, and
# as well as the best one matches its own. Of its branches, those with the second share are taken.
_BETTER, _DIRECTORY_SHARE, _BRANCH_SHARE = 2, 0.11, 0.01
# A parent over this share of the documents says nothing, so its several leaves stand in its place.
_WIDE, _SEVERAL = 0.25, 4
_FEW_DOCUMENTS, _CRUMB = 1000, 10
_DOCUMENTS_MATCHED = 4000


def fitting_topics(fitter: Fitter, holdings: Holdings, progress: Progress) -> list[Category]:
    """Nothing, where the language has no directory or none fits."""
    language, files = fitter.recipe.words.code, starter_files()
    subjects = [name for name, own in files.items() if own[0].parent.name == "subjects"]
    names = subjects if language == "en" else [language]
    directories = {name: list(read_lines(files[name])) for name in names if name in files}
    chosen = _choose(directories, holdings, len(fitter.hits))
    categories = [each for name, tops in chosen.items() for each in directories[name] if each.path[0] in tops]
    topics = _backed_leaves(categories, fitter, holdings) if categories else []
    if topics:
        progress(f"Taking {len(topics):,} topics from the built-in directories: {', '.join(chosen)}")
    return topics


def _choose(directories: dict[str, list[Category]], holdings: Holdings, count: int) -> dict[str, set[str]]:
    """The top-level branches to take: all of the best directory, and those of others that fit far better."""
    matches = {name: _match(categories, holdings, count) for name, categories in directories.items()}
    if not matches:
        return {}
    best = max(matches, key=lambda name: matches[name].confidences.sum())
    chosen, so_far = {best: {each.path[0] for each in directories[best]}}, matches.pop(best).confidences
    usual = np.median(so_far[so_far > 0]) if so_far.any() else np.inf
    while matches:
        won = {
            name: np.flatnonzero(each.confidences > np.maximum(_BETTER * so_far, usual))
            for name, each in matches.items()
        }
        name = max(won, key=lambda name: len(won[name]))
        if len(won[name]) < _DIRECTORY_SHARE * len(so_far):
            break
        match = matches.pop(name)
        tops = Counter(path[0] for path in match.part(won[name]).paths)
        chosen[name] = {top for top, size in tops.items() if size >= _BRANCH_SHARE * len(so_far)}
        so_far = np.maximum(so_far, match.confidences)
    return chosen


def _match(categories: list[Category], holdings: Holdings, count: int) -> Sorting:
    """Each document's leaf by the rarity of the words that they share, or 0 if the leaf lacks broad backing.

    This is far quicker than a fit, and good enough to choose between directories.
    """
    words = [[each.path[-1], *typical_words(each.words)] for each in categories]
    held = holdings.holders([word for own in words for word in own])
    rarity = np.log((count + 1) / (held.sum(axis=1) + 1))
    leaves = sparse.csr_array((rarity, np.arange(len(rarity)), np.cumsum([0, *map(len, words)])))
    scores = (leaves @ held[:, :_DOCUMENTS_MATCHED]).toarray()
    match = Sorting([categories[each].path for each in scores.argmax(axis=0).tolist()], scores.max(axis=0))
    by_path = {each.path: each for each in categories}
    for path, members in match.members(least=1e-6).items():
        if len(members) < FEWEST_DOCUMENTS or holdings.backing(members, by_path[path]) != Backing.BROAD:
            match.confidences[members] = 0
    return match


def _backed_leaves(categories: list[Category], fitter: Fitter, holdings: Holdings) -> list[Category]:
    """Where a directory fits well, a leaf needs less proof."""
    members = fitter.fit(categories).members()
    backings = {
        path: holdings.backing(own, whole_branch(path, categories))
        for path, own in members.items()
        if len(own) >= FEWEST_DOCUMENTS
    }
    shares: Counter[Backing] = Counter()
    for path, backing in backings.items():
        shares[backing] += len(members[path])
    backed = (shares[Backing.BROAD] + shares[Backing.NARROW] / 2) / len(fitter.hits)
    least = Backing.NARROW if backed >= _TRUSTED else Backing.BROAD
    wanted = [path for path, backing in backings.items() if backing >= least]
    if backed < _FITS:
        return []
    if len(fitter.hits) < _FEW_DOCUMENTS:
        firm = [
            path for path in wanted if backings[path] == Backing.BROAD or len(members[path]) >= _CRUMB / 2
        ]
        return _coarser(categories, members, firm, holdings)
    tops = Counter(path[0] for path in wanted for _ in members[path])
    leaves = Counter(path[0] for path in wanted if len(path) > 1)
    wide = {top for top, size in tops.items() if size > _WIDE * tops.total() and leaves[top] >= _SEVERAL}
    kept = _pruned(categories, wanted)
    lifted = (Category(each.path[1:], each.words) if each.path[0] in wide else each for each in kept)
    return [each for each in lifted if each.path]


def _coarser(
    categories: list[Category],
    members: dict[CategoryPath, Ids],
    wanted: list[CategoryPath],
    holdings: Holdings,
) -> list[Category]:
    """For a few documents: no leaf beside a much larger one, and a whole branch where its leaves hold few."""
    sizes = {path: len(members[path]) for path in wanted}
    largest = {path[0]: size for path, size in sorted(sizes.items(), key=lambda each: each[1])}
    wanted = [path for path, size in sizes.items() if size >= min(_CRUMB, largest[path[0]] / 2)]
    kept = _pruned(categories, wanted)
    for top in dict.fromkeys(path[:1] for path in members):
        own = np.concatenate([members[path] for path in members if path[:1] == top])
        in_leaves = sum(sizes[path] for path in wanted if path[:1] == top)
        branch = whole_branch(top, categories)
        if len(own) >= max(_CRUMB, 2 * in_leaves) and holdings.backing(own, branch) == Backing.BROAD:
            kept = [*(each for each in kept if each.path[:1] != top), branch]
    return kept


def _pruned(categories: list[Category], wanted: list[CategoryPath]) -> list[Category]:
    """A parent that only holds its leaves loses its words, so that it draws no documents from them."""
    kept = with_ancestors(categories, wanted)
    return [each if each.path in wanted else Category(each.path) for each in kept]
