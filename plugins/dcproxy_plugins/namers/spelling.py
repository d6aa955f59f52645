"""Writes a phrase as a name: in its dictionary form and one style of capitals, or not at all."""

import re
from collections.abc import Sequence

import numpy as np

from dcproxy.contracts.answer import Hit
from dcproxy.toolkit.wording import (
    DICTIONARY_LANGUAGES,
    ENGLISH,
    LANGUAGES,
    LOWER_CASE_WORD,
    PROPER_NOUN,
    Wording,
    noun_form,
    seems_inflected,
    vague_words,
)
from dcproxy_plugins.namers.words import Word, Words

_MOST_CHARACTERS = 48
_NEVER = re.compile(
    r"""[^\W\d]{33}                          # An absurd word.
    | \d(?:[\ ./-]?\d){4}                    # An account, telephone or IP number.
    | (?:\d[a-z]+){3} | [\w-]{12}(?<=\d[\w-]{4})(?<!\D{4})[\w-]{4}  # A key.
    | \b(?:www|https?)\b | \.(?:com|org|net|edu|gov|co|de|uk)\b  # An address on the web.
    """,
    re.VERBOSE | re.IGNORECASE,
)
# In Japanese and Korean, these particles and verb endings show that a phrase is part of a clause.
_CLAUSE = re.compile(
    "^[ぁ-ゖ]{1,2}$|を|[^ぁ-ゖ]に|りに|でも|ませ|ます|ました|です|ください|[를는] |(?:므로|니다|[가-힣]에)$"
)
_STREET = re.compile(
    r"\b\d+\w? (?:\w+ ){1,3}(?:road|rd|street|st|avenue|ave|lane|drive|way|boulevard|blvd)\b"
    r"|\w+(?:straße|strasse|weg|gasse|allee|straat|katu|gatan) \d",
    re.IGNORECASE,
)
_STREET_CHARACTERS = 30
_ADJECTIVE = re.compile(r"...(?:[ts]ive|[ai]ble|ous|ical|[^e]ed|less|ful|ly)$")
# The Korean particles that no noun ends in, but for a few such as 마을, village.
_PARTICLE = re.compile("(?<=[가-힣]{2})(?:[은는를]|(?<![마가노])을)$")
# Here the forms that differ inside the word are plurals, which may mean more than their singular: Medien.
_FEW_CASES = frozenset({"ca", "de", "es", "fr", "it", "nl", "pt"})
_LONGEST_ACRONYM = 4
_WITH_DICTIONARY = np.isin(LANGUAGES, list(DICTIONARY_LANGUAGES))


