"""Summarises the decision at the observation as a headline, with bars for the posteriors and the risks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import on_new_cases
from bayesdec_gui.display.document import ColouredName
from bayesdec_gui.display.formats import from_log, number
from bayesdec_gui.display.rule_words import chance_writer, coloured_actions, named_twice, plainly
from bayesdec_gui.editing.sheets.colours import MUTED
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.scenario import Scenario, table_of_rule
from bayesdec_gui.model.terms import shown_class, terms, uses_plain_words
from bayesdec_gui.topics.decide.text.decision import plain_reason, rule_on_gaps
from bayesdec_gui.util.arrays import Floats

_MOST_BARS = 5
_SAMPLING_ERROR = 0.02


@dataclass(frozen=True)
class Bar:
    """Holds one labelled horizontal bar, for a class's posterior or an action's risk."""

    name: ColouredName
    value: str
    start: float
    """Its left end, as a share of the full width."""
    end: float
    """Its right end, as a share of the full width."""
    is_chosen: bool | None = None
    """Whether its action is the one that is taken, or None for a class."""


@dataclass(frozen=True)
class Verdict:
    """Holds the chosen action, the reason for it, and the bars that back it up."""

    action: ColouredName
    reason: str
    groups: dict[str, Sequence[Bar]]
    """The bars under each title. There are none if the observation is impossible."""
    remark: str = ""


def has_verdict(analysis: Analysis) -> bool:
    """Return whether to show a decision. With nothing observed, a rule that comes from data is itself the answer."""
    scenario = analysis.scenario
    if scenario.observation:
        return True
    if table_of_rule(scenario) is not None and scenario.features:
        return False
    return analysis.pending_rule is not None or (on_new_cases(analysis) is None and rule_on_gaps(analysis) is None)


def case_title(scenario: Scenario) -> str:
    """Return the heading above the observation and its action."""
    if not scenario.features:
        return "The decision"
    return "This case" if uses_plain_words(scenario) else "Observation x"


def verdict(analysis: Analysis, remark: str = "") -> Verdict:
    """Return the decision at the observation, with bars for the likeliest classes and the best actions.

    A `remark` follows the reason.
    """
    case, words, actions = analysis.case, terms(analysis.scenario), coloured_actions(analysis)
    if analysis.pending_rule is not None:
        return Verdict(ColouredName("…", MUTED), analysis.pending_rule.message, {})
    if case.impossible:
        return Verdict(plainly(actions[case.action]), plain_reason(analysis), {})
    posteriors, risks, classes = case.posteriors, case.risks, analysis.scenario.classes
    values, write = words.sign * risks, chance_writer(analysis.scenario)
    low, high = min(values.min(), 0), max(values.max(), 0)
    width = (high - low) or 1.0
    class_bars = [
        Bar(ColouredName(shown_class(analysis.scenario, classes[k]), k), write(posteriors[k]), 0, posteriors[k])
        for k in _indices_of_lowest(-posteriors)
    ]
    action_bars = [
        Bar(
            named_twice(actions[a]),
            number(values[a], words.digits),
            (min(values[a], 0) - low) / width,
            (max(values[a], 0) - low) / width,
            a == case.action,
        )
        for a in _indices_of_lowest(np.where(np.arange(len(risks)) == case.action, -np.inf, risks))
    ]
    is_plain = uses_plain_words(analysis.scenario)
    evidence = f" (evidence p(x) = {from_log(case.log_evidence, 3)})" if case.has_evidence and not is_plain else ""
    if any(isinstance(each, LogisticModel) and each.is_sampled for each in analysis.scenario.features):
        evidence = f" (sampled, about ±{write(_SAMPLING_ERROR)})"
    after, before = ("Probability", "Prevalence") if is_plain else ("Posterior", "Prior")
    belief_title = after + evidence if case.observed else before
    groups: dict[str, Sequence[Bar]] = {
        _group_title(belief_title, posteriors): class_bars,
        _group_title(words.risk.capitalize() if is_plain else words.heading, risks): action_bars,
    }
    return Verdict(plainly(actions[case.action]), plain_reason(analysis), groups, remark)


def _indices_of_lowest(values: Floats) -> list[int]:
    """Return the indices of as many of the lowest values as get a bar, in their original order."""
    return sorted(np.argsort(values, kind="stable")[:_MOST_BARS].tolist())


def _group_title(title: str, values: Floats) -> str:
    return f"{title}, top {_MOST_BARS} of {len(values)}" if len(values) > _MOST_BARS else title
