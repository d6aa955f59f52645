"""Contract tests for plugins. Extend one in a pytest module, name the subclass `Test...` and set `plugin`."""

from dcproxy.testing.directory import DirectorySourceContract
from dcproxy.testing.encoder import EncoderContract
from dcproxy.testing.method import ClassifierContract, SelectionStrategyContract
from dcproxy.testing.search import SearchSourceContract
from dcproxy.testing.topics import GrouperContract, NamerContract

__all__ = [
    "ClassifierContract",
    "DirectorySourceContract",
    "EncoderContract",
    "GrouperContract",
    "NamerContract",
    "SearchSourceContract",
    "SelectionStrategyContract",
]
