"""`dcproxy inspect`."""

from typing import Any

import click
import msgspec
import numpy as np

from dcproxy.building.loading import open_model
from dcproxy.cli.flags import config_flag, configure, flag, model_flag
from dcproxy.console.printable import printable
from dcproxy.model.model import Model
from dcproxy.model.tree import ROOT

_LARGEST_SHOWN = 25


@click.command()
@model_flag
@flag("--json", "Print one JSON object.", "as_json")
@flag("--verify", "Also read every byte and compare it with the model's hash.")
@config_flag
def inspect(as_json: bool, verify: bool) -> None:
    """Describe a model.

    \b
    Example:
      dcproxy inspect --model model --json
    """
    config, registry = configure()
    model = open_model(config.model, registry)
    if verify:
        model.verify()
    facts = _facts(model)
    click.echo(msgspec.json.encode(facts) if as_json else "\n".join(map(printable, _lines(facts))))


def _facts(model: Model) -> dict[str, Any]:
    facts: dict[str, Any] = msgspec.to_builtins(model.manifest)
    facts["bytes"] = sum(facts.pop("arrays").values())
    facts["categories_by_depth"] = np.bincount(model.tree.depths)[1:].tolist()
    ends = model.tree.ends.tolist()
    facts["top_level"] = [
        {
            "name": model.tree.names[top],
            "categories": ends[top] - top,
            "listings": int(model.sizes[top : ends[top]].sum()),
        }
        for top in model.tree.children(ROOT)
    ]
    return facts


def _lines(facts: dict[str, Any]) -> list[str]:
    settings = ", ".join(f"{key}: {value}" for key, value in facts["word_settings"].items())
    tops = sorted(facts["top_level"], key=lambda top: (-top["listings"], -top["categories"]))
    return [
        f"Model       {facts['hash']}, format {facts['format']}, {facts['bytes'] / 1e6:,.1f} MB",
        f"Listings    {facts['listings']:,}",
        f"Categories  {facts['categories']:,}, {facts['depth']} deep",
        f"By level    {' / '.join(f'{count:,}' for count in facts['categories_by_depth'])}",
        f"Words       {facts['words']:,} ({settings})",
        f"Trained     {', '.join(facts['trained']) or 'no classifier'}",
        *(f"Credit      {credit['text']} {credit['url']}" for credit in facts["attribution"]),
        *(f"Skipped     {count:,}: {reason}" for reason, count in facts["skipped"].items()),
        "",
        "Categories    Listings  Top level",
        *(f"{top['categories']:10,}  {top['listings']:10,}  {top['name']}" for top in tops[:_LARGEST_SHOWN]),
        *([f"{'':24}and {len(tops) - _LARGEST_SHOWN:,} more"] if len(tops) > _LARGEST_SHOWN else []),
    ]
