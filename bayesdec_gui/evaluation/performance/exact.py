"""Computes a confusion matrix exactly, by summing over every combination of the discrete variables' values."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bayesdec_gui.rules import boundaries
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress

_CHUNK = 8192
_POINTS_AT_ONCE = 40_000


def combinations(rules: Sequence[AxisRule], chunk: int, progress: Progress) -> Iterator[Floats]:
    """Yield the log-likelihoods (classes × combinations) of every combination of values, `chunk` at a time.

    `rules` holds the rule along each discrete variable. The variables are independent within a class.
    """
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
    """Return the log-likelihood of every value of one discrete variable, as classes × values."""
    first, last = rule.value_range
    return rule.log_likelihoods(np.arange(first, last + 1))


def over_outcomes(log_priors: Floats, policy: Policy, rules: Sequence[AxisRule], progress: Progress) -> Floats:
    """Return the joint probability of each class (rows) and action (columns), when every variable is discrete."""
    confusion = np.zeros(policy.losses.matrix.shape)
    for logs in combinations(rules, _CHUNK, progress):
        actions = policy.choose(bayes_update(log_priors[:, None], logs))
        confusion += policy.tally(actions, np.exp(log_priors[:, None] + logs))
    return confusion


def over_lines(line: DensityRule, rules: Sequence[AxisRule], progress: Progress) -> Floats:
    """Return the joint probability of each class (rows) and action (columns), for one number and discrete variables.

    The thresholds along `line` are solved afresh for each combination of the discrete variables in `rules`.
    """
    chunks = combinations(rules, max(_POINTS_AT_ONCE // len(line.scan), 1), progress)
    return np.sum([_confusion_of_lines(line, line.log_priors[:, None] + logs) for logs in chunks], axis=0)


def _confusion_of_lines(line: DensityRule, log_weights: Floats) -> Floats:
    """Return the confusion summed over copies of the line, each with a column of `log_weights` as its log priors."""
    segments = boundaries.find_segments(
        lambda lines, x: bayes_update(log_weights[:, lines], line.log_likelihoods(x)),
        line.policy,
        np.tile(line.scan, (log_weights.shape[1], 1)),
        line.is_discrete,
    )
    masses = np.array([density.mass(segments.low, segments.high) for density in line.densities])
    return line.policy.tally(segments.action, np.exp(log_weights[:, segments.line]) * masses)
