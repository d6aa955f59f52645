"""A live directory that has only a search page."""

import re
from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import SplitResult, unquote, urlsplit

from pydantic import AfterValidator, Field

from dcproxy.contracts.answer import CategoryPath
from dcproxy.contracts.directory import Listing
from dcproxy.contracts.search import Response
from dcproxy.errors import BackendError
from dcproxy_plugins.directories.live.template import TemplateDirectory, TemplateOptions
from dcproxy_plugins.directories.values import ValueOptions, read_alone

_ATTRIBUTE = re.compile(r"@([\w:-]+)\s*$")


class Selector:
    """A CSS selector, then `@name` for an attribute, not the text. Alone, that reads the listing's."""

    def __init__(self, text: str) -> None:
        from cssselect import HTMLTranslator, SelectorError

        css, self.attribute = _ATTRIBUTE.sub("", text).strip(), "".join(_ATTRIBUTE.findall(text))
        try:
            self._xpath = HTMLTranslator().css_to_xpath(css) if css else "." if self.attribute else "/.."
        except SelectorError as error:
            raise ValueError(f"not a CSS selector: {error}") from None

    def elements(self, root: Any) -> list[Any]:
        return list(root.xpath(self._xpath))

    def texts(self, root: Any) -> list[str]:
        found = (
            element.get(self.attribute, "") if self.attribute else "".join(element.itertext())
            for element in self.elements(root)
        )
        return [" ".join(text.split()) for text in found if text.strip()]


def _checked(text: str) -> str:
    Selector(text)
    return text


SelectorText = Annotated[str, AfterValidator(_checked)]


class HtmlSearchOptions(TemplateOptions):
    listings: SelectorText = Field(min_length=1)
    """The CSS selector of each listing. The others apply inside it, and may end in `@attribute`."""
    path: SelectorText = Field(min_length=1)
    """The category: one element with the whole path, or one for each level."""
    separator: str | None = Field(default=None, min_length=1)
    """What stands between the names of a path, or `none`. Unset: `/` in an `@href`, else `>`."""
    title: SelectorText = "a"
    """The title: the first element that matches."""
    description: SelectorText = "p"
    """The text: all elements that match."""
    url: SelectorText = "a@href"
    """The URL: the first element that matches."""


class HtmlSearch(TemplateDirectory):
    """Live: an HTML search page, read by CSS selectors."""

    name = "html-search"
    options_model = HtmlSearchOptions
    options: HtmlSearchOptions

    def listings(self, response: Response) -> Iterator[Listing]:
        given = self.options
        path, title, text, url = map(Selector, (given.path, given.title, given.description, given.url))
        for item in Selector(given.listings).elements(_parse(response)):
            texts = "".join(title.texts(item)[:1]), " ".join(text.texts(item)), "".join(url.texts(item)[:1])
            for found in self.paths(path.texts(item), path.attribute == "href") or [()]:
                yield Listing(found, *texts)

    def paths(self, texts: list[str], are_links: bool) -> list[CategoryPath]:
        if are_links:
            texts = [unquote(split_link(link).path).replace("_", " ") for link in texts]
        separator = self.options.separator or ("/" if are_links else ">")
        options = ValueOptions(separator=separator, lists="categories" if are_links else None)
        return read_alone(((tuple(texts),),), options)


def split_link(link: str) -> SplitResult:
    """A malformed link reads as an empty one, so that it costs only its own listing's category."""
    try:
        return urlsplit(link)
    except ValueError:
        return urlsplit("")


def _parse(response: Response) -> Any:
    import lxml.html
    from lxml.etree import ParserError, strip_elements
    from w3lib.encoding import html_to_unicode

    if "json" in response.content_type.lower():
        raise BackendError("its response is JSON, not HTML; choose json-search")
    _, text = html_to_unicode(response.content_type, response.body)
    try:
        page: Any = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    except ParserError:
        raise BackendError("its response is not HTML") from None
    strip_elements(page, "script", "style", with_tail=False)
    return page
