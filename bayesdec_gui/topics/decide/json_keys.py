"""Converts the decision, the rule and its overall performance to JSON, always in terms of loss."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import (
    evaluator_on,
    gaussian_pair,
    headline,
    least_error,
    performance_on,
)
from bayesdec_gui.evaluation.intervals import rate_interval
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.ties import tied_cuts
from bayesdec_gui.model.scenario import per_case_names, stated_positive
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.discrete_rule import DiscreteRule
from bayesdec_gui.rules.gaussian_pair import GaussianPair
from bayesdec_gui.rules.odds import OddsCut, cuts_at_thresholds
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule_1d import Rule1D, threshold_entries
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.topics.decide.text.boundary import equation
from bayesdec_gui.topics.decide.text.rule import why_unused
from bayesdec_gui.topics.decide.unused import unused_actions
from bayesdec_gui.topics.evaluate.result import Metrics
from bayesdec_gui.util.encoding import Json, by_name, finite_or_none, with_interval


def observation_results(analysis: Analysis) -> Json:
    """Return the posteriors, the risks and the action at the observation, if anything is observed."""
    scenario = analysis.scenario
    own_values = {name: scenario.per_case[name] for name in per_case_names(scenario)}
    if not (scenario.observation or own_values):
        return {}
    entry = _observation(analysis.case)
    return {"observation": entry | {"at": entry["at"] | own_values}}


def rule_results(analysis: Analysis) -> Json:
    """Return the rule in each form that it has: regions, outcomes, cuts on the posterior, or a boundary's equation."""
    document: Json = {}
    actions = analysis.policy.actions
    if analysis.line is not None:
        document |= _line(analysis, analysis.line)
    if analysis.rule.table is not None:
        document["outcomes"] = _outcomes(analysis, analysis.rule.table)
    if analysis.rule.odds_cuts:
        document["posterior_cuts"] = [
            {"below": actions[cut.below], "above": actions[cut.above], **_cut(analysis, cut)}
            for cut in analysis.rule.odds_cuts
        ]
    if (pair := gaussian_pair(analysis)) is not None:
        document["boundaries"] = _boundaries(analysis, pair)
    if unused_actions(analysis):
        document["never_chosen"] = {
            actions[each.action]: why_unused(analysis, each) for each in unused_actions(analysis)
        }
    return document


def performance_results(analysis: Analysis) -> Json:
    """Return the rule's overall figures and, for two Gaussian classes, how far apart they are."""
    document: Json = {}
    model = analysis.cases.model
    if (overall := headline(analysis) if model is None else performance_on(analysis, model)) is not None:
        document["performance"] = _performance(analysis, analysis.need(overall))
    pair = gaussian_pair(analysis)
    if pair is not None and isinstance(optimum := analysis.ask(least_error(analysis)), Performance):
        document["separation"] = {
            "mahalanobis_distance": pair.mahalanobis,
            "least_error": optimum.risk,
            "chernoff_bound": pair.chernoff_bound,
            "bhattacharyya_bound": pair.bhattacharyya_bound,
        }
    return document


def _observation(case: Case) -> Json:
    if case.impossible:
        return {"at": dict(case.observed), "evidence": 0.0, "action": None}
    with np.errstate(over="ignore"):
        evidence = np.exp(case.log_evidence)
    entry: Json = {"at": dict(case.observed)}
    if case.has_evidence:
        entry |= {"evidence": finite_or_none(evidence), "log_evidence": finite_or_none(case.log_evidence)}
    return entry | {
        "posteriors": by_name(case.model.classes, case.posteriors),
        "risks": by_name(case.policy.actions, case.risks),
        "action": case.policy.actions[case.action],
    }


def _cut(analysis: Analysis, cut: OddsCut | None) -> Json:
    """Return the posteriors and the likelihood ratio at a cut between two classes, or nothing if `cut` is None."""
    if cut is None:
        return {}
    numerator_class = stated_positive(analysis.scenario) or 0
    return {
        "posteriors": by_name(analysis.scenario.classes, cut.posteriors),
        "likelihood_ratio": finite_or_none(cut.likelihood_ratio(analysis.rule.model.log_priors, numerator_class)),
        "likelihood_ratio_of": analysis.scenario.classes[numerator_class],
    }


