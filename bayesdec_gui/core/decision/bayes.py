"""Bayes' rule, in log space so that nothing underflows."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.util.arrays import Floats, log_sum


class Belief(NamedTuple):
    """Posteriors (classes × cases) and evidence. An impossible case has all posteriors 0."""

    log_posteriors: Floats
    log_evidence: Floats

    @property
    def posteriors(self) -> Floats:
        return np.exp(self.log_posteriors)


def bayes_update(log_priors: Floats, log_likelihoods: Floats) -> Belief:
    """Bayes' rule. The arguments broadcast to classes × cases."""
    # Taking the largest likelihood out first keeps the priors' digits when the likelihoods are minute.
    finite = np.where(log_priors > -np.inf, np.minimum(log_likelihoods, 1e300), -np.inf)
    top = finite.max(axis=0)
    possible = top > -np.inf
    joint = finite - np.where(possible, top, 0.0) + log_priors
    total = log_sum(joint)
    return Belief(joint - np.where(possible, total, 0.0), top + total)
