"""The table of sensitivity and the like as a journal prints it, for Evaluate and for backtests."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.display.abridging import Row, abridged
from bayesdec_gui.display.document import Block, ColouredName, Grid, footnote
from bayesdec_gui.display.estimates import number_cell, rate_cell
from bayesdec_gui.display.formats import number, percent, probability, with_error
from bayesdec_gui.display.rule_words import edge_texts
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule

_SHARES, _RATIOS = ("Sensitivity", "Specificity", "PPV", "NPV"), ("LR+", "LR−")
_MOST_COLUMNS = 4  # more classes than this get a row each
_MOST_BRIEF_COLUMNS = 2
_ABBREVIATIONS = "PPV and NPV, positive and negative predictive value; LR, likelihood ratio."


class Test(NamedTuple):
    """Names one column of the table: a class against the rest, where some actions count as finding it."""

    name: str | ColouredName
    metrics: RuleMetrics
    positive: int
    positive_actions: list[int]
    action: str = ""
    """What a positive result leads to."""
    held_out: RuleMetrics | str = ""
    """The same rule's figures by cross-validation, or WAITING, or "" if it was not chosen on these cases."""


def cut_tests(
    rule: Rule, line: Rule1D | None, metrics: RuleMetrics, points: Sequence[OperatingPoint], positive: int
) -> list[Test]:
    """Return a test for each of a rule's cuts between two classes, named by what counts as a positive result."""
    tests = []
    for point in points:
        actions = " or ".join(rule.policy.actions[a] for a in point.positive_actions)
        condition = _condition(rule, line, point, positive, is_counted=metrics.counts is not None)
        leads_to = actions if condition and len(points) > 1 else ""
        tests.append(Test(condition or actions, metrics, positive, point.positive_actions, leads_to))
    return tests


def class_tests(metrics: RuleMetrics, classes: Sequence[str]) -> list[Test]:
    """Return a test for each class that an action names, against the rest."""
    named = metrics.actions_by_class()
    return [Test(ColouredName(classes[k], k), metrics, k, actions) for k, actions in named.items()]


def _condition(rule: Rule, line: Rule1D | None, point: OperatingPoint, positive: int, is_counted: bool) -> str:
    """Return a cut as a condition such as "s100b ≥ 0.205", or "" if no one condition says who is positive."""
    if rule.policy.goes_beyond_evidence or rule.table is not None:
        return ""
    if line is None:
        is_a_cut = is_counted and rule.policy.follows_risks
        return f"P({rule.model.classes[positive]}) > {probability(point.threshold)}" if is_a_cut else ""
    ours = point.positive_actions
    edges = [each for each in line.thresholds if (each.below in ours) != (each.above in ours)]
    if len(edges) != 1:
        return ""
    at, is_upper = edges[0].at, edges[0].above in ours
    if line.is_discrete:
        return f"{line.name} ≥ {number(at + 0.5, 15)}" if is_upper else f"{line.name} ≤ {number(at - 0.5, 15)}"
    goes_above = not isinstance(line, ScoreRule) or line.goes_above(at)
    sign = ("≥" if goes_above else ">") if is_upper else ("<" if goes_above else "≤")
    has_gaps = isinstance(line, ScoreRule) and line.has_met_gaps and line.action_if_missing in ours
    return f"{line.name} {sign} {edge_texts(line)[at]}{' or missing' if has_gaps else ''}"


def _counts(test: Test) -> list[tuple[float, float] | None]:
    """Return the cases behind each of the four shares, or None where whole cases do not give it.

    They do not if rows are weighted or estimated, or if a share mixes classes at other priors than the cases' own.
    """
    metrics, performance = test.metrics, test.metrics.performance
    table = metrics.case_counts
    if table is None or performance.estimates is not None or (table != np.rint(table)).any():
        return [None] * len(_SHARES)
    called, sizes = table[:, test.positive_actions].sum(axis=1), table.sum(axis=1)
    tp, ill = float(called[test.positive]), float(sizes[test.positive])
    fp, well = float(called.sum()) - tp, float(sizes.sum()) - ill
    pairs = (tp, ill), (well - fp, well), (tp, tp + fp), (well - fp, well - fp + ill - tp)
    at_own_mix = metrics.is_at_own_mix
    holds = True, at_own_mix or len(sizes) == 2, at_own_mix, at_own_mix
    return [pair if is_true else None for pair, is_true in zip(pairs, holds, strict=True)]


def _cells(test: Test, with_counts: bool) -> list[str]:
    """Format the four shares and the two likelihood ratios, each with whatever says how well it is known."""
    rates = test.metrics.rates(test.positive, test.positive_actions)
    counts, cells = _counts(test) if with_counts else [None] * len(_SHARES), []
    for i, value in enumerate(rates.values):
        is_share = i < len(_SHARES)
        if math.isnan(value):
            cells.append("undefined")
        elif intervals := rates.intervals:
            cells.append(rate_cell(value, intervals[i], counts[i]) if is_share else number_cell(value, intervals[i]))
        elif rates.errors is not None and 0 < rates.errors[i] < math.inf:
            error = rates.errors[i]
            cells.append(with_error(100 * value, 100 * error, "%") if is_share else with_error(value, error))
        else:
            cells.append(("" if rates.errors is None else "≈ ") + (percent(value) if is_share else number(value, 3)))
    return cells


