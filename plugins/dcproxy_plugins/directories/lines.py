"""Taxonomies with one category a line: plain, Google's, Shopify's and the starter directory."""

import re
from collections.abc import Iterator
from importlib.resources import as_file, files
from typing import ClassVar

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, DirectorySource, Listing, Match, Record, Source, SourceFile
from dcproxy.errors import InputError
from dcproxy.toolkit.directories import checked_path
from dcproxy_plugins.directories.cells import INDENT, cell_text, indent_of, name_text
from dcproxy_plugins.directories.editions import Editions, language_in_name
from dcproxy_plugins.directories.judging import share
from dcproxy_plugins.directories.languages import distance

LINE = re.compile(r"((?:\\.?|[^|\\])*+)\|?(.*)", re.S)
NAME = re.compile(r"(?:\\.?|[^>›»→\\])++")
ARROW = re.compile(r"\s[-=]>")
ESCAPE = re.compile(r"\\([\\>|›»→#*•◦▪–—│├└-])")
TREE_FRAME = re.compile(r"\.|\d+ director(?:y|ies)(?:, \d+ files?)?")
"""The first and last lines that `tree` prints."""
INNER_TAB = re.compile(r"[^\s>›»→*•-] *\t\s*[^\s>›»→]")
HEADING = re.compile(r"(\S+ ){0,3}\S+:")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")


class _Lines(DirectorySource):
    prefix: ClassVar[re.Pattern[str]] = re.compile("^")
    """What stands before the path on each line."""

    def categories(self, file: SourceFile) -> Iterator[tuple[str, Category]]:
        """Each line with its category.

        A file that has no `>` may nest its categories with `::`, `/` or indentation instead.
        """
        _refuse_binary(file)
        lines = _first_lines(file)
        sample = [self._split(line, None)[0] for line in lines]
        flat = all(len(names) <= 1 for names in sample)
        signs = (sign for sign in ("::", "/") if share(sign in "".join(names) for names in sample) >= 0.5)
        separator = next(signs, None) if flat else None
        self._refuse_table(file, lines, flat)
        above: list[tuple[tuple[int, int], CategoryPath]] = []
        for number, line in enumerate(file.lines(), 1):
            if not _has_category(line):
                continue
            names, words = self._split(line, separator)
            indent = indent_of(line)
            if flat and len(names) == 1 and HEADING.fullmatch(names[0]):
                names, indent = [names[0][:-1]], (indent[0], indent[1] - 1)
            while above and (above[-1][0] >= indent or len(names) > 1 or not flat):
                above.pop()
            path = checked_path([*(above[-1][1] if above else ()), *names], f"{file.name}:{number}")
            above.append((indent, path))
            yield line, Category(path, words)

    def _refuse_table(self, file: SourceFile, lines: list[str], flat: bool) -> None:
        tabbed = [line for line in lines if INNER_TAB.search(self.prefix.sub("", line).partition("|")[0])]
        if 2 * len(tabbed) > len(lines):
            raise InputError(
                f"{file.name}: {tabbed[0][:80]!r} looks like a row of a table; give the table a header, "
                "or name its columns with --format tsv --option 'header=[title, path]'"
            )
        barred = [line for line in lines if flat and re.match(r"[^|]*[^|\s]\|\S[^,]*$", line)]
        if 2 * len(barred) > len(lines) and len({line.split("|")[0] for line in barred}) < len(barred):
            raise InputError(
                f"{file.name}: is {barred[0][:80]!r} a path, or a name and its typical words? "
                "Write ' > ' between the names of a path, and ' | ' before words"
            )

    def _split(self, line: str, separator: str | None) -> tuple[list[str], str]:
        """The names and the words on a line."""
        parts = LINE.match(self.prefix.sub("", cell_text(INDENT.sub("", line))))
        assert parts
        names = parts[1].split(separator) if separator else NAME.findall(ARROW.sub(">", parts[1]))
        return [name_text(ESCAPE.sub(r"\1", name)) for name in names], " ".join(parts[2].split())


class Lines(_Lines):
    """One category a line: `A > B > C`, then optionally `| typical words`.

    Parents need no line of their own, and `#` starts a comment. A backslash makes `>`, `|` or a leading `#`
    part of a name. A file without any `>` may nest its categories by indentation, bullets, dashes or
    headings that end in a colon, or with `::` or `/` if at least half of its lines do.
    """

    name = "lines"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        paths = share(">" in line and "<" not in line for line in _first_lines(file))
        return Match.POSSIBLE if file.suffix == ".txt" or paths >= 0.5 else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            yield from (category for _, category in self.categories(file))

    def read_documents(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            _refuse_binary(file)
            yield from (Listing((), description=cell_text(line)) for line in file.lines())


class LinesWithIds(_Lines, Editions):
    """Each line may start with an id, by which a file in another language translates an earlier one."""

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        return Match.CERTAIN if share(map(cls.prefix.match, _first_lines(file))) > 0.6 else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        wanted = self.options.tag(source)
        for file in sorted(source.files(), key=lambda file: distance(language_in_name(file.name), wanted)):
            lines, language = list(self.categories(file)), language_in_name(file.name)
            paths = {
                found[1]: each.path for line, each in lines if (found := self.prefix.match(line.strip()))
            }
            names = {each: path[-1] for each, path in paths.items() if path}
            if self.translates(names, language):
                source.report(f"{file.name}: gives the categories' names in {language}")
                yield from self.translations(names, language)
                continue
            if self.renames(names):
                source.report(
                    f"Warning: {file.name}: has an earlier file's ids with other names. If it is a "
                    "translation, end its name with its language, as in taxonomy.de.txt"
                )
            self.add_edition(paths, language)
            yield from (category for _, category in lines)


class Google(LinesWithIds):
    """Google's product taxonomy, with or without ids."""

    name = "google"
    prefix = re.compile(r"^(\d+)\s+[-–—]\s+")

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        is_marked = file.head.startswith("# Google_Product_Taxonomy")
        return Match.CERTAIN if is_marked else super().recognises(file)


class Shopify(LinesWithIds):
    """Shopify's product taxonomy, categories.txt."""

    name = "shopify"
    prefix = re.compile(r"^(gid://shopify/\S+)\s*:\s")


class Starter(_Lines):
    """The built-in, model-written directory of general topics, named by the word `starter`."""

    name = "starter"

    @classmethod
    def claims(cls, location: str) -> bool:
        return location == cls.name

    def read(self, source: Source) -> Iterator[Record]:
        with as_file(files("dcproxy") / "data" / "starter") as folder:
            for file in source.files(str(folder) if self.claims(source.location) else None):
                yield from (category for _, category in self.categories(file))


def _refuse_binary(file: SourceFile) -> None:
    if len(CONTROL.findall(file.head)) > max(2, len(file.head) / 100):
        raise InputError(f"{file.name}: is not a text file")


def _has_category(line: str) -> bool:
    text = cell_text(line)
    return bool(text) and not text.startswith(("#", "```")) and not TREE_FRAME.fullmatch(line.rstrip())


def _first_lines(file: SourceFile) -> list[str]:
    return [line.strip() for line in file.head.split("\n")[:200] if _has_category(line)]
