"""Says how many cases the next study needs."""

import math

from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Grid, Paragraph
from bayesdec_gui.display.estimates import rate_cell
from bayesdec_gui.display.formats import number, percent
from bayesdec_gui.display.rule_words import BASES
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.rate_names import bound_text, rate_name
from bayesdec_gui.model.rule_options import Limit
from bayesdec_gui.topics.study_size.result import LimitSize, RateSize, StudySize, study_size


def rate_label(size: StudySize, each: RateSize) -> str:
    """Name a rate, and its cut if the rule has several."""
    return f"{each.measure} of “{' or '.join(each.positive_actions)}”" if len(size.rates) > 2 else each.measure


@when_ready()
def study_size_blocks(analysis: Analysis) -> list[Block]:
    """Return the size of the next study in a sentence, then a table for the intervals and one for the limits."""
    size = study_size(analysis)
    blocks = [*_interval_blocks(size), *_limit_blocks(size, analysis.scenario.limits)]
    if not blocks:
        return [Paragraph("The rule has no cut between the classes, so there is no sensitivity to measure.")]
    source = "by cross-validation" if size.basis == "held-out data" else f"on {BASES[size.basis]}"
    return [*blocks, Paragraph(f"The expected rates are those found {source}.", quiet=True)]


def _interval_blocks(size: StudySize) -> list[Block]:
    if not size.rates:
        return []
    positive = size.rates[0]
    answer = (
        f"The next study needs {size.cases:,} cases, at a prevalence of {percent(positive.share)}, for 95% intervals "
        f"on sensitivity and specificity that are {number(100 * size.width)} percentage points wide "
        f"(about ±{number(50 * size.width)})."
    )
    rows = [
        (
            rate_label(size, each),
            rate_cell(each.rate),
            f"{each.class_cases:,} “{each.of}”",
            f"{each.cases:,}",
            f"{each.buderer_cases:,}" if each.buderer_cases else "–",
        )
        for each in size.rates
    ]
    note = (
        "The sizes are for Wilson's intervals, which are the ones reported. Buderer's (1996) formula is for Wald's, "
        "and gives too few at a rate near 100%. A study that finds a rate nearer 50% gets a wider interval."
    )
    header = ("To estimate", "expected", "it takes", "cases in all", "by Buderer")
    return [Paragraph(answer), Grid(rows, header), Paragraph(note, quiet=True)]


def _limit_blocks(size: StudySize, limits: tuple[Limit, ...]) -> list[Block]:
    if not size.limits:
        return []
    pairs = [(limits[each.limit], each) for each in size.limits]
    reachable = [each.cases for each in size.limits if each.cases is not UNSET]
    sentences = []
    if reachable:
        which = "its limit" if len(pairs) == 1 else "each limit" + " that can be shown" * (len(reachable) < len(pairs))
        sentences.append(
            f"For a power of {percent(size.power)} to show {which}, the study needs {max(reachable):,} cases."
        )
    sentences += [
        f"No study is likely to show the limit on {rate_name(limit)}, since the expected rate is "
        f"{'too near it' if each.rate < limit.rate else 'not below it'}."
        for limit, each in pairs
        if each.cases is UNSET
    ]
    note = "Each limit is shown by its own exact one-sided binomial test."
    if any(limit.in_each for limit, _ in pairs):
        note += " A limit in each group needs its cases in every group, if each has the overall rate."
    header = ("To show", "confidence", "expected", "passes with at most", "cases in all", "fewest possible")
    return [
        Paragraph(" ".join(sentences)),
        Grid([_limit_row(*pair) for pair in pairs], header),
        Paragraph(note, quiet=True),
    ]


def _limit_row(limit: Limit, each: LimitSize) -> tuple[str, ...]:
    design = (
        ("–", "–") if each.cases is UNSET else (f"{each.most_counted:,} of {each.counted_among:,}", f"{each.cases:,}")
    )
    least = f"0 of {each.least_cases:,.0f}" if math.isfinite(each.least_cases) else "–"
    return f"{rate_name(limit)} ≤ {bound_text(limit)}", percent(each.confidence), rate_cell(each.rate), *design, least
