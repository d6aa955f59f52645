"""Works out what each column holds from its name."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import Field

from dcproxy.contracts.plugin import Options
from dcproxy.contracts.search import FieldPaths
from dcproxy.errors import InputError, suggest

CATEGORY = "(?:category|categories|kategorie|kategorien|categorie|categoria|categorias|kategori)"
PATH = re.compile(
    rf"(?:full|product)?(?:{CATEGORY}|topic|taxonomy)?(?:path|breadcrumbs?|hierarchy|pfad|chemin|ruta)"
    rf"|(?:product)?{CATEGORY}tree|full{CATEGORY}|taxonomy"
)
LOOSE_PATHS = (
    re.compile(rf"(?:product|main|primary|top)?{CATEGORY}(?:name)?"),
    re.compile("googleproductcategory|producttype"),
    re.compile("topics?|labels?|class|section|subject|department|rubrik|warengruppe"),
)
LEVEL = re.compile(
    rf"{CATEGORY}?(?:level|tier|lvl|l|cat|ebene|niveau|nivel)?(?<=\D)(\d\d?)(?:name|{CATEGORY})?"
)
SUBCATEGORY = re.compile(rf"((?:sub|unter|sous)+){CATEGORY}(\d?)(?:name)?")
RANKS = ("department", f"(?:main|top|parent|haupt|ober){CATEGORY}(?:name)?", f"{CATEGORY}(?:name)?")
TRADE_RANKS = ("segment", "family", "class", "brick|commodity")
TEXT = {
    "title": "(?:product|page|item|site|article)?(?:title|name)|headline|product"
    "|titel|titre|titulo|nom|nombre",
    "description": "(?:product|short|long|meta)?(?:description|desc)|summary|body(?:html)?|text|content"
    "|snippet|abstract|definition|beschreibung|descripcion|descrizione|descricao",
    "url": "(?:product|page|site)?(?:url|link)|uri|href|website|permalink",
    "words": "(?:typical|key)?words|synonyms|tags",
}
ID = re.compile(rf"(?:{CATEGORY}|unique|term)?id|code")
PARENT = re.compile(rf"parent{CATEGORY}?(?:id|code|name)?")


class ColumnOptions(Options):
    path: FieldPaths = ()
    """The column of the category's path, or a list with one column for each level. Unset: the usual names."""
    title: FieldPaths = ()
    """The column or columns of a listing's title."""
    description: FieldPaths = ()
    """The column or columns of a listing's text."""
    url: FieldPaths = ()
    """The column of a listing's URL."""
    words: FieldPaths = ()
    """The column or columns of typical words."""
    separator: str | None = Field(None, min_length=1)
    """What stands between the names of a path, or `none`. Unset: the one that the column uses."""
    odp_paths: bool = False
    """Read paths as ODP spells them: drop `Top` and alphabet bars, and read `_` as a space."""


def column_key(name: str) -> str:
    """A column's name without case, accents, spaces and punctuation."""
    name = name.removeprefix("_source.").removeprefix("fields.")
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


@dataclass(frozen=True)
class Columns:
    """The names of the columns in each role. Several `path` columns are one for each level."""

    path: tuple[str, ...]
    title: tuple[str, ...]
    description: tuple[str, ...]
    url: tuple[str, ...]
    words: tuple[str, ...]
    id: tuple[str, ...] = ()
    parent: tuple[str, ...] = ()
    """Set for a table in which each row is a category, named in `path`, that refers to its parent."""

    @property
    def used(self) -> set[str]:
        return {name for names in vars(self).values() for name in names}

    def __str__(self) -> str:
        return "; ".join(f"{role} from {', '.join(names)}" for role, names in vars(self).items() if names)


