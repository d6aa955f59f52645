"""Tells nouns from other words, and gives a noun's dictionary form.

English has a lexicon of parts of speech: Brill's, as TextBlob ships it. Other languages have simplemma's
dictionary forms, whose endings give away most verbs and many adjectives.
"""

import re
import threading
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import Stemmer

from dcproxy.contracts.given import Ids, Keys
from dcproxy.text.languages import WordTable
from dcproxy.text.tokens import tokenise

# What an English word most often is. One that the lexicon lacks, such as a product's name, has no bit.
NOUN, GERUND, ADJECTIVE, NOT_NOMINAL = 1, 2, 4, 8
"""In lower case. A participle or numeral counts as an adjective; verbs and adverbs are not nominal."""
LOWER_CASE_WORD = NOUN | GERUND | ADJECTIVE | NOT_NOMINAL
PROPER_NOUN, PROPER_ADJECTIVE = 16, 32
"""With a capital, as Excel and Chinese are."""
_IN_LOWER_CASE = {"NN": NOUN, "NNS": NOUN, "VBG": GERUND, "JJ": ADJECTIVE, "VBN": ADJECTIVE, "CD": ADJECTIVE}
_IN_LOWER_CASE |= dict.fromkeys(["NNP", "NNPS", "FW"], 0)
_WITH_A_CAPITAL = {"NNP": PROPER_NOUN, "NNPS": PROPER_NOUN, "JJ": PROPER_ADJECTIVE}

# For each language with a dictionary: how the dictionary forms of its verbs and adjectives end, and a
# replacement for that ending which inflects only a noun. "fichiers" is a word, so "fichier" is a noun.
_ROMANCE = r"([aeiï]r|mente?)$"
_NOT_NOUNS = {
    "bg": (r"([ая]м|ен|ски)$", ""),
    "ca": (_ROMANCE, r"\1s"),
    "cs": (r"([aeěiíuy]t|ý)$", ""),
    "da": (r"(e|lig|isk)$", r"\1rne"),
    "de": (r"^[a-zäöü]", ""),
    "el": (r"(ω|ώ|μαι|ικός)$", ""),
    "es": (_ROMANCE, r"\1es"),
    "et": (r"(ma|lik)$", ""),
    "fi": (r"([aä])$|[^m]inen$|sti$|..[aäe]v[aä]$|..t[oö]n$", r"\1\1"),
    "fr": (r"(er|[oi]r|re|ment)$", r"\1s"),
    "hu": (r"(ik|[^aeiou]i)$", ""),
    "it": (r"([aei]re|rre|mente)$", ""),
    "lt": (r"(ti|tis|inis)$", ""),
    "lv": (r"(t|ties|isks)$", ""),
    "nl": (r"(en|lijk|isch|ig)$", r"\1tje"),
    "no": (r"(e|lig|isk)$", r"\1ne"),
    "pl": (r"(ć|[nwł]y|[sc]ki)$", ""),
    "pt": (_ROMANCE, r"\1es"),
    "ro": (r"(ic|esc)$", ""),
    "ru": (r"((?<!с)ть|ться|ти|чь|[ыо]й|[кнщш]ий)$", ""),
    "sk": (r"((?<!s)ť|ý)$", ""),
    "sl": (r"(ti|či|ski)$", ""),
    "sv": (r"(a|lig|isk)$", r"orna"),
    "tr": (r"(m[ae]k)$", ""),
    "uk": (r"(ти|тися|ий)$", ""),
}
DICTIONARY_LANGUAGES = frozenset(_NOT_NOUNS)
# Where a few endings cover nearly all nouns, a word that takes none is an adverb or a preposition.
_NOUN_ENDINGS = {
    "bg": "ът ят та то",
    "cs": "em ou y i ím a",
    "da": "en et n t",
    "pl": "em ą ami a u",
    "ru": "ом ем ой ей ью ами ями а ени",
    "sk": "om ou a",
    "sl": "om em o a",
    "sv": "en et n t",
    "tr": "ler lar",
    "uk": "ом ем єм ою ею єю ю ами ями а",
}
# Polish, Czech and Ukrainian turn these vowels into o before an ending: stół, stołu.
_VOWEL_CHANGES = str.maketrans("óůі", "ooо")
_DICTIONARY_CODES = {"no": "nb"}
_LOADING = threading.Lock()


def english_classes(keys: Keys) -> Ids:
    """(words,) The bits above, for the keys of `Tokens`."""
    return _lexicon().find(keys)


@cache
def _lexicon() -> WordTable:
    """The file is read directly, since importing TextBlob would load all of NLTK."""
    text = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt"))).read_text("utf-8")
    tags = dict(re.findall(r"^([A-Za-z][a-z]+) (\w+)", text, re.MULTILINE))
    # "monitor" is most often a verb, but there are monitors.
    tags |= {
        word: "NN" for word, tag in tags.items() if tag in ("VB", "VBP") and tags.get(f"{word}s") == "NNS"
    }
    bits = [
        _IN_LOWER_CASE.get(tag, NOT_NOMINAL) if word >= "a" else _WITH_A_CAPITAL.get(tag, 0)
        for word, tag in tags.items()
    ]
    return WordTable(tokenise([" ".join(tags)]).keys, np.array(bits, np.uint8))


@lru_cache(1 << 15)
def noun_form(word: str, language: str) -> str | None:
    """The dictionary form of a noun in one of `DICTIONARY_LANGUAGES`.

    It is empty for any other part of speech, and None for a word that the dictionary lacks.
    """
    if (form := _dictionary_form(word, language)) is None:
        return None
    doubtful = form == word or language == "tr"  # A Turkish verb's dictionary form is often its bare stem.
    if doubtful and language in _NOUN_ENDINGS and not _inflects(form, language):
        return ""
    endings, inflection = _NOT_NOUNS[language]
    inflected = re.sub(endings, inflection, form)
    if inflected == form and not re.search(endings, form):
        return form
    return form if inflection and _dictionary_form(inflected, language) == form != inflected else ""


def seems_inflected(word: str, language: str) -> bool:
    """Whether a word that the dictionary lacks, such as a surname, has a case's ending."""
    try:
        return bool(Stemmer.Stemmer(language, 0).stemWord(word.lower()) != word.lower())
    except KeyError:  # The language has no stemmer.
        return False


def load_grammar(language: str) -> None:
    """Read the lexicon, and the language's dictionary if it has one, so that no search waits for them."""
    _lexicon()
    if language in DICTIONARY_LANGUAGES:
        _dictionary_form("", language)


def _inflects(form: str, language: str) -> bool:
    """An ending may replace the last letter, or drive out or change the vowel before it: pes, psa."""
    stems = dict.fromkeys([form, form[:-1], form[:-2] + form[-1], form.translate(_VOWEL_CHANGES)])
    others = (stem + ending for stem in stems for ending in _NOUN_ENDINGS[language].split())
    return any(other != form and _dictionary_form(other, language) == form for other in others)


def _dictionary_form(word: str, language: str) -> str | None:
    """The first call for a language loads its dictionary, which takes up to a second and 50 MB."""
    from simplemma.strategies import LOW_MEMORY_DICTIONARY_FACTORY, DictionaryLookupStrategy

    with _LOADING:
        dictionary = DictionaryLookupStrategy(LOW_MEMORY_DICTIONARY_FACTORY)
        return dictionary.get_lemma(word, _DICTIONARY_CODES.get(language, language))
