"""Keeps people out of the topics' names: a model is learnt with every right, and shown to everyone."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from dcproxy.contracts.answer import Hit

_HONORIFICS = r"(?:Mr|Mrs|Ms|Miss|Dr|Prof|Herrn?|Frau|Mme|Mlle|Sra?|Sig|Dhr|Mevr)\.?"
_ADDRESS = re.compile(r"@|://|www\.|\d{5}|\d[\d ()/-]{7}\d")
_CAPITALISED = r"[^\W\d_a-zß-ÿ][^\W\d_A-ZÀ-Þ]+"


def may_be_personal(name: str, holders: Sequence[Hit] = ()) -> bool:
    """Whether a name is an address, a long number or a person's name. `holders` are documents that hold it.

    A surname alone shows by what stands before it: a given name or a title, in a third of the documents.
    """
    words = re.findall(r"[^\W\d_]+", name)
    if _ADDRESS.search(name) or (0 < len(words) <= 3 and _shows_a_person(words[0])):
        return True
    if not words:
        return False
    before = re.compile(rf"\b({_HONORIFICS}|{_CAPITALISED}) (?i:{re.escape(words[0])})\b")
    found = (before.findall(f"{hit.title}\n{hit.snippet}") for hit in holders)
    return 3 * sum(any(map(_shows_a_person, each)) for each in found) > len(holders)


def _shows_a_person(word: str) -> bool:
    return word.casefold() in _given_names() or bool(re.fullmatch(_HONORIFICS, word))


@cache
def _given_names() -> frozenset[str]:
    lines = (files("dcproxy") / "data" / "given-names.txt").read_text("utf-8").casefold().splitlines()
    return frozenset(name for line in lines if not line.startswith("#") for name in line.split())
