"""Finds whether a scenario's priors disagree with the mix of classes in its rows."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis

_FAR = 1.25  # the ratio of a prior's odds to those of its share of the rows, beyond which the two disagree
_STANDARD_ERRORS = 3.0  # by which they must also be beyond chance


def far_from_mix(analysis: Analysis) -> list[int]:
    """Return the classes whose prior differs from their share of the rows, by much and by more than chance."""
    if analysis.data is None:
        return []
    rows, priors = analysis.data.dataset, np.array(analysis.scenario.priors)
    mix, error = rows.class_shares, np.sqrt(priors * (1 - priors) / rows.independent_sizes.sum())
    higher, lower = mix * (1 - priors), priors * (1 - mix)
    is_far = (np.maximum(higher, lower) > _FAR * np.minimum(higher, lower)) & (
        np.abs(mix - priors) > _STANDARD_ERRORS * error
    )
    return sorted(np.flatnonzero(is_far).tolist(), key=lambda k: min(mix[k], priors[k]))
