"""Writes a backtest's two tables for a paper: its figures beside the derivation's, and those of its groups."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import UNSET

from bayesdec_gui.display.abridging import Row, abridged
from bayesdec_gui.display.document import Block, Grid, Paragraph, standing_alone
from bayesdec_gui.display.estimates import auc_cell, bare, number_cell, rate_cell
from bayesdec_gui.display.formats import abbreviate, count_text, number, p_value_text, percent
from bayesdec_gui.evaluation.intervals import risk_interval
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.evaluation.validity import Estimate
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_class, terms
from bayesdec_gui.topics.backtest.backtesting import Backtest
from bayesdec_gui.topics.backtest.subgroups import Measure
from bayesdec_gui.topics.backtest.validation import Validity, derived_validity
from bayesdec_gui.topics.evaluate.text.rates import Test, class_tests, cut_tests, named_cells
from bayesdec_gui.util.words import join_words

_FIGURE_NAMES = ("AUC", "Calibration slope", "Calibration intercept", "Brier score")
_MOST_GROUPS_ACROSS = 3
_LESSER_ROWS = ("Brier score", "PPV", "NPV", "LR", "Specificity for ")
_LEVEL = 0.05
_NONE = "–"

Column = dict[str, str]
"""The cells of one set of cases, by the name of their row."""


def figure_cell(estimate: Estimate | None, decimals: int = 2) -> str:
    """Format a figure and its interval to so many decimals, as in "0.73 (0.63 to 0.83)"."""
    if estimate is None:
        return _NONE
    if math.isinf(estimate.value):
        return "none: the classes are separated"

    def text(value: float) -> str:
        return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")

    return text(estimate.value) + (f" ({' to '.join(map(text, estimate.interval))})" if estimate.interval else "")


def _auc_or_none(auc: Estimate | None) -> str:
    return _NONE if auc is None else auc_cell(*auc)


def _figure_cells(figures: Validity) -> Column:
    auc, slope, intercept, brier = figures
    brier_decimals = (
        3 if brier is None or not 0 < brier.value < 0.01 else min(1 - math.floor(math.log10(brier.value)), 6)
    )
    cells = _auc_or_none(auc), figure_cell(slope), figure_cell(intercept), figure_cell(brier, brier_decimals)
    return {name: cell for name, cell, each in zip(_FIGURE_NAMES, cells, figures, strict=True) if each is not None}


def _tests(result: Backtest, metrics: RuleMetrics) -> list[Test]:
    """Return the rule's cuts, or its classes, with the figures of these cases or of the rule's own."""
    rule, positive = result.rule, result.positive
    if positive is None:
        return class_tests(metrics, rule.model.classes)
    tests = cut_tests(rule, rule.line, result.metrics, result.points, positive) if metrics.priors.all() else []
    return [each._replace(metrics=metrics) for each in tests]


def _suffix(result: Backtest, test: Test) -> str:
    """Return what follows a rate's name to say which class it is for, or which cut if there are several."""
    if result.positive is None:
        return f" for {test.name}"
    return f", {test.name}" if len(result.points) > 1 else ""


def _rate_cells(result: Backtest, metrics: RuleMetrics, with_counts: bool) -> Column:
    tests = _tests(result, metrics)
    cells = {"Positive result": str(tests[0].name)} if len(tests) == 1 else {}
    for test in tests:
        shares = list(named_cells(test, with_counts).items())[: None if len(tests) == 1 else 4]
        cells |= {name + _suffix(result, test): cell for name, cell in shares}
    return cells


def _column(
    result: Backtest,
    metrics: RuleMetrics,
    figures: Validity,
    loss: Sequence[float] | None,
    scenario: Scenario,
    counted: bool,
) -> Column:
    performance, cells, words = metrics.performance, Column(), terms(scenario)
    if performance.counts is not None:
        cells["Cases"] = count_text(round(float(performance.counts.sum()), 6))
    if (k := result.positive) is not None:
        cells[f"Prevalence of {shown_class(scenario, result.rule.model.classes[k])}"] = percent(performance.priors[k])
    cells |= _figure_cells(figures) | _rate_cells(result, metrics, counted)
    interval = None if loss is None else list(map(words.shown, loss))
    return cells | {f"Mean {words.payoff}": number_cell(words.shown(performance.risk), interval)}


