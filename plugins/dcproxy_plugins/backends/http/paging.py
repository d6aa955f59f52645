"""Which hits a caller asked for, by offset or by page number, and how to ask for others."""

from typing import Any

from dcproxy_plugins.backends.http.arguments import Arguments
from dcproxy_plugins.backends.http.options import RequestShape


class Paging:
    """A ValueError if a size, offset or page is not a whole number."""

    def __init__(self, arguments: Arguments, shape: RequestShape) -> None:
        self._shape = shape
        self._usual_name = next(iter(shape.size), shape.page_size)
        by_number = shape.page_size and any(
            arguments.get(name) is not None for name in (shape.page, shape.page_size)
        )
        names = (shape.page_size,) if by_number or not shape.size else shape.size
        given = {name: value for name in names if (value := _number(arguments.get(name))) is not None}
        self._callers_name = next(iter(given), names[0])
        self.asked_size = given.get(self._callers_name)
        self.size = shape.default_size if self.asked_size is None else self.asked_size
        page, offset = _number(arguments.get(shape.page)), _number(arguments.get(shape.offset))
        self._from_the_top = not offset and page in (None, shape.first_page)
        if page is None:
            self.start = 0 if by_number else offset or 0
        else:
            self.start = max(page - shape.first_page, 0) * self.size
        self.page = shape.first_page + self.start // (self.size or 1) if page is None else page

    def holds(self, size: int) -> bool:
        """Whether the caller's page has the first `size` hits, or as many of them as can be had."""
        return self._from_the_top and (not self._usual_name or (self.asked_size or 0) >= self._capped(size))

    def of_window(self, size: int) -> dict[str, Any]:
        """The changes that ask for the first `size` hits, the same for every page."""
        return self._first(self._usual_name, size)

    def of_drill_down(self, size: int) -> dict[str, Any]:
        """The same in the caller's way of paging, which may decide the form of the result."""
        return self._first(self._callers_name, size)

    def cut(self, items: list[bytes]) -> list[bytes]:
        """The caller's page. Where a size cannot be asked for, the window is one page."""
        if not self._usual_name:
            return [] if self.start else items
        return items[self.start : self.start + self.size]

    def pages(self, total: int) -> int:
        if not self._usual_name:
            return min(total, 1)
        return -(-total // self.size) if self.size else 0

    def _first(self, name: str, size: int) -> dict[str, Any]:
        shape = self._shape
        return dict.fromkeys((*shape.size, shape.page_size, shape.offset, shape.page)) | {
            name: self._capped(size)
        }

    def _capped(self, size: int) -> int:
        return min(size, self._shape.max_size or size)


def _number(value: Any) -> int | None:
    if value is None or value == "":
        return None
    if not str(value).isdecimal():
        raise ValueError("expected a whole number")
    return int(value)
