"""What each estimate would decide, and how sure the posterior is of that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision import boundaries
from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.case import Case, log_likelihoods
from bayesdec_gui.core.decision.policy import IMPOSSIBLE, Policy
from bayesdec_gui.core.decision.rule import DecisionRule, rule_for
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.decision.slices import Slicer
from bayesdec_gui.core.evaluation.resampling import Interval, intervals_among
from bayesdec_gui.core.fitting.mcmc import Chains
from bayesdec_gui.core.learn.adopting import Adoption
from bayesdec_gui.core.learn.lessons import ConjugateLesson, RegressionLesson, lesson_of
from bayesdec_gui.core.learn.setup_edits import setup_of
from bayesdec_gui.core.model.learning_setup import ESTIMATORS, Estimator, Learning
from bayesdec_gui.core.model.likelihoods.features import Columns, Value
from bayesdec_gui.core.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.core.model.scenario import Scenario, feature_of, variable
from bayesdec_gui.core.util.arrays import Floats, Ints, log
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.core.util.progress import Progress

DRAWS = 20_000
_RULES_AT_ONCE = 250

LogJoint = Callable[[Ints, Columns], Floats]
"""log P(C) p(x|C) of the learnt part, for each case under the numbered draw of the parameters."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """The scenario under one estimate."""

    scenario: Scenario
    variables: tuple[str, ...]

    @cached_property
    def _rule(self) -> DecisionRule:
        return rule_for(self.scenario)

    @property
    def policy(self) -> Policy:
        return self._rule.policy

    @cached_property
    def case(self) -> Case:
        return self._rule.case(self.scenario.observation)

    @cached_property
    def slicer(self) -> Slicer:
        return self._rule.showing(self.variables[:1], self.scenario.observation)

    @cached_property
    def axis(self) -> AxisRule | None:
        """Along the first learnt variable, with the others held."""
        return self.slicer.along(self.variables[0]) if self.variables else None

    @property
    def line(self) -> Rule1D | None:
        """The same rule if that variable is a number, and otherwise None."""
        return self.axis if isinstance(self.axis, Rule1D) else None

    @property
    def thresholds(self) -> list[float]:
        """Less those far out in the tails, which no case reaches and which come and go from draw to draw."""
        if (line := self.line) is None:
            return []
        low, high = line.bulk
        every = [each.at for each in line.thresholds]
        return [at for at in every if 1.25 * low - high / 4 <= at <= 1.25 * high - low / 4] or every


class Estimates(NamedTuple):
    """Of one parameter. NaN stands for an estimate that does not exist."""

    name: str
    ml: float
    map: float
    mean: float | Pending
    interval: tuple[float, float] | None
    fractions: Mapping[str, tuple[float, float]]


def setup_in(analysis: Analysis) -> Learning:
    return analysis.cache.computed("set-up", lambda: setup_of(analysis.scenario, analysis.data))


class EstimateComparison:
    """A scenario's lesson and its consequences."""

    def __init__(self, analysis: Analysis) -> None:
        """Raises ScenarioError if the cases do not suit the model."""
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
        return (
            Unavailable("An improper posterior cannot be sampled.") if deferred is None else self.analysis.ask(deferred)
        )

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
        if isinstance(lesson := self.lesson, ConjugateLesson):
            pairs = zip(lesson.names, lesson.parameters, strict=True)
            return [Estimates(name, p.ml, p.map, p.mean, p.interval, p.fractions) for name, p in pairs]
        nothing = np.full(len(lesson.names), np.nan)
        ml, peak = (nothing if isinstance(w, Unavailable) else w for w in (lesson.regression.ml, lesson.regression.map))
        means, ends = self.sampling if isinstance(self.sampling, Pending) else nothing, None
        if lesson.chains is not None and self.is_exact:
            means, ends = peak, lesson.exact_interval()
        elif self.chains is not None:
            means, ends = self.chains.mean, self.chains.interval
        return [
            Estimates(
                name,
                float(ml[i]),
                float(peak[i]),
                means if isinstance(means, Pending) else float(means[i]),
                None if ends is None else (float(ends[0, i]), float(ends[1, i])),
                {},
            )
            for i, name in enumerate(lesson.names)
        ]

    def weight_draws(self, size: int) -> Floats | None:
        """Those of a conjugate posterior need not wait for the sampler."""
        assert isinstance(self.lesson, RegressionLesson)
        if self.lesson.chains is not None and self.lesson.regression.is_conjugate:
            return self.lesson.regression.exact_draws(self.setup.seed, size)
        return None if self.chains is None else self.chains.draws(size)

    def candidate(self, how: Estimator) -> Candidate | Unavailable | Pending:
        """Or why there is none."""
        if isinstance(adoption := self.adoption, Unavailable):
            return adoption
        if how == "predictive" and isinstance(self.sampling, Pending) and not self.is_exact:
            return self.sampling

        def adopt() -> Candidate | Unavailable:
            try:
                return Candidate(
                    adoption.adopted(how, self.chains if how == "predictive" else None), adoption.variables
                )
            except ScenarioError as error:
                return Unavailable(str(error))

        return self.analysis.cache.computed(("candidate", how), adopt)

    def is_in_use(self, candidate: Candidate) -> bool:
        now, then = self.analysis.scenario, candidate.scenario
        return (now.classes, now.priors, now.features) == (then.classes, then.priors, then.features)

    @cached_property
    def candidates(self) -> dict[Estimator, Candidate]:
        return {how: each for how in ESTIMATORS if isinstance(each := self.candidate(how), Candidate)}

    @property
    def chances(self) -> Floats | None:
        """For each action, the posterior probability that it is the one to take at the observation."""
        if (bayes := self.candidates.get("predictive")) is None or bayes.case.impossible:
            return None

        def count() -> Floats:
            joint = self._given(bayes, bayes.scenario.observation, DRAWS)(np.arange(DRAWS), {})
            chosen = bayes.policy.choose(bayes_update(np.zeros((len(joint), 1)), joint))
            return np.bincount(chosen + 1, minlength=len(bayes.policy.actions) + 1)[1:] / DRAWS

        return self.analysis.cache.computed("chances", count)

    @property
    def chance_error(self) -> float:
        """The most that the standard error of one of `chances` can be."""
        return 0.5 / np.sqrt(
            DRAWS if self.is_exact or self.chains is None else min(DRAWS, self.chains.effective_size.min())
        )

    @property
    def bands(self) -> dict[float, Interval] | Pending:
        """A 95% credible interval for each threshold of the predictive rule, from the rules of posterior draws."""
        bayes = self.candidates.get("predictive")
        if bayes is None or (line := bayes.line) is None or not line.thresholds:
            return self.sampling if isinstance(self.sampling, Pending) else {}
        draws = self.analysis.effort.posterior_rules
        joint = self._given(bayes, bayes.slicer.held, draws)
        found = self.analysis.ask(self.analysis.cache.deferred("bands", partial(_bands, line, joint, draws)))
        return found if isinstance(found, Pending) else {at: found[at] for at in bayes.thresholds}

    def _given(self, bayes: Candidate, held: Mapping[str, Value], size: int) -> LogJoint:
        """With the held values, and whatever the scenario's other features say of them."""
        assert isinstance(self.adoption, Adoption)
        adoption, lesson, scenario = self.adoption, self.lesson, bayes.scenario
        fixed = {name: np.array([variable(scenario, name).code(value)]) for name, value in held.items()}
        rest = log_likelihoods(adoption.others, len(scenario.classes), fixed, 1)
        if isinstance(lesson, ConjugateLesson):
            learnt = _conjugate_joint(adoption, lesson, scenario, size)
        else:
            weights = self.weight_draws(size)
            assert weights is not None
            learnt = _regression_joint(adoption, scenario, weights)
        return lambda draws, x: rest + learnt(draws, {n: np.repeat(v, len(draws)) for n, v in fixed.items()} | dict(x))


