"""The one pass over a directory's records, which keeps numbers in memory and texts on disk."""

from array import array
from collections import Counter

from dcproxy.building.spool import Spool
from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import (
    Attribution,
    Category,
    Document,
    Identifier,
    Listing,
    Record,
    Skipped,
    Translation,
)
from dcproxy.text.urls import canonical_url
from dcproxy.text.words import fingerprint


class Tally:
    """Paths are numbered as they first appear."""

    def __init__(self, listings: Spool[Listing]) -> None:
        self.listings = listings
        self.documents: list[Listing] = []
        """They are a sample, so they are few enough to hold."""
        self.paths: dict[CategoryPath, int] = {}
        self.listing_paths = array("i")
        self.url_fingerprints, self.url_paths = bytearray(), array("i")
        self.identified: list[Identifier] = []
        self.translations: list[Translation] = []
        self.descriptions: dict[CategoryPath, list[str]] = {}
        self.attribution: list[Attribution] = []
        self.skipped: Counter[str] = Counter()

    def add(self, record: Record) -> None:
        match record:
            case Document():
                self.documents.append(record)
                if record.path:
                    self._add_listing(record)
            case Listing():
                self._add_listing(record)
            case Category():
                self._number(record.path)
                if record.words and record.words not in self.descriptions.setdefault(record.path, []):
                    self.descriptions[record.path].append(record.words)
            case Identifier():
                self.identified.append(record)
            case Translation():
                self.translations.append(record)
            case Attribution() if record not in self.attribution:
                self.attribution.append(record)
            case Skipped():
                self.skipped[record.reason] += 1

    def _add_listing(self, listing: Listing) -> None:
        """A guess does not list its URL: that would settle the document's place, however doubtful."""
        self.listings.append(listing)
        number = self._number(listing.path)
        self.listing_paths.append(number)
        if not isinstance(listing, Document) and (url := canonical_url(listing.url)):
            self.url_fingerprints += fingerprint(url)
            self.url_paths.append(number)

    def _number(self, path: CategoryPath) -> int:
        return self.paths.setdefault(path, len(self.paths))
