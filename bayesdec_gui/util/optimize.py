"""Numerical searches that several fits share. SciPy's optimisers are slow to import, so they load on first use."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress, ignore_progress

_MOST_HALVINGS = 100
_MOST_DOUBLINGS = 200


class Quadratic(NamedTuple):
    """Holds a function's value at a point, with its first and second derivatives there."""

    value: float
    gradient: Floats
    hessian: Floats


class Minimum(NamedTuple):
    """Holds where a search ended, the function's value there, and how many steps it took."""

    x: Floats
    value: float
    steps: int


def minimize_by_newton(
    function: Callable[[Floats], Quadratic],
    start: Floats,
    is_last_step: Callable[[Floats, Floats, Quadratic], bool],
    most_steps: int,
    progress: Progress = ignore_progress,
) -> Minimum:
    """Minimise a convex function by Newton's method, halving any step that would make it rise.

    Parameters
    ----------
    function : callable
        Gives the value, the gradient and the Hessian at a point. A weighted fit puts its weights into these.
    start : ndarray
        The point to start from.
    is_last_step : callable
        Takes the present point, the full step from it, and `function`'s result there. It says whether to stop after
        that step.
    most_steps : int
        The search stops after this many steps even if it has not converged.
    progress : callable
        Is told a rough share of the work that is done.
    """
    x, here = start, function(start)
    for steps in range(1, most_steps + 1):
        progress(1 - 0.8**steps)  # the number of steps is unknown, so each counts as a fifth of what is left
        # Scaling the Hessian to a unit diagonal keeps parameters of very different sizes from hiding each other.
        unit = np.sqrt(np.abs(np.diagonal(here.hessian))) + 1e-150
        step = -np.linalg.lstsq(here.hessian / np.outer(unit, unit), here.gradient / unit, rcond=1e-15)[0] / unit
        is_last = is_last_step(x, step, here)
        for _ in range(_MOST_HALVINGS):
            there = function(x + step)
            if there.value <= here.value + 1e-12 * abs(here.value):
                x, here = x + step, there
                break
            step /= 2
        if is_last:
            break
    return Minimum(x, here.value, steps)


def minimize_by_simplex(function: Callable[[Floats], float], start: Sequence[float]) -> Floats:
    """Return the point near `start` at which a function is least, by Nelder and Mead's method.

    The function need not be smooth, and may be infinite where its arguments are not allowed.
    """
    from scipy.optimize import fmin

    with np.errstate(invalid="ignore"):  # SciPy subtracts one infinite value from another
        return fmin(function, start, xtol=1e-9, ftol=1e-11, maxiter=3000, maxfun=3000, disp=False)


def minimize_between(function: Callable[[float], float], low: float, high: float) -> float:
    """Return the number between `low` and `high` at which a function with a single dip is least."""
    from scipy.optimize import minimize_scalar

    return float(minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-10}).x)


def positive_root(rising: Callable[[float], float]) -> float:
    """Return the positive number at which a rising function crosses 0, or infinity if it stays below 0."""
    from scipy.optimize import brentq

    low = high = 1.0
    for _ in range(_MOST_DOUBLINGS):
        if rising(low) > 0:
            low, high = low / 2, low
        elif rising(high) < 0:
            low, high = high, high * 2
        else:
            return float(brentq(rising, low, high, xtol=1e-300, rtol=1e-15))
    return math.inf
