"""The options that every format with columns has."""

from pydantic import Field

from dcproxy.contracts.plugin import Options
from dcproxy.contracts.search import FieldPaths


class ColumnOptions(Options):
    path: FieldPaths = ()
    """The column of the category's path, or a list with one column for each level. Unset: the usual names."""
    title: FieldPaths = ()
    """The column or columns of a listing's title."""
    description: FieldPaths = ()
    """The column or columns of a listing's text."""
    url: FieldPaths = ()
    """The column of a listing's URL."""
    words: FieldPaths = ()
    """The column or columns of typical words."""
    separator: str | None = Field(None, min_length=1)
    """What stands between the names of a path, or `none`. Unset: the one that the column uses."""
    odp_paths: bool = False
    """Read paths as ODP spells them: drop `Top` and alphabet bars, and read `_` as a space."""


class GridOptions(ColumnOptions):
    header: tuple[str, ...] = ()
    """The names of the columns, for a table that has no header row."""
