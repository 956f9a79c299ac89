"""Exact performance: every combination of the discrete variables, with a line solved for each if need be."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bayesdec_gui.core.decision import boundaries
from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.density_rule import DensityRule
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.progress import Progress


def combinations(rules: Sequence[AxisRule], chunk: int, progress: Progress) -> Iterator[Floats]:
    """The log-likelihood (classes × combinations) of every combination of values, a chunk at a time."""
    tables = [_log_likelihoods(rule) for rule in rules]
    total = math.prod(table.shape[1] for table in tables)
    for start in range(0, total, chunk):
        progress(start / total)
        rest, logs = np.arange(start, min(start + chunk, total)), np.zeros((1, 1))
        for table in tables:
            rest, position = np.divmod(rest, table.shape[1])
            logs = logs + table[:, position]
        yield logs


def _log_likelihoods(rule: AxisRule) -> Floats:
    first, last = rule.value_range
    return rule.log_likelihoods(np.arange(first, last + 1))


def over_outcomes(log_priors: Floats, policy: Policy, rules: Sequence[AxisRule], progress: Progress) -> Floats:
    confusion = np.zeros(policy.losses.matrix.shape)
    for logs in combinations(rules, 8192, progress):
        actions = policy.choose(bayes_update(log_priors[:, None], logs))
        confusion += policy.tally(actions, np.exp(log_priors[:, None] + logs))
    return confusion


def over_lines(line: DensityRule, rules: Sequence[AxisRule], progress: Progress) -> Floats:
    chunks = combinations(rules, max(40_000 // len(line.scan), 1), progress)
    return np.sum([_solved(line, line.log_priors[:, None] + logs) for logs in chunks], axis=0)


def _solved(line: DensityRule, log_weights: Floats) -> Floats:
    """The confusion summed over copies of the line, each with its own weights in place of the priors."""
    found = boundaries.find_segments(
        lambda lines, x: bayes_update(log_weights[:, lines], line.log_likelihoods(x)),
        line.policy,
        np.tile(line.scan, (log_weights.shape[1], 1)),
        line.is_discrete,
    )
    masses = np.array([density.mass(found.low, found.high) for density in line.densities])
    return line.policy.tally(found.action, np.exp(log_weights[:, found.line]) * masses)
