"""A single OpenSearch node."""

import json
import os
import re
import shutil
import subprocess

from tests.servers.programs import bundled_java, find_program
from tests.servers.server import Server, free_port

NOBODY = 65534


class OpenSearch(Server):
    ready_path = "/_cluster/health?wait_for_status=yellow&timeout=1s"

    def __init__(self, port=None, heap="512m"):
        self.home = find_program("opensearch").resolve().parents[1]
        super().__init__(port)
        (self.home / "plugins").mkdir(exist_ok=True)
        self._write_config()
        if os.geteuid() == 0:
            self._hand_to_nobody()
        self.environment = {
            "OPENSEARCH_PATH_CONF": self.folder / "config",
            "OPENSEARCH_TMPDIR": self.folder / "tmp",
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
        }
        if java := bundled_java(self.home):
            self.environment["OPENSEARCH_JAVA_HOME"] = java

    def _write_config(self):
        config = shutil.copytree(self.home / "config", self.folder / "config")
        (self.folder / "tmp").mkdir()
        options = config / "jvm.options"
        options.write_text(re.sub(r"(?m)^.*(logs/|HeapDump).*$", "", options.read_text()))
        settings = {
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": False,
            "http.cors.enabled": True,
            "http.cors.allow-origin": r"/http:\/\/127\.0\.0\.1:\d+/",
            "path.data": str(self.folder / "data"),
            "path.logs": str(self.folder / "logs"),
        }
        (config / "opensearch.yml").write_text(json.dumps(settings))

    def _hand_to_nobody(self):
        """OpenSearch refuses root. If `nobody` cannot reach the installation, it runs from a copy."""
        self.account = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        for path in [self.folder, *self.folder.rglob("*")]:
            os.chown(path, NOBODY, NOBODY)
        if subprocess.run(["test", "-x", self.home / "bin/opensearch"], **self.account).returncode:
            installation = self.home.parents[1] if bundled_java(self.home) else self.home
            copy = shutil.copytree(installation, self.folder / "installation", symlinks=True)
            subprocess.run(["chmod", "-R", "a+rX", copy], check=True)
            self.home = copy / self.home.relative_to(installation)

    def command(self):
        return [self.home / "bin/opensearch"]

    def load(self, index, documents, mappings=None):
        """Creates an index and makes `documents` searchable. A document's `id` becomes its `_id`."""
        settings = {"number_of_shards": 1, "number_of_replicas": 0}
        self.call("PUT", f"/{index}", {"settings": settings, "mappings": mappings or {}})
        documents = list(documents)
        for start in range(0, len(documents), 5000):
            lines = []
            for document in documents[start : start + 5000]:
                lines += [{"index": {"_id": str(document["id"])} if "id" in document else {}}, document]
            body = "".join(json.dumps(line) + "\n" for line in lines).encode()
            reply = self.call("POST", f"/{index}/_bulk", body)
            if reply["errors"]:
                raise RuntimeError(next(item for item in reply["items"] if "error" in item["index"]))
        self.call("POST", f"/{index}/_refresh")
