"""The tables of the Evaluate workspace: risks, rates at each threshold, the AUC, Brier scores and confusion."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, ColouredName, Fold, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import (
    count_text,
    entered_text,
    loss_interval_text,
    number,
    percent,
    percent_within,
    probability,
    with_error,
)
from bayesdec_gui.evaluation.case_metrics import ForecastQuality
from bayesdec_gui.evaluation.curves import BinaryMetrics, Roc
from bayesdec_gui.evaluation.folds import FOLDS
from bayesdec_gui.evaluation.performance.result import Basis, Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.model.scenario import only_scores
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.topics.evaluate.result import Metrics
from bayesdec_gui.topics.inputs.data_text import backwards_warning, rows_text
from bayesdec_gui.util.deferred import Pending, Unavailable

Rows = list[Sequence[str | ColouredName]]

NO_RISK_INTERVAL = "There is no interval, because the actions in use all cost the same."
BASES: dict[Basis, str] = {
    "model": "the model",
    "training data": "the data that chose the rule",
    "held-out data": "held-out rows",
    "other data": "the data",
}
"""What to call the cases that a figure is on."""
_WAITING = "…"
_RATE_NAMES = ("sensitivity", "specificity", "PPV", "NPV", "LR+", "LR−")
_RULE_NAME_BY_BASIS = {
    "model": "This rule",
    "training data": "This rule, on the data that chose it",
    "other data": "This rule, on other data",
}


def why_no_evaluation(analysis: Analysis) -> str:
    """Say why the rule's performance cannot be measured."""
    if analysis.scenario.data is None and analysis.cases.saved is not None:
        return "These figures need the rows that the rule was made from. Test it on another file instead."
    if analysis.scenario.data is None:
        return "These features do not say how often each case occurs, and there are no data to count."
    return f"These figures need the data. {rows_text(analysis)}"


def evaluation_blocks(analysis: Analysis) -> list[Block]:
    """Return the Evaluate workspace's text: the answer in a sentence, the main figures, and the rest in a fold."""
    if analysis.pending_rule is not None:
        return [Paragraph(analysis.pending_rule.message, quiet=True)]
    if (metrics := Metrics.of(analysis)) is None:
        return [Paragraph(why_no_evaluation(analysis), quiet=True)]
    blocks = headline_blocks(metrics)
    if warning := backwards_warning(analysis):
        blocks.append(Paragraph(warning))
    details = partial(detail_blocks, metrics, with_confusion=True)
    return [*blocks, *_main_rate_blocks(metrics), Fold("More measures: other rules, rates, AUC", details)]


def headline_blocks(metrics: Metrics) -> list[Block]:
    """Say what the rule loses on average, against ignoring the evidence, and what to expect on new cases."""
    analysis, words = metrics.analysis, terms(metrics.analysis.scenario)
    if isinstance(metrics.rule_metrics, Pending):
        return [Paragraph(metrics.rule_metrics.message, quiet=True)]

    def with_interval(rule_metrics: RuleMetrics | Unavailable | Pending) -> str:
        risk, interval = _risk_cells(metrics, rule_metrics)
        return f"{risk} a case" if interval in ("", "none") else f"{risk} a case (95% interval {interval})"

    action, constant = metrics.rule_metrics.performance.best_constant
    where = {"training data": "On the data that chose it, this", "other data": "On the data, this"}.get(metrics.basis)
    unlimited = " if there were no limits" if analysis.scenario.limits else ""
    answer = (
        f"{where or 'This'} rule's {words.heading.lower()} is {with_interval(metrics.rule_metrics)}. Always choosing "
        f"“{analysis.policy.actions[action]}”, the best single action{unlimited}, gives "
        f"{number(words.shown(constant))}."
    )
    blocks: list[Block] = [Paragraph(answer, strong=True)]
    if metrics.basis == "training data" and not isinstance(metrics.held_out, Unavailable):
        text = f"On new cases expect {with_interval(metrics.held_out)}, by cross-validation in {FOLDS} folds."
        blocks.append(Paragraph(text))
    return blocks + [Paragraph(note, quiet=True) for note in risks_on_data(metrics)[1]]


