"""The store that `dcproxy crawl` wrote."""

from collections.abc import Iterator

from pydantic import Field

from dcproxy.contracts.directory import DirectorySource, Record, Source
from dcproxy.contracts.plugin import Options
from dcproxy.toolkit.directories import is_store, reading_store


class CrawledOptions(Options):
    page_characters: int = Field(default=5000, ge=0)
    """How much of each page's main text is trained on. The store keeps 20,000 characters."""


class Crawled(DirectorySource):
    """A crawl's store: a directory whose listings also have their pages' main text.

    The store is a folder with one SQLite file, `crawl.sqlite`, whose `user_version` is its format: 1. One
    crawl at a time may write to it, and a build may read it meanwhile. A listing whose page failed trains
    with its title and description.
    """

    name = "crawl"
    options_model = CrawledOptions
    options: CrawledOptions

    @classmethod
    def claims(cls, location: str) -> bool:
        return is_store(location)

    def read(self, source: Source) -> Iterator[Record]:
        with reading_store(source.location) as store:
            lacking = sum(store.count_faults().values())
            source.report(f"{store.count_texts():,} pages have text, and {lacking:,} have none")
            yield from store.records(self.options.page_characters)