def named_cells(test: Test, with_counts: bool) -> dict[str, str]:
    """Return the same cells by the names of their figures."""
    return dict(zip((*_SHARES, *_RATIOS), _cells(test, with_counts), strict=True))


def _held_out_cells(test: Test) -> list[str]:
    if isinstance(test.held_out, str):
        return [test.held_out] * len(_SHARES)
    return _cells(test._replace(metrics=test.held_out), with_counts=False)[: len(_SHARES)]


def accuracy_table(
    tests: Sequence[Test], classes: Sequence[str], cases: str, with_counts: bool, remark: str = ""
) -> list[Block]:
    """Return the table with a row for each figure and a column for each test, or nothing if there are no tests.

    `cases` says what the figures are on, and `with_counts` whether counts of those are of real cases. A `remark` goes
    in the footnote of the table when it stands alone.
    """
    if not tests:
        return []
    metrics, positive, is_by_class = tests[0].metrics, tests[0].positive, len(classes) > 2
    columns = [_cells(each, with_counts) for each in tests]
    held_out = [_held_out_cells(each) for each in tests] if any(each.held_out for each in tests) else []
    rows: list[Sequence[str | ColouredName]] = []
    if is_by_class and len(tests) > _MOST_COLUMNS:
        header: Sequence[str | ColouredName] = ("Class", *_SHARES, *_RATIOS)
        rows += [(each.name, *cells) for each, cells in zip(tests, columns, strict=True)]
        rows += [
            (f"{each.name}, cross-validated", *cells, "", "") for each, cells in zip(tests, held_out, strict=False)
        ]
    else:
        header = ("Class" if is_by_class else "Positive result", *(each.name for each in tests))
        if any(each.action for each in tests):
            rows.append(("Action", *(each.action for each in tests)))
        rows += zip((*_SHARES, *_RATIOS), *columns, strict=True)
        if held_out:
            rows += zip((f"{name}, cross-validated" for name in _SHARES), *held_out, strict=True)
    is_counted = metrics.rates(positive, tests[0].positive_actions).intervals is not None
    prevalence = "" if is_by_class else f"PPV and NPV are at a prevalence of {percent(metrics.priors[positive])}."
    notes = [
        "Brackets hold 95% intervals." if is_counted else "",
        "± is the sampling error." if metrics.performance.method == "quasi-Monte Carlo" else "",
        "" if metrics.is_at_own_mix else prevalence,
        "The rule was chosen on these cases; cross-validation says what to expect of new ones." if held_out else "",
    ]
    others = "" if metrics.is_at_own_mix else " and the predictive values"
    methods = f"Intervals are by Wilson's method, and by Koopman's for the likelihood ratios{others}."
    subject = "each class against the rest" if is_by_class else f"“{classes[positive]}”"
    note = " ".join(filter(None, [*notes, methods if is_counted else "", remark, _ABBREVIATIONS]))
    grid = Grid(rows, header, name="accuracy", caption=f"Accuracy for {subject}, {cases}", note=note)
    return [grid, *footnote(*notes)]


def brief_accuracy_table(
    tests: Sequence[Test], table: Sequence[Block], with_counts: bool, by_class: bool
) -> list[Block]:
    """Return one set of the rows of an `accuracy_table`: the cross-validated ones, if every test has them."""
    is_held_out = all(each.held_out for each in tests)
    names = (*_SHARES, *_RATIOS) if len(tests) == 1 else _SHARES

    def cells(test: Test) -> list[str]:
        if not is_held_out:
            return _cells(test, with_counts and len(tests) == 1)
        if isinstance(test.held_out, str):
            return [test.held_out] * len(names)
        return _cells(test._replace(metrics=test.held_out), with_counts=False)

    metrics, positive, rows = tests[0].metrics, tests[0].positive, list[Row]()
    header: Row = ("Class" if by_class else "Positive",)
    if goes_down := by_class or len(tests) > _MOST_BRIEF_COLUMNS:
        header = (*header, *names[:2])
        rows += [(each.name, *cells(each)[:2]) for each in tests]
    else:
        header = (*header, *(each.name for each in tests))
        if any(each.action for each in tests):
            rows.append(("Action", *(each.action for each in tests)))
        rows += zip(names, *map(cells, tests), strict=False)
    notes = [
        "cross-validated" if is_held_out else "on the rows that chose the rule" * any(each.held_out for each in tests),
        "95% intervals" * (metrics.rates(positive, tests[0].positive_actions).intervals is not None),
        "± sampling error" * (metrics.performance.method == "quasi-Monte Carlo"),
        "" if goes_down or metrics.is_at_own_mix else f"prevalence {percent(metrics.priors[positive])}",
    ]
    note = "; ".join(filter(None, notes))
    return [abridged(table, rows, header), *footnote(note and f"{note[0].upper()}{note[1:]}.")]
