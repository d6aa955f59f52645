"""What a crawl may do, and the fault of a page that cannot be had."""

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class CrawlLimits:
    delay: float = 1
    timeout: float = 20
    max_bytes: int = 1 << 20
    hosts: int = 32
    allow: tuple[Network, ...] = ()
    user_agent: str = "dcproxy"


class Unfetched(Exception):
    """A page has no text this time. Its message is one of a few, by which the summary counts."""


class HostTrouble(Unfetched):
    """The host is down or overloaded, so its other pages will probably fail too."""
