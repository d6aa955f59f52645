"""A power-law ranking as text."""

from dcproxy.evaluation.markdown import ABSENT, number, table
from dcproxy.evaluation.power_law.levels import Level, TrainingLevel
from dcproxy.evaluation.power_law.ranking import Ranking, Standing


def ranking_text(ranking: Ranking) -> str:
    standings = ranking.configurations
    levels = [f"level {each.level}" for each in ranking.training]
    return "\n\n".join(
        [
            f"{ranking.documents:,} documents, ranked on levels {', '.join(map(str, ranking.ranked_levels))}",
            table(["configuration", "rank", "distance", "noise", "unplaced"], [*map(_standing, standings)]),
            "Each exponent, with that of equally many listings. A dash: too little data for a fit",
            table(["configuration", *levels], [[each.name, *map(_level, each.levels)] for each in standings]),
            "All the training data",
            table(
                ["level", "listings", "categories", "exponent", "r_squared"],
                [*map(_training, ranking.training)],
            ),
            "The check sees only sizes: the right sizes with the wrong documents in them would rank first.",
        ]
    )


def _standing(standing: Standing) -> list[str]:
    figures = number(standing.rank, "d"), number(standing.distance), number(standing.noise)
    return [standing.name, *figures, f"{standing.unplaced:,}"]


def _level(level: Level) -> str:
    if level.exponent is None or level.expected is None:
        return ABSENT
    return f"{level.exponent:.2f} ({level.expected.exponent:.2f})"


def _training(level: TrainingLevel) -> list[str]:
    fit = [number(level.fit.exponent), number(level.fit.r_squared)] if level.fit else [ABSENT, ABSENT]
    return [str(level.level), f"{level.listings:,}", f"{level.categories:,}", *fit]
