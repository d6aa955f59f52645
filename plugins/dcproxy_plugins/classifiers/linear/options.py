"""The linear classifier's options. `dcproxy build` reads them, so a change needs a new model."""

from pydantic import Field

from dcproxy.contracts.plugin import Options


class ProfileOptions(Options):
    categories_per_term: int = Field(48, ge=1, le=1000)
    """A term keeps weights for this many categories, which bounds the work for a hit."""
    ancestor_weight: float = Field(0.3, ge=0, le=1)
    """How much an ancestor's name counts beside the category's own."""
    related_words: int = Field(40, ge=0, le=1000)
    """A bare name also stands for this many common words, as `Footwear` does for shoes and boots."""


class DescentOptions(Options):
    passes: int = Field(4, ge=0, le=100)
    """Passes over the listings. From 50,000 listings on they fall, to half as many."""
    rivals: int = Field(20, ge=2, le=200)
    """Among how many of the categories most like it a listing must win."""
    rate: float = Field(1.0, gt=0, le=100)
    """The size of the first steps."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """The share of a listing's terms that each step leaves out."""


class WordingOptions(Options):
    gram_length: int = Field(5, ge=0, le=10)
    """The length of the character n-grams that connect a word with its compounds. 0: none."""
    most_categories: int = Field(4000, ge=0)
    """A directory with listings in more categories goes without wording: there it gains little."""


class LinearOptions(Options):
    profiles: ProfileOptions = ProfileOptions()
    """How a category is summed up from its name, description and listings."""
    wording: WordingOptions = WordingOptions()
    """What is learnt from the listings besides the encoder's terms."""
    descent: DescentOptions = DescentOptions()
    """How weights are trained on the listings."""