def _main_rate_blocks(metrics: Metrics) -> list[Block]:
    """Tabulate the sensitivity, specificity and predictive values of each cut, or else give the error rate."""
    analysis, positive = metrics.analysis, metrics.evaluator.positive
    if not isinstance(rule_metrics := metrics.rule_metrics, RuleMetrics):
        return []
    if positive is None or not metrics.points:
        error = rule_metrics.performance.error_rate
        return [] if error is None else [Paragraph(f"It names the wrong class in about {percent(error)} of cases.")]
    named = [(" or ".join(analysis.policy.actions[a] for a in each.positive_actions), each) for each in metrics.points]
    rates = [(name, each.metrics) for name, each in named]
    if metrics.trial is not None:
        rates.append(("your threshold", metrics.trial.metrics(positive)))
    prefix, classes = _approximation_prefix(metrics), analysis.scenario.classes
    rows = [(name, *(prefix + cell for cell in _rate_cells(each)[:4])) for name, each in rates]
    ours, other = f"“{classes[positive]}”", f"“{classes[1 - positive]}”"
    meanings = (
        f"Sensitivity is the share of {ours} that is caught, and specificity the share of {other} that is left alone. "
        f"Of the cases that get this choice, PPV is the share that are {ours}. Of the rest, NPV is the share that are "
        f"{other}."
    )
    return [Grid(rows, ("Choosing", "sensitivity", "specificity", "PPV", "NPV")), Paragraph(meanings, quiet=True)]


def detail_blocks(metrics: Metrics, with_confusion: bool = False) -> list[Block]:
    """Return the tables of other rules' risks, the rates and the AUC. Counts on data are always added."""
    blocks = [*_risk_blocks(metrics), *_rate_blocks(metrics), *_auc_and_brier_blocks(metrics)]
    return [*blocks, *_confusion_or_pending(metrics)] if with_confusion or metrics.evaluator.data else blocks


def trial_label(metrics: Metrics) -> str:
    """Return the label of the user's own threshold, which is on x or else on the log likelihood ratio."""
    at = entered_text(metrics.analysis.scenario.trial_threshold or 0.0)
    return f"x̂ = {at}" if metrics.analysis.line is not None else f"log LR = {at}"


def free_rejection_notes(losses: Losses) -> list[str]:
    """Return a note if the confidence rule rejects cases at no cost, and otherwise an empty list."""
    is_free = losses.confidence_level is not None and not losses.matrix[:, -1].any()
    return ["A rejection counts as no loss here, until you give it a cost."] if is_free else []


def _risk_cells(metrics: Metrics, rule_metrics: RuleMetrics | Unavailable | Pending) -> tuple[str, str]:
    """Return the texts of a rule's risk and of its 95% interval."""
    if isinstance(rule_metrics, Pending):
        return _WAITING, ""
    if not isinstance(rule_metrics, RuleMetrics):
        return "none", ""
    sign = terms(metrics.analysis.scenario).sign
    interval = loss_interval_text(rule_metrics.risk_interval, sign)
    if rule_metrics.performance.method == "quasi-Monte Carlo":
        return with_error(sign * rule_metrics.risk, rule_metrics.performance.risk_error), interval
    return _approximation_prefix(metrics) + number(sign * rule_metrics.risk), interval


def _approximation_prefix(metrics: Metrics) -> str:
    return "≈ " if metrics.evaluator.sampled else ""


def risks_on_data(metrics: Metrics) -> tuple[Rows, list[str]]:
    """Return rows of (name, risk, interval) for the rule and for its cross-validation if any, and notes on them."""
    rows: Rows = [(_RULE_NAME_BY_BASIS[metrics.basis], *_risk_cells(metrics, metrics.rule_metrics))]
    notes = []
    if metrics.basis == "training data":
        if isinstance(held_out := metrics.held_out, Unavailable):
            notes.append(f"There is no cross-validation: {held_out.reason}.")
        else:
            rows.append((f"This rule, cross-validated in {FOLDS} folds", *_risk_cells(metrics, held_out)))
    is_counted = isinstance(metrics.rule_metrics, RuleMetrics) and metrics.rule_metrics.counts is not None
    if is_counted and rows[0][2] == "none":
        notes.append(NO_RISK_INTERVAL)
    if isinstance(metrics.rule_metrics, RuleMetrics) and (count := metrics.rule_metrics.performance.impossible):
        notes.append(f"Rows that the model rules out get no action, and are left out: {count:,}.")
    if (
        len(rows) > 1
        and isinstance(metrics.held_out, RuleMetrics)
        and (count := metrics.held_out.performance.by_priors)
    ):
        notes.append(f"Held-out rows that the other folds' fit rules out count as the priors decide: {count:,}.")
    return rows, notes


