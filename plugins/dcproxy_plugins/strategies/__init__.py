"""Selection strategies."""

from dcproxy.contracts.method import SelectionStrategy
from dcproxy.hookspecs import hookimpl
from dcproxy_plugins.strategies.ancestor_assistant import AncestorAssistant
from dcproxy_plugins.strategies.flat import Flat
from dcproxy_plugins.strategies.hierarchical import Hierarchical
from dcproxy_plugins.strategies.shortlist import Shortlist


@hookimpl
def dcproxy_selection_strategies() -> list[type[SelectionStrategy]]:
    return [Shortlist, Flat, Hierarchical, AncestorAssistant]
