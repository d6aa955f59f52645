"""Installs the example package as its author would, and selects it from YAML."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.directories import CARS, make_model


def test_the_example_installs_passes_its_contract_and_is_chosen_in_yaml(tmp_path):
    package = shutil.copytree(
        Path(__file__).parents[1] / "examples" / "dcproxy-centroid", tmp_path / "package"
    )

    def run(*arguments, given=None):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-m", *map(str, arguments)]
        done = subprocess.run(
            command, input=given, env=environment, cwd=tmp_path, text=True, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("pip", "install", "--no-deps", "--target", tmp_path / "site", package)
    assert "sharpness: 20" in run("dcproxy", "plugins", "centroid")
    assert "5 passed" in run("pytest", package / "test_centroid.py")
    search = json.dumps({"query": "jaguar", "hits": [{"id": "1", "title": "Used luxury cars and sedans"}]})
    model = make_model(tmp_path / "model", train=False).folder  # The default classifier could not use it.
    answer = run(
        "dcproxy", "classify", "--config", package / "config.yaml", "--model", model, "-", given=search
    )
    assert json.loads(answer)["hits"][0]["path"] == list(CARS)
