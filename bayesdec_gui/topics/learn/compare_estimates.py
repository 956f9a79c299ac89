"""Compares what the ML, MAP and Bayesian estimates would decide, and how sure the posterior is of each decision."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.intervals import not_below_zero
from bayesdec_gui.evaluation.resampling import Interval, intervals_among
from bayesdec_gui.fitting.conjugate import INTERVAL_QUANTILES
from bayesdec_gui.fitting.mcmc import Chains
from bayesdec_gui.model.learning_setup import ESTIMATORS, Estimator, Learning
from bayesdec_gui.model.likelihoods.features import Columns, Value
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.scenario import Scenario, feature_of, variable
from bayesdec_gui.rules import boundaries
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.case import Case, log_likelihoods
from bayesdec_gui.rules.policy import IMPOSSIBLE, Policy
from bayesdec_gui.rules.rule import Rule, unlimited_rule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.slices import Slicer
from bayesdec_gui.topics.learn.adopting import Adoption
from bayesdec_gui.topics.learn.lessons import ConjugateLesson, RegressionLesson, lesson_of
from bayesdec_gui.topics.learn.setup_edits import setup_of
from bayesdec_gui.topics.uncertainty.chances import REPEATS, Chances, chances_of_best
from bayesdec_gui.util.arrays import Floats, Ints, log
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.progress import Progress

_ACTION_DRAWS = 2**16  # enough for the chance that an action is the best to be within 0.005
_NOISE_DRAWS = 4000
_RULES_AT_ONCE = 250

LogJoint = Callable[[Ints, Columns], Floats]
"""Takes the index of a posterior draw for each case, and the cases. Returns log P(C) p(x|C) as classes × cases."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """Holds the scenario as it would be if one estimate were adopted, and gives its decisions."""

    scenario: Scenario
    variables: tuple[str, ...]
    """The variables whose likelihoods were learnt."""

    @cached_property
    def _rule(self) -> Rule:
        return unlimited_rule(self.scenario)

    @property
    def policy(self) -> Policy:
        return self._rule.policy

    @cached_property
    def case(self) -> Case:
        """The decision at the scenario's observation."""
        return self._rule.case(self.scenario.observation)

    @cached_property
    def slicer(self) -> Slicer:
        """The view of the rule in which every variable but the first learnt one is held as observed."""
        return self._rule.showing(self.variables[:1], self.scenario.observation)

    @cached_property
    def axis(self) -> AxisRule | None:
        """The rule along the first learnt variable, or None if only the priors were learnt."""
        return self.slicer.along(self.variables[0]) if self.variables else None

    @property
    def line(self) -> Rule1D | None:
        """The same rule if that variable is a number, and otherwise None."""
        return self.axis if isinstance(self.axis, Rule1D) else None

    @property
    def thresholds(self) -> list[float]:
        """The thresholds within a quarter of the cases' range from that range, or all of them if none is so near.

        No case reaches a threshold far out in the tails, and such thresholds come and go from draw to draw.
        """
        if (line := self.line) is None:
            return []
        low, high = line.central_range
        thresholds = [each.at for each in line.thresholds]
        return [at for at in thresholds if 1.25 * low - high / 4 <= at <= 1.25 * high - low / 4] or thresholds


class Estimates(NamedTuple):
    """Holds the estimates of one parameter. NaN stands for an estimate that does not exist."""

    name: str
    ml: float
    map: float
    mean: float | Pending
    """The posterior mean."""
    interval: tuple[float, float] | None
    """The 95% credible interval, or None if the posterior is improper or is still to be sampled."""
    fractions: Mapping[str, tuple[float, float]]
    """The numerator and denominator of "ml", "map" and "mean", if those estimates are ratios."""


def setup_in(analysis: Analysis) -> Learning:
    """Return the learning set-up of an analysis's scenario. It is cached, since a default one has to draw its cases."""
    return analysis.cache.computed("set-up", lambda: setup_of(analysis.scenario, analysis.data))


