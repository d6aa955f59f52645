"""The flags that carry a caller's credentials. No message repeats their values."""

import re
from pathlib import Path

import click
from multidict import CIMultiDict

_HEADER = re.compile(r"([\w.-]+) *:\s*(.*)", re.ASCII)


def _headers(context: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> CIMultiDict[str]:
    headers: CIMultiDict[str] = CIMultiDict()
    for text in given:
        from_file = text.startswith("@")
        lines = Path(text[1:]).read_text("utf-8-sig", "replace").splitlines() if from_file else [text]
        for line in filter(str.strip, lines) if from_file else lines:
            if not ((header := _HEADER.fullmatch(line.strip())) and header[2].isprintable()):
                raise click.BadParameter("expected `Name: value`")
            headers.add(header[1], header[2])
    return headers


def _parameters(context: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> CIMultiDict[str]:
    parts = [pair.partition("=") for pair in given]
    if not all(found and name.strip() and (name + value).isprintable() for name, found, value in parts):
        raise click.BadParameter("expected NAME=VALUE")
    return CIMultiDict((name.strip(), value.strip()) for name, _, value in parts)


header_flag = click.option(
    "--header",
    "headers",
    multiple=True,
    callback=_headers,
    metavar="'NAME: VALUE'",
    help="A header to send, such as Authorization, or @FILE of such lines. May be repeated.",
)
parameter_flag = click.option(
    "--parameter",
    "parameters",
    multiple=True,
    callback=_parameters,
    metavar="NAME=VALUE",
    help="A credential that the backend takes in the URL. May be repeated.",
)
