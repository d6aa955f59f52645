import subprocess
import sys

from tests.servers import find_program
from tests.servers.programs import CHECKOUT


def test_systemd_accepts_the_unit_without_a_warning(tmp_path):
    unit = (CHECKOUT / "deploy/systemd/dcproxy.service").read_text()
    file = tmp_path / "dcproxy.service"
    file.write_text(unit.replace("/opt/dcproxy/bin/dcproxy", f'"{sys.executable}" -m dcproxy'))
    result = subprocess.run([find_program("systemd-analyze"), "verify", file], capture_output=True, text=True)
    assert [line for line in result.stderr.splitlines() if file.name in line] == []
    assert result.returncode == 0, result.stderr
