"""Chooses among names that a file gives in several languages."""

import re
from collections.abc import Iterable, Sequence

from dcproxy.contracts.directory import Source
from dcproxy.contracts.plugin import Options
from dcproxy.toolkit.directories import LANGUAGE_CODES

TAGS = LANGUAGE_CODES | {
    "dutch_porter": "nl", "norwegian": "nb", "porter": "en", "serbian": "sr", "sesotho": "st",
}  # fmt: skip
"""Each language's tag in labels. That of any other language is its first two letters."""

TAGGED = re.compile(r"(.+?)[ _.(（@:\[-]+([a-z]{2}(?:[-_][a-z]{2,4})?)[)）\]]?", re.I)
"""A column's name and its language, as in `Name (en-US)` or `label_de`."""


class LabelOptions(Options):
    labels: str | None = None
    """The language tag of the names, such as `de` or `en-GB`. Unset: that of the model's language."""

    def tag(self, source: Source) -> str:
        return (self.labels or TAGS.get(source.language, source.language[:2])).lower()


def distance(tag: str, wanted: str) -> int:
    """0 for the wanted tag, 1 for its language, 2 for none, 3 for English, 4 for the rest."""
    main = tag.partition("-")[0]
    return [tag == wanted, main == wanted.partition("-")[0], not main, main == "en", True].index(True)


def in_language(columns: Sequence[str], wanted: str) -> str:
    """The column whose name has the nearest language tag."""
    return min(columns, key=lambda column: distance(_split(column)[1], wanted), default="")


def translated_columns(columns: Iterable[str], names: str) -> dict[str, str]:
    """The tags of the columns that differ from `names` only by a language. `name_id` is an id."""
    stem = _split(names)[0]
    tags = {column: _split(column)[1] for column in columns if _split(column)[0] == stem}
    tags = {column: tag for column, tag in tags.items() if tag and not re.search("(?i)[ _.]id$", column)}
    return tags if tags.keys() - {names} else {}


def _split(column: str) -> tuple[str, str]:
    """A column's name without its language, and the tag, which may be empty."""
    found = TAGGED.fullmatch(column)
    return (found[1].lower(), found[2].lower().replace("_", "-")) if found else (column.lower(), "")
