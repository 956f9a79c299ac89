"""The decision at the observation, as a headline and bars."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.core.model.terms import terms
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.text.answer import reason, with_price
from bayesdec_gui.text.document import Keyed
from bayesdec_gui.text.formats import from_log, number, probability
from bayesdec_gui.text.rule import keyed_actions

_MOST_BARS = 5


@dataclass(frozen=True)
class Bar:
    name: Keyed
    value: str
    start: float  # as shares of the full width
    end: float
    strong: bool = True


@dataclass(frozen=True)
class Verdict:
    action: Keyed
    reason: str
    groups: dict[str, Sequence[Bar]]


def verdict(analysis: Analysis) -> Verdict:
    case, words, actions = analysis.case, terms(analysis.scenario), keyed_actions(analysis)
    if case.impossible:
        return Verdict(actions[case.action], reason(analysis), {})
    posteriors, risks, classes = case.posteriors, case.risks, analysis.scenario.classes
    values = words.sign * risks
    low, width = min(values.min(), 0), (max(values.max(), 0) - min(values.min(), 0)) or 1.0
    beliefs = [Bar(Keyed(classes[k], k), probability(posteriors[k]), 0, posteriors[k]) for k in _lowest(-posteriors)]
    choices = [
        Bar(
            actions[a],
            number(values[a]),
            (min(values[a], 0) - low) / width,
            (max(values[a], 0) - low) / width,
            a == case.action,
        )
        for a in _lowest(risks)
    ]
    evidence = f" (evidence {from_log(case.log_evidence, 3)})" * case.has_evidence
    if any(isinstance(each, LogisticModel) and each.weights[1:] for each in analysis.scenario.features):
        evidence = " (sampled, about ±0.02)"
    belief = f"Posterior{evidence}" if case.observed else "Prior"
    groups: dict[str, Sequence[Bar]] = {
        _titled(belief, posteriors): beliefs,
        _titled(words.risk.capitalize() + with_price(analysis.policy), risks): choices,
    }
    return Verdict(actions[case.action], reason(analysis), groups)


def _lowest(values: Floats) -> list[int]:
    return sorted(np.argsort(values, kind="stable")[:_MOST_BARS].tolist())


def _titled(title: str, values: Floats) -> str:
    return title + f", top {_MOST_BARS} of {len(values)}" * (len(values) > _MOST_BARS)
