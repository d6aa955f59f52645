"""The options that every format with columns has."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from dcproxy.contracts.plugin import Options


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


ColumnNames = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class ColumnOptions(Options):
    path: ColumnNames = ()
    """The column of the category's path, or a list with one column for each level. Unset: the usual names."""
    title: ColumnNames = ()
    """The column or columns of a listing's title."""
    description: ColumnNames = ()
    """The column or columns of a listing's text."""
    url: ColumnNames = ()
    """The column of a listing's URL."""
    words: ColumnNames = ()
    """The column or columns of typical words."""
    separator: str | None = Field(None, min_length=1)
    """What stands between the names of a path, or `none`. Unset: the one that the column uses."""
    odp_paths: bool = False
    """Read paths as ODP spells them: drop `Top` and alphabet bars, and read `_` as a space."""


class GridOptions(ColumnOptions):
    header: tuple[str, ...] = ()
    """The names of the columns, for a table that has no header row."""
