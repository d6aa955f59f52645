"""Finds the text of documents whose fields have unusual names, such as `question` and `answer`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from statistics import mean

_WORD = re.compile(r"[^\W\d_]{2,}")
_NO_PROSE = re.compile(r"\s[>›»]\s|^\w+://|^[!-~]+$")
"""A path, an address, or a single word or code."""
_SHORTEST_TEXT = 40


def with_prose(
    title: tuple[str, ...], description: tuple[str, ...], sample: Iterable[tuple[str, str]]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The fields of the title and the description, filled up from a sample of field names and texts."""
    if description:
        return title, description
    values = defaultdict(list)
    for name, text in sample:
        if text and name not in title:
            values[name].append(text)
    lengths = {name: mean(map(len, texts)) for name, texts in values.items() if _is_prose(texts)}
    long = tuple(name for name in lengths if lengths[name] >= _SHORTEST_TEXT)
    title = title or tuple(name for name in lengths if name not in long)[:1]
    return title, long


def _is_prose(texts: list[str]) -> bool:
    """Texts that mostly repeat are labels."""
    return 2 * len({text for text in texts if _WORD.search(text) and not _NO_PROSE.search(text)}) > len(texts)
