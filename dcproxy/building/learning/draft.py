"""The steps `write` and `check`: the taxonomy while it is being written."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from dcproxy.building.learning.directories import FEWEST_DOCUMENTS, fitting_topics
from dcproxy.building.learning.fitting import SURE, Fitter, Sorting, with_ancestors
from dcproxy.building.learning.groups import HELD, Grouping
from dcproxy.building.learning.kept import Kept
from dcproxy.building.learning.leftovers import phrase_topics
from dcproxy.building.learning.sample import Sample
from dcproxy.building.learning.teacher.lessons import MENDINGS, Teacher
from dcproxy.building.teaching import text_key
from dcproxy.console.progress import Progress
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Document, Listing, Record, typical_words

# A category with this many listings needs no guesses.
_WELL_LISTED = 20


class Draft:
    """What is kept, and what this run adds."""

    def __init__(self, kept: Kept, fitter: Fitter, grouping: Grouping, count: int | None) -> None:
        self._kept, self._fitter, self._grouping, self._count = kept, fitter, grouping, count
        self.added: list[Category] = []
        """New topics, and more words for kept ones."""
        self.labels: list[Listing] = []

    def write_with(self, teacher: Teacher, total: int, may_add: bool) -> None:
        if not self._kept.paths:
            self.added = teacher.write(total, self._count)
        for number in range(1, MENDINGS + 1):
            if not (mended := teacher.mend(number, self.paths(), self._fit(), may_add)):
                break
            self.added = list(_by_path([*self.added, *mended]).values())
        sorting = self._drop_empty()
        self.labels = teacher.label(self.paths(), sorting)

    def write_alone(self, progress: Progress) -> None:
        holdings, hits = self._grouping.holdings, self._fitter.hits
        groups = [each for each in self._grouping.groups if self._kept.is_news(each.members, hits)]
        if not self._kept.paths:
            self.added = fitting_topics(self._fitter, holdings, progress)
        phrased = phrase_topics(groups, self._fit(), self._described(), holdings) if groups else []
        self.added += phrased
        if self.added:
            members = self._drop_empty().members(SURE / 2)
            # A topic with no rival nearby draws documents that its name is not true of.
            for path in {each.path for each in phrased} & members.keys():
                if np.isin(members[path], holdings.holding(path[-1])).mean() < HELD:
                    self.added = [each for each in self.added if each.path != path]

    def paths(self) -> list[CategoryPath]:
        """Of the topics that can hold documents."""
        paths = [*self._kept.paths, *(each.path for each in self.added)]
        return [path for path in dict.fromkeys(paths) if not self._kept.teaching.dissolves(path)]

    def documents(self, sample: Sample) -> Iterator[Document]:
        """The sample, with a guess for the classifiers that need listings."""
        if not self.added and not self.labels and self._kept.is_current(sample.hits):
            yield from self._kept.documents
            return
        listings = [each for each in (*self._kept.records, *self.labels) if isinstance(each, Listing)]
        listed = {text_key(each.title, each.description) for each in listings}
        hits = [hit for hit in sample.hits if not listed or text_key(hit.title, hit.snippet) not in listed]
        sizes, sorting = Counter(each.path for each in listings), self._fitter.fit(self._records(), hits)
        for hit, path, confidence in zip(hits, sorting.paths, sorting.confidences, strict=True):
            guess = path if confidence >= SURE / 2 and sizes[path] < _WELL_LISTED else ()
            yield Document(guess, hit.title, hit.snippet, hit.url)

    def _records(self) -> list[Record]:
        return list(self._kept.teaching.applied_to([*self._kept.records, *self.added, *self.labels]))

    def _fit(self) -> Sorting:
        count = len(self._fitter.hits)
        return self._fitter.fit(self._records()) if self.paths() else Sorting([()] * count, np.zeros(count))

    def _described(self) -> dict[CategoryPath, Category]:
        """The topics that are known by their words alone."""
        records = self._records()
        listed = Counter(each.path for each in records if isinstance(each, Listing))
        described = _by_path(each for each in records if isinstance(each, Category) and each.words)
        return {path: each for path, each in described.items() if listed[path] < _WELL_LISTED}

    def _drop_empty(self) -> Sorting:
        """New topics that hold too few documents go, and so do the smallest beyond the count."""
        sorting = self._fit()
        sizes = {path: len(own) for path, own in sorting.members(SURE / 2).items()}
        new = dict.fromkeys(each.path for each in self.added if each.path not in self._kept.paths)
        parents = {path[:-1] for path in new}
        filled = [path for path in new if sizes.get(path, 0) >= FEWEST_DOCUMENTS]
        leaves_first = sorted(filled, key=lambda path: (path in parents, -sizes[path]))
        self.added = with_ancestors(self.added, [*self._kept.paths, *leaves_first[: self._count]])
        return sorting


def _by_path(categories: Iterable[Category]) -> dict[CategoryPath, Category]:
    """The lines of one topic become one."""
    words: dict[CategoryPath, list[str]] = {}
    for each in categories:
        words.setdefault(each.path, []).extend(typical_words(each.words))
    return {path: Category(path, ", ".join(dict.fromkeys(own))) for path, own in words.items()}
