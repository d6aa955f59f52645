"""Carrot2, as Solr's clustering module runs it."""

import subprocess
from pathlib import Path
from urllib.parse import urlencode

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
        "class": "benchmarks.TimedClustering",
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


class ClusteringSolr(Solr):
    """Each core clusters at `/cluster`, with the algorithms' default settings."""

    def __init__(self):
        super().__init__(heap="1g")
        self.environment |= {"SOLR_LOG_LEVEL": "WARN", "SOLR_LOGS_REQUESTLOG_ENABLED": "false"}
        self._compile_stopwatch()

    def _compile_stopwatch(self):
        java = bundled_java(self.home)
        javac, jar = (java / "bin" / name if java else find_program(name) for name in ("javac", "jar"))
        folders = "server/solr-webapp/webapp/WEB-INF/lib", "modules/clustering/lib"
        libraries = ":".join(f"{self.home / folder}/*" for folder in folders)
        source, classes = Path(__file__).with_name("TimedClustering.java"), self.folder / "classes"
        subprocess.run([javac, "-proc:none", "-cp", libraries, "-d", classes, source], check=True)
        (shared := self.folder / "cores/lib").mkdir()
        subprocess.run([jar, "cf", shared / "timed.jar", "-C", classes, "."], check=True)

    def load_documents(self, core, documents):
        """A core that runs every query afresh, as if none came twice."""
        self.load(
            core, documents, _FIELDS, _CLUSTERING | {"set-property": {"query.queryResultCache.size": 0}}
        )

    def load_lists(self, core, searches):
        """A core that gives each search's hits as they are, and keeps their text in memory."""
        documents = [
            {"id": f"{number}-{rank}", "list_i": number, "rank_i": rank}
            | {"title": hit.title, "description": hit.snippet}
            for number, search in enumerate(searches)
            for rank, hit in enumerate(search.hits)
        ]
        in_memory = {"set-property": {"query.documentCache.size": 2 * len(documents)}}
        self.load(core, documents, _FIELDS, _CLUSTERING | in_memory)

    def cluster_all(self, core, searches, algorithm, passes=1):
        """The milliseconds that the component takes for each list of `load_lists`."""
        return [self._cluster(core, *each, algorithm) for each in list(enumerate(searches)) * passes]

    def _cluster(self, core, number, search, algorithm):
        """Carrot2 is told the query's words, so they stand in `q` although every hit matches without."""
        parameters = {
            "q": "{!bool must=*:* should=$words}",
            "words": f"{{!dismax qf=title}}{search.query}",
            "fq": f"list_i:{number}",
            "sort": "rank_i asc",
            "rows": len(search.hits),
            "clustering.algorithm": algorithm,
        }
        reply = self.call("GET", f"/solr/{core}/cluster?{urlencode(parameters)}")
        clustered = {name for cluster in reply["clusters"] for name in cluster["docs"]}
        if clustered != {f"{number}-{rank}" for rank in range(len(search.hits))}:
            raise RuntimeError(f"{algorithm} did not cluster the hits of {search.query!r}")
        return reply["nanoseconds"] / 1e6
