"""The choice of the most exact way to get a confusion matrix from a model of several variables."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.performance import convolution, exact
from bayesdec_gui.evaluation.performance.integration import integrate
from bayesdec_gui.evaluation.performance.result import Estimate
from bayesdec_gui.evaluation.performance.sampling import by_sampling
from bayesdec_gui.evaluation.performance.two_gaussians import of_two_gaussians
from bayesdec_gui.model.likelihoods.features import Distribution
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.probability_model import ProbabilityModel
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.rule_2d import Rule2D
from bayesdec_gui.util.progress import Progress

# The most combinations of discrete values that are summed exactly, beside 0, 1 or 2 variables that are solved for.
_MOST_COMBINATIONS = (2**24, 4096, 12)
# The most of those combinations × the parts of all classes' distributions. More would take minutes.
_MOST_SOLVED_PARTS = (2**26, 40_000, 72)
_QUICK_COMBINATIONS = 4096
_MOST_SUMMED_VARIABLES = 30


class ModelMethod(NamedTuple):
    """Holds a way to compute a confusion matrix, before it is run."""

    run: Callable[[Losses, Progress], Estimate]
    """Takes the losses, which set how closely the risk must be computed."""
    quick: bool = False
    """Whether it is fast enough to run on the window's thread."""


def method_for(rule: Rule) -> ModelMethod:
    """Choose how to compute a rule's confusion matrix under its own model, which must be generative.

    Discrete variables are summed over. Beside them, one number is solved for exactly, and two are integrated.
    Anything larger is convolved if it has two classes and many variables, and otherwise sampled.
    """
    model, slicer = rule.model, rule.holding({})
    if len(model.variables) > _MOST_SUMMED_VARIABLES:  # which spares a look at each of them
        return _method_for_many(rule)
    continuous = [each.name for each in model.variables if not (each.outcomes or each.counts)]
    discrete = [slicer.along(each.name) for each in model.variables if each.outcomes or each.counts]
    discrete.sort(key=lambda each: each.value_count)
    line: AxisRule | None = None
    if len(continuous) == 1:
        line = slicer.along(continuous[0])
    elif not continuous:
        # Solving along the count with the most values is faster than summing over them.
        line = next((each for each in reversed(discrete) if each.has_densities), None)
    summed = [each for each in discrete if each is not line]
    combinations = math.prod(each.value_count for each in summed)
    solved_axes = len(continuous) if line is None else 1

    if solved_axes > 2 or combinations > _MOST_COMBINATIONS[solved_axes]:
        return _method_for_many(rule)
    if combinations * _most_parts(model) > _MOST_SOLVED_PARTS[solved_axes]:
        return _method_for_many(rule)
    if isinstance(line, DensityRule):
        return ModelMethod(lambda _, progress: Estimate(exact.over_lines(line, summed, progress)))
    if continuous:
        return ModelMethod(lambda losses, progress: _over_planes(slicer.plane(*continuous), summed, losses, progress))
    return ModelMethod(
        lambda _, progress: Estimate(exact.over_outcomes(model.log_priors, rule.policy, summed, progress)),
        quick=combinations <= _QUICK_COMBINATIONS,
    )


def _most_parts(model: ProbabilityModel) -> int:
    """Return the most distributions that one feature has over all classes, counting each part of a mixture."""
    parts = [len(model.classes)]
    for feature in model.features:
        if isinstance(feature, Distribution):
            parts.append(sum(len(each.parts) for each in feature.per_class))
        elif isinstance(feature, Gaussian):
            parts.append(sum(len(each.normals) for each in feature.per_class))
    return max(parts)


def _method_for_many(rule: Rule) -> ModelMethod:
    def run(losses: Losses, progress: Progress) -> Estimate:
        arguments = rule.model, rule.policy, losses, progress
        convolved = convolution.by_convolution(*arguments) if convolution.applies_to(rule.model) else None
        return by_sampling(*arguments) if convolved is None else convolved

    return ModelMethod(run)


def _over_planes(plane: Rule2D, discrete: list[AxisRule], losses: Losses, progress: Progress) -> Estimate:
    """Integrate over the plane once for each combination of the discrete variables, and add up the results."""
    weights = [plane.log_priors + logs[:, 0] for logs in exact.combinations(discrete, 1, progress)]
    planes = [replace(plane, log_priors=each) for each in weights if each.max() > -np.inf]
    parts = [of_two_gaussians(each, losses) or integrate(each, losses, progress) for each in planes]
    errors = sum(part.error for part in parts), sum(part.risk_error for part in parts)
    cell_errors = np.sum([part.cell_errors for part in parts if part.cell_errors is not None], axis=0)
    return Estimate(np.sum([part.confusion for part in parts], axis=0), "integration", *errors, cell_errors)
