"""The log-likelihoods of all normal variables as one polynomial, which a single matrix product evaluates."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np

from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.model.likelihoods.features import Columns, Distribution, Feature
from bayesdec_gui.core.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.core.util.arrays import Floats

_LARGEST_TERMS = 2e4  # multiplied out, a square cancels; this keeps the loss under about 1e-11
_MOST_CORRELATED = 24  # the products grow as its square, and a chunk of them must fit in memory
_ONE_THREAD = 2**18  # multiplications; BLAS shares out more, and then crawls on a busy machine


class _Block(NamedTuple):
    """Variables that are correlated. Its terms are their offsets from `centre`, then each product of two."""

    names: list[str]
    centre: Floats
    constants: Floats
    coefficients: Floats


def _block(feature: Feature, observed: Collection[str]) -> _Block | None:
    names = [each.name for each in feature.variables if each.name in observed]
    if not 0 < len(names) <= _MOST_CORRELATED:
        return None
    if isinstance(feature, Distribution) and all(isinstance(each, Normal) for each in feature.per_class):
        normals = [each for each in feature.per_class if isinstance(each, Normal)]
        means, covariances = np.array([[each.mean] for each in normals]), np.array([[[each.sd**2]] for each in normals])
    elif isinstance(feature, Gaussian) and not any(model.components for model in feature.per_class):
        marginals = [marginal for (marginal,) in feature.given(names, {})]
        means = np.array([each.mean for each in marginals])
        covariances = np.array([each.covariance for each in marginals])
    else:
        return None
    sds, centre = np.sqrt(np.einsum("kii->ki", covariances)), means.mean(axis=0)
    units, offsets = sds[:, :, None] * sds[:, None, :], means - centre
    precisions, reach = np.linalg.inv(covariances / units) / units, (np.abs(offsets) + 3 * sds).max(axis=0)
    if not np.einsum("i,kij,j->k", reach, np.abs(precisions), reach).max() < _LARGEST_TERMS:
        return None
    linear, (i, j) = np.einsum("kij,kj->ki", precisions, offsets), np.triu_indices(len(names))
    volumes = np.linalg.slogdet(covariances / units)[1] / 2 + np.log(sds).sum(axis=1)
    constants = -(linear * offsets).sum(axis=1) / 2 - (volumes - volumes.min())
    return _Block(names, centre, constants, np.hstack([linear, precisions[:, i, j] * np.where(i == j, -0.5, -1.0)]))


class Polynomial(NamedTuple):
    """Right up to a term that the classes share, and NaN for a case that lacks a value."""

    blocks: list[_Block]
    coefficients: Floats

    @classmethod
    def of(cls, features: Sequence[Feature], observed: Collection[str], added: Floats) -> tuple[Self, list[Feature]]:
        """With `added` for each class; and the features that it leaves out."""
        with np.errstate(all="ignore"):
            found = [_block(feature, observed) for feature in features]
        blocks = [block for block in found if block is not None]
        constants = added + sum(block.constants for block in blocks)
        coefficients = np.column_stack([*(block.coefficients for block in blocks), constants])
        return cls(blocks, coefficients), [each for each, block in zip(features, found, strict=True) if block is None]

    def __call__(self, columns: Columns, cases: int) -> Floats:
        terms, row = np.empty((self.coefficients.shape[1], cases)), 0
        for block in self.blocks:
            x, row = terms[row : row + len(block.names)], row + len(block.names)
            for name, centre, offsets in zip(block.names, block.centre, x, strict=True):
                np.subtract(columns[name], centre, out=offsets)
            for i in range(len(x)):
                np.multiply(x[i], x[i:], out=terms[row : (row := row + len(x) - i)])
        terms[-1] = 1.0
        values, step = np.empty((len(self.coefficients), cases)), max(_ONE_THREAD // self.coefficients.size, 64)
        for start in range(0, cases, step):
            np.matmul(self.coefficients, terms[:, start : start + step], out=values[:, start : start + step])
        return values
