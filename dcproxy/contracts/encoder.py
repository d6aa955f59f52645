"""The contract of encoders."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

import numpy as np

from dcproxy.contracts.answer import Hit
from dcproxy.contracts.given import Model, Terms, Vectors
from dcproxy.contracts.plugin import Options, Plugin
from dcproxy.contracts.store import Arrays


class Encoder(Plugin, ABC):
    """Turns each document, alone, into terms and a vector. A model keeps the encoder that built it."""

    revision: ClassVar[int] = 1
    """The version of the arrays that `prepare` returns, and of what `encode` makes of a text."""
    dimensions: int
    """The length of a vector."""
    languages: frozenset[str] | None = None
    """The ISO 639-1 codes of the languages that its vectors cover. None: any. Empty: only spellings."""

    def __init__(self, options: Options, model: Model) -> None:
        super().__init__(options)

    @classmethod
    def prepare(cls, options: Options) -> Arrays:
        """What a model must hold to encode without a network. `model.trained(cls)` gives it back."""
        return {}

    @abstractmethod
    def encode(self, hits: Sequence[Hit]) -> Terms:
        """One row for each hit. A query or a category's name comes as a hit with only a title."""

    def encode_batches(self, batches: Iterable[Sequence[Hit]]) -> Iterator[Terms]:
        """The same for a whole directory, offline, where more memory may be spent."""
        return map(self.encode, batches)

    def common_words(self) -> Vectors:
        """(words, dimensions) The vectors of everyday words, by which a bare name is widened."""
        return np.zeros((0, self.dimensions), np.float32)