def _line(analysis: Analysis, line: Rule1D) -> Json:
    """Return the axis, the regions and the thresholds of a rule on one number."""
    actions = analysis.policy.actions
    regions = [
        {
            **by_name(("from", "to"), line.ends(region)),
            "action": actions[region.action],
            **({"probability": region.probability} if line.has_masses and not analysis.losses.per_case else {}),
        }
        for region in line.regions
    ]
    thresholds = threshold_entries(line)
    if len(analysis.scenario.classes) == 2 and analysis.policy.follows_risks:
        for entry, (cut, jumps) in zip(thresholds, cuts_at_thresholds(line, analysis.rule.odds_cuts), strict=True):
            entry |= {**_cut(analysis, cut), "jumps": jumps}
    if isinstance(line, ScoreRule):
        for entry, each in zip(thresholds, line.thresholds, strict=True):
            entry["operator"] = ">=" if line.goes_above(each.at) else ">"
            if tied := tied_cuts(line, each):
                entry["ties"] = [cut.at for cut in tied]
    metrics = Metrics.of(analysis)
    if metrics and isinstance(intervals := metrics.cut_intervals, list):
        for entry, interval in zip(thresholds, intervals, strict=False):
            entry["interval"] = by_name(("low", "high"), interval)
    return {"axis": line.name, "regions": regions, "thresholds": thresholds}


def _outcomes(analysis: Analysis, rule: DiscreteRule) -> list[Json]:
    """Return the evidence, the action, the posteriors and the risks at each outcome of a discrete feature."""
    posteriors = rule.outcome_beliefs.posteriors
    risks = rule.policy.risks(posteriors)
    rows = []
    for i, (outcome, action) in enumerate(zip(rule.outcomes, rule.actions, strict=True)):
        row: Json = {"outcome": outcome, "evidence": float(rule.joint[:, i].sum()), "action": None}
        if action != IMPOSSIBLE:
            row["action"] = rule.policy.actions[action]
            row["posteriors"] = by_name(analysis.scenario.classes, posteriors[:, i])
            row["risks"] = by_name(rule.policy.actions, risks[:, i])
        rows.append(row)
    return rows


def _performance(analysis: Analysis, performance: Performance) -> Json:
    rows = zip(analysis.scenario.classes, performance.confusion, strict=True)
    errors, reject_interval = {}, rate_interval(performance, performance.reject_cells)
    if (cells := performance.error_cells) is not None:
        errors = with_interval("error_rate", performance.error_rate, rate_interval(performance, cells))
    auc, cases = {}, analysis.cases.model or analysis.cases.rows
    if cases is not None and analysis.line is not None and (evaluator := evaluator_on(analysis, cases)).has_curves:
        auc = {"auc": analysis.need(evaluator.roc).auc.value}
    if performance.cell_errors is not None:
        pairs = zip(analysis.scenario.classes, performance.cell_errors, strict=True)
        errors["confusion_error"] = {name: by_name(analysis.policy.actions, row) for name, row in pairs}
    return {
        "basis": performance.basis,
        "risk": performance.risk + 0.0,
        **errors,
        **auc,
        **with_interval("reject_rate", performance.reject_rate, reject_interval if analysis.losses.rejects else None),
        "method": performance.method,
        "probability_error": performance.error,
        "risk_error": performance.risk_error,
        "confusion": {name: by_name(analysis.policy.actions, row) for name, row in rows},
    }


def _boundaries(analysis: Analysis, pair: GaussianPair) -> list[Json]:
    """Return the equation and the coefficients of each decision boundary between two Gaussian classes."""
    return [
        {
            "below": analysis.policy.actions[cut.below],
            "above": analysis.policy.actions[cut.above],
            "kind": boundary.kind,
            "equation": equation(boundary, pair),
            "quadratic": {n: by_name(pair.names, row) for n, row in zip(pair.names, boundary.quadratic, strict=True)},
            "linear": by_name(pair.names, boundary.linear),
            "constant": boundary.constant,
        }
        for cut in analysis.rule.odds_cuts
        if (boundary := pair.boundary(cut.log_odds)).kind != "none"
    ]
