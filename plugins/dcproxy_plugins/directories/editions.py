"""Files that hold one taxonomy in several languages, which are joined by their categories' ids."""

import re
from collections.abc import Iterator, Mapping

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import DirectorySource, Record, Skipped, Translation
from dcproxy_plugins.directories.languages import LabelOptions

_TAG = re.compile(r"(?:^|[._/\\ (-])([a-z]{2}(?:[-_](?:[a-z]{2}|hans|hant|\d{3}))?)\)?$", re.IGNORECASE)
_EXTENSIONS = re.compile(r"(?:\.(?:[a-z]{3,}|gz|xz|bz2|nt|nq))+$", re.IGNORECASE)


def language_in_name(file: str) -> str:
    """The tag that ends a file's name, as in `taxonomy.de-DE.txt`, or its folder's, as in `de/all.txt`."""
    folder, _, name = file.replace("\\", "/").rpartition("/")
    found = _TAG.search(_EXTENSIONS.sub("", name)) or _TAG.fullmatch(folder.rpartition("/")[2])
    return found[1].lower().replace("_", "-") if found else ""


class Editions(DirectorySource):
    """A format that remembers the categories of a build by id. Their first file gives them their paths."""

    options_model = LabelOptions
    options: LabelOptions
    _paths: Mapping[str, CategoryPath] = {}
    _language = ""

    def renames(self, names: Mapping[str, str]) -> bool:
        """Whether a file with these names by id has mostly known ids, and most of those by other names."""
        known = names.keys() & self._paths.keys()
        renamed = sum(names[each] != self._paths[each][-1] for each in known)
        return 2 * len(known) > len(names) and 2 * renamed > len(known)

    def translates(self, names: Mapping[str, str], language: str) -> bool:
        known = names.keys() & self._paths.keys()
        if not self._language:
            return bool(language) and self.renames(names)
        return language not in ("", self._language) and 2 * len(known) > len(names)

    def add_edition(self, paths: Mapping[str, CategoryPath], language: str) -> None:
        self._language = self._language if self._paths else language
        self._paths = {**{each: path for each, path in paths.items() if path}, **self._paths}

    def translations(self, names: Mapping[str, str], language: str) -> Iterator[Record]:
        """The first file's names are stored too, so that `en-US` is not answered from a later `en-GB`."""
        for each, name in names.items():
            if not (path := self._paths.get(each)):
                yield Skipped("translated categories whose id the first file lacks")
                continue
            yield Translation(path, language, name)
            if self._language.partition("-")[0] == language.partition("-")[0]:
                yield Translation(path, self._language, path[-1])
