"""What an editor has taught a model. The model keeps it apart from its sources, so it can be taken back."""

from collections.abc import Iterable, Iterator
from typing import Self

import msgspec
from msgspec.structs import replace

from dcproxy.contracts.answer import CategoryPath, Hit
from dcproxy.contracts.directory import Category, Document, Example, Listing, Record, typical_words
from dcproxy.edits.words import Rule, WordRules
from dcproxy.model.model import Model
from dcproxy.text.names import name_key
from dcproxy.wire.markup import plain_text

_CHARACTERS_COMPARED = 150


def text_key(title: str, description: str) -> str:
    """Equal for one document as a hit and as a listing, which differ in markup and in where they are cut."""
    texts = (name_key(plain_text(text[: 4 * _CHARACTERS_COMPARED])) for text in (title, description))
    return "\n".join(text[:_CHARACTERS_COMPARED] for text in texts)


class Teaching(msgspec.Struct, frozen=True):
    examples: tuple[Example, ...] = ()
    words: tuple[Category, ...] = ()
    """Typical words for categories, which may be new."""
    dissolved: tuple[CategoryPath, ...] = ()
    """Categories to leave out, with all beneath them."""

    @classmethod
    def of(cls, model: Model) -> Self:
        return msgspec.json.decode(model.teaching or b"{}", type=cls)

    def applied_to(self, records: Iterable[Record]) -> Iterator[Record]:
        """An example replaces a listing of the same text, and a taught word leaves every other category.

        So do the listings whose titles hold it, which would otherwise teach the opposite.
        """
        rules = WordRules(Rule(each.path, word) for each in self.words for word in typical_words(each.words))
        texts = {text_key(each.title, each.description) for each in self.examples}
        words = {name_key(rule.word) for rule in rules.rules}
        for record in records:
            if self.words and type(record) is Listing and record.path:
                rule = rules.deciding(Hit("", record.title, record.description), record.path)
                if rule and not self.dissolves(record.path):
                    yield Category(record.path)
                record = replace(record, path=rule.path) if rule else record
            if not isinstance(record, Listing | Category):
                yield record
            elif self.dissolved and self.dissolves(record.path):
                if isinstance(record, Listing):
                    yield Document((), record.title, record.description)
            elif isinstance(record, Category):
                kept = (word for word in typical_words(record.words) if name_key(word) not in words)
                yield Category(record.path, ", ".join(kept)) if words else record
            elif not texts or text_key(record.title, record.description) not in texts:
                yield record
            elif record.path:
                yield Category(record.path)
        taught: tuple[Category | Example, ...] = (*self.words, *self.examples)
        yield from (each for each in taught if not self.dissolves(each.path))

    def dissolves(self, path: CategoryPath) -> bool:
        return any(path[: len(each)] == each for each in self.dissolved)


UNTAUGHT = Teaching()
