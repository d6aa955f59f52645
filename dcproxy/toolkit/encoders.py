"""For encoders: the terms and vectors of the default one."""

from dcproxy.text.terms import TermReader
from dcproxy.text.vectors import WordVectors, word_vectors
from dcproxy.text.words import Words

__all__ = ["TermReader", "WordVectors", "Words", "word_vectors"]
