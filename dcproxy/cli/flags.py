"""The flags that several commands share, and the settings that they override."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click
import yaml
from click import BadParameter, Choice
from multidict import CIMultiDict

from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config

Command = TypeVar("Command", bound=Callable[..., Any])

Pairs = CIMultiDict[str]

_HEADER = re.compile(r"([\w.-]+) *:\s*(.*)", re.ASCII)


def flag(
    usage: str, text: str, name: str = "", parse: Callable[[Any], Any] | None = None, **how: Any
) -> Callable[[Command], Command]:
    """`--force` is a switch, `--out DIR` or `--out FILE` takes a path, and `--keep NAME...` may be repeated.

    `name` is the command's parameter, if it is not the flag's own name. `how` goes to `click.option`.
    """
    option, _, value = usage.partition(" ")
    if value.endswith("..."):
        value, text, how["multiple"] = value.removesuffix("..."), f"{text} May be repeated.", True
    if value in ("DIR", "FILE"):
        how.setdefault("type", click.Path(path_type=Path))
    if not value and "type" not in how:
        how["is_flag"] = True
    if parse:
        how["callback"] = lambda context, parameter, given: parse(given)
    how.setdefault("show_default", how.get("default") != "")
    return click.option(*filter(None, (option, name)), metavar=value or None, help=text, **how)


def setting(usage: str, key: str, text: str, **how: Any) -> Callable[[Command], Command]:
    """A flag that overrides the setting with this dotted key. It goes to `configure`, not to the command."""

    def keep(given: Any) -> None:
        if given not in (None, ()):
            given_settings()[key] = given

    return flag(usage, text, parse=keep, expose_value=False, **how)


def given_settings() -> dict[str, Any]:
    """What the running command's `setting` flags say, by dotted keys. `config` is the file."""
    settings: dict[str, Any] = click.get_current_context().meta.setdefault(__name__, {})
    return settings


def configure(more: Mapping[str, Any] | None = None) -> tuple[Config, Registry]:
    """The settings and plugins for the running command: `more` over its flags, and those over --config."""
    registry, given = Registry(), {**given_settings(), **(more or {})}
    table = given.get("build.encoder.name")
    if table and table not in registry.encoders and os.path.isdir(table):  # noqa: PTH112
        given["build.encoder.name"] = str(Path(table).absolute())  # Not relative to --config.
    return load_config(given.pop("config", None), registry, given), registry


def together(*flags: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator for several flags, which the help lists in this order."""

    def add(command: Command) -> Command:
        for each in reversed(flags):
            command = each(command)
        return command

    return add


def _headers(given: tuple[str, ...]) -> Pairs:
    """Headers and parameters may be credentials, so no message repeats them."""
    headers = Pairs()
    for text in given:
        from_file = text.startswith("@")
        lines = Path(text[1:]).read_text("utf-8-sig", "replace").splitlines() if from_file else [text]
        for line in filter(str.strip, lines) if from_file else lines:
            if not ((header := _HEADER.fullmatch(line.strip())) and header[2].isprintable()):
                raise BadParameter("expected `Name: value`")
            headers.add(header[1], header[2])
    return headers


def _parameters(given: tuple[str, ...]) -> Pairs:
    parts = [pair.partition("=") for pair in given]
    if not all(found and name.strip() and (name + value).isprintable() for name, found, value in parts):
        raise BadParameter("expected NAME=VALUE")
    return Pairs((name.strip(), value.strip()) for name, _, value in parts)


def _options(given: tuple[str, ...]) -> dict[str, Any]:
    options = {}
    for option in given:
        name, equals, value = option.partition("=")
        if not equals:
            raise BadParameter(f"write {name}=VALUE")
        try:
            options[name] = yaml.load(value, yaml.BaseLoader) if value.startswith(("[", "{")) else value
        except yaml.YAMLError:
            raise BadParameter(f"{name}: write a list as [a, b] and a mapping as {{a: b}}") from None
    return options


config_flag = setting("--config FILE", "config", "A YAML file of settings. Flags override it.")
model_flag = setting(
    "--model DIR", "model", "What `learn` or `build` wrote.  [default: the starter directory]"
)
edits_flag = setting("--edits FILE", "edits", "A file that renames, merges, hides and pins topics.")
preset_flag = setting(
    "--preset", "method.preset", "`paper` is Deep Classifier as published.", type=Choice(["default", "paper"])
)
method_flags = together(
    preset_flag,
    setting(
        "--topics",
        "method.topics",
        "Where names come from.  [default: mixed with the starter directory, else directory]",
        type=Choice(["directory", "mixed", "hits"]),
    ),
    setting("--strategy NAME", "method.strategy.name", "A selection strategy; see `dcproxy plugins`."),
    setting("--classifier NAME", "method.classifier.name", "A classifier; see `dcproxy plugins`."),
)
listen_flags = together(
    setting("--host ADDRESS", "listen.host", "The address to bind.  [default: 127.0.0.1]"),
    setting("--port N", "listen.port", "The port to listen on.  [default: 8080]", type=int),
)

backend_flags = together(
    setting(
        "--search NAME", "search.name", "The kind of backend; see `dcproxy plugins`.  [default: detected]"
    ),
    setting("--upstream URL", "upstream.url", "The backend's address."),
)
index_flag = flag("--index NAME", "The index or collection.  [default: search.index]", default="")
header_flag = flag(
    "--header 'NAME: VALUE'...",
    "A header to send, such as Authorization, or @FILE of such lines.",
    "headers",
    _headers,
)
_parameter_flag = flag(
    "--parameter NAME=VALUE...", "A credential that the backend takes in the URL.", "parameters", _parameters
)
search_flags = together(config_flag, backend_flags, index_flag, header_flag, _parameter_flag, model_flag)
"""For the commands that send a search of their own."""

encoder_flag = setting(
    "--encoder NAME",
    "build.encoder.name",
    "An encoder (see `dcproxy plugins`), or a table in Model2Vec's format: a folder or a name on "
    "Hugging Face.",
)
encoding_flag = setting(
    "--encoding NAME", "build.encoding", "The encoding of text files.  [default: detected]"
)
source_flags = together(
    flag(
        "--format NAME...",
        "The format of all sources, or of each in turn, where `auto` detects it.",
        "formats",
    ),
    flag(
        "--option NAME=VALUE...",
        "An option of a format, such as `path=[a, b]`, or `csv.path=a` for one format only; see"
        " `dcproxy plugins`.",
        "options",
        _options,
    ),
    setting(
        "--include PATH...", "build.include", "Keep only this branch: `A > B`, `A/B` or a concept's URI."
    ),
    setting("--exclude PATH...", "build.exclude", "Drop this branch. Of nested rules, the deepest decides."),
    setting(
        "--language NAME", "build.words.language", "The language, or several with commas.  [default: auto]"
    ),
    encoding_flag,
    setting(
        "--no-check-names",
        "build.check_names",
        "Accept names that look misread, such as sentences.",
        flag_value=False,
        default=None,
    ),
)
"""For the commands that read a directory."""