def _risk_blocks(metrics: Metrics) -> list[Block]:
    """Return the table of the risks of simpler rules."""
    analysis, words = metrics.analysis, terms(metrics.analysis.scenario)
    pair = (analysis.policy.actions[a] for a in analysis.losses.action_for_class)
    # A single threshold chooses between two actions, which need naming if there are more.
    has_other_actions = len(analysis.scenario.classes) == 2 and len(analysis.policy.actions) > 2
    between = ": {} or {}".format(*pair) if has_other_actions else ""
    risks: dict[str, float | Pending] = {}
    if metrics.trial is not None:
        risks[f"Your threshold, {trial_label(metrics)}{between}"] = metrics.trial.own.risk
    if metrics.evaluator.raw_score_forecasts is not None and (scores := only_scores(analysis.scenario)):
        usual = f"The usual cut, {scores.label} > {number(scores.score_scale.score_at(0.0))}{between}"
        name = "The highest score, as given" if len(scores.names) > 1 else usual
        risks[name] = metrics.risk_as_given
    risks["Acting on the likeliest class"] = metrics.likeliest_risk
    rows = [
        (name, _WAITING if isinstance(risk, Pending) else _approximation_prefix(metrics) + number(words.shown(risk)))
        for name, risk in risks.items()
    ]
    notes = ["These rules are not held to the limits."] if analysis.scenario.limits else []
    grid = Grid(rows, ("Rule", f"{words.risk} a case"))
    return [Heading("Simpler rules"), grid, *(Paragraph(note, quiet=True) for note in notes)]


def _rate_cells(rates: BinaryMetrics) -> list[str]:
    """Format the rates as percentages, and the two likelihood ratios as plain numbers."""
    cells = []
    for name, value in zip(_RATE_NAMES, rates, strict=True):
        if math.isnan(value):
            cells.append("undefined")
        elif name.startswith("LR"):
            cells.append(number(value, 3))
        else:
            cells.append(percent(value))
    return cells


def rate_rows(name: str | ColouredName, values: BinaryMetrics, intervals: list[Interval] | None) -> Rows:
    """Return a row of sensitivity and the like, and under it the two ends of their intervals if they have any."""
    rows: Rows = [(name, *_rate_cells(values))]
    if intervals is not None:
        lows, highs = (_rate_cells(BinaryMetrics(*ends)) for ends in zip(*intervals, strict=True))
        rows += [("95% interval from", *lows), ("to", *highs)]
    return rows


def _error_rows(errors: BinaryMetrics | None) -> Rows:
    """Return the row that says how far sampling may have put each rate off, or none if they were not sampled."""
    if errors is None:
        return []
    cells = [
        number(each, 1) if name.startswith("LR") else f"{number(100 * each, 1)}%"
        for name, each in zip(_RATE_NAMES, errors, strict=True)
    ]
    return [
        (
            "sampling error ±",
            *(cell if math.isfinite(each) else "unknown" for cell, each in zip(cells, errors, strict=True)),
        )
    ]


def point_rows(rule_metrics: RuleMetrics, points: Sequence[OperatingPoint], positive: int) -> Rows:
    """Return the rows of rates for each of a rule's cuts between two classes."""
    actions, rows = rule_metrics.performance.losses.actions, Rows()
    for each in points:
        name = " or ".join(actions[a] for a in each.positive_actions)
        rows += rate_rows(name, each.metrics, rule_metrics.intervals_at(each.rates, positive))
        rows += _error_rows(rule_metrics.numerical_errors(positive, each.positive_actions))
    return rows


def class_rows(rule_metrics: RuleMetrics, classes: Sequence[str]) -> Rows:
    """Return the rows of rates for each class against the rest."""
    return [
        row
        for k, values in rule_metrics.by_class().items()
        for row in (
            *rate_rows(ColouredName(classes[k], k), values, rule_metrics.intervals_at(values.rates, k)),
            *_error_rows(rule_metrics.numerical_errors(k, rule_metrics.actions_naming(k))),
        )
    ]


def rate_table(title: str, rows: Rows, is_by_class: bool, has_intervals: bool) -> list[Block]:
    """Return rows of rates as a table under a title, or nothing if there are none."""
    if not rows:
        return []
    blocks: list[Block] = [Heading(title), Grid(rows, ("Class" if is_by_class else "Called positive", *_RATE_NAMES))]
    note = (
        "PPV and NPV are the shares of positive and of negative calls that are right. LR+ and LR− are the factors by "
        "which such a call multiplies the odds."
    )
    if has_intervals:
        note += " The intervals are by Wilson's method, and by Koopman's for the last four."
    return [*blocks, Paragraph(note, quiet=True)]


