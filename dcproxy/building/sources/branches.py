"""Which branches of a directory a build keeps."""

from collections.abc import Iterable, Sequence

from dcproxy.contracts.answer import CategoryPath
from dcproxy.text.names import lookup_key


class Branch:
    """A category and all below it, as a user typed it: `A > B` or `A/B` in any letter case, or a URI."""

    def __init__(self, path: CategoryPath) -> None:
        self.label = " > ".join(path)
        self.seen = False
        self.uri = path[0].strip("<>") if path else ""
        self.move_to(path)

    def move_to(self, path: CategoryPath) -> None:
        self._key = _key(path)
        self.depth = self._key.count("/")

    def holds(self, key: str) -> bool:
        found = key.startswith(self._key)
        self.seen |= found
        return found


def _key(path: CategoryPath) -> str:
    names = map(lookup_key, "/".join(path).split("/"))
    return "".join(f"{name}/" for name in names if name).removeprefix("top/")


class Branches:
    """The user's included and excluded branches. The deepest one that holds a category decides."""

    def __init__(self, include: Iterable[CategoryPath], exclude: Iterable[CategoryPath]) -> None:
        self.include = [Branch(path) for path in include]
        self.exclude = [Branch(path) for path in exclude]

    def identify(self, uri: str, path: CategoryPath) -> None:
        """Lets the branches that were given as this URI mean this category."""
        for branch in (*self.include, *self.exclude):
            if branch.uri == uri:
                branch.move_to(path)

    def reason_to_drop(self, path: CategoryPath, left_out: Sequence[Branch]) -> str | None:
        """None for a category to keep. `left_out` are the branches that its format drops by default."""
        if not (self.include or self.exclude or left_out):
            return None
        key = _key(path)
        depth = max((branch.depth for branch in self.include if branch.holds(key)), default=-1)
        against = [branch for branch in self.exclude if branch.holds(key) and branch.depth >= depth]
        against += [branch for branch in left_out if branch.holds(key) and branch.depth > depth]
        if self.include and depth < 0:
            return "outside the included branches"
        return f"in the excluded branch {against[0].label}" if against else None
