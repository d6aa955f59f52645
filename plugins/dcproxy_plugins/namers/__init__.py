"""Namers."""

from dcproxy.contracts.method import Namer
from dcproxy.hookspecs import hookimpl
from dcproxy_plugins.namers.phrases import Phrases


@hookimpl
def dcproxy_namers() -> list[type[Namer]]:
    return [Phrases]
