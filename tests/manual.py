"""Writes the manual's two reference pages from the code: `python -m tests.manual [FOLDER]`."""

import inspect
import sys
from pathlib import Path

import click

from dcproxy.cli import COMMANDS, main
from dcproxy.config.reference import settings_of
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.contracts.live import LiveDirectory, LiveOptions
from dcproxy.contracts.search import SearchOptions

DOCS = Path(__file__).parents[1] / "docs"
NOTE = "<!-- Written from the code by `make docs`. -->"


def table(settings):
    rows = [
        f"| `{each.key}` | {shown(each.default)} | {each.help.replace('|', chr(92) + '|')} |"
        for each in settings
    ]
    return ["| Key | Default | Meaning |", "| --- | --- | --- |", *rows, ""] if rows else []


def shown(default):
    return default if default in ("unset", "required") else f"`{default}`"


def own_settings():
    """Those of `routes` that repeat a top-level section are left to that section."""
    repeated = ("routes[].method.", "routes[].fields.")
    sections = {"General": []}
    for setting in settings_of(Config):
        if not setting.key.startswith(repeated):
            section = setting.key.partition(".")[0].removesuffix("[]")
            sections.setdefault(f"`{section}`" if "." in setting.key else "General", []).append(setting)
    return [line for name, settings in sections.items() for line in (f"## {name}", "", *table(settings))]


def options(settings, listed):
    """A plugin that has all the keys of an earlier one refers to that, and lists only what differs."""
    keys = {each.key for each in settings}
    bases = [name for name, theirs in listed.items() if theirs and keys >= {each.key for each in theirs}]
    base = max(bases, key=lambda name: len(set(listed[name]) & set(settings)), default=None)
    own = [each for each in settings if each not in listed.get(base, [])]
    if own == settings:
        return table(settings)
    return [f"It has the options of `{base}`{', and these:' if own else '.'}", "", *table(own)]


def plugin_settings(kind):
    plugins = [kind[name] for name in sorted(kind) if kind[name].__module__.startswith("dcproxy_plugins.")]
    lines = [f"## {kind.kind.capitalize()} plugins", ""]
    shared = []
    if kind.kind == "search source":
        shared = list(settings_of(SearchOptions))
        lines += ["Every search source has these options.", "", *table(shared)]
    elif any(issubclass(plugin, LiveDirectory) for plugin in plugins):
        shared = list(settings_of(LiveOptions))
        lines += ["Every live directory has these options.", "", *table(shared)]
    listed = {}
    for plugin in plugins:
        settings = [each for each in settings_of(plugin.options_model) if each not in shared]
        lines += [f"### `{plugin.name}`", "", inspect.getdoc(plugin), "", *options(settings, listed)]
        listed[plugin.name] = settings
    return lines


def settings_page():
    intro = (
        "Every key of the [configuration](configuration.md) file, then the options of each built-in plugin."
    )
    plugins = [line for kind in Registry().kinds for line in plugin_settings(kind)]
    return "\n".join(["# Settings", "", NOTE, "", intro, "", *own_settings(), *plugins])


def commands_page():
    root = click.Context(main, info_name="dcproxy", terminal_width=110, help_option_names=["-h", "--help"])
    lines = ["# Commands", "", NOTE, "", "```", main.get_help(root), "```", ""]
    for name in COMMANDS:
        command = main.get_command(root, name)
        lines += [f"## {name}", "", "```", command.get_help(click.Context(command, root, name)), "```", ""]
    return "\n".join(lines)


PAGES = {"settings.md": settings_page, "commands.md": commands_page}

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else DOCS
    for name, page in PAGES.items():
        (folder / name).write_text(page(), encoding="utf-8")
