"""Bayes' rule, in log space so that nothing underflows."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.util.arrays import NEARLY_INFINITE, Floats, log_sum


class Belief(NamedTuple):
    """Holds what Bayes' rule gives for some cases: their posteriors and their evidence, as logarithms."""

    log_posteriors: Floats
    """log P(C|x), as classes × cases."""
    log_evidence: Floats
    """log p(x) for each case, which is −∞ if the case is impossible."""

    @property
    def posteriors(self) -> Floats:
        """P(C|x), as classes × cases. An impossible case has 0 for every class."""
        return np.exp(self.log_posteriors)


def bayes_update(log_priors: Floats, log_likelihoods: Floats) -> Belief:
    """Apply Bayes' rule to log P(C) and log p(x|C), which must broadcast to classes × cases."""
    # Taking the largest likelihood out first keeps the priors' digits when the likelihoods are minute.
    logs = np.minimum(log_likelihoods, np.where(log_priors > -np.inf, NEARLY_INFINITE, -np.inf))
    largest = logs.max(axis=0)
    possible = largest > -np.inf
    logs -= np.where(possible, largest, 0.0)
    logs += log_priors
    log_total = log_sum(logs)
    logs -= np.where(possible, log_total, 0.0)
    return Belief(logs, largest + log_total)
