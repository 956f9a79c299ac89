"""Describes how well the rule does over all cases, and how accurately that is known."""

import math
from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import gaussian_pair, headline, least_error
from bayesdec_gui.display.document import Block, ColouredName, Grid, Heading, Paragraph, folded_if
from bayesdec_gui.display.formats import (
    interval_text,
    number,
    percent,
    probability,
    with_error,
)
from bayesdec_gui.display.rule_words import typical_text
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.intervals import rate_interval
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.likelihoods.features import Classifier
from bayesdec_gui.model.rule_options import REJECT
from bayesdec_gui.model.scenario import table_of_rule
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.evaluate.result import Metrics
from bayesdec_gui.topics.evaluate.text import (
    BASES,
    cell_texts,
    detail_blocks,
    free_rejection_notes,
    headline_blocks,
    risks_on_data,
    why_no_evaluation,
)
from bayesdec_gui.util.arrays import Bools
from bayesdec_gui.util.deferred import Pending

_LEAST_CLAIMED_ERROR = 1e-4  # the text never claims that integration is more accurate than this
_MOST_UNFOLDED_CELLS = 160
_TINY_SHARE = 1e-6
_NEGLIGIBLE_PART = 1e-4
_NEGLIGIBLE_ERROR = 1e-6
_SMALLEST_TAIL = 1e-12  # the integration does not look into tails that hold less


def performance_blocks(analysis: Analysis) -> list[Block]:
    """Return the rule's overall figures and its risk on any data, for the answer panel."""
    return [*rule_performance_blocks(analysis), *_data_risk_blocks(analysis)]


def file_performance_blocks(analysis: Analysis, in_a_report: bool) -> list[Block]:
    """Return everything on how well the rule does for a file, with the answer first and no figure twice."""
    if (metrics := Metrics.of(analysis)) is None:
        return [*rule_performance_blocks(analysis, in_a_report), *gaussian_bound_blocks(analysis)]
    is_second_basis = analysis.cases.headline is not analysis.cases.examined
    heading, *overall = rule_performance_blocks(analysis, in_a_report, with_risk=is_second_basis)
    overall = [heading, *overall] if is_second_basis else overall
    return [*headline_blocks(metrics), *overall, *detail_blocks(metrics), *gaussian_bound_blocks(analysis)]


@when_ready("Over all cases")
def rule_performance_blocks(analysis: Analysis, in_a_report: bool = False, with_risk: bool = True) -> list[Block]:
    """Return the rule's risk, its error rate and its confusion matrix, with the cases that they are on."""
    if (overall := headline(analysis)) is None:
        no_risk_text = "Likelihood values cover only the named observations, so no overall risk follows from them."
        has_classifier = any(isinstance(feature, Classifier) for feature in analysis.scenario.features)
        why = why_no_evaluation(analysis) if has_classifier else no_risk_text
        return [Heading("Over all cases"), Paragraph(why, quiet=True)]
    performance = analysis.need(overall)
    is_fitted_model = performance.basis == "model" and table_of_rule(analysis.scenario) is not None
    notes = free_rejection_notes(analysis.losses)
    if analysis.losses.per_case and performance.counts is not None:
        notes.append("Each case counts with its own values in the loss formulas.")
    elif analysis.losses.per_case:
        at = typical_text(analysis.scenario)
        notes.append(f"These take every case at {at}, since no rows give their own values.")
    if performance.basis != "model":
        has_rates = performance.counts is not None and (analysis.losses.class_map.complete or analysis.losses.rejects)
        brackets = " Brackets hold 95% intervals." if has_rates else ""
        notes.append(f"Counted on {BASES[performance.basis]}, with the classes as common as your priors say.{brackets}")
    elif in_a_report or analysis.axis is None or performance.error > _NEGLIGIBLE_ERROR:
        notes.append(_method_text(performance))
    return [
        Heading("Over all cases, if the model holds" if is_fitted_model else "Over all cases"),
        *_performance_tables(analysis, performance, with_risk),
        *(Paragraph(note, quiet=True) for note in notes),
    ]


def _data_risk_blocks(analysis: Analysis) -> list[Block]:
    """Return the risk on the data and under cross-validation, with intervals, or nothing if there are no data."""
    if (metrics := Metrics.of(analysis)) is None or metrics.evaluator.data is None:
        return []
    rows, notes = risks_on_data(metrics)
    names = ("Same data" if metrics.basis == "training data" else "Other data", "Cross-validated")
    grid = Grid(
        [(name, *row[1:]) for name, row in zip(names, rows, strict=False)],
        ("On", terms(analysis.scenario).payoff, "95% interval"),
    )
    return [Heading("How far to trust it"), grid, *(Paragraph(note, quiet=True) for note in notes)]


def _rate_text(value: float, performance: Performance, error: float) -> str:
    """Format a probability to the accuracy of the method that computed it, which may be off by `error`."""
    if performance.method == "quasi-Monte Carlo":
        return with_error(value, error) if value > error else f"< {number(value + error, 1)}"
    if performance.method == "integration":
        return _integrated_text(value, error)
    return probability(value, 4)


