"""Recognises the losses under which choosing an action takes no product with them, such as zero-one losses."""

import numpy as np

from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import Floats

_LARGEST_OFFSET = 1e3  # times a stake; a greater least loss makes risks tie over a band


def stakes_of(policy: Policy) -> Floats | None:
    """Return what a wrong action costs each class, if the k-th action is right for class k and the rest cost it alike.

    The action of least risk is then that of the class with the greatest posterior × stake. Otherwise return None.
    """
    regret, stakes = policy.regret, policy.regret.max(axis=1)
    if not policy.follows_risks or policy.has_prices_by_case or len(regret) != regret.shape[1]:
        return None
    is_clear = np.abs(policy.priced_losses.min(axis=1)).max() < _LARGEST_OFFSET * stakes.min()
    return stakes if is_clear and (regret == stakes[:, None] - np.diag(stakes)).all() else None
