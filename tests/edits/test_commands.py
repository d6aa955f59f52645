import json

from click.testing import CliRunner

import dcproxy
from dcproxy.cli import main
from tests.directories import CATS, SNAKES, make_model

HITS = [
    {"id": "1", "title": "A spotted jaguar hunts its prey in the rainforest"},
    {"id": "2", "title": "Used luxury cars from a Jaguar dealer", "aisle": " > ".join(SNAKES)},
]


def test_classify_search_and_sorter_apply_edits_and_own_categories(tmp_path):
    make_model(tmp_path / "model")
    (tmp_path / "edits.yaml").write_text("rename: {Animals: Wildlife}")
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, HITS)))
    search = {"name": "embedded", "documents": "pages.jsonl", "fields": {"category": "aisle"}}
    (tmp_path / "config.yaml").write_text(json.dumps({"model": "model", "search": search}))
    flags = ["--config", str(tmp_path / "config.yaml"), "--edits", str(tmp_path / "edits.yaml")]
    answers = [
        json.loads(CliRunner().invoke(main, ["classify", *flags, "-"], json.dumps({"hits": HITS})).stdout),
        json.loads(CliRunner().invoke(main, ["search", *flags, "--json", "jaguar"]).stdout)["answer"],
        dcproxy.Sorter(config=tmp_path / "config.yaml", edits=tmp_path / "edits.yaml").classify("", HITS),
    ]
    for answer in answers:
        paths = {hit["id"]: hit["path"] for hit in answer["hits"]}
        assert paths == {"1": ["Wildlife", *CATS[1:]], "2": ["Wildlife", *SNAKES[1:]]}
