"""A model of each released format, built from tests/directories.py, must go on working. Never rebuild one."""

import shutil
from pathlib import Path

import pytest

import dcproxy
from dcproxy.model.manifest import FORMAT
from dcproxy.model.model import Model
from tests.directories import CARS, CATS

HITS = [{"title": "A spotted big cat hunts in the rainforest"}, {"title": "Used luxury cars from a dealer"}]


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_stored_model_opens_and_classifies(tmp_path, version, preset):
    shutil.unpack_archive(Path(__file__).with_name(f"model-format-{version}.zip"), tmp_path)
    Model(tmp_path).verify()
    answer = dcproxy.Sorter(tmp_path, preset=preset).classify("jaguar", HITS)
    assert [tuple(hit["path"]) for hit in answer["hits"]] == [CATS, CARS]
