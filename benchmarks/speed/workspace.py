"""The data, the models and the servers that the parts share, each made when it is first needed."""

import subprocess
import sys
from functools import cached_property
from itertools import islice
from pathlib import Path

import click
import msgspec

from benchmarks.generate import CATEGORIES, VOCABULARY, Directory, Size
from benchmarks.speed.carrot2 import ClusteringSolr, Library
from dcproxy.building.loading import open_model
from dcproxy.classify.engine import Engine
from dcproxy.config.method import MethodSettings
from dcproxy.config.registry import Registry
from dcproxy.errors import ModelError
from dcproxy.files.jsonlines import read_json_lines
from dcproxy.wire.searches import read_search

REAL = "ambient", "web-directory"
GENERATED = {"small": 13_000, "large": CATEGORIES}
LISTINGS_PER_CATEGORY = 1.5
_GENERATED_SEARCHES = 1000

data_option = click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with ambient/searches.jsonl.gz, products/directory.jsonl.gz and "
    "web-directory/{directory,documents,searches}.jsonl.gz.",
)
work_option = click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keeps the models between runs. Empty it when training changes.  [default: a temporary folder]",
)


def progress(message):
    print(message, file=sys.stderr, flush=True)


def open_engine(folder, preset="default"):
    """An engine without a store, so that it keeps no pruned model and no count row."""
    registry = Registry()
    return Engine(open_model(folder, registry), MethodSettings(preset=preset), registry)


class Workspace:
    """A name is one of REAL or GENERATED. Servers end with `stack`."""

    def __init__(self, data, work, stack, listings_per_category=LISTINGS_PER_CATEGORY):
        self.data, self._work, self._stack = data, work, stack
        self._listings_per_category = listings_per_category

    def searches(self, name, most=None):
        file = self.data / name / "searches.jsonl.gz" if name in REAL else self._generated(name, "searches")
        return [read_search(value) for _, value in islice(read_json_lines(file), most)]

    def model(self, name):
        """The model's folder. It is None for `ambient`, which is sorted with nothing set up."""
        if name == "ambient":
            return None
        folder = self.folder(name) / "model"
        try:
            open_engine(folder)
        except ModelError:
            progress(f"Building the model for {name}")
            build = [sys.executable, "-m", "dcproxy", "build", self._directory(name), "--out", folder]
            subprocess.run(build, check=True, stdout=sys.stderr)
        return folder

    @cached_property
    def documents(self):
        lines = read_json_lines(self.data / "web-directory/documents.jsonl.gz")
        return [{key: value[key] for key in ("id", "url", "title", "description")} for _, value in lines]

    @cached_property
    def carrot2(self):
        return self._stack.enter_context(Library(self.folder("carrot2")))

    @cached_property
    def solr(self):
        """It holds `documents` in the core of that name."""
        progress("Starting Solr")
        solr = self._stack.enter_context(ClusteringSolr())
        solr.load_documents("documents", self.documents)
        return solr

    @cached_property
    def queries(self):
        """The queries of `web-directory` that fill a window of 100."""
        return [search.query for search in self.searches("web-directory") if len(search.hits) == 100]

    def _directory(self, name):
        if name in GENERATED:
            return self._generated(name, "directory")
        return self.data / name / "directory.jsonl.gz"

    def folder(self, name):
        folder = self._work / (f"{name}-{self._listings_per_category:g}" if name in GENERATED else name)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _generated(self, name, kind):
        folder, categories = self.folder(name), GENERATED[name]
        if not (folder / "searches.jsonl").exists():
            listings = round(categories * self._listings_per_category)
            progress(f"Generating {listings:,} listings in {categories:,} categories")
            directory = Directory(Size(listings, categories, VOCABULARY * categories // CATEGORIES), seed=0)
            _write_lines(folder / "directory.jsonl", directory.listings())
            _write_lines(folder / "searches.jsonl", directory.searches(_GENERATED_SEARCHES))
        return folder / f"{kind}.jsonl"


def _write_lines(file, values):
    """An interrupted run leaves no file of that name."""
    with (unfinished := file.with_suffix(".part")).open("wb") as stream:
        stream.writelines(msgspec.json.encode(value) + b"\n" for value in values)
    unfinished.replace(file)
