"""`dcproxy inspect` and `dcproxy plugins`."""

import json

from click.testing import CliRunner

from dcproxy.cli import main
from dcproxy.contracts.directory import Listing
from tests.directories import make_model


def test_inspect_counts_without_the_root(tmp_path):
    model = make_model(tmp_path / "model", train=False)
    facts = json.loads(CliRunner().invoke(main, ["inspect", "--model", str(model.folder), "--json"]).stdout)
    assert (facts["listings"], facts["categories"], facts["depth"]) == (15, 14, 3)
    assert facts["top_level"][0] == {"name": "Animals", "categories": 5, "listings": 6}


def test_a_name_cannot_steer_the_terminal(tmp_path):
    model = make_model(tmp_path / "model", [Listing(("Red\x1b[31m\rname",), "text")], train=False)
    assert "Red [31m name" in CliRunner().invoke(main, ["inspect", "--model", str(model.folder)]).stdout


def test_plugins_shows_options_with_defaults_and_help():
    shown = CliRunner().invoke(main, ["plugins"]).stdout
    assert "ancestor-assistant (selection strategy)" in shown
    assert "epsilon: 0.01  The ε added to every count." in shown
