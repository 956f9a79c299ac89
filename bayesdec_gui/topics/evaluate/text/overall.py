"""Describes how well the rule does over all cases, and how accurately that is known."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import (
    evaluator_of,
    headline,
    least_error,
    normal_pair,
    on_new_cases,
    performance_on,
)
from bayesdec_gui.display.document import WAITING, Block, ColouredName, Grid, Heading, Paragraph, folded_if
from bayesdec_gui.display.estimates import rate_cell
from bayesdec_gui.display.formats import (
    count_text,
    interval_text,
    loss_interval_text,
    number,
    percent,
    percent_within,
    probability,
    probability_within,
    with_error,
)
from bayesdec_gui.display.rule_words import (
    BASES,
    NO_RISK_INTERVAL,
    free_rejection_notes,
    typical_text,
    writes_percentages,
)
from bayesdec_gui.display.unlabelled import hidden_labels_text, unlabelled_text
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.evaluation.folds import FOLDS
from bayesdec_gui.evaluation.on_new_cases import OnNewCases
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.likelihoods.features import Classifier
from bayesdec_gui.model.rule_options import REJECT
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import Terms, shown_actions, shown_class, terms
from bayesdec_gui.topics.evaluate.result import RiskReport, overall, risk_report
from bayesdec_gui.topics.inputs.text import rows_text
from bayesdec_gui.util.arrays import Bools
from bayesdec_gui.util.deferred import Pending, Unavailable

ON_NEW_CASES = "On new cases"
_LEAST_CLAIMED_ERROR = 1e-4  # the text never claims that integration is more accurate than this
_MOST_UNFOLDED_CELLS = 160
_TINY_SHARE = 1e-6
_NEGLIGIBLE_PART = 1e-4
_NEGLIGIBLE_ERROR = 1e-6
_SMALLEST_TAIL = 1e-12  # the integration does not look into tails that hold less


def why_no_evaluation(analysis: Analysis) -> str:
    """Say why the rule's performance cannot be measured."""
    if analysis.scenario.data is None and analysis.cases.saved is not None:
        return "These figures need the rows that the rule was made from, or a validation on another file."
    if analysis.scenario.data is None:
        return "These features do not say how often each case occurs, and there are no data to count."
    return f"These figures need the data. {rows_text(analysis)}"


def performance_blocks(analysis: Analysis) -> list[Block]:
    """Return the answer's overall figures. For a rule that was chosen on data, they are those on new cases."""
    try:
        if (deferred := on_new_cases(analysis)) is not None:
            return new_case_blocks(analysis, analysis.need(deferred))
    except Pending as pending:
        return [Heading(cases_title(analysis)), Paragraph(pending.message, quiet=True)]
    except Unavailable:
        pass  # the figures on the rows say why
    return [*rule_performance_blocks(analysis), *_trust_blocks(analysis)]


def new_case_blocks(analysis: Analysis, expected: OnNewCases, with_risk: bool = True) -> list[Block]:
    """Return the risk, the error rate and the confusion matrix to expect on new cases."""
    words = terms(analysis.scenario)
    interval = f" ({loss_interval_text(expected.risk_interval, words.sign)})" if expected.risk_interval else ""
    has_brackets = with_risk or analysis.losses.class_map.complete or analysis.losses.rejects
    brackets = " Brackets hold 95% intervals." if has_brackets else ""
    how = "Counted" if _is_a_plain_count(analysis) else "By cross-validation"
    notes = [
        *free_rejection_notes(analysis.losses),
        f"{how}, at your prevalence.{brackets}",
    ]
    risk = words.risk.capitalize(), number(words.shown(expected.performance.risk), words.digits) + interval
    tables = _performance_tables(analysis.scenario, expected.performance, [risk] if with_risk else [])
    estimates = _estimate_blocks(analysis, expected.performance)
    return [Heading(cases_title(analysis)), *tables, *estimates, *(Paragraph(note, quiet=True) for note in notes)]


def _is_a_plain_count(analysis: Analysis) -> bool:
    """Return whether the user's own cuts decide every row, so that nothing is cross-validated."""
    has_gaps = analysis.data is not None and analysis.data.dataset.has_gaps
    return analysis.policy.has_fixed_cuts and not has_gaps


