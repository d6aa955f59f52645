"""The name under which the embedded source opens its documents."""

from dcproxy.files.opening import Opener

__all__ = ["Opener"]
