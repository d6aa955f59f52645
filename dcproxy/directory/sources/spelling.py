"""Lets paths that differ only in letter case or spacing meet in one category."""

import unicodedata

from dcproxy.contracts.answer import CategoryPath


def name_key(name: str) -> str:
    """What the spellings of one name have in common."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


class Spellings:
    """Gives each category the spelling in which it was first seen."""

    def __init__(self) -> None:
        self._paths: dict[tuple[CategoryPath, str], CategoryPath] = {}

    def settle(self, path: CategoryPath) -> CategoryPath:
        settled: CategoryPath = ()
        for name in path:
            settled = self._paths.setdefault((settled, name_key(name)), (*settled, name))
        return settled
