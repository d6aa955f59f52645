"""`dcproxy serve` as its own process."""

import json
import socket
import subprocess
import sys

from prometheus_client.parser import text_string_to_metric_families

from tests.servers.server import Server


class Dcproxy(Server):
    """`settings` are the contents of config.yaml, and `flags` go on the command line."""

    def __init__(self, settings, *flags, port=None):
        super().__init__(port)
        self.flags = flags
        self.environment = {"TMPDIR": self.folder}
        (self.folder / "config.yaml").write_text(json.dumps(settings, default=str))

    def command(self):
        serve = [sys.executable, "-m", "dcproxy", "serve"]
        return [*serve, "--config", "config.yaml", "--port", self.port, *self.flags]

    def is_ready(self):
        return any(line["pid"] == self.process.pid for line in self.logged("listening"))

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def logged(self, start=""):
        """The JSON log lines whose message begins with `start`."""
        lines = [json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if line["message"].startswith(start)]

    def workers(self):
        """The process ids of the forked workers."""
        listed = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, check=False)
        return sorted(map(int, listed.stdout.split()))

    def samples(self):
        text = self.fetch("GET", "/_dcproxy/metrics")[2].decode()
        return [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        named = [sample for sample in self.samples() if sample.name == f"dcproxy_{name}"]
        return sum(sample.value for sample in named if labels.items() <= sample.labels.items())