def _rate_blocks(metrics: Metrics) -> list[Block]:
    """Return the table of sensitivity and the like: at each threshold for two classes, and otherwise by class."""
    classes, positive = metrics.analysis.scenario.classes, metrics.evaluator.positive
    if not isinstance(rule_metrics := metrics.rule_metrics, RuleMetrics):
        return []
    if positive is None:
        title, rows = "Each class against the rest", class_rows(rule_metrics, classes)
    else:
        title = f"Finding “{classes[positive]}”, at a prevalence of {percent(metrics.prevalence)}"
        rows = point_rows(rule_metrics, metrics.points, positive)
        if (trial := metrics.trial) is not None:
            intervals = rule_metrics.intervals_at(trial.rates(positive), positive)
            rows += rate_rows("your threshold", trial.metrics(positive), intervals)
    title += {"training data": ", on the data that chose the rule", "other data": ", on the data"}.get(
        metrics.basis, ""
    )
    if metrics.evaluator.sampled:
        title += ", by sampling"
    return rate_table(title, rows, positive is None, has_intervals=rule_metrics.counts is not None)


def _auc_and_brier_blocks(metrics: Metrics) -> list[Block]:
    """Return the table of how good the evidence is, whatever the losses: its AUC, Brier scores and calibration."""
    evaluator, rows = metrics.evaluator, Rows()
    digits = 3 if evaluator.sampled else 4

    def value_text(value: float | None) -> str:
        return _WAITING if value is None else _approximation_prefix(metrics) + probability(value, digits)

    if evaluator.has_curves:
        auc, interval = None, ""
        if isinstance(metrics.roc, Roc):
            auc = metrics.roc.auc.value
            if evaluator.data is not None:
                interval = "no interval: a class has only one case"
            if ends := metrics.roc.auc.interval:
                method = "exact bound" if metrics.roc.auc.is_bound else "DeLong"
                interval = f"95% interval {' to '.join(probability(end, 4) for end in ends)} ({method})"
        rows.append((f"AUC of {metrics.threshold_variable}", value_text(auc), interval))
    elif evaluator.positive is not None:
        rows.append(("AUC", "undefined", "only one class occurs"))
    if evaluator.raw_score_forecasts:
        sources = {
            "the scores as given, with the classes as common as in the data": metrics.raw_score_forecasts,
            "the posteriors, at your priors": metrics.forecasts,
        }
    else:
        sources = {"the posteriors": metrics.forecasts}
    for name, forecasts in sources.items():
        brier, calibration = None, ""
        if isinstance(forecasts, ForecastQuality):
            brier = forecasts.brier
            if evaluator.data is not None:
                calibration = f"calibration error {number(round(forecasts.reliability.error, 12), 3)}"
        rows.append((f"Brier score of {name}", value_text(brier), calibration))
    basis = ", on the data that chose the rule" if metrics.basis == "training data" else ""
    notes = ["The Brier score is the mean squared error of the probabilities, so 0 is perfect."]
    if evaluator.has_curves:
        notes.insert(0, "The AUC is the chance that a positive case ranks above a negative one.")
    if evaluator.positive is None:
        notes.append("It is summed over the classes.")
    if evaluator.data is not None:
        notes.append("The calibration error is the mean gap between stated probabilities and observed shares.")
    return [Heading(f"How informative the evidence is{basis}"), Grid(rows), Paragraph(" ".join(notes), quiet=True)]


def _confusion_or_pending(metrics: Metrics) -> list[Block]:
    if isinstance(rule_metrics := metrics.rule_metrics, Pending):
        return [Paragraph(rule_metrics.message, quiet=True)]
    return confusion_blocks(metrics.analysis, rule_metrics)


def cell_texts(performance: Performance, within_class: bool = False) -> list[list[str]]:
    """Format the confusion matrix as percentages of all cases or of each class, with the digits that each has."""
    shares = performance.conditional if within_class else performance.confusion
    if performance.cell_errors is None:
        return [list(map(percent, row)) for row in shares]
    errors = performance.cell_errors / (np.maximum(performance.priors, 1e-300)[:, None] if within_class else 1)
    return [list(map(percent_within, *rows)) for rows in zip(shares, errors, strict=True)]


def confusion_blocks(analysis: Analysis, rule_metrics: RuleMetrics) -> list[Block]:
    """Return the confusion matrix, in rows of data if there are any and otherwise as shares of each class."""
    cases = rule_metrics.case_counts
    cells = (
        cell_texts(rule_metrics.performance, within_class=True)
        if cases is None
        else [list(map(count_text, row)) for row in cases]
    )
    rows: Rows = [(ColouredName(name, k), *cells[k]) for k, name in enumerate(analysis.scenario.classes)]
    title = "as shares of each class" if cases is None else "in rows of the data"
    if cases is not None and analysis.data is not None and analysis.data.dataset.weights is not None:
        title = "in cases, by the rows' weights"
    return [Heading(f"Confusion matrix, {title}"), Grid(rows, ("True class", *analysis.policy.actions))]
