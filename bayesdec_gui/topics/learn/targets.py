"""Lists what a set-up offers to estimate: each parameter, the next case, or a truth whose distribution is stated."""

import functools
from typing import NamedTuple

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.fitting.mcmc import Chains
from bayesdec_gui.model.learning_setup import Estimator, Learning
from bayesdec_gui.model.likelihoods.continuous import StudentT
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.topics.learn.estimates import lesson_in, setup_in
from bayesdec_gui.topics.learn.lessons import ConjugateLesson, RegressionLesson, lesson_of
from bayesdec_gui.topics.learn.loss import unknowns
from bayesdec_gui.topics.learn.loss.least import LeastLoss, least_loss
from bayesdec_gui.topics.learn.loss.shapes import shape_of
from bayesdec_gui.topics.learn.loss.unknowns import Unknown
from bayesdec_gui.util import special
from bayesdec_gui.util.deferred import Deferred, Unavailable
from bayesdec_gui.util.numerals import is_number, parse_number

_IMPROPER = "the posterior is improper, so there is no expected loss"


class Target(NamedTuple):
    """Names one thing to estimate."""

    name: str
    position: int = 0
    """That of the parameter, or for the next case that of its class."""
    predicted_by: Estimator | None = None
    """The estimator that gives the distribution of the next case, or None for a parameter."""


STATED = Target("the truth", predicted_by="predictive")


def next_case(lesson: ConjugateLesson, k: int, how: Estimator = "predictive") -> Target:
    """Return the next case of class `k` as a target."""
    return Target(f"the next case of “{lesson.groups[k]}”" if lesson.classes else "the next case", k, how)


def targets_in(analysis: Analysis) -> list[Target]:
    """Return what can be estimated, with the usual choice first. Raises Unavailable if the cases give no lesson."""
    if setup_in(analysis).is_stated:
        return [STATED]
    lesson = lesson_in(analysis)
    found = [Target(name, i) for i, name in enumerate(lesson.names)]
    found.insert(0, found.pop(lesson.main_parameter))
    if isinstance(lesson, RegressionLesson) or (lesson.outcomes and outcome_values(lesson) is None):
        return found
    cases = [next_case(lesson, k) for k in range(len(lesson.groups))]
    # A prior that leaves no doubt about the mean is a way to state the distribution of a case.
    is_settled = bool(lesson.sds) and (ends := lesson.parameters[0].interval) and np.ptp(ends) < lesson.sds[0] / 1000
    return [*cases, *found] if is_settled else [*found, *cases]


def target_named(analysis: Analysis, name: str | None) -> Target:
    """Return the target of this name, or else the usual one."""
    targets = targets_in(analysis)
    return next((each for each in targets if each.name == name), targets[0])


def outcome_values(lesson: ConjugateLesson) -> list[float] | None:
    """Return each outcome as a number: its own if it is one, or else 1 for the first of two and 0 for the other."""
    if all(map(is_number, lesson.outcomes)):
        values = [parse_number(each) for each in lesson.outcomes]
        return values if len(set(values)) == len(values) else None
    return [1.0, 0.0] if len(lesson.outcomes) == 2 else None


def unknown_in(analysis: Analysis, target: Target) -> Unknown:
    """Return the target's distribution. Raises Unavailable if it has none, and Pending while it is being sampled."""
    setup, chains = setup_in(analysis), None
    if setup.is_regression and (lesson := lesson_in(analysis)).chains and not lesson.is_exact:
        chains = analysis.need(lesson.chains)
    return _unknown(setup, target, chains)


@functools.lru_cache(maxsize=32)
def _unknown(setup: Learning, target: Target, chains: Chains | None) -> Unknown:
    if setup.is_stated:
        assert setup.truth is not None
        return unknowns.of_density(setup.truth)
    if isinstance(lesson := lesson_of(setup), RegressionLesson):
        return _weight(lesson, target.position, chains)
    if target.predicted_by is None:
        if (parameter := lesson.parameters[target.position]).log_posterior is None:
            raise Unavailable(_IMPROPER)
        return unknowns.of_parameter(parameter)
    if (prediction := lesson.prediction(target.position, target.predicted_by)) is None:
        raise Unavailable(_IMPROPER)
    if isinstance(prediction, Density):
        return unknowns.of_density(prediction)
    if (values := outcome_values(lesson)) is None:
        raise Unavailable("these outcomes are not numbers, so the next case has no loss")
    return unknowns.of_values(np.array(values), np.array(prediction))


def _weight(lesson: RegressionLesson, i: int, chains: Chains | None) -> Unknown:
    if chains is not None:
        return unknowns.of_draws(chains.after_warm_up[:, :, i].ravel())
    if (regression := lesson.regression).map is None:
        raise Unavailable(_IMPROPER)
    posterior = regression.exact_posterior
    if regression.learns_noise and lesson.prior == "flat":  # the mixture lacks the far tails of this Student t
        df, mean = float(len(regression.y) - len(lesson.names)), float(posterior.mean[i])
        scale = (posterior.quantiles(np.array([0.75]))[0, i] - mean) / special.stdtrit(df, 0.75)
        return unknowns.of_density(StudentT(df, mean, float(scale)))
    return unknowns.of_normals(posterior.shares, posterior.means[:, i], np.linalg.norm(posterior.roots[:, i], axis=1))


@functools.lru_cache(maxsize=64)
def _deferred(loss: str, unknown: Unknown, is_quick: bool) -> Deferred[LeastLoss]:
    return Deferred(functools.partial(least_loss, loss, unknown), is_quick and shape_of(loss).kind != "formula")


def least_loss_in(analysis: Analysis, target: Target, loss: str | None = None) -> LeastLoss:
    """Return the target's best estimate, under the set-up's loss unless another is given.

    Raises Unavailable if there is none, and Pending while it is being found.
    """
    setup = setup_in(analysis)
    if not (loss := loss or setup.loss):
        raise Unavailable("no loss on an estimate is stated")
    unknown = unknown_in(analysis, target)
    deferred = analysis.cache.computed(
        ("least loss", loss, target), lambda: _deferred(loss, unknown, not setup.is_regression)
    )
    return analysis.need(deferred)
