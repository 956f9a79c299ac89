"""Gathers what the ML, MAP and Bayesian estimates would decide, and how sure the posterior is of each decision."""

from dataclasses import dataclass
from functools import partial

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.learning_setup import ESTIMATORS, Estimator
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.learn.candidates import Candidates, candidates_in, chains_for
from bayesdec_gui.topics.learn.posterior_rules import best_action_chances, threshold_bands
from bayesdec_gui.util.records import Record, if_any


class Decision(Record, frozen=True):
    """Holds the action that one estimate leads to at the observation, or else why there is no such estimate."""

    estimate: Estimator
    action: str | UnsetType | None = UNSET
    """None if the observation is impossible under the estimate."""
    probability_best: float | UnsetType = UNSET
    """The share of posterior draws under which the action is the best."""
    standard_error: float | UnsetType = UNSET
    unavailable: str | UnsetType = UNSET


class Threshold(Record, frozen=True):
    """Holds one threshold of the rule that an estimate leads to, with the actions on either side."""

    estimate: Estimator
    at: float
    below: str
    above: str
    interval: Interval | UnsetType
    """The 95% credible band, which only the Bayesian rule has."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Decisions:
    """Holds each estimate's decision, with the candidates and the bands behind them."""

    rows: list[Decision]
    candidates: Candidates
    in_use: set[Estimator]
    """The estimates whose classes, priors and likelihoods the scenario already has."""
    standard_error: float | None
    """The most that the standard error of a `probability_best` can be, or None if there are none."""
    bands: dict[float, Interval] | None
    """The band of each of the Bayesian rule's thresholds, or None while those are still to come."""
    band_draws: int

    @property
    def thresholds(self) -> list[Threshold]:
        """Every threshold of each estimate's rule."""
        rows = []
        for how, each in self.candidates.ready.items():
            actions, bands = each.policy.actions, self.bands if how == "predictive" and self.bands else {}
            for cut in () if each.line is None else each.line.thresholds:
                rows.append(Threshold(how, cut.at, actions[cut.below], actions[cut.above], bands.get(cut.at, UNSET)))
        return rows


def bands_in(analysis: Analysis, candidates: Candidates) -> dict[float, Interval] | None:
    """Return a 95% credible band for each threshold of the Bayesian rule, or None while those are still to come."""
    bayes = candidates.ready.get("predictive")
    if bayes is None or bayes.line is None or not bayes.line.thresholds:
        return {}
    chains, draws = chains_for(analysis, "predictive"), analysis.effort.posterior_rules
    work = partial(threshold_bands, candidates.adoption, bayes, chains, draws)
    return analysis.peek(analysis.cache.deferred("bands", work))


def decisions_in(analysis: Analysis) -> Decisions:
    """Return the decisions that are known so far. Raises Unavailable if the lesson cannot drive a decision."""
    candidates, chances, error = candidates_in(analysis), None, None
    if (bayes := candidates.ready.get("predictive")) is not None and not bayes.case.impossible:
        work = partial(best_action_chances, candidates.adoption, bayes, chains_for(analysis, "predictive"))
        chances, error = analysis.cache.computed("chances", work)

    def decision(how: Estimator) -> Decision:
        if (each := candidates.ready.get(how)) is None:
            return Decision(how, unavailable=(candidates.waiting | candidates.why_none)[how])
        if each.case.impossible:
            return Decision(how, None)
        chance = UNSET if chances is None else float(chances[each.case.action])
        return Decision(how, each.policy.actions[each.case.action], chance, if_any(error))

    return Decisions(
        rows=list(map(decision, ESTIMATORS)),
        candidates=candidates,
        in_use={how for how, each in candidates.ready.items() if _have_one_model(analysis.scenario, each.scenario)},
        standard_error=error,
        bands=bands_in(analysis, candidates),
        band_draws=analysis.effort.posterior_rules,
    )


def _have_one_model(first: Scenario, second: Scenario) -> bool:
    return (first.classes, first.priors, first.features) == (second.classes, second.priors, second.features)
