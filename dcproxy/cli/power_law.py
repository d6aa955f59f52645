"""`dcproxy power-law`."""

from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from dcproxy.cli.comparing import comparing_flags, open_bench, show
from dcproxy.cli.flags import flag
from dcproxy.cli.terminal import say
from dcproxy.errors import ConfigError
from dcproxy.evaluation.power_law.documents import place_documents, read_documents
from dcproxy.evaluation.power_law.ranking import rank, ranked_levels
from dcproxy.evaluation.tables import ranking_text


@click.command("power-law")
@click.argument("documents")
@flag(
    "--sample N", "The most documents to classify, drawn at random.", type=click.IntRange(1), default=10_000
)
@comparing_flags
def power_law(
    documents: str,
    sample: int,
    sources: tuple[str, ...],
    seed: int,
    as_json: bool,
    plots: Path | None,
    compare: tuple[str, ...],
) -> None:
    """Rank configurations without labels, by how their output is spread over the categories.

    DOCUMENTS is JSON Lines with `title` and `description`, of the same kind as the directory's listings.
    The nearer a configuration's rank-size exponents are to the training data's, the higher it ranks.

    A line may also be a search, whose hits count as documents. All models must come from one directory. The
    distance is the mean gap between the exponents, over the levels that half of the listings reach and that
    have 100 documents in 10 categories. The noise is its spread between samples of the listings. A level
    with a low r_squared follows no power law.

    The JSON (format 1; keys may be added) has `documents`, `ranked_levels`, the `training` data's fit at
    each level, `warnings`, and `configurations`, best first, each with its `name`, `rank`, `distance`,
    `noise`, `unplaced` and `levels`.

    \b
    Example:
      dcproxy power-law documents.jsonl --model model --compare paper --compare default --plots plots
    """
    with open_bench(sources, compare) as bench:
        hits, engines = read_documents(documents, sample, seed), bench.engines()
        model, *others = (engine.model for engine in engines.values())
        for other in others:
            if not np.array_equal(model.sizes, other.sizes):
                raise ConfigError(f"{model.folder} and {other.folder} must be models of the same directory")
        ranked_levels(model, len(hits))  # Too little data shows before the work.
        placed = {
            name: place_documents(engine, tqdm(hits, name, unit=" documents", leave=False, disable=None))
            for name, engine in engines.items()
        }
        ranking = rank(model, placed)
    show(ranking if as_json else ranking_text(ranking), ranking.warnings)
    if plots:
        from dcproxy.evaluation.power_law.plots import draw_ranking

        draw_ranking(ranking, plots, say)
