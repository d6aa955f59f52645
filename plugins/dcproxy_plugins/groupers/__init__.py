"""Groupers."""

from dcproxy.contracts.method import Grouper
from dcproxy.hookspecs import hookimpl
from dcproxy_plugins.groupers.average_link import AverageLink


@hookimpl
def dcproxy_groupers() -> list[type[Grouper]]:
    return [AverageLink]
