"""What `evaluate` and `power-law` share: their flags and their output."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from dcproxy.cli.flags import config_flag, flag, given_settings, method_flags, model_flag, together
from dcproxy.cli.terminal import say
from dcproxy.config.registry import Registry
from dcproxy.errors import ConfigError
from dcproxy.evaluation.configurations import read_configurations
from dcproxy.evaluation.engines import Bench


def _plots_folder(folder: Path | None) -> Path | None:
    """Fails before the work, not after it, if plots cannot be drawn or kept."""
    if folder and find_spec("matplotlib") is None:
        raise ConfigError('plots need matplotlib; in a clone of dcproxy, run: pip install ".[plots]"')
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    return folder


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
    flag("--plots DIR", "Also draw plots there. Needs the extra `plots`.", type=_FOLDER, parse=_plots_folder),
)


@contextmanager
def open_bench(sources: Sequence[str], compare: Sequence[str]) -> Iterator[Bench]:
    """Whatever is wrong with the flags shows here."""
    registry, given = Registry(), given_settings()
    configurations = read_configurations(compare, given.pop("config", None), given, registry)
    if sources and ("model" in given or len({each.model for each in configurations.values()}) > 1):
        raise click.UsageError("--directory builds the models, so name no model beside it.")
    with TemporaryDirectory(prefix="dcproxy-", ignore_cleanup_errors=True) as scratch:
        yield Bench(configurations, sources, Path(scratch), registry, say)


def show(output: str | msgspec.Struct, warnings: Iterable[str]) -> None:
    click.echo(output if isinstance(output, str) else msgspec.json.encode(output))
    for warning in warnings:
        say(f"Warning: {warning}")
