"""The path under which plugins import `Model`."""

from dcproxy.model.model import Model

__all__ = ["Model"]
