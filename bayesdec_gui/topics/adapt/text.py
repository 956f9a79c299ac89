"""Says which priors fit some unlabelled cases best, and when not to trust them."""

import math

from bayesdec_gui.display.document import Block, ColouredName, Grid, Paragraph
from bayesdec_gui.display.formats import interval_text, p_value_text, percent
from bayesdec_gui.model.prior_origin import ESTIMATE_NOTE
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.adapt.result import EstimatedPriors, Summary
from bayesdec_gui.util.words import join_words


def prior_blocks(scenario: Scenario, estimate: EstimatedPriors) -> list[Block]:
    """Return a table of each class's old prior, and its new one with an interval."""
    summary = estimate.summary
    rows: list[tuple[str | ColouredName, ...]] = [
        (
            ColouredName(name, k),
            percent(scenario.priors[k]),
            percent(prior),
            interval_text(summary.priors_interval[name]),
        )
        for k, (name, prior) in enumerate(summary.priors.items())
    ]
    left_out = f" Left out, for lack of usable evidence: {estimate.left_out:,}." if estimate.left_out else ""
    return [
        Paragraph(f"These prevalences make the {summary.rows:,} rows likeliest.{left_out}"),
        Grid(rows, ("Class", "before", "estimate", "95% interval")),
    ]


def prior_warnings(estimate: EstimatedPriors) -> list[str]:
    """Return a sentence on each reason to doubt the estimate."""
    summary, warnings = estimate.summary, []
    if estimate.is_doubtful:
        warnings.append(
            f"A change of prevalence alone cannot explain these cases ({p_value_text(summary.fit_p_value)}), so the "
            "estimate may be far off. Label some of them, and backtest."
        )
    elif math.isnan(summary.fit_p_value):
        warnings.append(
            "It could not be checked that only the prevalence has changed, which takes the scenario's own data."
        )
    if estimate.is_biased:
        warnings.append(
            "The estimate is biased: on the scenario's own data, the same method misses their known mix of classes. "
            "Calibrate the scores, or fit a model that suits the data better."
        )
    if absent := [f"“{name}”" for name, prior in summary.priors.items() if not prior]:
        warnings.append(
            f"The estimate for {join_words(absent)} is 0, which rules it out; consider the interval's upper end."
        )
    return warnings


def prior_note(summary: Summary, source: str) -> str:
    """Return the sentence that records, in a scenario's notes, where its priors came from."""
    ranges = [f"{interval_text(each)} for “{name}”" for name, each in summary.priors_interval.items()]
    return f"{ESTIMATE_NOTE} {summary.rows:,} unlabelled rows of {source}, with 95% intervals of {join_words(ranges)}."