def _conjugate_joint(adoption: Adoption, lesson: ConjugateLesson, scenario: Scenario, size: int) -> LogJoint:
    random = np.random.default_rng(lesson.setup.seed)
    parameters = [each.draws(random, size) for each in lesson.posteriors]
    priors = np.array(scenario.priors)[:, None] * np.ones(size)
    if adoption.learns_priors:
        priors = adoption.in_order(lesson.shares.draws(random, size) if lesson.classes else parameters[0])

    def joint(draws: Ints, columns: Columns) -> Floats:
        if not lesson.classes or lesson.column not in columns:
            return log(priors[:, draws])
        logs = np.empty((len(priors), len(draws)))
        if adoption.is_partial:
            logs = feature_of(scenario, lesson.column).log_likelihood(columns)
        for k, posterior, own in zip(adoption.positions, lesson.posteriors, parameters, strict=True):
            with np.errstate(over="ignore"):
                logs[k] = posterior.log_likelihood(own[:, draws], columns[lesson.column])
        return logs + log(priors[:, draws])

    return joint


def _regression_joint(adoption: Adoption, scenario: Scenario, weights: Floats) -> LogJoint:
    def joint(draws: Ints, columns: Columns) -> Floats:
        if not adoption.variables:
            return log(adoption.in_order(np.heaviside([weights[draws, 1], -weights[draws, 1]], 0.5)))
        model, priors = feature_of(scenario, adoption.variables[0]), log(np.array(scenario.priors))[:, None]
        assert isinstance(model, LogisticModel)
        if not all(name in columns for name in model.names):
            return np.repeat(priors, len(draws), axis=1)
        odds = weights[draws, 0] + (weights[draws, 1:].T * [columns[name] for name in model.names]).sum(axis=0)
        return adoption.in_order(special.log_expit([odds, -odds])) - np.log(model.priors)[:, None] + priors

    return joint


def _bands(line: Rule1D, joint: LogJoint, draws: int, progress: Progress) -> dict[float, Interval]:
    scan = line.scan if line.is_discrete else line.scan[:: max(len(line.scan) // 80, 1)]
    even, rules = np.zeros((len(line.log_priors), 1)), [list[tuple[float, int]]() for _ in range(draws)]
    for start in range(0, draws, _RULES_AT_ONCE):
        progress(start / draws)
        found = boundaries.find_segments(
            lambda lines, x, start=start: bayes_update(even, joint(lines + start, {line.name: x})),  # type: ignore[misc]
            line.policy,
            np.tile(scan, (min(_RULES_AT_ONCE, draws - start), 1)),
            line.is_discrete,
        )
        for draw, high, action in zip(found.line.tolist(), found.high.tolist(), found.action.tolist(), strict=True):
            if action != IMPOSSIBLE:
                rules[start + draw].append((high, action))
    return dict(zip((each.at for each in line.thresholds), intervals_among(line, rules), strict=True))


def compare_estimates(analysis: Analysis) -> EstimateComparison | Unavailable:
    try:
        return EstimateComparison(analysis)
    except ScenarioError as error:
        return Unavailable(str(error))
