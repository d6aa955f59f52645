"""Encoders."""

from dcproxy.contracts.encoder import Encoder
from dcproxy.hookspecs import hookimpl
from dcproxy_plugins.encoders.static import Static
from dcproxy_plugins.encoders.terms import TermsAlone


@hookimpl
def dcproxy_encoders() -> list[type[Encoder]]:
    return [Static, TermsAlone]
