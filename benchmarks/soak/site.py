"""The servers of the run: nginx, three instances, Redis under Sentinel, a password gate and OpenSearch."""

import base64
import json
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.servers import Dcproxy, Nginx, Redis, wait_until

CALLERS = ("alice", "bob")
INSTANCES, WORKERS = 3, 2
CACHE_MB = 2
"""For each cache of each worker. Small, so that all of them fill early and must evict."""
LARGE_MB = 15
"""The response to a search of `/large`: just under the size that the proxy reads."""


def authorization(caller, password=None):
    return {"Authorization": "Basic " + base64.b64encode(f"{caller}:{password or caller}".encode()).decode()}


class Site(ExitStack):
    """Both callers search `/pages`, and the gate shows each only the documents whose id begins with its name.

    Redis is not started: the first fault is that it is absent.
    """

    def __init__(self, opensearch, documents, directory, compiles=False):
        super().__init__()
        self.compiles = compiles
        """Whether the cold start has to compile too, as the first on a machine does."""
        self.opensearch, self._documents, self._directory = opensearch, documents, directory

    def start(self):
        self.model = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="dcproxy-soak-")), "model")
        self.build_model()
        self._index()
        self.gate = self.enter_context(self._gate())
        self.redis = self._owned(Redis("repl-diskless-sync-delay 0"))
        self.sentinel = self._owned(self._sentinel())
        self.instances = [self._owned(Dcproxy(self._settings())).start(wait=False) for _ in range(INSTANCES)]
        for instance in self.instances:
            instance.wait_ready()
        self.balancer = self.enter_context(Nginx.balancing([instance.port for instance in self.instances]))
        return self

    def build_model(self, *more_sources):
        """Builds over the model in use, and gives the new hash."""
        build = [
            sys.executable,
            "-m",
            "dcproxy",
            "build",
            self._directory,
            *more_sources,
            "--out",
            self.model,
        ]
        subprocess.run(build, check=True, capture_output=True)
        return json.loads((self.model / "manifest.json").read_text())["hash"]

    def total(self, metric, **labels):
        return sum(instance.metric(metric, **labels) for instance in self.instances)

    def wait_for_backend(self):
        headers = authorization(CALLERS[0])
        wait_until(lambda: self.gate.fetch("GET", "/pages/_search", headers=headers)[0] == 200, 120)

    def _owned(self, server):
        self.callback(server.close)
        return server

    def _index(self):
        fields = {"title": {"type": "text"}, "description": {"type": "text"}, "owner": {"type": "keyword"}}
        owned = []
        for number, document in enumerate(self._documents):
            owner = CALLERS[number % len(CALLERS)]
            text = {key: document.get(key, "") for key in ("title", "description", "url")}
            owned.append(text | {"id": f"{owner}-{number}", "owner": owner})
        self.opensearch.load("soak", owned, {"properties": fields})
        for caller in CALLERS:
            self.opensearch.call(
                "PUT", f"/soak/_alias/soak-{caller}", {"filter": {"term": {"owner": caller}}}
            )

    def _gate(self):
        """While a file `hang` or `limit` is in its folder, window requests get no answer, or 429."""
        never_accepts = self.enter_context(socket.create_server(("127.0.0.1", 0), backlog=4096))
        server = f"""
            root .;
            auth_basic pages;
            auth_basic_user_file passwords;
            location /large/ {{
                default_type application/json;
                gzip on;
                gzip_types application/json;
                rewrite ^ /large.json break;
            }}
            location /pages/ {{
                set $fault "";
                if (-f $document_root/hang) {{ set $fault hang; }}
                if (-f $document_root/limit) {{ set $fault limit; }}
                if ($arg_filter_path = "") {{ set $fault ""; }}
                if ($fault = limit) {{ return 429; }}
                if ($fault = hang) {{ proxy_pass http://127.0.0.1:{never_accepts.getsockname()[1]}; break; }}
                rewrite ^/pages/(.*) /soak-$remote_user/$1 break;
                proxy_pass http://opensearch;
                proxy_http_version 1.1;
                proxy_set_header Connection "";
            }}
        """
        upstream = f"upstream opensearch {{ server 127.0.0.1:{self.opensearch.port}; keepalive 64; }}"
        passwords = "".join(f"{caller}:{{PLAIN}}{caller}\n" for caller in CALLERS)
        return Nginx(server, http=upstream, files={"passwords": passwords, "large.json": self._large()})

    def _large(self):
        padding = "x" * (LARGE_MB * 10_000)
        sources = [{"title": each.get("title", ""), "blob": padding} for each in self._documents[:100]]
        hits = [{"_index": "large", "_id": str(rank), "_source": each} for rank, each in enumerate(sources)]
        return json.dumps({"timed_out": False, "hits": {"hits": hits}})

    def _sentinel(self):
        return Redis(
            f"sentinel monitor main 127.0.0.1 {self.redis.port} 1",
            "sentinel down-after-milliseconds main 1500",
            "sentinel failover-timeout main 3000",
            sentinel=True,
        )

    def _settings(self):
        tiers = {tier: {"memory_mb": CACHE_MB} for tier in ("windows", "models", "rows")}
        return {
            "model": self.model,
            "upstream": {"url": self.gate.url},
            "listen": {"workers": WORKERS, "drain_delay_seconds": 0.5, "reload_seconds": 0.5},
            "proxy": {"queue": 8},
            "cache": {"redis": {"url": f"redis+sentinel://127.0.0.1:{self.sentinel.port}/main"}, **tiers},
        }
