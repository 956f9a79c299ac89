"""Solves vertical lines in closed form, when each class is one normal and the rule picks the greatest stake.

Along such a line each class's log density is a parabola, and the regions are the pieces of their upper envelope.
"""

from typing import NamedTuple, Self

import numpy as np

from bayesdec_gui.evaluation.performance.stakes import stakes_of
from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.rules.boundaries import Segments
from bayesdec_gui.rules.rule_2d import Rule2D
from bayesdec_gui.util.arrays import Floats, Ints

_REACH = 9.0  # in standard deviations; under 1e-18 of a class lies beyond
_SLIVER = 1e-9  # of a standard deviation; a narrower region is put down to rounding


class Envelope(NamedTuple):
    """Holds each possible class's own action, the log of its weight, and the parameters of its `Term`."""

    actions: Ints
    log_weights: Floats
    x_mean: Floats
    x_sd: Floats
    y_mean: Floats
    y_sd: Floats
    shear: Floats

    @classmethod
    def of(cls, plane: Rule2D) -> Self | None:
        """Return the envelope of a plane, or None if its rule has another form or two classes may tie everywhere."""
        rows = [
            (term.x_density.mean, term.x_density.sd, term.y_density.mean, term.y_density.sd, term.shear)
            for term, *others in plane.terms
            if not others and isinstance(term.x_density, Normal) and isinstance(term.y_density, Normal)
        ]
        stakes = stakes_of(plane.policy)
        if stakes is None or plane.policy.confidence_level is not None or len(set(rows)) < len(plane.terms):
            return None
        actions = np.flatnonzero(plane.log_priors > -np.inf)
        x_mean, x_sd, y_mean, y_sd, shear = np.array(rows)[actions].T
        log_weights = (plane.log_priors + np.log(stakes))[actions] - np.log(x_sd) - np.log(y_sd)
        return cls(actions, log_weights, x_mean, x_sd, y_mean, y_sd, shear)

    def segments(self, x: Floats) -> Segments | None:
        """Return the segments on the lines at `x`, or None if rounding keeps them from being traced."""
        with np.errstate(all="ignore"):
            across = x[:, None] - self.x_mean
            peaks, centres = self.log_weights - (across / self.x_sd) ** 2 / 2, self.y_mean + self.shear * across

            def best_at(lines: Ints, y: Floats) -> Ints:
                return (peaks[lines] - ((y[:, None] - centres[lines]) / self.y_sd) ** 2 / 2).argmax(axis=1)

            lines = np.arange(len(x))
            y, end = (centres - _REACH * self.y_sd).min(axis=1), (centres + _REACH * self.y_sd).max(axis=1)
            best, found = best_at(lines, y), []
            for step in range(4 * len(self.actions)):  # n parabolas make at most 2n − 1 pieces
                crossings = self._overtakings(peaks[lines], centres[lines], best, y)
                following, high = crossings.argmin(axis=1), crossings.min(axis=1)
                goes_on, top = high < end[lines], np.minimum(high, end[lines])
                if ((best_at(lines, (y + top) / 2) != best) & (top - y > _SLIVER * self.y_sd[best])).any():
                    return None
                low = y if step else np.full(len(y), -np.inf)
                found.append((lines, low, np.where(goes_on, high, np.inf), self.actions[best]))
                lines, y, best = lines[goes_on], high[goes_on], following[goes_on]
                if not len(lines):
                    columns = [np.concatenate(each) for each in zip(*found, strict=True)]
                    order = np.argsort(columns[0], kind="stable")
                    return Segments._make(each[order] for each in columns)
        return None

    def _overtakings(self, peaks: Floats, centres: Floats, best: Ints, y: Floats) -> Floats:
        """Return where each class next rises above the one that is best at y, or ∞, as lines × classes."""
        own, sd = (np.arange(len(best)), best), self.y_sd[best, None]
        origin, ratios = centres[own][:, None], (sd / self.y_sd) ** 2
        offsets = (centres - origin) / sd
        # A rival's lead is a u² + b u + c, at u standard deviations of the best class from its centre.
        a, b = (1 - ratios) / 2, ratios * offsets
        c = peaks - peaks[own][:, None] - b * offsets / 2
        root = np.sqrt(b * b - 4 * a * c)
        q = -(b + np.where(b < 0, -root, root)) / 2  # this form of the roots loses no digits
        rise, fall = np.where(b < 0, q / a, c / q), np.where(b < 0, c / q, q / a)
        is_ahead = (root > 0) & ((a >= 0) | (fall > (y[:, None] - origin) / sd + _SLIVER))
        return np.where(is_ahead, np.maximum(origin + sd * rise, y[:, None]), np.inf)
