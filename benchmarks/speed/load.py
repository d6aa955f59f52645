"""Puts load on a server with wrk, and checks every response."""

import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from dcproxy.contracts.search import Request
from tests.servers import Server, find_program

CLASSIFIED = {"state": "classified", "text": '"dcproxy"'}
PASSED = {"state": "skipped; reason=not-a-search"}


class WrongResponses(Exception):
    """A figure that includes them would mean nothing."""


@dataclass(frozen=True)
class Run:
    responses: int
    seconds: float
    received_bytes: int


@dataclass
class Load:
    """Every response must be a 200 with `text` in its body and `state` as its `X-Dcproxy-Status`."""

    server: Server
    requests: list[Request]
    state: str = ""
    text: str = ""
    cached: bool = False
    connections: int = 8
    sent: int = 0
    """A run goes on where the last one ended."""

    def run(self, seconds):
        with NamedTemporaryFile("w") as file:
            file.writelines(f"{each.method} {target(each)} {each.body.decode()}\n" for each in self.requests)
            file.flush()
            flags = ["-t1", f"-c{self.connections}", f"-d{seconds}s", "--timeout", "30s"]
            script = ["-s", Path(__file__).with_name("check.lua"), self.server.url, "--", file.name]
            expected = [str(self.sent), self.state, "cached" if self.cached else "fresh", self.text]
            output = subprocess.check_output([find_program("wrk"), *flags, *script, *expected], text=True)
        *figures, example = output.splitlines()[-1].split("\t")
        responses, microseconds, received, wrong = (int(float(figure)) for figure in figures)
        if wrong or not responses:
            server = type(self.server).__name__
            raise WrongResponses(f"{server} gave {wrong} wrong responses of {responses}: {example}")
        self.sent += responses + self.connections + 1  # Some were under way, and wrk tries one out first.
        return Run(responses, microseconds / 1e6, received)

    def rate(self, seconds):
        run = self.run(seconds)
        return [run.responses / run.seconds]

    def cpu_ms(self, seconds):
        """The server's CPU time for one response."""
        before = _family_seconds(self.server.process.pid)
        responses = self.run(seconds).responses
        return [1000 * (_family_seconds(self.server.process.pid) - before) / responses]


def _family_seconds(pid):
    """The CPU time of a supervisor and its workers."""
    seconds = 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            seconds += int((thread / "schedstat").read_text().split()[0]) / 1e9
            seconds += sum(map(_family_seconds, (thread / "children").read_text().split()))
    return seconds


def target(request):
    return f"{request.path}?{request.query}" if request.query else request.path
