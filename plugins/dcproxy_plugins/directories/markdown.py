"""An outline in Markdown."""

import re
from collections.abc import Iterator

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, DirectorySource, Match, Record, Source, SourceFile
from dcproxy.toolkit.directories import checked_path
from dcproxy_plugins.directories.corpora.texts import FRONT_MATTER
from dcproxy_plugins.directories.judging import share

OUTLINE_LINE = re.compile(r"\s*(#{1,6}|[-*+]|\d+[.)])\s|[-=]{3}|```|\*\*.+\*\*:?\s*$|.{1,40}:\s*$")
CHECKBOX = re.compile(r"^\[[ xX]\]\s")
DEEPEST_HEADING = 6
LONGEST_CAPTION = 4


class Markdown(DirectorySource):
    """A Markdown outline, in which headings and list items nest.

    Front matter is passed over, and a lone `#` heading is the title.
    """

    name = "markdown"

    @classmethod
    def recognises(cls, file: SourceFile) -> Match:
        """Notes that are mostly prose are no outline."""
        lines = filter(str.strip, FRONT_MATTER.sub("", file.head).split("\n"))
        is_outline = share(map(OUTLINE_LINE.match, lines)) >= 2 / 3
        return Match.POSSIBLE if is_outline and file.suffix in (".md", ".markdown") else Match.NONE

    def read(self, source: Source) -> Iterator[Record]:
        for file in source.files():
            above: list[tuple[int, CategoryPath]] = []
            for number, rank, text in _entries(file):
                while rank and above and above[-1][0] >= rank:
                    above.pop()
                if rank:
                    name, _, text = CHECKBOX.sub("", text).partition("|")
                    names = (*(above[-1][1] if above else ()), *name.strip().removesuffix(":").split(" > "))
                    above.append((rank, checked_path(names, f"{file.name}:{number}")))
                if above:
                    yield Category(above[-1][1], text.strip())


def _entries(file: SourceFile) -> list[tuple[int, int, str]]:
    """The line, rank and text of each heading and item. A deeper one has a higher rank, and a paragraph 0.

    The only heading of the first rank is the document's title, and is left out. A short line above a list
    counts as a heading if it is bold, or if several lists have such lines and no headings.
    """
    from markdown_it import MarkdownIt

    text = "".join(line for line in file.lines() if not line.startswith("```"))
    text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    tokens = MarkdownIt(options_update={"maxNesting": 100}).disable("code").parse(text)
    entries: list[tuple[int, int, str]] = []
    captions = []
    for at, token in enumerate(tokens):
        if token.type == "inline" and token.map:
            rank = int(tokens[at - 1].tag[1]) if tokens[at - 1].type == "heading_open" else 0
            if tokens[at - 2].type == "list_item_open":
                rank = DEEPEST_HEADING + token.level
            parts = (
                "|" if part.type.endswith("break") else part.content
                for part in token.children or ()
                if part.type not in ("html_inline", "image")
            )
            words = "".join(parts).split()
            heads_list = any(each.type.endswith("list_open") for each in tokens[at + 2 : at + 3])
            if not rank and heads_list and 0 < len(words) <= LONGEST_CAPTION and words[-1][-1] not in ".?!":
                captions.append((len(entries), token.content.startswith(("**", "__"))))
            entries.append((token.map[0] + 1, rank, " ".join(words)))
    ranks = [rank for _, rank, _ in entries]
    has_title = ranks.count(1) == 1
    has_headings = sum(0 < rank <= DEEPEST_HEADING for rank in ranks) > has_title
    for at, is_bold in captions:
        if is_bold or (len(captions) > 1 and not has_headings):
            entries[at] = entries[at][0], DEEPEST_HEADING + 1, entries[at][2]
    return [entry for entry in entries if not (has_title and entry[1] == 1)]