class Speller:
    """For one list."""

    def __init__(self, wording: Wording, words: Words) -> None:
        self._text, self._numbers = wording.tokens.text, words["number"].tobytes()
        self._asked = wording.query.text.lower().replace("\0", " ").split()
        self.has_grammar = np.zeros(len(LANGUAGES), np.bool)
        """(languages,) Whether its nouns can be told. A stray hit's dictionary is not worth loading."""
        self.has_grammar[wording.main_languages] = _WITH_DICTIONARY[wording.main_languages]
        self.has_grammar[ENGLISH] = True

    def name(self, place: int, words: list[Word], proper: bool, holders: Sequence[Hit]) -> str:
        """The words, which start at this place in the list, as a name. Empty if they must never be one."""
        written = " ".join(self._text[words[0].start : words[-1].end].split())
        if len(written) > _MOST_CHARACTERS or _NEVER.search(written) or self._in_an_address(place, words):
            return ""
        if _names_a_site(written, holders):
            return ""
        if words[0].english:
            written = self._in_sentence_case(words, proper)
        elif self.has_grammar[words[0].language]:
            written = self._in_dictionary_form(words, written, proper)
        written = _PARTICLE.sub("", written)
        if not written or _CLAUSE.search(written):
            return ""
        # Names such as iPhone and os.path keep their own spelling.
        start = written.partition(" ")[0]
        plain = start.islower() and "." not in start and "_" not in start
        return written[0].upper() + written[1:] if plain else written

    def _in_an_address(self, place: int, words: list[Word]) -> bool:
        text, start, end = self._text, words[0].start, words[-1].end
        if "@" in (text[start - 1], text[end]):
            return True
        if not any(self._numbers[max(place - 3, 0) : place + len(words) + 1]):
            return False
        streets = _STREET.finditer(text, max(start - _STREET_CHARACTERS, 0), end + _STREET_CHARACTERS)
        return any(street.start() < end and start < street.end() for street in streets)

    def _in_dictionary_form(self, words: list[Word], written: str, proper: bool) -> str:
        """One noun takes its dictionary form. A longer phrase must have it already."""
        language = LANGUAGES[words[0].language]
        few_cases = language in _FEW_CASES
        if proper and few_cases:
            return written
        parts = [self._text[word.start : word.end] for word in words]
        # The Romance languages put the noun first, and the others last.
        head = parts[0] if language in _FEW_CASES - {"de", "nl"} else parts[-1]
        form = noun_form(head if language == "de" else head.lower(), language)
        if form is None:
            uninflected = head.isupper() or (proper and not seems_inflected(head, language))
            return written if few_cases or uninflected else ""
        if len(words) == 1 and self._is_acronym(head) and (form or not few_cases):
            return head
        if not form:
            return ""
        if len(words) > 1:
            if written.isupper():
                calm = str.capitalize if language == "de" else str.lower
                written = " ".join(each if self._is_acronym(each) else calm(each) for each in written.split())
            declined = language == "de" and parts[0].endswith(("en", "em")) and not words[1].glued
            return written if not declined and (few_cases or form.lower() == head.lower()) else ""
        if form.lower().rstrip(".") in (*vague_words().get(language, ()), *self._asked):
            return ""
        return head if few_cases and not head.lower().startswith(form.lower()) else form

    def _is_acronym(self, word: str) -> bool:
        short = word.isupper() and len(word) <= _LONGEST_ACRONYM
        return short and not re.search(rf"\b{re.escape(word.lower())}\b", self._text)

    def _in_sentence_case(self, words: list[Word], proper: bool) -> str:
        """Ordinary words lose their capitals, unless the phrase is a proper name. Acronyms keep theirs."""
        text, read, parts = self._text, words[0].start, []
        plain = not proper and all(word.classes & LOWER_CASE_WORD for word in words)
        for word in words:
            spelling, classes = text[word.start : word.end], word.classes
            if word.function and len(spelling) > 1:
                spelling = spelling.lower()
            elif len(spelling) <= _LONGEST_ACRONYM:
                if spelling[1:].islower() and spelling.islower() and not classes and spelling.upper() in text:
                    spelling = spelling.upper()
            elif spelling.isupper() and (
                classes or spelling.lower() in text or spelling.capitalize() in text
            ):
                spelling = spelling.capitalize()
            if classes == PROPER_NOUN and spelling.islower() and not word.glued:
                spelling = spelling.capitalize()
            elif plain and not word.named and spelling[1:].islower():
                only_a_name = classes & PROPER_NOUN and spelling.lower() not in text
                spelling = spelling if only_a_name else spelling.lower()
            parts += [text[read : word.start], spelling]
            read = word.end
        # The lexicon lacks some adjectives, such as "scalable".
        adjective = not proper and not classes and _ADJECTIVE.search(spelling)
        return "" if adjective else " ".join("".join(parts).split())


def _names_a_site(spelling: str, holders: Sequence[Hit]) -> bool:
    """Whether most of its holders come from one site of that name, such as YouTube or Rotten Tomatoes."""
    label, urls = spelling.lower().partition(".")[0].replace(" ", ""), [hit.url.lower() for hit in holders]
    hosts = [url.partition("//")[2].partition("/")[0] for url in urls if label in url]
    return 2 * sum(label in host.split(".") for host in hosts) > len(urls)
