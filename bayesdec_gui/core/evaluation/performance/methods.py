"""Choosing the most exact method that a scenario's size allows."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.decision.rule_1d import DiscreteRule, Rule1D
from bayesdec_gui.core.decision.rule_2d import Rule2D
from bayesdec_gui.core.decision.slices import Slicer
from bayesdec_gui.core.evaluation.performance import exact
from bayesdec_gui.core.evaluation.performance.integration import integrate
from bayesdec_gui.core.evaluation.performance.result import Estimate
from bayesdec_gui.core.evaluation.performance.sampling import by_sampling
from bayesdec_gui.core.model.scenario import Scenario, variables
from bayesdec_gui.core.util.arrays import log
from bayesdec_gui.core.util.progress import Progress

# The most combinations of the discrete variables, by how many continuous ones go with them.
_MOST_COMBINATIONS = (2**24, 4096, 12)
_QUICK = 4096


class Method(NamedTuple):
    run: Callable[[Progress], Estimate]
    quick: bool = False
    """Whether it fits in a frame."""


def method_for(scenario: Scenario, policy: Policy) -> Method:
    slicer, log_priors = Slicer(scenario, policy, {}), log(np.array(scenario.priors))
    names = [each.name for each in variables(scenario) if not (each.outcomes or each.counts)]
    discrete = sorted(
        (slicer.along(each.name) for each in variables(scenario) if each.name not in names), key=exact.size
    )
    counts = [rule for rule in discrete if isinstance(rule, Rule1D)]
    line = slicer.along(names[0]) if len(names) == 1 else counts[-1] if counts and not names else None
    discrete = [rule for rule in discrete if rule is not line]
    combinations = math.prod(map(exact.size, discrete))
    dimensions = max(len(names), line is not None)
    if dimensions > 2 or combinations > _MOST_COMBINATIONS[dimensions]:
        return Method(lambda progress: by_sampling(scenario, policy, progress))
    if isinstance(line, Rule1D):
        return Method(lambda progress: Estimate(exact.over_lines(line, discrete, progress)))
    if names:
        return Method(lambda progress: _over_planes(slicer.plane(*names), discrete, progress))
    return Method(
        lambda progress: Estimate(exact.over_outcomes(log_priors, policy, discrete, progress)), combinations <= _QUICK
    )


def _over_planes(plane: Rule2D, discrete: list[Rule1D | DiscreteRule], progress: Progress) -> Estimate:
    weights = [plane.log_priors + logs[:, 0] for logs in exact.combinations(discrete, 1, progress)]
    parts = [integrate(replace(plane, log_priors=each), progress) for each in weights if each.max() > -np.inf]
    errors = sum(part.error for part in parts), sum(part.risk_error for part in parts)
    return Estimate(np.sum([part.confusion for part in parts], axis=0), "integration", *errors)
