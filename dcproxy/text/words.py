"""From text to words: split it into tokens, then reduce each distinct token to its word once."""

import re
import unicodedata

import Stemmer
from xxhash import xxh3_64_digest

from dcproxy.config.words import WordSettings
from dcproxy.text.stop_words import stop_word_test

MAX_TOKEN_LENGTH = 64

_RULES = {
    "default": re.compile(r"[^\W_]+(?:\+\+|#(?![^\W_]))?"),
    # Letters, digits and hyphens, neither starting nor ending with a hyphen.
    "paper": re.compile(r"[^\W_]+(?:-+[^\W_]+)*"),
}
_JOINERS = {"default": "+#", "paper": "-"}


def fingerprint(text: str) -> bytes:
    """Eight bytes that stand for a string."""
    return xxh3_64_digest(text.encode(errors="replace"))


class Words:
    """One model's way of reading text."""

    def __init__(self, settings: WordSettings) -> None:
        self._rule = _RULES[settings.rule]
        self.joiners = _JOINERS[settings.rule]
        """The ASCII signs that a token may hold. A text can be cut at all others."""
        self._is_stop_word = stop_word_test(settings)
        self._stemmer = Stemmer.Stemmer(settings.language, 0) if settings.stem else None

    def tokens(self, text: str) -> list[str]:
        if text.isalnum() and text.isascii():
            return [text.lower()]
        return self._rule.findall(unicodedata.normalize("NFKC", text).lower())

    def word(self, token: str) -> str:
        """The token's form in the vocabulary. Empty for one that is left out."""
        if len(token) > MAX_TOKEN_LENGTH or self._is_stop_word(token):
            return ""
        return self._stemmer.stemWord(token) if self._stemmer else token
