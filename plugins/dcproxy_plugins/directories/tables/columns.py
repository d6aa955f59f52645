"""Works out what each column holds from its name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from dcproxy.contracts.search import FieldPaths
from dcproxy.errors import InputError, suggest
from dcproxy_plugins.directories.languages import TAGGED, LabelOptions, in_language
from dcproxy_plugins.directories.tables import column_names as usual
from dcproxy_plugins.directories.tables.column_names import column_key
from dcproxy_plugins.directories.values import ValueOptions

OR_LEARN = ". If the documents have no categories, `dcproxy learn` finds topics for them"


class ColumnOptions(ValueOptions, LabelOptions):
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
    parent: str | None = None
    """Where rows are categories, the column that shows their parents, or `none`. Unset: by its values."""
    odp_paths: bool = False
    """Read paths as ODP spells them: drop `Top` and alphabet bars, and read `_` as a space."""


@dataclass(frozen=True)
class Columns:
    """The names of the columns in each role. Several `path` columns are one for each level."""

    path: tuple[str, ...]
    title: tuple[str, ...] = ()
    description: tuple[str, ...] = ()
    url: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    parent: tuple[str, ...] = ()
    """Set for a table in which each row is a category, named in `path`, that refers to its parent."""
    code: tuple[str, ...] = ()
    """Set for such a table if codes show the parent. Several are one for each level."""

    @property
    def used(self) -> set[str]:
        return {name for names in vars(self).values() for name in names}

    def described(self, header: Iterable[str]) -> str:
        """A line that lets the user see a column that was taken wrongly, or not at all."""
        roles = [f"{role} from {', '.join(names)}" for role, names in vars(self).items() if names]
        unused = sorted(set(header) - self.used - {""})
        return "; ".join(roles) + (f"; unused: {', '.join(unused)[:200]}" if unused else "")


class Header:
    """The names of a table's columns. `place` starts each message."""

    def __init__(self, names: Iterable[str], options: ColumnOptions, place: str = "") -> None:
        self._keys = {name: column_key(name) for name in names if name}
        self._options, self._place = options, place

    def like(self, *patterns: str) -> tuple[str, ...]:
        """The columns whose keys match, those of the first pattern first."""
        return tuple(name for each in patterns for name, key in self._keys.items() if re.fullmatch(each, key))

    def known(self, by_codes: bool = True) -> int:
        """How many names have a role; 0 unless one may give a category. The header is the row with most."""
        if self._options.path:
            paths = self.like(*(re.escape(column_key(name)) for name in self._options.path))
        else:
            paths = self.levels() + self.like(usual.PATH, usual.PARENT, *usual.LOOSE_PATHS, usual.PRESTASHOP)
            paths += self.like(r"\w*type|googleshopping\w*") if self.like(usual.SHOPIFY_HANDLE) else ()
        if by_codes and not paths:
            codes = self.level_codes() or self.like(usual.CODE_COLUMN, usual.PARENT_HINT)
            paths = codes + names if codes and (names := self.category_names(codes)) else ()
        return len({*paths, *self.like(usual.ID, *usual.TEXT.values())}) if paths else 0

    def known_in_documents(self) -> int:
        """As `known`, where rows need a text and no category."""
        text = self.text(strict=False)
        return len({*text.used, *self.like(usual.ID)}) if text.title or text.description else 0

    def columns(self, strict: bool = True) -> Columns:
        """Raises InputError without a column for the category, or, if `strict`, one that an option names."""
        path = self.named(self._options.path) or self._one(self.like("path") or self.like(usual.PATH))
        text = self.text(path, strict)
        path = path or self.levels() or self._one(next(filter(None, map(self.like, usual.LOOSE_PATHS)), ()))
        if not path:
            raise InputError(
                f"{self._place}: no `path` or `category` among {', '.join(self._keys)[:300] or 'no keys'}; "
                f"name the category's column with --option path=NAME{OR_LEARN}"
            )
        return replace(text, path=path)

    def text(self, path: tuple[str, ...] = (), strict: bool = True) -> Columns:
        """The columns of a document's text, which those of its `path` are not."""
        return Columns(path, **{role: self._text(role, path, strict) for role in usual.TEXT})

    def taxonomy(self, names: tuple[str, ...], **roles: tuple[str, ...]) -> Columns:
        """The columns of a category's name and typical words, and those given."""
        description = self._text("description", names) or self._translated(usual.CATEGORY_TEXT)
        if description == names:
            description = self.like(usual.CATEGORY_TEXT)
        description = tuple(name for name in description if name not in names)
        return Columns(names, description=description, words=self._text("words", names), **roles)

    def links(self) -> Columns | None:
        """The columns of a table of categories and their parents, which has one column of names."""
        parents = sorted(self.like(usual.PARENT), key=lambda name: self._keys[name].endswith(("path", "s")))
        names = self.like(usual.NAMED_CATEGORY) + self._text("title", (), strict=False)
        names = names or self.like("label") or self.category_names()
        # WordPress's categories each name their `taxonomy`, which is no path.
        paths = set(self.like(usual.PATH)) - set(self.like("taxonomy") if self.like(usual.ID) else ())
        if self._options.path or self._options.parent or paths or not parents or len(names) != 1:
            return None
        if not set(self.levels()) <= {*names, parents[0]}:
            return None
        # Beside codes, a column such as `section` only repeats the code of a higher level.
        if self._keys[names[0]] in usual.CODE_RANKS:
            names = self._translated(usual.DESCRIPTION_AS_NAME)[:1] or names
        ids = tuple(name for name in self.like(usual.ID, ".*") if name not in (*names, parents[0]))
        return self.taxonomy(names, id=ids, parent=(parents[0],))

    def levels(self) -> tuple[str, ...]:
        """`Level 1, Level 2`, `Category, Subcategory` and their like, from the top down."""
        numbered = {int(found[1]): name for name, found in self._matches(usual.LEVEL)}
        below = {(len(found[1]), found[2]): name for name, found in self._matches(usual.SUBCATEGORY)}
        ranked = [name for rank in usual.RANKS for name in self.like(rank)[:1]]
        trade = [name for rank in usual.TRADE_RANKS for name in self.like(f"(?:{rank})(?:title|name)?")[-1:]]
        levels = [numbered[number] for number in sorted(numbered)] + [below[rank] for rank in sorted(below)]
        if not numbered or min(numbered) > 1:
            levels = ranked + levels
        if len(levels) > 1 or (numbered and not ranked):
            return tuple(levels)
        return tuple(trade) if len(trade) > 2 else ()

    def level_codes(self) -> tuple[str, ...]:
        """The columns that may hold a code for each level, from the top down."""
        numbered = sorted(self._matches(usual.LEVEL_CODE), key=lambda each: int(each[1][1]))
        levels = tuple(name for name, _ in numbered) or self.like(*usual.CODE_RANKS)
        return levels if len(levels) > 1 and not self.like(usual.PARENT) else ()

    def category_names(self, codes: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The columns that could name a taxonomy's categories. Of translations, only the nearest counts."""
        if given := self._options.path + self._options.title:
            return self.named(given, strict=False)
        found = self._translated(usual.CATEGORY_NAME) or self._translated(r"\w+(?:title|name|label)")
        found += self.like(usual.PATH, *usual.LOOSE_PATHS)
        structure = codes + self.like(usual.PARENT_HINT)
        names = tuple(name for name in dict.fromkeys(found) if name not in structure)
        return names or self._translated(usual.DESCRIPTION_AS_NAME)

    def named(self, wanted: tuple[str, ...], strict: bool = True) -> tuple[str, ...]:
        """The columns that an option names, as the header spells them."""
        found: tuple[str, ...] = ()
        for name in wanted:
            matches = (name,) if name in self._keys else self.like(re.escape(column_key(name)))
            if strict and not matches:
                raise InputError(f"{self._place}: no column {name!r}; {suggest(name, self._keys)}")
            found += matches[:1]
        return found

    def _matches(self, pattern: str) -> list[tuple[str, re.Match[str]]]:
        return [(name, found) for name, key in self._keys.items() if (found := re.fullmatch(pattern, key))]

    def _translated(self, pattern: str) -> tuple[str, ...]:
        """The columns that match or, failing those, the one that adds the nearest language's tag."""
        stems = {name: column_key(found[1]) for name in self._keys if (found := TAGGED.fullmatch(name))}
        tagged = [name for name, stem in stems.items() if re.fullmatch(pattern, stem)]
        return self.like(pattern) or ((in_language(tagged, self._options.labels or ""),) if tagged else ())

    def _one(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Beside `category`, `kategoria` is a translation."""
        if set(names) <= set(self.like(usual.CATEGORY)):
            names = tuple(name for name in names if self._keys[name] in ("category", "categories")) or names
        if len(names) > 1:
            raise InputError(
                f"{self._place}: {' and '.join(map(repr, names))} could each be the category; "
                "choose with --option path=NAME"
            )
        return names

    def _text(self, role: str, path: tuple[str, ...], strict: bool = True) -> tuple[str, ...]:
        if wanted := getattr(self._options, role):
            return self.named(wanted, strict)
        taken = {column_key(name) for other in usual.TEXT for name in getattr(self._options, other)}
        free = (
            name for name in self.like(usual.TEXT[role]) if name not in path and self._keys[name] not in taken
        )
        return tuple(sorted(free, key=lambda name: (self._keys[name] != role, self._keys[name])))
