"""The preset for Curlie's search page."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qs, unquote

from pydantic import Field, SecretStr

from dcproxy.contracts.answer import CategoryPath
from dcproxy_plugins.directories.curlie import ATTRIBUTION
from dcproxy_plugins.directories.live.html_search import (
    HtmlSearch,
    HtmlSearchOptions,
    SelectorText,
    split_link,
)
from dcproxy_plugins.directories.odp_paths import WebDirectoryOptions, odp_path

_LANGUAGE = re.compile(r"^/[a-z]{2}(?:[-_]\w{2,4})?/")


class CurlieSearchOptions(HtmlSearchOptions, WebDirectoryOptions):
    search_url: SecretStr = SecretStr("https://curlie.org/search?q={query}&lang=en&start=0&stime=92452189")
    """The address of a search. Unset: Curlie's, in English."""
    requests_per_second: float = Field(default=0.5, gt=0, allow_inf_nan=False)
    """The most requests of all workers together. Curlie is run by volunteers."""
    listings: SelectorText = "#site-list-content > .site-item"
    """The CSS selector of each listing."""
    path: SelectorText = ".site-ref a, .site-flag a @href"
    """The links that name the category, by their path or by their `cat` parameter."""
    title: SelectorText = ".site-title"
    """The title."""
    description: SelectorText = ".site-descr"
    """The text."""
    url: SelectorText = ".title-and-desc a @href"
    """The URL."""


class CurlieSearch(HtmlSearch):
    """Live: Curlie's search page.

    It has never been run against Curlie: its selectors were checked on two saved pages of DMOZ, whose
    markup Curlie took over. Curlie is reported to be slow, so `dcproxy build curlie` is the better way to
    use it.
    """

    name = "curlie-search"
    options_model = CurlieSearchOptions
    options: CurlieSearchOptions
    attribution = ATTRIBUTION

    @property
    def left_out(self) -> Sequence[CategoryPath]:
        return self.options.left_out

    def paths(self, texts: list[str], are_links: bool) -> list[CategoryPath]:
        """A listing has one category, which its links may name twice."""
        return [path for text in texts if (path := odp_path(_category(text) if are_links else text))][-1:]


def _category(link: str) -> str:
    url = split_link(link)
    if url.path.endswith("/flag"):
        return parse_qs(url.query).get("cat", [""])[0]
    return _LANGUAGE.sub("", unquote(url.path))