def _integrated_text(value: float, error: float) -> str:
    """Format a value with no more digits than the integration's error supports, or as a bound if it is tiny."""
    error = max(error, _SMALLEST_TAIL)
    if abs(value) < 10 * error:
        return f"< {number(20 * error, 1)}" if value >= 0 else "≈ 0"
    return probability(value, min(math.floor(math.log10(abs(value) / error)) + 1, 4))


def _performance_tables(analysis: Analysis, performance: Performance, with_risk: bool) -> list[Block]:
    """Return a table of the risk, the error rate and the reject rate, and the confusion matrix."""
    words = terms(analysis.scenario)
    format_with_error = {"quasi-Monte Carlo": with_error, "integration": _integrated_text}.get(performance.method)
    risk = words.sign * performance.risk
    if format_with_error and performance.risk_error:
        risk_text = format_with_error(risk, performance.risk_error)
    else:
        risk_text = number(risk)

    def rate_text(value: float, cells: Bools) -> str:
        interval = rate_interval(performance, cells)
        ends = "" if interval is None else f" ({interval_text(interval, lambda end: probability(end, 2))})"
        return _rate_text(value, performance, performance.error_in(cells)) + ends

    metrics = [(words.heading, f"{risk_text} a case")] if with_risk else []
    if performance.error_cells is not None:
        metrics.append(("Error rate", rate_text(performance.error_rate or 0.0, performance.error_cells)))
    if analysis.losses.rejects:
        name = "Reject rate" if analysis.policy.actions[-1] == REJECT else f"Share of “{analysis.policy.actions[-1]}”"
        metrics.append((name, rate_text(performance.reject_rate, performance.reject_cells)))
    is_long = performance.confusion.size > _MOST_UNFOLDED_CELLS
    confusion = folded_if(is_long, "Each class against each action", partial(_confusion_table, analysis, performance))
    return [Grid(metrics), *confusion] if metrics else confusion


def _confusion_table(analysis: Analysis, performance: Performance) -> list[Block]:
    rows: list[tuple[str | ColouredName, ...]] = [
        (ColouredName(analysis.scenario.classes[k], k), *cells)
        for k, cells in enumerate(_brief_cell_texts(performance))
    ]
    return [Grid(rows, ("Of all cases", *analysis.policy.actions))]


def _brief_cell_texts(performance: Performance) -> list[list[str]]:
    """Format the confusion matrix for a narrow panel, with "≈ 0" for a tiny estimate that barely adds to the risk."""
    if performance.cell_errors is None:
        return cell_texts(performance)
    losses, most = performance.losses.matrix, performance.confusion + performance.cell_errors
    regrets = losses - losses.min(axis=1, keepdims=True)
    is_tiny = most < _TINY_SHARE * performance.priors[:, None]
    is_negligible = most * regrets < _NEGLIGIBLE_PART * (performance.confusion * regrets).sum()
    return np.where(is_tiny & is_negligible, "≈ 0", cell_texts(performance)).tolist()


def _method_text(performance: Performance) -> str:
    """Say how the figures were computed under the model, and how accurate they are."""
    if performance.method == "exact" and performance.error > _NEGLIGIBLE_ERROR:
        return (
            f"These may be off by {percent(performance.error)} of cases, which lie nearer to the edge of a support "
            "than 16-digit numbers can resolve."
        )
    if performance.method == "exact":
        return "Exact for these tables, with every feature observed."
    if performance.method == "integration":
        shares, risk = (
            number(max(error, _LEAST_CLAIMED_ERROR), 1) for error in (performance.error, performance.risk_error)
        )
        within = shares if shares == risk else f"{shares} (the expected loss to within {risk})"
        return f"Integrated numerically to within {within}, with every feature observed."
    return (
        "Estimated by sampling (seeded quasi-Monte Carlo), for cases with every feature observed. "
        "± is a 99% interval, and a share's last digit may be off."
    )


def gaussian_bound_blocks(analysis: Analysis) -> list[Block]:
    """Return the distance between two Gaussian classes and their least error with its bounds, if they apply."""
    if (pair := gaussian_pair(analysis)) is None:
        return []
    least = analysis.ask(least_error(analysis))
    rows = [
        ("Mahalanobis distance", number(pair.mahalanobis)),
        (
            "Least possible error",
            "…" if isinstance(least, Pending) else _rate_text(least.risk, least, least.risk_error),
        ),
        ("Chernoff bound", number(pair.chernoff_bound)),
        ("Bhattacharyya bound", number(pair.bhattacharyya_bound)),
    ]
    note = (
        "The distance is between the means, in standard deviations of the average covariance. The least error is that "
        "of always naming the likeliest class, and the two bounds are upper limits on it."
    )
    return [Heading("Two Gaussian classes"), Grid(rows), Paragraph(note, quiet=True)]
