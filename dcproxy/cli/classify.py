"""`dcproxy classify`."""

import click
import msgspec
from threadpoolctl import threadpool_limits

from dcproxy.building.loading import open_model
from dcproxy.classify.editing import with_edits
from dcproxy.classify.engine import Engine
from dcproxy.classify.translating import translate
from dcproxy.cli.flags import config_flag, configure, edits_flag, flag, method_flags, model_flag
from dcproxy.edits.follower import Follower
from dcproxy.errors import placed_at
from dcproxy.files.jsonlines import read_json_lines
from dcproxy.wire.searches import read_search


@click.command()
@click.argument("file")
@model_flag
@edits_flag
@method_flags
@flag("--explain", "Add the words that placed each hit.")
@flag("--language TAG", "Give the labels in this language, such as `de`, where the model has it.")
@config_flag
def classify(file: str, explain: bool, language: str | None) -> None:
    """Classify searches: one a line in, one answer a line out.

    FILE is JSON Lines, plain or compressed, or `-` for standard input.

    \b
    Example:
      echo '{"query": "jaguar", "hits": [{"id": "1", "title": "Big cats of the rainforest"}]}' \\
        | dcproxy classify -
    """
    config, registry = configure()
    engine = Engine(open_model(config.model, registry), config.method, registry)
    edited = Follower(config.edits, lambda listed: with_edits(listed, engine)[0])
    category = config.fields_for().category
    with threadpool_limits(1), click.open_file("-", "wb") as out:
        for place, value in read_json_lines(file):
            with placed_at(place):
                answer = edited.current().classify(read_search(value, category), explain)
            out.write(msgspec.json.encode(translate(answer, engine.model, language)) + b"\n")
            out.flush()