def cases_title(analysis: Analysis) -> str:
    """Return the heading for the figures of a rule that comes from data."""
    return "On the data" if _is_a_plain_count(analysis) else ON_NEW_CASES


def _estimate_blocks(analysis: Analysis, performance: Performance) -> list[Block]:
    sentences = unlabelled_text(performance, analysis.scenario.classes), hidden_labels_text(performance)
    return list(map(Paragraph, filter(None, sentences)))


@when_ready("Over all cases")
def rule_performance_blocks(analysis: Analysis, in_a_report: bool = False, with_risk: bool = True) -> list[Block]:
    """Return the rule's risk, its error rate and its confusion matrix, with the cases that they are on."""
    scenario, losses = analysis.scenario, analysis.losses
    if (deferred := headline(analysis)) is None:
        no_risk_text = "Likelihood values cover only the named observations, so no overall risk follows from them."
        has_classifier = any(isinstance(feature, Classifier) for feature in scenario.features)
        why = why_no_evaluation(analysis) if has_classifier else no_risk_text
        return [Heading("Over all cases"), Paragraph(why, quiet=True)]
    performance = analysis.need(deferred)
    notes = [*free_rejection_notes(losses), *typical_case_notes(scenario, performance)]
    if losses.per_case and performance.counts is not None:
        notes.append("Each case counts with its own values in the loss formulas.")
    if performance.basis != "model":
        has_rates = performance.counts is not None and (losses.class_map.complete or losses.rejects)
        brackets = " Brackets hold 95% intervals." if has_rates else ""
        notes.append(f"Counted on {BASES[performance.basis]}, at your prevalence.{brackets}")
    elif in_a_report or analysis.axis is None or performance.error > _NEGLIGIBLE_ERROR:
        notes.append(_method_text(performance))
    return [
        Heading("Over all cases, if the model holds" if performance.basis == "model" else "Over all cases"),
        *_performance_tables(scenario, performance, [_risk_row(scenario, performance)] if with_risk else []),
        *_estimate_blocks(analysis, performance),
        *(Paragraph(note, quiet=True) for note in notes),
    ]


def typical_case_notes(scenario: Scenario, performance: Performance) -> list[str]:
    """Return a note if each case has losses of its own, but these figures take them all as typical."""
    if not performance.losses.per_case or performance.counts is not None:
        return []
    return [f"These take every case at {typical_text(scenario)}, since no rows give their own values."]


@when_ready("How far to trust it")
def _trust_blocks(analysis: Analysis) -> list[Block]:
    """Return the risk on rows that cannot be cross-validated, with its interval, or nothing if there are no data."""
    if analysis.data is None or (evaluator := evaluator_of(analysis)) is None or evaluator.data is None:
        return []
    report, words = risk_report(analysis, evaluator), terms(analysis.scenario)
    rows = [("Same data" if report.risks.basis == "training data" else "Other data", *risk_cells(report, words))]
    notes = (Paragraph(note, quiet=True) for note in risk_notes(report))
    return [Heading("How far to trust it"), Grid(rows, ("On", words.payoff, "95% interval")), *notes]


def approximately(is_sampled: bool) -> str:
    """Return the sign that goes before a figure that comes from random draws of the model."""
    return "≈ " if is_sampled else ""


def risk_cells(report: RiskReport, words: Terms) -> tuple[str, str]:
    """Return the texts of the rule's risk and of its 95% interval."""
    risks = report.risks
    risk, interval = words.sign * risks.risk, loss_interval_text(risks.risk_interval or None, words.sign)
    if report.performance.method == "quasi-Monte Carlo":
        return with_error(risk, report.performance.risk_error), interval
    return approximately(risks.sampled) + number(risk, words.digits), interval


