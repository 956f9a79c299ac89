"""Wilson's score interval for proportions, whose numbers of trials need not be whole."""

import numpy as np

from bayesdec_gui.util.arrays import Counts, Floats

Z_95 = 1.959963984540054  # the normal distribution's 97.5% quantile


def wilson_ends(rates: Floats, trials: Floats | Counts | float) -> tuple[Floats, Floats]:
    """Return the lower and the upper ends of Wilson's score intervals for proportions."""
    rates = np.clip(rates, 0, 1)
    centre = rates * trials + Z_95**2 / 2
    half_width = Z_95 * np.sqrt(trials * rates * (1 - rates) + Z_95**2 / 4)
    low, high = ((centre + side * half_width) / (trials + Z_95**2) for side in (-1, 1))
    return np.where(rates > 0, low, 0.0), np.where(rates < 1, high, 1.0)