def derivation_name(result: Backtest) -> str:
    """Name the cases that the rule's own figures are on."""
    names = {"held-out data": "Derivation, cross-validated", "model": "Under the model"}
    return names.get(result.expected_basis or "", "Derivation")


def validation_table(result: Backtest, source: str, scenario: Scenario) -> list[Block]:
    """Return the figures of these cases beside those that the rule states, with a note on how to read them."""
    summary, saved = result.summary, result.rule.saved
    are_plain = result.outcomes.discount is None
    columns = {
        "Validation": _column(
            result, result.metrics, result.validation.figures, summary.risk_interval, scenario, are_plain
        )
    }
    if result.stated is not None:
        loss = saved.on_new_cases.risk_interval if saved.on_new_cases else risk_interval(result.stated, 4000)
        derived = derived_validity(result.rule, result.positive)
        are_plain = result.stated.basis in ("training data", "other data") and result.stated.discount is None
        columns[derivation_name(result)] = _column(
            result, RuleMetrics(result.stated), derived, loss, scenario, are_plain
        )
    rows = [(name, *(each.get(name, _NONE) for each in columns.values())) for name in columns["Validation"]]
    notes = ["Brackets hold 95% intervals."]
    if saved.on_new_cases is None and saved.derivation is not None and saved.derivation.is_cross_validated:
        notes.append("The derivation's calibration and Brier score are cross-validated.")
    if result.expected_basis == "held-out data" and result.rule.line is not None and result.positive is not None:
        notes.append(f"The AUC of {result.rule.line.name} needs no fit, and so no cross-validation.")
    if result.validation.figures.calibration_intercept is not None:
        notes.append(
            "Perfect calibration has a slope of 1 and an intercept of 0. A slope below 1 means that the stated risks "
            "are too extreme, and an intercept above 0 that they are too low on the whole."
        )
    if (odds := result.validation.odds) is not None and odds.is_certain.any():
        wrong = np.count_nonzero(odds.is_certain & (odds.is_positive != (odds.log_odds > 0)))
        notes.append(
            f"The slope and the curve leave out the rows with a stated risk of 0 or 1: {odds.is_certain.sum():,}, "
            f"of which {wrong:,} proved wrong."
        )
    caption = f"Validation of the unchanged rule on {source}"
    table = Grid(rows, ("", *columns), name="validation", caption=caption)
    return [table, Paragraph(" ".join(notes), quiet=True)]


def brief_validation_table(table: Sequence[Block]) -> Grid:
    """Return the main rows of a `validation_table`, with no counts, and intervals only for the validation."""
    whole = standing_alone(table, 0)
    rows = list[Row]()
    for name, own, *others in ([str(cell) for cell in row] for row in whole.rows):
        if name.startswith(_LESSER_ROWS):
            continue
        figure, _, cut = name.partition(", ") if name.startswith(("Sensitivity,", "Specificity,")) else (name, "", "")
        if cut and figure == "Sensitivity":  # the cut gets a row of its own, to keep the names short
            rows.append(("Positive result", cut, *[""] * len(others)))
        rows.append((figure, _without_counts(own), *("" if figure == "Positive result" else bare(x) for x in others)))
    return abridged(table, rows, [str(each).partition(",")[0] for each in whole.header])


def _without_counts(cell: str) -> str:
    return cell.partition("), ")[0] + ")" if "), " in cell else cell


def brief_groups_table(table: Sequence[Block]) -> Grid:
    """Return a `groups_table` with its estimates and p-values alone."""
    whole = standing_alone(table, 0)
    return abridged(table, [(name, *(bare(str(each)) for each in cells)) for name, *cells in whole.rows], whole.header)


