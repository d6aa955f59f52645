"""The contract of directory sources."""

from msgspec import Struct

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.plugin import Plugin


class Listing(Struct, frozen=True, gc=False):
    """A document that an editor put into a category."""

    path: CategoryPath
    title: str = ""
    description: str = ""
    url: str = ""


class Category(Struct, frozen=True, gc=False):
    """A category that exists with or without listings. `words` is text that describes it."""

    path: CategoryPath
    words: str = ""


class Attribution(Struct, frozen=True):
    """The credit that a directory's licence asks for. The model carries it to the page."""

    text: str
    url: str = ""


class Skipped(Struct, frozen=True):
    """A record that was left out. The build's summary counts these by reason."""

    reason: str


Record = Listing | Category | Attribution | Skipped


class DirectorySource(Plugin):
    """Reads one format of directory."""