def expectation_blocks(analysis: Analysis) -> list[Block]:
    """Return the sentence on what to expect of new cases, or nothing if there is no such estimate."""
    words = terms(analysis.scenario)
    try:
        if (deferred := on_new_cases(analysis)) is None:
            return []
        performance, interval = analysis.need(deferred)
        risk = f"{number(words.shown(performance.risk), words.digits)} a case"
        risk += f" (95% interval {loss_interval_text(interval, words.sign)})" if interval else ""
    except Pending:
        risk = WAITING
    except Unavailable:
        return []
    claim = f"is {risk}" if _is_a_plain_count(analysis) else f"should be {risk}, by cross-validation in {FOLDS} folds"
    return [Paragraph(f"{cases_title(analysis)}, this rule's {words.heading.lower()} {claim}.", strong=True)]


def risk_notes(report: RiskReport) -> list[str]:
    """Say why a figure is missing from `risk_cells`, and which rows count differently."""
    notes = []
    if report.why_not_cross_validated:
        notes.append(f"There is no cross-validation: {report.why_not_cross_validated}.")
    if report.performance.counts is not None and report.risks.risk_interval is UNSET:
        notes.append(NO_RISK_INTERVAL)
    if count := report.risks.ruled_out:
        notes.append(f"Rows that the model rules out get no action, and are left out: {count:,}.")
    if count := report.decided_by_priors:
        notes.append(f"Held-out rows that the other folds' fit rules out count as the priors decide: {count:,}.")
    return notes


def accurate_rate(value: float, performance: Performance, error: float) -> str:
    """Format a probability to the accuracy of the method that computed it, which may be off by `error`."""
    if performance.method == "quasi-Monte Carlo":
        return with_error(value, error) if value > error else f"< {number(value + error, 1)}"
    if performance.method == "integration":
        return _integrated_text(value, error)
    return probability(value, 4)


def _integrated_text(value: float, error: float) -> str:
    """Format a value with no more digits than the integration's error supports, or as a bound if it is tiny."""
    error = max(error, _SMALLEST_TAIL)
    if max(abs(value), error) < 10 * _SMALLEST_TAIL:
        return "0"
    if abs(value) < 10 * error:
        return f"< {number(20 * error, 1)}" if value >= 0 else "≈ 0"
    return probability(value, min(math.floor(math.log10(abs(value) / error)) + 1, 4))


def accurate_risk(performance: Performance, words: Terms) -> str:
    """Format the rule's risk to the accuracy of the method that computed it."""
    format_with_error = {"quasi-Monte Carlo": with_error, "integration": _integrated_text}.get(performance.method)
    risk, error = words.sign * performance.risk, performance.risk_error
    return format_with_error(risk, error) if format_with_error and error else number(risk, words.digits)


def _risk_row(scenario: Scenario, performance: Performance) -> tuple[str, str]:
    words = terms(scenario)
    return words.heading, f"{accurate_risk(performance, words)} a case"


def _performance_tables(scenario: Scenario, performance: Performance, first_rows: list[tuple[str, str]]) -> list[Block]:
    """Return a table of these rows, the error rate and the reject rate, and then the confusion matrix."""
    figures, actions, metrics = overall(performance), performance.losses.actions, list(first_rows)

    def rate_text(value: float, interval: Interval | UnsetType, cells: Bools) -> str:
        if writes_percentages(scenario) and (performance.counts is not None or not performance.error_in(cells)):
            return rate_cell(value, None if interval is UNSET else interval)
        ends = "" if interval is UNSET else f" ({interval_text(interval, lambda end: probability(end, 2))})"
        return accurate_rate(value, performance, performance.error_in(cells)) + ends

    if performance.error_cells is not None:
        metrics.append(
            ("Error rate", rate_text(figures.error_rate or 0.0, figures.error_rate_interval, performance.error_cells))
        )
    if performance.losses.rejects:
        name = "Reject rate" if actions[-1] == REJECT else f"Share of “{actions[-1]}”"
        metrics.append((name, rate_text(figures.reject_rate, figures.reject_rate_interval, performance.reject_cells)))
    is_long = performance.confusion.size > _MOST_UNFOLDED_CELLS
    confusion = folded_if(is_long, "Each class against each action", partial(_confusion_table, scenario, performance))
    return [Grid(metrics), *confusion] if metrics else confusion


