import os
import subprocess
import sys

import pytest

from tests.servers.programs import CHECKOUT

NEEDS_A_PROGRAM = """
from tests.servers import find_program

def test_it():
    find_program("no-such-server")
"""


@pytest.mark.parametrize(("ci", "exit_code", "summary"), [("", 0, "1 skipped"), ("true", 1, "1 failed")])
def test_a_missing_program_skips_a_test_except_under_ci(tmp_path, ci, exit_code, summary):
    (tmp_path / "test_it.py").write_text(NEEDS_A_PROGRAM)
    command = [sys.executable, "-m", "pytest", "-ra", "-p", "tests.conftest", tmp_path / "test_it.py"]
    result = subprocess.run(
        command, cwd=CHECKOUT, env=os.environ | {"CI": ci}, capture_output=True, text=True
    )
    assert result.returncode == exit_code
    assert summary in result.stdout
    assert "no-such-server is neither under" in result.stdout
