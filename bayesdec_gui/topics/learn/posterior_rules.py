"""Solves the rule under many draws from a lesson's posterior, to find how sure an action or a threshold is."""

from collections.abc import Callable, Mapping

import numpy as np

from bayesdec_gui.evaluation.intervals import not_below_zero
from bayesdec_gui.evaluation.resampling import Interval, intervals_among
from bayesdec_gui.fitting.mcmc import Chains
from bayesdec_gui.model.likelihoods.features import Columns, Value
from bayesdec_gui.model.likelihoods.logistic import LogisticModel, averaged_log_odds
from bayesdec_gui.model.scenario import Scenario, feature_of, variable
from bayesdec_gui.rules import boundaries
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.case import log_likelihoods
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.topics.learn.adopting import Adoption
from bayesdec_gui.topics.learn.candidates import Candidate
from bayesdec_gui.topics.learn.lessons import ConjugateLesson
from bayesdec_gui.topics.uncertainty.chances import REPEATS, chances_of_best
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, Ints, log
from bayesdec_gui.util.progress import Progress

_ACTION_DRAWS = 2**16  # enough for the chance that an action is the best to be within 0.005
_RULES_AT_ONCE = 250

LogJoint = Callable[[Ints, Columns], Floats]
"""Takes the index of a posterior draw for each case, and the cases. Returns log P(C) p(x|C) as classes × cases."""


def best_action_chances(adoption: Adoption, bayes: Candidate, chains: Chains | None) -> tuple[Floats, float]:
    """Return the share of posterior draws under which each action is the best at the observation.

    The second value is the most that the standard error of such a share can be.
    """
    joint = _log_joint(adoption, bayes.scenario, chains, bayes.scenario.observation, _ACTION_DRAWS)
    logs = joint(np.arange(_ACTION_DRAWS), {})
    chosen = bayes.policy.choose(bayes_update(np.zeros((len(logs), 1)), logs))
    chances = chances_of_best(lambda _, repeat: chosen[repeat::REPEATS], len(bayes.policy.actions))
    independent_draws = _ACTION_DRAWS if chains is None else min(_ACTION_DRAWS, chains.effective_size.min())
    return chances.probabilities, float(0.5 / np.sqrt(independent_draws))


def threshold_bands(
    adoption: Adoption, bayes: Candidate, chains: Chains | None, draws: int, progress: Progress
) -> dict[float, Interval]:
    """Solve the rule of each posterior draw, and return a 95% interval for each of the Bayesian rule's thresholds."""
    line, cuts = bayes.line, bayes.thresholds
    assert line is not None
    joint = _log_joint(adoption, bayes.scenario, chains, bayes.slicer.held, draws)
    scan = line.scan if line.is_discrete else line.scan[:: max(len(line.scan) // 80, 1)]
    no_prior = np.zeros((len(line.log_priors), 1))  # the joint already includes the priors
    rules: list[list[tuple[float, int]]] = [[] for _ in range(draws)]  # each region's upper end and action
    for start in range(0, draws, _RULES_AT_ONCE):
        progress(start / draws)
        found = boundaries.find_segments(
            lambda lines, x, start=start: bayes_update(no_prior, joint(lines + start, {line.name: x})),  # type: ignore[misc]
            line.policy,
            np.tile(scan, (min(_RULES_AT_ONCE, draws - start), 1)),
            line.is_discrete,
        )
        for draw, high, action in zip(found.line.tolist(), found.high.tolist(), found.action.tolist(), strict=True):
            if action != IMPOSSIBLE:
                rules[start + draw].append((high, action))
    bands = dict(zip((each.at for each in line.thresholds), intervals_among(line, rules), strict=True))
    cases = adoption.lesson.setup.numbers[line.name]
    return dict(zip(cuts, not_below_zero([bands[at] for at in cuts], cuts, cases), strict=True))


def _log_joint(
    adoption: Adoption, scenario: Scenario, chains: Chains | None, held: Mapping[str, Value], size: int
) -> LogJoint:
    """Return the log joint under `size` posterior draws, with the `held` variables fixed at their values.

    It includes the likelihood of those values under the features that are not learnt.
    """
    fixed = {name: np.array([variable(scenario, name).code(value)]) for name, value in held.items()}
    of_kept_features = log_likelihoods(adoption.kept_features, len(scenario.classes), fixed, 1)
    if isinstance(lesson := adoption.lesson, ConjugateLesson):
        learnt = _conjugate_joint(adoption, lesson, scenario, size)
    else:
        weights = lesson.weight_draws(chains, size)
        assert weights is not None
        learnt = _regression_joint(adoption, scenario, weights)

    def joint(draws: Ints, columns: Columns) -> Floats:
        held_columns = {name: np.repeat(code, len(draws)) for name, code in fixed.items()}
        return of_kept_features + learnt(draws, held_columns | dict(columns))

    return joint


def _conjugate_joint(adoption: Adoption, lesson: ConjugateLesson, scenario: Scenario, size: int) -> LogJoint:
    """Return the log joint of the priors and the learnt feature, under `size` draws from conjugate posteriors."""
    random = np.random.default_rng(lesson.setup.seed)
    parameters = [each.draws(random, size) for each in lesson.posteriors]
    priors = np.array(scenario.priors)[:, None] * np.ones(size)
    if adoption.learns_priors:
        priors = adoption.in_scenario_order(
            lesson.class_shares.draws(random, size) if lesson.classes else parameters[0]
        )

    def joint(draws: Ints, columns: Columns) -> Floats:
        if not lesson.classes or lesson.column not in columns:
            return log(priors[:, draws])
        logs = np.empty((len(priors), len(draws)))
        if adoption.is_partial:
            logs = feature_of(scenario, lesson.column).log_likelihood(columns)
        for k, posterior, class_parameters in zip(adoption.positions, lesson.posteriors, parameters, strict=True):
            with np.errstate(over="ignore"):
                logs[k] = posterior.log_likelihood(class_parameters[:, draws], columns[lesson.column])
        return logs + log(priors[:, draws])

    return joint


def _regression_joint(adoption: Adoption, scenario: Scenario, weights: Floats) -> LogJoint:
    """Return the log joint of the priors and the learnt feature, under each row of `weights`."""

    def joint(draws: Ints, columns: Columns) -> Floats:
        if not adoption.variables:  # linear regression, where the sign of the slope settles the class
            return log(adoption.in_scenario_order(np.heaviside([weights[draws, 1], -weights[draws, 1]], 0.5)))
        model = feature_of(scenario, adoption.variables[0])
        assert isinstance(model, LogisticModel)
        log_priors = log(np.array(scenario.priors))[:, None]
        given = [name in columns for name in model.names]
        if not (all if model.needs_all else any)(given):
            return np.repeat(log_priors, len(draws), axis=1)
        x = np.array([np.broadcast_to(columns.get(name, np.nan), len(draws)) for name in model.names])
        x, variances = (x, np.zeros((2, 2, 1))) if all(given) else model.completed(x)
        log_odds = averaged_log_odds(weights[draws, 0] + (weights[draws, 1:].T * x).sum(axis=0), variances[0, 1])
        log_posteriors = adoption.in_scenario_order(special.log_expit([log_odds, -log_odds]))
        # Swap the class shares that the model was trained with for the scenario's priors.
        return log_posteriors - np.log(model.priors)[:, None] + log_priors

    return joint
