"""The tags section."""

from pydantic import Field

from dcproxy.contracts.plugin import Options
from dcproxy.contracts.search import FieldPaths


class TagSettings(Options):
    """The field of the index that holds each document's topics."""

    field: str | None = Field(None, pattern=r"^_?[A-Za-z][A-Za-z0-9_]{0,99}$")
    """The field's name: letters, digits and underscores. Unset: one that the backend does not search."""
    batch_size: int | None = Field(None, ge=1, le=10_000)
    """How many documents `dcproxy tag` reads and writes at once. Unset: what suits the backend."""
    refresh: bool | None = None
    """Let `dcproxy tag` publish all pending writes. Unset: only where the backend would within a minute."""
    accept: FieldPaths = ()
    """Risks for which `dcproxy tag` shall not refuse an index. Each refusal gives the name to put here."""
    on_write: bool = False
    """Let the proxy tag documents that pass through it, in indices that `dcproxy tag` has set up."""
