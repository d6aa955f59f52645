"""Meilisearch."""

from tests.servers.programs import find_program
from tests.servers.server import Server, wait_until


class Meilisearch(Server):
    ready_path = "/health"

    def __init__(self, port=None, master_key=None):
        self.program = find_program("meilisearch")
        super().__init__(port)
        self.headers = {"Authorization": f"Bearer {master_key}"} if master_key else {}
        self.environment = {"MEILI_MASTER_KEY": master_key} if master_key else {}

    def command(self):
        return [self.program, "--no-analytics", "--http-addr", f"127.0.0.1:{self.port}"]

    def load(self, index, documents, settings=None):
        """Creates an index whose primary key is `id`, and makes `documents` searchable."""
        self._finish("POST", f"/indexes/{index}/documents?primaryKey=id", list(documents))
        if settings:
            self._finish("PATCH", f"/indexes/{index}/settings", settings)

    def _finish(self, method, path, body):
        task = f"/tasks/{self.call(method, path, body, self.headers)['taskUid']}"
        wait_until(lambda: self.call("GET", task, headers=self.headers)["finishedAt"], 240, path)
        if error := self.call("GET", task, headers=self.headers)["error"]:
            raise RuntimeError(error)
