"""Keeps a crawl off private networks. A directory's URLs cannot be trusted."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

from dcproxy.crawl.limits import Network

_NAT64 = IPv6Network("64:ff9b::/96")


class PrivateAddress(OSError):
    """A connection was about to be made to an address that is not allowed."""


def is_allowed(text: str, allow: Iterable[Network]) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return (address.is_global and not special) or any(address in network for network in allow)


def guarded_socket(allow: Iterable[Network], target: tuple[Any, ...]) -> socket.socket:
    """The socket for one result of `getaddrinfo`.

    Every connection starts here, with the very address that it will use, so that neither a redirect nor a
    name that changes its address gets past the check.
    """
    family, kind, protocol, _, (address, *_) = target
    try:
        allowed = is_allowed(address, allow)
    except ValueError:
        allowed = False
    if not allowed:
        raise PrivateAddress("private address")
    return socket.socket(family, kind, protocol)
