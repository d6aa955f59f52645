"""Asks a live directory beside each search."""

from dcproxy.proxy.live.asking import OUTCOMES, Live

__all__ = ["OUTCOMES", "Live"]
