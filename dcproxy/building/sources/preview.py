"""A few lines of the tree that a build understood, by which a user can see a misreading."""

from collections import Counter
from collections.abc import Iterable, Iterator

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, Listing, Record

SHOWN_ROOTS = 5
SHOWN_CHILDREN = 2
LONGEST_LINE = 110


class Preview:
    """Counts the records of each category as they pass."""

    def __init__(self) -> None:
        self._counts: Counter[CategoryPath] = Counter()

    def watch(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if isinstance(record, Listing | Category):
                self._counts[record.path] += 1
            yield record

    def lines(self) -> Iterator[str]:
        """The largest top-level categories, each with the fullest path under its largest children."""
        roots = _largest(self._counts, 0)
        part = f", of which the {SHOWN_ROOTS} largest" if len(roots) > SHOWN_ROOTS else ""
        yield f"The tree has {len(roots):,} at the top level{part}:"
        for root, branch in roots[:SHOWN_ROOTS]:
            yield f"  {root}"[:LONGEST_LINE]
            children = _largest(branch, 1)
            for child, below in children[:SHOWN_CHILDREN]:
                names = [child]
                while deeper := _largest(below, len(names) + 1):
                    name, below = deeper[0]
                    names.append(name)
                yield f"    {' > '.join(names)}"[:LONGEST_LINE]
            if len(children) > SHOWN_CHILDREN:
                yield f"    and {len(children) - SHOWN_CHILDREN:,} more"


def _largest(counts: Counter[CategoryPath], depth: int) -> list[tuple[str, Counter[CategoryPath]]]:
    """The names at `depth`, each with the counts at and below it, largest first."""
    branches: dict[str, Counter[CategoryPath]] = {}
    for path, count in counts.items():
        if len(path) > depth:
            branches.setdefault(path[depth], Counter())[path] = count
    return sorted(branches.items(), key=lambda branch: -branch[1].total())
