"""Directory sources."""

from dcproxy.contracts.directory import DirectorySource
from dcproxy.hookspecs import hookimpl
from dcproxy_plugins.directories.lines import Lines
from dcproxy_plugins.directories.listings import Listings
from dcproxy_plugins.directories.starter import Starter


@hookimpl
def dcproxy_directory_sources() -> list[type[DirectorySource]]:
    """Where two match a file equally well, the earlier one reads it."""
    return [
        Listings,
        Lines,
        Starter,
    ]
