"""Lets paths that differ only in letter case or spacing meet in one category."""

from dcproxy.contracts.answer import CategoryPath
from dcproxy.text.names import name_key


class Spellings:
    """Gives each category the spelling in which it was first seen."""

    def __init__(self) -> None:
        self.paths: dict[tuple[CategoryPath, str], CategoryPath] = {}
        """Every category so far, in the order of first sight."""

    def settle(self, path: CategoryPath) -> CategoryPath:
        settled: CategoryPath = ()
        for name in path:
            settled = self.paths.setdefault((settled, name_key(name)), (*settled, name))
        return settled
