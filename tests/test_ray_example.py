import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.directories import make_model
from tests.indexes import FIELD, ids_for, product

EXAMPLE = Path(__file__).parents[1] / "examples/tag_with_ray.py"
ON_ONE_MACHINE = """
import ray, runpy, sys
ray.init("local", num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=80 << 20)
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def test_the_example_tags_files_on_rays_workers(tmp_path):
    pytest.importorskip("ray")
    make_model(tmp_path / "model")
    (tmp_path / "config.yaml").write_text("model: model")
    parts = {f"part-{part}": [product(number, part) for number in range(20)] for part in range(2)}
    for name, documents in parts.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, documents)))
    # Without this file in its home, Ray probes cloud metadata addresses, even with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    with tempfile.TemporaryDirectory() as short_enough_for_sockets:
        environment = os.environ | {
            "HOME": str(tmp_path),
            "RAY_TMPDIR": short_enough_for_sockets,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this keeps Ray on loopback.
        }
        files = [f"{name}.jsonl" for name in parts]
        command = [sys.executable, "-c", ON_ONE_MACHINE, EXAMPLE, "config.yaml", *files]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=280)
    for name, documents in parts.items():
        tagged = list(map(json.loads, (tmp_path / f"{name}.tagged.jsonl").read_text().splitlines()))
        assert [each.pop(FIELD)[:-1] for each in tagged] == list(map(ids_for, documents))
        assert tagged == documents
