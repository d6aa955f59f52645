"""Carrot2: its library called directly, and Solr's clustering module, which brings that library."""

import subprocess
from pathlib import Path

from tests.servers import Solr, find_program
from tests.servers.programs import bundled_java

ALGORITHMS = "STC", "Lingo"
_FIELDS = [
    {"name": "title", "type": "text_general", "multiValued": False},
    {"name": "description", "type": "text_general", "multiValued": False},
    {"name": "url", "type": "string", "indexed": False, "docValues": False},
]
_CLUSTERING = {
    "add-searchcomponent": {
        "name": "clustering",
        "class": "org.apache.solr.handler.clustering.ClusteringComponent",
        "engine": {
            "name": "default",
            "clustering.algorithm": "Lingo",
            "clustering.fields": "title,description",
        },
    },
    "add-requesthandler": {
        "name": "/cluster",
        "class": "solr.SearchHandler",
        "defaults": {"clustering": True, "fl": "id", "indent": False},
        "last-components": ["clustering"],
    },
}


class Library:
    """A Java process that clusters lists with the algorithms' default settings."""

    def __init__(self, folder):
        self._folder, home = folder, find_program("solr").parents[1]
        java = bundled_java(home)
        folders = "modules/clustering/lib", "server/solr-webapp/webapp/WEB-INF/lib"
        libraries = ":".join(f"{home / each}/*" for each in folders)
        program = java / "bin/java" if java else find_program("java")
        command = [program, "-Xmx1g", "-cp", libraries, Path(__file__).with_name("Cluster.java")]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def load(self, name, searches):
        rows = [[each.query] for each in searches]
        for row, search in zip(rows, searches, strict=True):
            row += [text for hit in search.hits for text in (hit.title, hit.snippet)]
        lines = ("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows)
        (self._folder / f"{name}.tsv").write_text("".join(lines), "utf-8")

    def cluster_all(self, name, algorithm):
        """The milliseconds that each list of `load` takes."""
        print(algorithm, self._folder / f"{name}.tsv", sep="\t", file=self.process.stdin, flush=True)
        if not (times := self.process.stdout.readline().split()):
            raise RuntimeError(f"{algorithm} failed on {name}")
        return [int(each) / 1e6 for each in times]


class ClusteringSolr(Solr):
    """Each core clusters at `/cluster`, with the algorithms' default settings."""

    def __init__(self):
        super().__init__(heap="1g")
        self.environment |= {"SOLR_LOG_LEVEL": "WARN", "SOLR_LOGS_REQUESTLOG_ENABLED": "false"}

    def load_documents(self, core, documents):
        """A core that runs every query afresh, as if none came twice."""
        self.load(
            core, documents, _FIELDS, _CLUSTERING | {"set-property": {"query.queryResultCache.size": 0}}
        )
