"""Works out the languages of a directory."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from dcproxy.building.tally import Tally
from dcproxy.config.words import LANGUAGE_CODES, OTHER_LANGUAGE
from dcproxy.contracts.directory import Listing
from dcproxy.text.languages import FUNCTION_WORD, LANGUAGES, read_languages
from dcproxy.text.tokens import tokenise

SAMPLE = 4000
"""So many texts are enough."""
# Each further stemmer joins some unrelated words, so a language must have this share of the directory.
_LEAST_SHARE = 0.15
_FEWEST_FUNCTION_WORDS = 2
_CHARACTERS_READ = 300
_NAMES = {code: name for name, code in LANGUAGE_CODES.items()}
# By the first word of a letter's Unicode name.
_SCRIPTS = {"ARABIC": "ar", "CJK": "zh", "CYRILLIC": "ru", "DEVANAGARI": "hi", "GREEK": "el", "HANGUL": "ko"}
_SCRIPTS |= {"ARMENIAN": "hy", "HIRAGANA": "ja", "KATAKANA": "ja", "TAMIL": "ta", "THAI": "th", "LATIN": "en"}


def directory_languages(tally: Tally) -> str:
    """From an even sample. Every category weighs the same, so a small branch keeps its language."""
    if tally.documents:
        return languages_of(tally.documents[:: len(tally.documents) // SAMPLE + 1])
    numbers = np.asarray(tally.listing_paths)
    sizes = np.bincount(numbers, minlength=len(tally.paths))
    step = (len(numbers) + len(tally.paths)) // SAMPLE + 1
    texts = [f"{listing.title} {listing.description}" for listing in islice(tally.listings, 0, None, step)]
    unlisted = [path for path, number in tally.paths.items() if not sizes[number]][::step]
    texts += [" ".join([path[-1], *tally.descriptions.get(path, ())]) for path in unlisted]
    return detect_languages(texts, [*1 / sizes[numbers[::step]], *[1] * len(unlisted)])


def languages_of(documents: Iterable[Listing]) -> str:
    """The commonest first."""
    texts = [f"{each.title} {each.description}" for each in islice(documents, SAMPLE)]
    return ",".join(_languages(texts, [1] * len(texts)))


def detect_languages(texts: Sequence[str], weights: Sequence[float]) -> str:
    """The value for `build.words.language`. English leads where it is present, then the commonest."""
    return ",".join(sorted(_languages(texts, weights), key=lambda name: name != "english"))


def _languages(texts: Sequence[str], weights: Sequence[float]) -> list[str]:
    texts = [text[:_CHARACTERS_READ] for text in texts]
    tokens = tokenise(texts)
    languages, word_kinds = read_languages(tokens)
    function_words = np.diff(np.append(0, (word_kinds == FUNCTION_WORD).cumsum())[tokens.bounds])
    shares: defaultdict[str, float] = defaultdict(float)
    for text, weight, language, count in zip(texts, weights, languages, function_words, strict=True):
        if count >= _FEWEST_FUNCTION_WORDS:
            shares[_NAMES.get(LANGUAGES[language], OTHER_LANGUAGE)] += weight
        elif code := _by_script(text):
            shares[_NAMES[code]] += weight
    found = [name for name in shares if shares[name] >= _LEAST_SHARE * sum(shares.values())]
    return sorted(found, key=lambda name: -shares[name]) or ["english"]


def _by_script(text: str) -> str | None:
    """The likeliest language of a text without function words. Accented Latin letters tell none."""
    letter = max(filter(str.isalpha, text), default="")
    code = _SCRIPTS.get(unicodedata.name(letter, "?").split()[0]) if letter else None
    return None if code == "en" and not letter.isascii() else code
