"""A server process that a test can start, stop, kill and freeze."""

import atexit
import contextlib
import http.client
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

# Below the ephemeral range, so that no outgoing connection takes a port while its server restarts.
_PORTS = iter(random.SystemRandom().sample(range(15000, 32000), 17000))


def free_port():
    for port in _PORTS:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise RuntimeError("no loopback port is free")


def wait_until(condition, seconds=30, what="the condition"):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return value


class Server:
    """Its port and folder outlive a restart. As a context manager it starts, and at the end leaves nothing.

    A subclass gives `command()` and either `ready_path` or `is_ready()`.
    """

    ready_path = "/"

    def __init__(self, port=None):
        self.port = port or free_port()
        self.folder = Path(tempfile.mkdtemp(prefix=f"dcproxy-{type(self).__name__.lower()}-"))
        self.environment = {}
        self.account = {}
        self.process = None
        atexit.register(self.close)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        """All that the server has printed."""
        return (self.folder / "output.log").read_text(errors="replace")

    def command(self):
        raise NotImplementedError

    def is_ready(self):
        return self.fetch("GET", self.ready_path, timeout=5)[0] == 200

    def start(self, wait=True):
        with (self.folder / "output.log").open("ab") as output:
            self.process = subprocess.Popen(
                [str(part) for part in self.command()],
                cwd=self.folder,
                env=os.environ | {name: str(value) for name, value in self.environment.items()},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                **self.account,
            )
        return self.wait_ready() if wait else self

    def wait_ready(self):
        def ready():
            if self.process.poll() is not None:
                raise RuntimeError(f"{type(self).__name__} ended at start-up:\n{self.log[-4000:]}")
            with contextlib.suppress(OSError, http.client.HTTPException):
                return self.is_ready()

        wait_until(ready, 240, f"{type(self).__name__} to start")
        return self

    def stop(self):
        """SIGTERM, as an operator would. Gives the exit code."""
        self.thaw()
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        if self.process:
            self._signal_all(signal.SIGKILL)
            self.process.wait()
            self.process = None

    def restart(self):
        if self.process:
            self.stop()
        return self.start()

    def freeze(self):
        """The server keeps its connections and answers nothing, until `thaw()`."""
        self._signal_all(signal.SIGSTOP)

    def thaw(self):
        self._signal_all(signal.SIGCONT)

    def close(self):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)
        atexit.unregister(self.close)

    def _signal_all(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def fetch(self, method, path, body=None, headers=None, timeout=120):
        """The status, headers and body of one request. A body other than bytes is sent as JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        headers = ({"Content-Type": "application/json"} if body else {}) | (headers or {})
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def call(self, method, path, body=None, headers=None):
        """The JSON reply to a request that must succeed."""
        status, _, reply = self.fetch(method, path, body, headers)
        if status >= 300:
            raise RuntimeError(f"{method} {path} gave {status}: {reply[:2000]!r}")
        return json.loads(reply)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()
