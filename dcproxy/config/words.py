"""How text becomes words. A model records these settings, so searches are read as its listings were."""

from typing import Literal

import Stemmer
from pydantic import Field, field_validator

from dcproxy.contracts.plugin import Options
from dcproxy.errors import suggest


class WordSettings(Options):
    """The `build.words` section."""

    rule: Literal["default", "paper"] = "default"
    """`default`: runs of letters and digits, and names like c++. `paper`: hyphens join words."""
    language: str = "english"
    """The language of the stemmer and the stop words."""
    stem: bool = True
    """Reduce words to their stems."""
    stop_words: bool | tuple[str, ...] = True
    """Leave out the language's commonest words, or those of this list."""
    min_count: int = Field(1, ge=1)
    """Drop words seen fewer times than this in the whole directory."""

    @field_validator("language")
    @classmethod
    def _has_stemmer(cls, language: str) -> str:
        if language.lower() not in Stemmer.algorithms():
            raise ValueError(f"unknown language {language!r}; {suggest(language, Stemmer.algorithms())}")
        return language.lower()


PAPER_WORDS = WordSettings(rule="paper", stem=False, stop_words=False, min_count=4)
