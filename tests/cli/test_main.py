import subprocess
import sys

from dcproxy.cli import COMMANDS


def test_the_help_lists_every_command_and_imports_none():
    command = [sys.executable, "-X", "importtime", "-m", "dcproxy", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [name for name in COMMANDS if f"\n  {name} " not in done.stdout] == []
    assert ("click" in done.stderr, "pydantic" in done.stderr) == (True, False)