class EstimateComparison:
    """Holds a scenario's lesson, and gives the decision that each of its estimates would lead to.

    The constructor raises ScenarioError if the cases do not suit the model.
    """

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.setup = analysis, setup_in(analysis)
        self.lesson = lesson_of(self.setup)
        self.adoption = analysis.cache.computed("adoption", self._adoption)
        """How an estimate would go into the tables, or why none can."""

    def _adoption(self) -> Adoption | Unavailable:
        try:
            return Adoption(self.analysis.scenario, self.lesson)
        except ScenarioError as error:
            return Unavailable(str(error))

    @cached_property
    def sampling(self) -> Chains | Unavailable | Pending:
        """The MCMC draws from a regression's posterior. Conjugate lessons and improper posteriors have none."""
        deferred = self.lesson.chains if isinstance(self.lesson, RegressionLesson) else None
        if deferred is None:
            return Unavailable("An improper posterior cannot be sampled.")
        return self.analysis.ask(deferred)

    @property
    def chains(self) -> Chains | None:
        """The result of `sampling` if there is one yet, and otherwise None."""
        return self.sampling if isinstance(self.sampling, Chains) else None

    @property
    def is_exact(self) -> bool:
        """Whether the posterior's means and intervals are in closed form."""
        return isinstance(self.lesson, ConjugateLesson) or self.lesson.regression.is_conjugate

    @property
    def estimates(self) -> list[Estimates]:
        """The estimates of each of the lesson's parameters."""
        if isinstance(lesson := self.lesson, ConjugateLesson):
            pairs = zip(lesson.names, lesson.parameters, strict=True)
            return [Estimates(name, p.ml, p.map, p.mean, p.interval, p.fractions) for name, p in pairs]
        regression, missing = lesson.regression, np.full(len(lesson.names), np.nan)
        ml_weights = missing if isinstance(regression.ml, Unavailable) else regression.ml
        map_weights = missing if isinstance(regression.map, Unavailable) else regression.map
        means = self.sampling if isinstance(self.sampling, Pending) else missing
        intervals = None
        if lesson.chains is not None and self.is_exact:
            means, intervals = regression.exact_posterior.mean, regression.exact_posterior.quantiles(INTERVAL_QUANTILES)
        elif self.chains is not None:
            means, intervals = self.chains.mean, self.chains.interval
        return [
            Estimates(
                name,
                float(ml_weights[i]),
                float(map_weights[i]),
                means if isinstance(means, Pending) else float(means[i]),
                None if intervals is None else (float(intervals[0, i]), float(intervals[1, i])),
                {},
            )
            for i, name in enumerate(lesson.names)
        ]

    @property
    def noise_estimates(self) -> Estimates | None:
        """The estimates of the sd of a linear regression's noise, or None unless that is learnt."""
        if not isinstance(self.lesson, RegressionLesson) or not self.lesson.regression.learns_noise:
            return None
        regression = self.lesson.regression
        peaks = "sd of the noise", regression.residual_sd(np.asarray(regression.ml)), self.lesson.sds[0]
        if self.is_exact:
            posterior = regression.exact_posterior
            mean, ends = posterior.shares @ posterior.noises, posterior.noise_quantiles(INTERVAL_QUANTILES)
        elif isinstance(self.sampling, Pending):
            return Estimates(*peaks, self.sampling, None, {})
        else:  # given the weights, the squared error over the variance is χ²
            weights, cases = np.asarray(self.weight_draws(_NOISE_DRAWS)), len(regression.y)
            chi_squared = np.random.default_rng(self.setup.seed).chisquare(cases, _NOISE_DRAWS)
            draws = np.array(list(map(regression.residual_sd, weights))) * np.sqrt(cases / chi_squared)
            mean, ends = draws.mean(), np.quantile(draws, INTERVAL_QUANTILES)
        return Estimates(*peaks, float(mean), (float(ends[0]), float(ends[1])), {})

    def weight_draws(self, size: int) -> Floats | None:
        """Draw a regression's weights from their posterior, as draws × weights.

        Returns None if the posterior is improper or is still to be sampled. A conjugate one needs no sampler.
        """
        assert isinstance(self.lesson, RegressionLesson)
        if self.lesson.chains is not None and self.lesson.regression.is_conjugate:
            return self.lesson.regression.exact_posterior.draws(self.setup.seed, size)
        return None if self.chains is None else self.chains.draws(size)

    def candidate(self, how: Estimator) -> Candidate | Unavailable | Pending:
        """Return the scenario under one estimate, or the reason why there is none or none yet."""
        if isinstance(adoption := self.adoption, Unavailable):
            return adoption
        if how == "predictive" and isinstance(self.sampling, Pending) and not self.is_exact:
            return self.sampling

        def adopt() -> Candidate | Unavailable:
            chains = self.chains if how == "predictive" else None
            try:
                return Candidate(adoption.adopted(how, chains), adoption.variables)
            except ScenarioError as error:
                return Unavailable(str(error))

        return self.analysis.cache.computed(("candidate", how), adopt)

    def is_in_use(self, candidate: Candidate) -> bool:
        """Return whether the scenario already has the candidate's classes, priors and likelihoods."""
        current, proposed = self.analysis.scenario, candidate.scenario
        return (
            current.classes == proposed.classes
            and current.priors == proposed.priors
            and current.features == proposed.features
        )

    @cached_property
    def candidates(self) -> dict[Estimator, Candidate]:
        """The candidate for each estimate that exists and is ready."""
        return {how: each for how in ESTIMATORS if isinstance(each := self.candidate(how), Candidate)}

    @property
    def best_action_probabilities(self) -> Floats | None:
        """For each action, the share of posterior draws under which it is the best action at the observation.

        None if there is no predictive estimate yet, or if the observation is impossible under it.
        """
        if (bayes := self.candidates.get("predictive")) is None or bayes.case.impossible:
            return None

        def count() -> Chances:
            joint = self._log_joint(bayes, bayes.scenario.observation, _ACTION_DRAWS)(np.arange(_ACTION_DRAWS), {})
            chosen = bayes.policy.choose(bayes_update(np.zeros((len(joint), 1)), joint))
            return chances_of_best(lambda _, repeat: chosen[repeat::REPEATS], len(bayes.policy.actions))

        return self.analysis.cache.computed("chances", count).probabilities

    @property
    def probability_standard_error(self) -> float:
        """The most that the standard error of one of `best_action_probabilities` can be."""
        if self.is_exact or self.chains is None:
            return 0.5 / np.sqrt(_ACTION_DRAWS)
        return 0.5 / np.sqrt(min(_ACTION_DRAWS, self.chains.effective_size.min()))

    @property
    def bands(self) -> dict[float, Interval] | Pending:
        """A 95% credible interval for each threshold of the predictive rule, from the rules of posterior draws."""
        bayes = self.candidates.get("predictive")
        if bayes is None or (line := bayes.line) is None or not line.thresholds:
            return self.sampling if isinstance(self.sampling, Pending) else {}
        draws = self.analysis.effort.posterior_rules
        joint = self._log_joint(bayes, bayes.slicer.held, draws)
        found = self.analysis.ask(self.analysis.cache.deferred("bands", partial(_bands, line, joint, draws)))
        if isinstance(found, Pending):
            return found
        cuts = bayes.thresholds
        return dict(
            zip(cuts, not_below_zero([found[at] for at in cuts], cuts, self.setup.numbers[line.name]), strict=True)
        )

    def _log_joint(self, bayes: Candidate, held: Mapping[str, Value], size: int) -> LogJoint:
        """Return the log joint under `size` posterior draws, with the `held` variables fixed at their values.

        It includes the likelihood of those values under the features that are not learnt.
        """
        assert isinstance(self.adoption, Adoption)
        adoption, lesson, scenario = self.adoption, self.lesson, bayes.scenario
        fixed = {name: np.array([variable(scenario, name).code(value)]) for name, value in held.items()}
        of_kept_features = log_likelihoods(adoption.kept_features, len(scenario.classes), fixed, 1)
        if isinstance(lesson, ConjugateLesson):
            learnt = _conjugate_joint(adoption, lesson, scenario, size)
        else:
            weights = self.weight_draws(size)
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
        if not all(name in columns for name in model.names):
            return np.repeat(log_priors, len(draws), axis=1)
        log_odds = weights[draws, 0] + (weights[draws, 1:].T * [columns[name] for name in model.names]).sum(axis=0)
        log_posteriors = adoption.in_scenario_order(special.log_expit([log_odds, -log_odds]))
        # Swap the class shares that the model was trained with for the scenario's priors.
        return log_posteriors - np.log(model.priors)[:, None] + log_priors

    return joint


def _bands(line: Rule1D, joint: LogJoint, draws: int, progress: Progress) -> dict[float, Interval]:
    """Solve the rule of each posterior draw, and return a 95% interval for each of `line`'s thresholds."""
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
    return dict(zip((each.at for each in line.thresholds), intervals_among(line, rules), strict=True))


def compare_estimates(analysis: Analysis) -> EstimateComparison | Unavailable:
    """Return the comparison for a scenario's lesson, or the reason why its cases do not suit the model."""
    try:
        return EstimateComparison(analysis)
    except ScenarioError as error:
        return Unavailable(str(error))
