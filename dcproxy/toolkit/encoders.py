"""For encoders: the terms and vectors of the default one."""

from dcproxy.text.terms import TermReader
from dcproxy.text.vectors import word_vectors
from dcproxy.text.words import Words

__all__ = ["TermReader", "Words", "word_vectors"]