class Header:
    """The names of a table's columns."""

    def __init__(self, names: Iterable[str], options: ColumnOptions, place: str) -> None:
        self._keys = {name: column_key(name) for name in names if name}
        self._options = options
        self._place = place

    def known(self) -> int:
        """How many names have a role; 0 unless one may give a category. The header is the row with most."""
        wanted = {column_key(name) for name in self._options.path}
        paths = {name for name, key in self._keys.items() if key in wanted}
        if not wanted:
            paths = {*self._levels(), *(name for p in (PATH, PARENT, *LOOSE_PATHS) for name in self._like(p))}
        others = {*self._like(ID), *(name for pattern in TEXT.values() for name in self._like(pattern))}
        return len(paths | others) if paths else 0

    def columns(self, strict: bool = True) -> Columns:
        """Raises InputError without a column for the category, or, if `strict`, one that an option names."""
        path = self._named(self._options.path, True) or self._one(self._like("path") or self._like(PATH))
        levels = self._levels()
        text = {role: self._text(role, path, strict) for role in TEXT}
        links = self._links(text["title"])
        if not path and links and set(levels) <= {*links["path"], *links["parent"]}:
            return Columns(title=(), description=text["description"], url=(), words=text["words"], **links)
        path = path or levels
        for pattern in LOOSE_PATHS:
            path = path or self._one(self._like(pattern))
        if not path:
            raise InputError(
                f"{self._place}: no `path` or `category` among {', '.join(self._keys)[:300] or 'no keys'}; "
                "name the category's column with --option path=NAME"
            )
        return Columns(path, **text)

    def _like(self, pattern: str | re.Pattern[str]) -> tuple[str, ...]:
        return tuple(name for name, key in self._keys.items() if re.fullmatch(pattern, key))

    def _one(self, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(names) > 1:
            raise InputError(
                f"{self._place}: {' and '.join(map(repr, names))} could each be the category; "
                "choose with --option path=NAME"
            )
        return names

    def _named(self, wanted: tuple[str, ...], strict: bool) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        for name in wanted:
            matches = (name,) if name in self._keys else self._like(re.escape(column_key(name)))
            if strict and not matches:
                raise InputError(f"{self._place}: no column {name!r}; {suggest(name, self._keys)}")
            found += matches[:1]
        return found

    def _text(self, role: str, path: tuple[str, ...], strict: bool) -> tuple[str, ...]:
        if wanted := getattr(self._options, role):
            return self._named(wanted, strict)
        named = {column_key(name) for other in TEXT for name in getattr(self._options, other)}
        usual = (
            name for name in self._like(TEXT[role]) if name not in path and self._keys[name] not in named
        )
        return tuple(sorted(usual, key=lambda name: (self._keys[name] != role, self._keys[name])))

    def _levels(self) -> tuple[str, ...]:
        """`Level 1, Level 2`, `Category, Subcategory` and their like, from the top down."""
        numbered = {
            int(found[1]): name for name, key in self._keys.items() if (found := LEVEL.fullmatch(key))
        }
        below = {
            (len(found[1]), found[2]): name
            for name, key in self._keys.items()
            if (found := SUBCATEGORY.fullmatch(key))
        }
        ranked = [name for rank in RANKS for name in self._like(rank)[:1]]
        trade = [name for rank in TRADE_RANKS for name in self._like(f"(?:{rank})(?:title|name)?")[-1:]]
        levels = [numbered[number] for number in sorted(numbered)]
        if not numbered or min(numbered) > 1:
            levels = ranked + levels
        levels += [below[rank] for rank in sorted(below)]
        if len(levels) > 1 or (numbered and not ranked):
            return tuple(levels)
        return tuple(trade) if len(trade) > 2 else ()

    def _links(self, title: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        """The columns of a table of categories and their parents, which has one column of names."""
        names = self._like(LOOSE_PATHS[0]) + title or self._like("label")
        parent = self._like(PARENT)[:1]
        return (
            {"path": names, "id": self._like(ID)[:1], "parent": parent} if parent and len(names) == 1 else {}
        )
