"""The `dcproxy` command. Each subcommand is a module here, imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from dcproxy.errors import ConfigError, DcproxyError

COMMANDS = (
    *("demo", "init", "check", "serve", "search"),
    *("build", "crawl", "inspect", "classify"),
    *("evaluate", "power-law", "warm", "plugins"),
)


class _WrongSetting(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"dcproxy.cli.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of the output has gone.
        except ConfigError as error:
            raise _WrongSetting(str(error)) from error
        except (DcproxyError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="dcproxy")
def main() -> None:
    """Sort a search server's results into a deep tree of named topics.

    Exit codes: 0 on success, 1 when the work fails, 2 for a wrong flag or setting.

    \b
    Example:
      dcproxy serve --upstream http://localhost:9200
    """
