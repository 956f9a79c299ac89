"""Places a cut in the gap between two scores."""

import numpy as np

from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.numerals import shortest_rounding

_LARGEST_SCORE = 1e99  # a score beyond this stands for infinity


def cuts_in_gaps(below: Floats, above: Floats, round_cuts: bool = True) -> list[float]:
    """Return a cut near the middle of each gap between two scores: over `below`, and at most `above`."""
    # An infinite score is held at 1e100, and half of that would be no place for a cut. So a gap's infinite end is
    # moved close to its other end.
    is_above_infinite = above > _LARGEST_SCORE
    near_above = np.where(is_above_infinite, 0, above) - 1
    below = np.where(below < -_LARGEST_SCORE, near_above, below).clip(min=below)
    above = np.where(is_above_infinite, below + np.maximum(1, np.abs(below)), above).clip(max=above)
    middles = np.maximum((below + above) / 2, np.nextafter(below, np.inf)).tolist()
    return list(map(_rounded_cut, below.tolist(), middles, above.tolist()) if round_cuts else middles)


def _rounded_cut(below: float, middle: float, above: float) -> float:
    """Return a number with few digits in the middle half of a gap, so that the cut as printed is the true cut."""
    tolerance = (above - below) / 4
    if abs(middle) <= tolerance:
        return 0.0
    return shortest_rounding(middle, lambda cut: abs(cut - middle) <= tolerance and below < cut <= above)
