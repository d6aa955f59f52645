"""The categories' names in other languages. A model without any has none of these arrays."""

from collections.abc import Iterable, Mapping

from dcproxy.config.words import LANGUAGE_CODES
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Translation
from dcproxy.contracts.store import Arrays
from dcproxy.model.arrays import Strings

_LANGUAGES, _NAMES = "translations.languages", "translations.names"


class Translations:
    """A table of names with a row for each language and a column for each category. A gap is empty."""

    def __init__(self, arrays: Arrays) -> None:
        self.languages: list[str] = []
        """The tags, in lower case and in alphabetical order."""
        if f"{_LANGUAGES}.starts" in arrays:
            tags, self._names = Strings(_LANGUAGES, arrays), Strings(_NAMES, arrays)
            self.languages = [tags[row] for row in range(len(tags))]

    @staticmethod
    def pack(translations: Iterable[Translation], ids: Mapping[CategoryPath, int]) -> Arrays:
        """Of two names for one category in one language, the first counts."""
        names: dict[tuple[str, int], str] = {}
        for each in translations:
            if each.path in ids:
                names.setdefault((_tag(each.language), ids[each.path]), each.name)
        tags = sorted({tag for tag, _ in names})
        table = (names.get((tag, category), "") for tag in tags for category in range(len(ids)))
        return Strings.pack(_LANGUAGES, tags) | Strings.pack(_NAMES, table) if tags else {}

    def rows(self, language: str) -> list[int]:
        """The rows that serve a tag or a name, best first: for `de-AT`, `de-at`, then `de`, then `de-de`."""
        wanted = LANGUAGE_CODES.get(_tag(language), _tag(language))
        main = wanted.partition("-")[0]
        related = [row for row, tag in enumerate(self.languages) if tag.partition("-")[0] == main]

        def distance(row: int) -> tuple[bool, bool, bool]:
            tag = self.languages[row]
            return tag != wanted, not wanted.startswith(f"{tag}-"), tag not in (f"{main}-{main}", "en-us")

        return sorted(related, key=distance)

    def name(self, category: int, rows: Iterable[int]) -> str:
        """The category's name in the first of `rows` that has one, or nothing."""
        found = (self._names[row * (len(self._names) // len(self.languages)) + category] for row in rows)
        return next(filter(None, found), "")


def _tag(language: str) -> str:
    return language.strip().lower().replace("_", "-")
