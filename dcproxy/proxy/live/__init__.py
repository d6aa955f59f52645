"""Asks a live directory beside each search."""

from dcproxy.proxy.live.lookup import OUTCOMES, Live

__all__ = ["OUTCOMES", "Live"]
