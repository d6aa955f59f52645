"""Helpers for judging a file or a column by a sample of it."""

from collections.abc import Iterable

from dcproxy.contracts.directory import SourceFile


def share(tests: Iterable[object]) -> float:
    """The share of the values that are true, or 0 if there are none."""
    passed = list(map(bool, tests))
    return sum(passed) / len(passed) if passed else 0


def first_lines(file: SourceFile, count: int = 200) -> list[str]:
    """Those of the file's first lines that are not blank, trimmed."""
    return list(filter(None, map(str.strip, file.head.split("\n")[:count])))
