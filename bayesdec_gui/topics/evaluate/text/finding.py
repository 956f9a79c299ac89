"""The finding that opens the page of results: one sentence, and up to three figures."""

from functools import partial
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of
from bayesdec_gui.display.document import WAITING
from bayesdec_gui.display.estimates import auc_cell, rate_cell
from bayesdec_gui.display.formats import number, percent
from bayesdec_gui.display.rule_words import BASES
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.rule_metrics import OperatingPoint, RuleMetrics
from bayesdec_gui.model.terms import is_published_test, shown_action, shown_class, terms
from bayesdec_gui.topics.evaluate.new_cases import evidence, leading_rates
from bayesdec_gui.topics.evaluate.result import errors_of_cuts
from bayesdec_gui.util.deferred import WORKING
from bayesdec_gui.util.words import join_words


class KeyFigure(NamedTuple):
    """Holds one figure of the finding, as text."""

    name: str
    value: str
    interval: str = ""


class Finding(NamedTuple):
    """Holds the sentence and the figures that open the page."""

    sentence: str
    figures: list[KeyFigure]


def finding(analysis: Analysis) -> Finding | None:
    """Return how well the rule does in brief, or None if there are no cases to tell that from."""
    if (evaluator := evaluator_of(analysis)) is None:
        return None
    if analysis.pending_rule is not None or (leading := leading_rates(analysis, evaluator)) is None:
        return Finding(WORKING, [KeyFigure("", WAITING)])
    metrics, points = leading
    basis = metrics.performance.basis
    opening = "On new cases, this rule should" if basis == "held-out data" else f"On {BASES[basis]}, this rule would"
    if is_published_test(analysis.scenario):
        opening = "By the published figures, this rule would"
    if evaluator.positive is not None and points:
        clauses, figures = _of_a_test(analysis, evaluator, metrics, points)
    else:
        clauses, figures = _of_any_rule(analysis, metrics.performance)
    if evaluator.has_curves:
        auc = evidence(analysis, evaluator).auc
        figures.append(_key_figure("AUC", auc_cell(auc.value, auc.interval) if auc else WAITING))
    return Finding(f"{opening} {join_words(clauses)}.", figures[:3])


def _share(performance: Performance, rate: float, interval: tuple[float, float] | None = None) -> str:
    """Format a rate as the table below does, which gives a digit more if it was neither counted nor sampled."""
    is_exact = interval is None and performance.basis == "model" and performance.method != "quasi-Monte Carlo"
    return percent(rate) if is_exact else rate_cell(rate, interval)


def _key_figure(name: str, cell: str) -> KeyFigure:
    value, _, ends = cell.partition(" (")
    return KeyFigure(name, value, ends.removesuffix(")"))


def _of_a_test(
    analysis: Analysis, evaluator: Evaluator, metrics: RuleMetrics, points: list[OperatingPoint]
) -> tuple[list[str], list[KeyFigure]]:
    """Describe a rule for two classes by what it misses, and by what it clears or leaves between its cuts."""
    scenario, positive = analysis.scenario, evaluator.positive or 0
    found, share = errors_of_cuts(metrics.performance, points, positive), partial(_share, metrics.performance)
    ours, other = (shown_class(scenario, scenario.classes[k]) for k in (positive, 1 - positive))
    rules_out, rules_in = (" to rule out", " to rule in") if len(points) > 1 else ("", "")
    figures = [
        _key_figure(f"sensitivity{rules_out}", share(found.sensitivity, found.sensitivity_interval)),
        _key_figure(f"specificity{rules_in}", share(found.specificity, found.specificity_interval)),
    ]
    if len(points) == 1:
        return [f"find {figures[0].value} of “{ours}”", f"clear {figures[1].value} of “{other}”"], figures
    actions, left = analysis.policy.actions, share(found.share_between)
    names = " or ".join(f"“{shown_action(scenario, actions[a])}”" for a in found.between)
    is_rejected = scenario.reject is not None and found.between == [len(actions) - 1]
    rest = f"leave {left} of all cases undecided" if is_rejected else f"send {left} of all cases to {names}"
    return [f"miss {share(found.missed)} of “{ours}”", rest], figures


def _of_any_rule(analysis: Analysis, performance: Performance) -> tuple[list[str], list[KeyFigure]]:
    """Describe a rule by its loss, its errors and what it leaves undecided."""
    words = terms(analysis.scenario)
    risk = number(words.shown(performance.risk), words.digits)
    clauses, figures = [f"{'lose' if words.sign > 0 else 'gain'} {risk} a case"], []
    figures.append(KeyFigure(words.risk, risk))
    if performance.error_rate is not None:
        figures.append(_key_figure("error rate", _share(performance, performance.error_rate)))
        clauses.append(f"name the wrong class in {figures[-1].value} of cases")
    if analysis.scenario.reject is not None:
        figures.append(_key_figure("undecided", _share(performance, performance.reject_rate)))
        clauses.append(f"leave {figures[-1].value} undecided")
    return clauses, figures
