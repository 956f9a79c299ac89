"""Follows a loss that grows exponentially into the far tails, where it overflows and the density underflows.

Their product can still be large there, or have no finite integral, so both are worked out as logarithms.
"""

import functools
import math

import numpy as np

from bayesdec_gui.model.formulas import COMPARISONS, OPERATIONS, Operation, Tree, names_in
from bayesdec_gui.model.learning_setup import TRUTH
from bayesdec_gui.topics.learn.loss.breaks import values_of
from bayesdec_gui.topics.learn.loss.unknowns import Unknown
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.remembering import remembered

_SignedLogs = tuple[Floats, Floats]
"""The logarithms of some values' sizes, and their signs."""
_STRIDES = 16.0 ** np.arange(1, 50)
_LOG_ROUNDING = 1e-12  # the share of a logarithm that may be rounding


@remembered(256)
def has_truth_in_exponent(tree: Tree) -> bool:
    """Return whether a formula has the truth in an exponent."""
    if not isinstance(tree, Operation):
        return False
    is_exponential = tree.operator in ("exp", "^") and TRUTH in names_in(tree.operands[-1])
    return is_exponential or any(map(has_truth_in_exponent, tree.operands))


def _as_logs(values: Floats) -> _SignedLogs:
    return np.log(np.abs(values)), np.sign(values)


def _sum(a: _SignedLogs, b: _SignedLogs, sign_of_b: float) -> _SignedLogs:
    top = np.maximum(a[0], b[0])
    first, second = (sign * np.where(log == top, 1.0, np.exp(log - top)) for log, sign in (a, b))
    log, sign = _as_logs(first + sign_of_b * second)
    return top + log, sign


def _either(condition: Bools, a: _SignedLogs, b: _SignedLogs) -> _SignedLogs:
    return np.where(condition, a[0], b[0]), np.where(condition, a[1], b[1])


def _log_loss(tree: Tree, estimates: Floats, truths: Floats) -> _SignedLogs:
    """Return a loss as logarithms and signs, even where it is too large for a float."""
    if not isinstance(tree, Operation) or not (has_truth_in_exponent(tree) or tree.operator == "exp"):
        return _as_logs(values_of(tree, estimates, truths))
    parts = [_log_loss(each, estimates, truths) for each in tree.operands]
    (log, sign), (last_log, last_sign) = parts[0], parts[-1]
    match tree.operator:
        case "exp":
            return sign * np.exp(log), np.ones_like(sign)
        case "^" | "sqrt":
            power = 0.5 if tree.operator == "sqrt" else values_of(tree.operands[1], estimates, truths)
            return power * log, sign**power
        case "ln":
            return _as_logs(np.where(sign > 0, log, np.nan))
        case "negate" | "abs":
            return log, OPERATIONS[tree.operator](sign)
        case "*" | "/":
            return log + last_log if tree.operator == "*" else log - last_log, sign * last_sign
        case "+" | "-":
            return _sum(parts[0], parts[1], 1.0 if tree.operator == "+" else -1.0)
        case "min" | "max":
            wanted = 1 if tree.operator == "max" else -1
            return functools.reduce(lambda a, b: _either(_sum(a, b, -1)[1] == wanted, a, b), parts)
        case "if":
            return _either(sign != 0, parts[1], parts[2])
        case comparison if comparison in COMPARISONS.values():
            return _as_logs(1.0 * OPERATIONS[comparison](_sum(parts[0], parts[1], -1)[1], 0))
    return _as_logs(1.0 * OPERATIONS[tree.operator](*(s * np.exp(each) for each, s in parts)))


def _log_density(unknown: Unknown, x: Floats) -> Floats:
    """Return the log density, which for a count runs straight from one whole number to the next."""
    if not unknown.counts:
        return unknown.log_density(x)
    whole = np.floor(x)
    below, above = unknown.log_density(whole), unknown.log_density(whole + 1)
    return np.where(np.isfinite(above), below + (x - whole) * (above - below), -np.inf)


def far_terms(loss: Tree, unknown: Unknown, estimates: Floats, truths: Floats, weights: Floats) -> Floats:
    """Return loss × density × weight, as estimates × truths. The caller silences NumPy's warnings."""
    (logs, signs), log_densities = _log_loss(loss, estimates[:, None], truths), _log_density(unknown, truths)
    terms = signs * np.exp(logs + log_densities) * weights
    return np.where(np.isnan(terms), 0.0, terms)


def diverges_towards(end: float, loss: Tree, unknown: Unknown, estimates: Floats) -> Bools:
    """Return whether each estimate's loss has no finite mean on the way to an end of the support.

    It has none if its mass in a stride does not shrink from one stride to the next, as far out as rounding can tell.
    The caller silences NumPy's warnings.
    """
    if math.isinf(end):  # the strides start beyond the estimate, since the loss may only begin to grow there
        distances = (np.abs(estimates - unknown.centre) + unknown.spread)[:, None] * _STRIDES
        truths = unknown.centre + np.copysign(distances, end)
    else:
        distances = abs(unknown.centre - end) / _STRIDES
        distances = distances[distances > 1e4 * np.spacing(abs(end))][None]
        truths = end + np.copysign(distances, unknown.centre - end)
    if distances.shape[1] < 2:
        return np.zeros(len(estimates), bool)
    log_losses, log_densities = _log_loss(loss, estimates[:, None], truths)[0], _log_density(unknown, truths)
    log_masses = log_losses + log_densities + np.log(distances)
    rounding = _LOG_ROUNDING * (np.abs(log_losses) + np.abs(log_densities))[:, 1:]
    rises = np.diff(log_masses)
    is_clear = (np.abs(rises) > rounding) | (rounding < 1e-4)
    farthest_clear = rises.shape[1] - 1 - is_clear[:, ::-1].argmax(axis=1)
    keeps_up = rises[np.arange(len(estimates)), farthest_clear] > -1e-3
    # If no stride is clear, the loss has outgrown even its logarithm, or it cancels the density to the last digit.
    cancels = (log_masses[:, -1] >= -rounding[:, -1]) & (log_masses[:, -1] > -np.inf)
    grows = log_losses[:, -1] >= log_losses[:, -2] + 0.1
    return np.where(is_clear.any(axis=1), keeps_up, cancels) & grows