def prior_text(result: Backtest) -> str:
    """Say that typed priors are what shifts the calibration, or return "" unless they are."""
    if (shift := result.shift_by_priors) is None or (k := result.positive) is None:
        return ""
    model = result.rule.model
    return (
        f"These cases are {percent(result.outcomes.mix[k])} “{model.classes[k]}” and the rule assumes "
        f"{percent(model.priors[k])}, which alone gives an intercept of {number(shift, 2)}. Cases that were sampled by "
        "class should count at your prevalence."
    )


def measure_name(result: Backtest, measure: Measure) -> str:
    """Name a figure that the groups are compared on."""
    if measure.of is None:
        return "AUC"
    if isinstance(measure.of, int):
        return f"Sensitivity for {result.rule.model.classes[measure.of]}"
    test = next(each for each in _tests(result, result.metrics) if each.positive_actions == measure.of.positive_actions)
    return measure.figure.capitalize() + _suffix(result, test)


def _plain_name(measure: Measure) -> str:
    return "AUC" if measure.figure == "auc" else measure.figure


def _name_in_a_sentence(result: Backtest, measure: Measure) -> str:
    name = measure_name(result, measure)
    return name if measure.figure == "auc" else (name[0].lower() + name[1:]).replace("ity, ", "ity at ", 1)


def groups_text(result: Backtest) -> str:
    """Say which figures differ among the groups by more than chance."""
    by, tested = result.summary.by, [(each, each.difference.p_value) for each in result.measures if each.difference]
    if not tested:
        return f"There are too few cases in the groups to test for a difference by {by}."
    if differing := [f"{_name_in_a_sentence(result, each)} ({p_value_text(p)})" for each, p in tested if p < _LEVEL]:
        return f"The groups by {by} differ in {join_words(abbreviate(differing))}."
    figures = list(dict.fromkeys(_plain_name(each) for each, _ in tested))
    listed = " or ".join(filter(None, [", ".join(figures[:-1]), figures[-1]]))
    return f"These cases show no difference by {by} in {listed}, beyond chance."


def _group_cell(measure: Measure, group: str) -> str:
    if (estimate := measure.estimates.get(group)) is None or measure.figure == "auc":
        return _auc_or_none(estimate)
    return rate_cell(*estimate, measure.counts.get(group))


def groups_table(result: Backtest) -> list[Block]:
    """Return each group's accuracy with the tests of difference. A few groups go across, and more go down."""
    summary, measures = result.summary, result.measures
    if summary.by is UNSET or summary.segments is UNSET or not measures:
        return []
    names, tests = [measure_name(result, each) for each in measures], [each.difference for each in measures]
    table = [
        (summary.by, "Rows", *names),
        *(
            (group, f"{figures.rows:,}", *(_group_cell(each, group) for each in measures))
            for group, figures in summary.segments.items()
        ),
        ("Difference", "", *(p_value_text(each.p_value) if each else _NONE for each in tests)),
    ]
    if len(summary.segments) <= max(_MOST_GROUPS_ACROSS, len(measures) - 1):
        table = list(zip(*table, strict=True))
    by_test: dict[str, dict[str, None]] = {}
    for each in measures:
        if each.difference is not None:
            alike = {other.difference.test for other in measures if other.figure == each.figure and other.difference}
            name = _plain_name(each) if len(alike) == 1 else _name_in_a_sentence(result, each)
            by_test.setdefault(each.difference.test, {})[name] = None
    methods = [f"{test} {join_words([f'for {name}' for name in own])}" for test, own in by_test.items()]
    note = (
        f" The p-values are by {', and by '.join(methods)}. They are not adjusted for their number." if methods else ""
    )
    cut = f", at {_tests(result, result.metrics)[0].name}" if len(result.points) == 1 else ""
    grid = Grid(table[1:], table[0], name="groups", caption=f"Accuracy by {summary.by}{cut}")
    return [grid, Paragraph(f"Brackets hold 95% intervals.{note}", quiet=True)]
