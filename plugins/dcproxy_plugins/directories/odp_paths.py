"""What ODP and Curlie share: how they spell a path, and the branches that are not topics."""

import re
from collections.abc import Sequence
from functools import lru_cache

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import DirectorySource
from dcproxy.contracts.plugin import Options
from dcproxy.toolkit.directories import PathSetting

BAR = re.compile(r"\d-\d|[a-z]-[a-z]|[\d#\u05d0-\u05ea\u0621-\u064a\u3041-\u30fa\u3131-\u314e]", re.I)
"""Alphabet bars other than one letter of a script with capitals. One Chinese character is a word."""
LETTERS_ARE_NAMES = re.compile(
    r"(programm?\w+/(languages|sprachen|langages|lenguajes|linguaggi|talen)|statistics/software(/s)?"
    r"|windowing systems|mail/unix|minor league/leagues|makes and models/[^/]{2,}|specific numbers"
    r"|hepatitis|vitamins?)$",
    re.I,
)
"""The categories whose one-letter children are topics: the language C, the Mazda 3, the number e."""


@lru_cache(maxsize=4096)
def odp_path(text: str) -> CategoryPath:
    """("Arts", "Rock Bands", "ABBA") for `Top/Arts/Rock_Bands/A/ABBA`."""
    names = [name for part in text.replace("_", " ").split("/") if (name := part.strip())]
    if names and names[0].lower() == "top":
        del names[0]
    return tuple(name for at, name in enumerate(names) if not _is_bar(name, names[max(0, at - 3) : at]))


def _is_bar(name: str, above: list[str]) -> bool:
    short = BAR.fullmatch(name) or (len(name) == 1 and name.lower() != name.upper())
    return bool(short) and not LETTERS_ARE_NAMES.search("/".join(above))


class WebDirectoryOptions(Options):
    left_out: tuple[PathSetting, ...] = (("Adult",), ("Regional",), ("World",))
    """The branches to drop unless `--include` names them or a part of them."""


class WebDirectory(DirectorySource):
    """The base of the ODP and Curlie sources."""

    options_model = WebDirectoryOptions
    options: WebDirectoryOptions

    @property
    def left_out(self) -> Sequence[CategoryPath]:
        return self.options.left_out
