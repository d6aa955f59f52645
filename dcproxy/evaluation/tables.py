"""An evaluation's report as text."""

from collections.abc import Callable, Iterator, Sequence
from string import ascii_uppercase

from dcproxy.evaluation.markdown import ABSENT, number, table
from dcproxy.evaluation.measures import Depth, FlatMeasures
from dcproxy.evaluation.report import Report, Result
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


def report_text(report: Report, per_search: bool = False) -> str:
    summary = f"{report.searches:,} searches, {report.hits:,} hits, {report.labelled_hits:,} of them labelled"
    return "\n\n".join([summary, *_parts(report, per_search)])


def p_text(p: float | None) -> str:
    return number(p, ".4f") if p is None or p >= _SMALLEST_P else f"{p:.0e}"


def _parts(report: Report, per_search: bool) -> Iterator[str]:
    results = report.configurations
    letters = {result.name: _letter(place) for place, result in enumerate(results)}
    for title, names in _SECTIONS.items():
        if any("known" in each.figures for each in results) or "coverage" not in names:
            rows = [
                [f"{letters[each.name]}: {each.name}", *_figures(each.figures, names)] for each in results
            ]
            yield from _section(title, ["configuration", *names], rows)
    yield from _depths(results, letters)
    yield from _tests(report, letters)
    for result in results if per_search else ():
        rows = [
            [each.query, str(each.hits), *_figures(each.figures, _PER_SEARCH)] for each in result.searches
        ]
        yield from _section(f"Each search: {letters[result.name]}", ["query", "hits", *_PER_SEARCH], rows)


def _depths(results: Sequence[Result], letters: dict[str, str]) -> Iterator[str]:
    shares: dict[str, Callable[[Depth], float | None]] = {
        "Accuracy by depth, of the hits that belong so deep": lambda at: at.right / at.hits,
        "Precision by depth, of the hits placed so deep": lambda at: (
            at.right / at.placed if at.placed else None
        ),
    }
    header = ["configuration", *(str(at.depth) for at in results[0].depths)]
    for title, share in shares.items():
        rows = [
            [f"{letters[each.name]}: {each.name}", *(number(share(at)) for at in each.depths)]
            for each in results
        ]
        yield from _section(title, header, rows)


def _tests(report: Report, letters: dict[str, str]) -> Iterator[str]:
    rows = [
        [
            f"{letters[each.challenger]} beats {letters[each.baseline]}",
            *(_p(each.tests.get(name)) for name in TESTED),
        ]
        for each in report.comparisons
    ]
    title = "p-values of one-tailed paired t-tests: near 0 supports the claim, near 1 its reverse"
    yield from _section(title, ["claim", *TESTED], rows)


def _section(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The table without its empty columns, or nothing when all are."""
    kept = [place for place in range(1, len(header)) if any(row[place] != ABSENT for row in rows)]
    if kept:
        header, *rows = ([row[place] for place in (0, *kept)] for row in (header, *rows))
        yield f"{title}\n\n{table(header, rows)}"


def _figures(figures: dict[str, float], names: Sequence[str]) -> list[str]:
    return [number(figures.get(name), _FORMS.get(name, ".3f")) for name in names]


def _p(test: PairedTest | None) -> str:
    return p_text(test.p) if test else ABSENT


def _letter(place: int) -> str:
    lap, letter = divmod(place, len(ascii_uppercase))
    return f"{ascii_uppercase[letter]}{lap or ''}"
