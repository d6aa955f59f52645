"""Reads the teacher's replies. Only what has the form asked for, and fits the documents, is let through."""

import re
import unicodedata
from typing import Any

from dcproxy.building.learning.privacy import may_be_personal
from dcproxy.building.learning.teacher.ledger import BadReply
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Category, typical_words

_MOST_LEVELS, _MOST_CHARACTERS, _MOST_WORDS_IN_A_NAME = 3, 70, 9
_FEWEST_WORDS, _MOST_WORDS = 3, 40
# Of a reply's lines, this share must be sound. Of its typical words, that share must be in the documents.
_SOUND_LINES, _WORDS_FOUND = 0.8, 0.1
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_MARKUP = re.compile(r"[|<>{}\[\]\\=\"]|\.\.\.")
_NO_SUBJECT = {"other", "others", "general", "miscellaneous", "department", "topic"}
_LABEL = re.compile(r"^\W*(\d{1,4})\W*[:：]\W*(\d{1,4})\b", re.MULTILINE)


def read_topics(reply: str, documents: str, known: dict[str, CategoryPath], fewest: int) -> list[Category]:
    """`documents` is the text that was shown. `known` has the existing topics by their written paths."""
    lines = [line for line in unicodedata.normalize("NFC", reply).splitlines() if "|" in line]
    if not lines and not fewest and "NONE" in reply:
        return []
    topics = {topic.path: topic for line in lines if (topic := _topic(line, known))}
    if len(topics) < max(fewest, 1) or len(topics) < _SOUND_LINES * len(lines):
        raise BadReply(f"it has {len(topics)} sound and different topics in {len(reply.splitlines())} lines")
    words, shown = [word for each in topics.values() for word in each.words.split(", ")], documents.casefold()
    if sum(word.casefold() in shown for word in words) < _WORDS_FOUND * len(words):
        raise BadReply("the documents lack its typical words")
    return list(topics.values())


def _topic(line: str, known: dict[str, CategoryPath]) -> Category | None:
    written, _, listed = _BULLET.sub("", line.replace("**", "").replace("`", "")).rpartition("|")
    path = known.get(written.strip()) or tuple(" ".join(name.split()) for name in written.split(">"))
    words = [word for word in typical_words(re.sub("[;；]", ",", listed)) if len(word) <= _MOST_CHARACTERS]
    is_sound = len(path) <= _MOST_LEVELS and all(map(_is_a_name, path)) and len(set(words)) >= _FEWEST_WORDS
    return Category(path, ", ".join(words[:_MOST_WORDS])) if is_sound or written.strip() in known else None


def _is_a_name(name: str) -> bool:
    short = len(name) <= _MOST_CHARACTERS and len(name.split()) <= _MOST_WORDS_IN_A_NAME
    plain = name.isprintable() and any(map(str.isalpha, name)) and not _MARKUP.search(name)
    return short and plain and name.casefold() not in _NO_SUBJECT and not may_be_personal(name)


def read_labels(data: dict[str, Any], reply: str) -> dict[str, str]:
    """The written path for each document's text, of those that the teacher found a topic for."""
    documents, topics = data["documents"], data["topics"]
    labels = {number: topic for number, topic in _LABEL.findall(reply) if number in documents}
    if sum(topic == "0" or topic in topics for topic in labels.values()) < _SOUND_LINES * len(documents):
        raise BadReply(f"it does not label the {len(documents)} documents")
    return {documents[number]: topics[topic] for number, topic in labels.items() if topic in topics}
