"""`dcproxy plugins`."""

import inspect

import click

from dcproxy.config.reference import settings_of
from dcproxy.config.registry import Registry
from dcproxy.contracts.plugin import Plugin
from dcproxy.errors import ConfigError, suggest


@click.command()
@click.argument("name", required=False)
def plugins(name: str | None) -> None:
    """List the installed plugins with their options, or describe those called NAME in full.

    \b
    Example:
      dcproxy plugins naive-bayes
    """
    kinds = Registry().kinds
    names = {each for kind in kinds for each in kind}
    if name and name not in names:
        raise ConfigError(f"unknown plugin {name!r}; {suggest(name, names)}")
    for kind in kinds:
        for each in sorted(kind):
            if name in (None, each):
                click.echo(_describe(kind.kind, kind[each], whole=bool(name)))


def _describe(kind: str, plugin: type[Plugin], whole: bool) -> str:
    page = click.HelpFormatter(max_width=110)
    page.write(f"{click.style(plugin.name, bold=True)} ({kind})\n")
    with page.indentation():
        text = inspect.getdoc(plugin) or ""
        page.write_text(text if whole else text.partition("\n")[0])
        if options := [
            (f"{each.key}: {each.default}", each.help) for each in settings_of(plugin.options_model)
        ]:
            with page.indentation():
                page.write_dl(options)
    return page.getvalue()
