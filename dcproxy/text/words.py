"""From text to words: split it into tokens, then reduce each distinct token to its word once."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np
import Stemmer
import tantivy
from numpy.typing import NDArray
from xxhash import xxh3_64_digest

from dcproxy.config.words import WordSettings
from dcproxy.text.languages import ENGLISH_FUNCTION_WORDS
from dcproxy.text.tokens import UNSPACED, tokenise

MAX_TOKEN_LENGTH = 64

_LETTERS = re.compile(r"[^\W_]+(?:\+\+|#(?![^\W_]))?")
# Letters, digits and hyphens, neither starting nor ending with a hyphen.
_PAPER = re.compile(r"[^\W_]+(?:-+[^\W_]+)*")
_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA_AND_HANGUL = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\uac00-\ud7a3"
_THAI_AND_ITS_NEIGHBOURS = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
# Scripts that leave no spaces between words, or in Korean, between a word and its particles.
_RUNNING = f"{_HAN}{_KANA_AND_HANGUL}{_THAI_AND_ITS_NEIGHBOURS}"
_find_running, _find_han = re.compile(f"[{_RUNNING}]").search, re.compile(f"[{_HAN}]").findall
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200c\u200d\u2060\ufe0e\ufe0f"))
_STOP_WORDS_IN_TANTIVY = (
    "danish dutch finnish french german hungarian italian norwegian portuguese russian spanish swedish"
)


def fingerprint(text: str) -> bytes:
    """Eight bytes that stand for a string."""
    return xxh3_64_digest(text.encode(errors="replace"))


def fingerprints(texts: Iterable[str]) -> NDArray[np.uint64]:
    """Each text's `fingerprint`, as a number."""
    return np.frombuffer(b"".join([xxh3_64_digest(text.encode(errors="replace")) for text in texts]), "<u8")


class Words:
    """One model's way of reading text."""

    def __init__(self, settings: WordSettings) -> None:
        self.any_script = settings.rule == "default"
        self._rule = _PAPER if settings.rule == "paper" else _LETTERS
        self.joiners = "-" if settings.rule == "paper" else "+#"
        """The ASCII signs that a token may hold. A text can be cut at all others."""
        self._is_stop_word = _stop_word_test(settings)
        stemmed = [each for each in settings.languages if settings.stem and each in Stemmer.algorithms()]
        self._stemmers = [Stemmer.Stemmer(language, 0) for language in stemmed]

    def runs(self, text: str) -> list[str]:
        """The runs of letters, digits and marks, in lower case."""
        if text.isascii():
            return [text.lower()] if text.isalnum() else self._rule.findall(text.lower())
        text = unicodedata.normalize("NFKC", text).lower()
        return (
            _with_marks().findall(text.translate(_INVISIBLE)) if self.any_script else self._rule.findall(text)
        )

    def grams(self, run: str) -> list[str]:
        """The tokens of a run in a script without spaces; none for any other run.

        They are its Han characters and its pairs of characters. Thai letters say less, so they go in threes.
        No dictionary is used, because a newer one would cut text differently from a stored model.
        """
        if run.isascii() or not self.any_script or not _find_running(run):
            return []
        length = 3 if run[0] < "\u3000" else 2
        grams = [run[start : start + length] for start in range(max(len(run) - length + 1, 1))]
        return grams + _find_han(run) if len(run) > 1 else grams

    def tokens(self, text: str) -> list[str]:
        runs = self.runs(text)
        return runs if text.isascii() else [token for run in runs for token in self.grams(run) or [run]]

    def word(self, token: str) -> str:
        """The token's form in the vocabulary. Empty for one that is left out."""
        if len(token) > MAX_TOKEN_LENGTH or self._is_stop_word(token):
            return ""
        for stemmer in self._stemmers:
            token = stemmer.stemWord(token)
        return token

    def words(self, tokens: Sequence[str]) -> list[str]:
        """`word` for many tokens, in less time."""
        left_out = self._is_stop_word
        words = ["" if len(token) > MAX_TOKEN_LENGTH or left_out(token) else token for token in tokens]
        for stemmer in self._stemmers:
            words = stemmer.stemWords(words)
        return words

    def spaced(self, texts: Sequence[str]) -> Sequence[str]:
        """The texts, with spaces between the words of scripts that have none."""
        if not self.any_script:
            return texts
        chosen = [number for number, text in enumerate(texts) if not text.isascii() and _find_running(text)]
        if not chosen:
            return texts
        tokens, spaced = tokenise([texts[number] for number in chosen]), list(texts)
        unspaced = tokens.flags & UNSPACED != 0
        codes = np.frombuffer(tokens.text.encode("utf-32-le", "replace"), np.int32)
        codes = np.insert(codes, np.union1d(tokens.starts[unspaced], tokens.ends[unspaced]), ord(" "))
        for number, text in zip(chosen, codes.tobytes().decode("utf-32-le").split("\0"), strict=False):
            spaced[number] = text
        return spaced


@cache
def _with_marks() -> re.Pattern[str]:
    """Like `_LETTERS`, but a word keeps its marks, such as Hindi vowels, and ends where its script does."""
    marks = "".join(each for each in map(chr, range(0x300, 0x12000)) if unicodedata.category(each)[0] == "M")
    letter = rf"[^\W_{_RUNNING}]"
    return re.compile(rf"[{_RUNNING}]+|{letter}+(?:[{marks}]+{letter}*)*(?:\+\+|#(?![^\W_]))?")


def _stop_word_test(settings: WordSettings) -> Callable[[str], bool]:
    """Only the first language's stop words count: another's may be topics in it, as German `war` is."""
    language = settings.languages[0]
    if not isinstance(settings.stop_words, bool):
        return frozenset(word.lower() for word in settings.stop_words).__contains__
    if settings.stop_words and language == "english":
        return ENGLISH_FUNCTION_WORDS.__contains__
    if settings.stop_words and language in _STOP_WORDS_IN_TANTIVY.split():
        builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
        analyzer = builder.filter(tantivy.Filter.stopword(language)).build()
        return lambda word: not analyzer.analyze(word)
    return lambda word: False
