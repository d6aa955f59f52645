"""What `evaluate` and `power-law` share: their flags and their output."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from dcproxy.cli.flags import config_flag, flag, given_settings, method_flags, model_flag, together
from dcproxy.cli.terminal import say
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.evaluation.configurations import read_configurations
from dcproxy.evaluation.drawing import prepare_folder

_FOLDER = click.Path(file_okay=False, path_type=Path)
comparing_flags = together(
    model_flag,
    flag("--directory SOURCE...", "Build the models from this directory, as `build` would.", "sources"),
    flag(
        "--compare CONFIGURATION...",
        "A preset, strategy, classifier, YAML file or KEY=VALUE, or several joined by commas.",
    ),
    method_flags,
    config_flag,
    flag("--seed N", "Decides every random draw.", default=0),
    flag("--json", "Print JSON instead of tables.", "as_json"),
    flag("--plots DIR", "Also draw plots there. Needs the extra `plots`.", type=_FOLDER),
)


def configure_all(
    sources: Sequence[str], plots: Path | None, compare: Sequence[str]
) -> tuple[dict[str, Config], Registry]:
    """The settings of each configuration, by name. Whatever is wrong with the flags shows here."""
    registry, given = Registry(), given_settings()
    configurations = read_configurations(compare, given.pop("config", None), given, registry)
    if sources and ("model" in given or len({each.model for each in configurations.values()}) > 1):
        raise click.UsageError("--directory builds the models, so name no model beside it.")
    if plots:
        prepare_folder(plots)
    return configurations, registry


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="dcproxy-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def show(output: str | msgspec.Struct, warnings: Iterable[str]) -> None:
    click.echo(output if isinstance(output, str) else msgspec.json.encode(output))
    for warning in warnings:
        say(f"Warning: {warning}")


def announce_plots(files: Iterable[Path]) -> None:
    for file in files:
        say(f"Drew {file}")
