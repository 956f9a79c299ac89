"""The log-likelihoods of all normal variables as one polynomial, which a single matrix product evaluates."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np

from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.features import Columns, Distribution, Feature
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.util.arrays import Floats, product

# The terms of an expanded square cancel each other. Terms below this size keep the rounding error under about 1e-11.
_MAX_TERM_SIZE = 2e4
# The number of products grows as the square of a block's variables, and a chunk of them must fit in memory.
_MAX_BLOCK_VARIABLES = 24


class _Block(NamedTuple):
    """Holds one feature's log-likelihood in each class as a quadratic in its observed variables.

    The terms are the variables' offsets from `centre`, and then the product of offsets i and j for each i ≤ j.
    """

    names: list[str]
    centre: Floats
    constants: Floats
    """The constant term of each class."""
    coefficients: Floats
    """The coefficients, as classes × terms."""


def _block(feature: Feature, observed: Collection[str]) -> _Block | None:
    """Expand a feature's normal log densities, −½ (x − μ)ᵀ Σ⁻¹ (x − μ) − ½ log det Σ, into a quadratic.

    Return None if the feature is not one normal in every class, has none or too many of its variables observed, or
    would lose too many digits when expanded.
    """
    names = [each.name for each in feature.variables if each.name in observed]
    if not 0 < len(names) <= _MAX_BLOCK_VARIABLES:
        return None
    if isinstance(feature, Distribution) and all(isinstance(each, Normal) for each in feature.per_class):
        normals = [each for each in feature.per_class if isinstance(each, Normal)]
        means = np.array([[each.mean] for each in normals])
        covariances = np.array([[[each.sd**2]] for each in normals])
    elif isinstance(feature, Gaussian) and not any(model.components for model in feature.per_class):
        marginals = [marginal for (marginal,) in feature.conditionals(names, {})]
        means = np.array([each.mean for each in marginals])
        covariances = np.array([each.covariance for each in marginals])
    else:
        return None

    # In the subscripts, k is a class, and i and j are variables.
    centre = means.mean(axis=0)
    offsets = means - centre
    sds = np.sqrt(np.einsum("kii->ki", covariances))
    sd_products = sds[:, :, None] * sds[:, None, :]
    correlations = covariances / sd_products  # inverted in place of the covariances, so that units cost no digits
    precisions = np.linalg.inv(correlations) / sd_products

    extent = (np.abs(offsets) + 3 * sds).max(axis=0)  # how far from the centre a plausible case can lie
    term_size = np.einsum("i,kij,j->k", extent, np.abs(precisions), extent).max()
    if not term_size < _MAX_TERM_SIZE:  # negated so as to catch NaN too
        return None

    linear = np.einsum("kij,kj->ki", precisions, offsets)
    i, j = np.triu_indices(len(names))
    quadratic = precisions[:, i, j] * np.where(i == j, -0.5, -1.0)  # each pair i < j stands for j, i too
    half_log_determinants = np.linalg.slogdet(correlations)[1] / 2 + np.log(sds).sum(axis=1)
    constants = -(linear * offsets).sum(axis=1) / 2 - (half_log_determinants - half_log_determinants.min())
    return _Block(names, centre, constants, np.hstack([linear, quadratic]))


class Polynomial(NamedTuple):
    """Computes log P(C) + log p(x|C) for the normal features of many cases at once.

    The values are right up to a term that the classes share, and are NaN for a case that lacks a value.
    """

    blocks: list[_Block]
    coefficients: Floats
    """The coefficients as classes × terms: each block's terms in turn, and last the constant."""

    @classmethod
    def of(
        cls, features: Sequence[Feature], observed: Collection[str], log_priors: Floats
    ) -> tuple[Self, list[Feature]]:
        """Return the polynomial in the `observed` variables, and the features that it cannot include."""
        with np.errstate(all="ignore"):
            per_feature = [_block(feature, observed) for feature in features]
        blocks = [block for block in per_feature if block is not None]
        left_out = [feature for feature, block in zip(features, per_feature, strict=True) if block is None]
        constants = log_priors + sum(block.constants for block in blocks)
        coefficients = np.column_stack([*(block.coefficients for block in blocks), constants])
        return cls(blocks, coefficients), left_out

    def __call__(self, columns: Columns, cases: int) -> Floats:
        """Return the polynomial's values as classes × cases, for columns that each hold `cases` values."""
        terms = np.empty((self.coefficients.shape[1], cases))
        row = 0
        for block in self.blocks:
            x = terms[row : row + len(block.names)]
            row += len(x)
            for name, centre, offsets in zip(block.names, block.centre, x, strict=True):
                np.subtract(columns[name], centre, out=offsets)
            for i in range(len(x)):
                end = row + len(x) - i
                np.multiply(x[i], x[i:], out=terms[row:end])
                row = end
        terms[-1] = 1.0
        return product(self.coefficients, terms, least_width=64)  # any fewer cases, and each call's cost dominates
