"""An evaluation's report and a power-law ranking as text."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from string import ascii_uppercase

from dcproxy.evaluation.markdown import ABSENT, number, section, table
from dcproxy.evaluation.measures import Depth, FlatMeasures
from dcproxy.evaluation.power_law.ranking import Level, Ranking
from dcproxy.evaluation.report import Report
from dcproxy.evaluation.significance import TESTED, PairedTest

_SECTIONS = {
    "Categories": ("hF", "exact", "level_F", "known", "calibration_error"),
    "Candidates, and the paper's measures on the hits that they cover": (
        *("candidates", "coverage", "covered_searches"),
        *FlatMeasures._fields,
    ),
    "Groups": ("ARI", "tree_hF", "other_share", "group_depth", "most_groups"),
    "CPU time for a search": ("milliseconds", "milliseconds_p95"),
}
_DEPTHS = {
    "Accuracy by depth, of the hits that belong so deep": attrgetter("hits"),
    "Precision by depth, of the hits placed so deep": attrgetter("placed"),
}
_PER_SEARCH = ("hF", "exact", "coverage", *FlatMeasures._fields, "ARI", "other_share", "milliseconds")
_FORMS = {
    "candidates": ".1f",
    "covered_searches": ".0f",
    "most_groups": ".0f",
    "group_depth": ".2f",
    "milliseconds": ".1f",
    "milliseconds_p95": ".1f",
}
_SMALLEST_P = 0.0001


def report_text(report: Report, per_search: bool) -> str:
    summary = f"{report.searches:,} searches, {report.hits:,} hits, {report.labelled_hits:,} of them labelled"
    return "\n\n".join(filter(None, [summary, *_sections(report, per_search)]))


def p_text(test: PairedTest | None) -> str:
    p = test.p if test else None
    return number(p, ".4f") if p is None or p >= _SMALLEST_P else f"{p:.0e}"


def _sections(report: Report, per_search: bool) -> Iterator[str]:
    results = report.configurations
    letters = {result.name: _letter(place) for place, result in enumerate(results)}
    named = [({"configuration": f"{letters[each.name]}: {each.name}"}, each) for each in results]
    for title, names in _SECTIONS.items():
        if any("known" in each.figures for each in results) or "coverage" not in names:
            yield section(title, [name | _figures(each.figures, names) for name, each in named])
    for title, total in _DEPTHS.items():
        yield section(title, [name | _shares_right(each.depths, total) for name, each in named])
    claims = [
        {"claim": f"{letters[each.challenger]} beats {letters[each.baseline]}"}
        | {name: p_text(each.tests.get(name)) for name in TESTED}
        for each in report.comparisons
    ]
    yield section("p of one-tailed paired t-tests: near 0 supports the claim, near 1 its reverse", claims)
    for result in results if per_search else ():
        rows = [
            {"query": each.query, "hits": str(each.hits)} | _figures(each.figures, _PER_SEARCH)
            for each in result.searches
        ]
        yield section(f"Each search: {letters[result.name]}", rows)


def _figures(figures: dict[str, float], names: Sequence[str]) -> dict[str, str]:
    return {name: number(figures.get(name), _FORMS.get(name, ".3f")) for name in names}


def _shares_right(depths: Sequence[Depth], total: Callable[[Depth], int]) -> dict[str, str]:
    return {str(at.depth): number(at.right / total(at) if total(at) else None) for at in depths}


def _letter(place: int) -> str:
    lap, letter = divmod(place, len(ascii_uppercase))
    return f"{ascii_uppercase[letter]}{lap or ''}"


def ranking_text(ranking: Ranking) -> str:
    places, exponents, training = [], [], []
    for each in ranking.configurations:
        figures = number(each.rank, "d"), number(each.distance), number(each.noise)
        places.append([each.name, *figures, f"{each.unplaced:,}"])
        exponents.append([each.name, *map(_exponents, each.levels)])
    for at in ranking.training:
        fit = (number(at.fit.exponent), number(at.fit.r_squared)) if at.fit else (ABSENT, ABSENT)
        training.append([str(at.level), f"{at.listings:,}", f"{at.categories:,}", *fit])
    parts = (
        f"{ranking.documents:,} documents, ranked on levels {', '.join(map(str, ranking.ranked_levels))}",
        table(["configuration", "rank", "distance", "noise", "unplaced"], places),
        "Each exponent, with that of equally many listings. A dash: too little data for a fit",
        table(["configuration", *(f"level {at.level}" for at in ranking.training)], exponents),
        "All the training data",
        table(["level", "listings", "categories", "exponent", "r_squared"], training),
        "The check sees only sizes: the right sizes with the wrong documents in them would rank first.",
    )
    return "\n\n".join(parts)


def _exponents(level: Level) -> str:
    if level.exponent is None or level.expected is None:
        return ABSENT
    return f"{level.exponent:.2f} ({level.expected.exponent:.2f})"
