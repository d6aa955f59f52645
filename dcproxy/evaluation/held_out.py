"""An evaluation from a directory alone: split it, search one part, and train on the other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dcproxy.building.language import SAMPLE, detect_languages
from dcproxy.building.sources import read_sources
from dcproxy.classify.engine import Engine
from dcproxy.config.registry import Registry
from dcproxy.config.root import Config
from dcproxy.config.words import WordSettings
from dcproxy.console.progress import Progress, quiet
from dcproxy.evaluation.engines import build_engines
from dcproxy.evaluation.labelled import LabelledSearch
from dcproxy.evaluation.searching import HeldOutSearch, draw_queries
from dcproxy.evaluation.splitting import Split
from dcproxy.text.words import Words


@dataclass(frozen=True)
class HoldOut:
    share: float = 0.2
    queries: int | list[str] = 100
    """The queries, or how many to draw."""
    seed: int = 0


def hold_out(
    configurations: Mapping[str, Config],
    sources: Sequence[str | Path],
    plan: HoldOut,
    scratch: Path,
    registry: Registry,
    progress: Progress = quiet,
) -> tuple[dict[str, Engine], list[LabelledSearch]]:
    """The engines and the searches. The first configuration gives the language and the window."""
    first = next(iter(configurations.values()))
    records = read_sources(sources, registry, first.build, progress=progress)
    split = Split(records, plan.share, plan.seed, scratch)
    queries, language = plan.queries, first.build.words.language
    if language == "auto":
        texts = [f"{each.title} {each.description}" for each in split.held_out[:SAMPLE]]
        language = detect_languages(texts, [1] * len(texts))
    if isinstance(queries, int):
        queries = draw_queries(split.held_out, Words(WordSettings(language=language)), queries, plan.seed)
    engine = HeldOutSearch(split.held_out, language.split(",")[0], scratch, registry)
    searches = engine.searches(queries, first.proxy.window)
    progress(
        f"Held out {len(split.held_out):,} listings; {len(searches)} of {len(queries)} queries have hits"
    )
    return build_engines(configurations, split, scratch, registry, progress), searches