def _confusion_table(scenario: Scenario, performance: Performance) -> list[Block]:
    rows: list[tuple[str | ColouredName, ...]] = [
        (ColouredName(shown_class(scenario, scenario.classes[k]), k), *cells)
        for k, cells in enumerate(_brief_cell_texts(performance, writes_percentages(scenario)))
    ]
    return [Grid(rows, ("Of all cases", *shown_actions(scenario, performance.losses.actions)))]


def _brief_cell_texts(performance: Performance, as_percent: bool) -> list[list[str]]:
    """Format the confusion matrix for a narrow panel, with "≈ 0" for a tiny estimate that barely adds to the risk."""
    if as_percent or performance.counts is not None:
        texts = _cell_texts(performance)
    else:
        errors = np.zeros_like(performance.confusion) if performance.cell_errors is None else performance.cell_errors
        texts = [list(map(probability_within, *rows)) for rows in zip(performance.confusion, errors, strict=True)]
    if performance.cell_errors is None:
        return texts
    losses, most = performance.losses.matrix, performance.confusion + performance.cell_errors
    regrets = losses - losses.min(axis=1, keepdims=True)
    is_tiny = most < _TINY_SHARE * performance.priors[:, None]
    is_negligible = most * regrets < _NEGLIGIBLE_PART * (performance.confusion * regrets).sum()
    return np.where(is_tiny & is_negligible, "≈ 0", texts).tolist()


def _cell_texts(performance: Performance, within_class: bool = False) -> list[list[str]]:
    """Format the confusion matrix as percentages of all cases or of each class, with the digits that each has."""
    shares = performance.conditional if within_class else performance.confusion
    if performance.cell_errors is None:
        return [list(map(percent, row)) for row in shares]
    errors = performance.cell_errors / (np.maximum(performance.priors, 1e-300)[:, None] if within_class else 1)
    return [list(map(percent_within, *rows)) for rows in zip(shares, errors, strict=True)]


def confusion_blocks(performance: Performance, scenario: Scenario, data: AlignedData | None) -> list[Block]:
    """Return the confusion matrix, in rows of data if it was counted on any and otherwise as shares of each class."""
    if (counts := RuleMetrics(performance).case_counts) is None:
        cells, unit = _cell_texts(performance, within_class=True), "as shares of each class, on"
    else:
        is_weighted = data is not None and data.dataset.labelled.weights is not None
        cells = [list(map(count_text, row)) for row in counts]
        unit = "in cases, by the rows' weights, on" if is_weighted else "in rows of"
        unit = unit if performance.estimates is None else f"with missing labels estimated, {unit}"
    rows: list[Sequence[str | ColouredName]] = [
        (ColouredName(name, k), *cells[k]) for k, name in enumerate(scenario.classes)
    ]
    title = f"Confusion matrix, {unit} {BASES[performance.basis]}"
    return [Heading(title), Grid(rows, ("True class", *shown_actions(scenario, performance.losses.actions)))]


def counted_blocks(analysis: Analysis) -> list[Block]:
    """Return the confusion matrix on the rows if the rule is on a score, where counting them is quick."""
    if analysis.line is None or not analysis.line.is_counted or (rows := analysis.cases.rows) is None:
        return []
    return confusion_blocks(performance_on(analysis, rows).get(), analysis.scenario, rows.data)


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
    if (pair := normal_pair(analysis)) is None:
        return []
    least = analysis.peek(least_error(analysis))
    rows = [
        ("Mahalanobis distance", number(pair.mahalanobis)),
        ("Least possible error", WAITING if least is None else accurate_rate(least.risk, least, least.risk_error)),
        (f"Chernoff bound, at s = {number(pair.chernoff_s)}", number(pair.chernoff_bound)),
        ("Bhattacharyya bound", number(pair.bhattacharyya_bound)),
    ]
    note = (
        "The distance is between the means, in standard deviations of the average covariance. The least error is that "
        "of always naming the likeliest class, and the two bounds are upper limits on it."
    )
    basis = "" if analysis.scenario.data is None else ", if the model holds"
    return [Heading(f"Two Gaussian classes{basis}"), Grid(rows), Paragraph(note, quiet=True)]
