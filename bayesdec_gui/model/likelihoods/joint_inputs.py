"""How a logistic model's inputs vary together, which says what a missing one is likely to be, given the rest."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import msgspec
import numpy as np

from bayesdec_gui.model.expressions import any_of, build, dot, operation, total
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import checks
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.util.remembering import remembered

MOST_FACTORS = 8
LEAST_OWN_SHARE = 1e-6
"""The least share of a term's variance that the factors may leave unexplained."""


class Completion(NamedTuple):
    """Holds what is known of some cases' terms, given those that were observed."""

    terms: Floats
    """Each term's own value, or else its mean given the others, as terms × cases."""
    factor_covariances: Floats
    """Cases × factors × factors."""


class JointInputs(msgspec.Struct, frozen=True, forbid_unknown_fields=True, cache_hash=True):
    """Holds the mean and the covariance of a model's terms, with the correlations in the form of a few factors.

    The correlation of two terms is the dot product of their loadings. Conditioning on any set of terms then takes one
    matrix of factors × factors, which is small enough for SQL to invert in each row however many inputs there are.
    """

    mean: Row
    sd: Row
    loadings: Matrix
    """Terms × factors."""

    def check(self, terms: Sequence[str]) -> None:
        """Raise ScenarioError unless this is a valid distribution of these terms."""
        for name in self.__struct_fields__:
            checks.check_count(getattr(self, name), terms, f"{name} of the logistic model's inputs", "slope")
        if len(sizes := set(map(len, self.loadings))) > 1 or max(sizes) > MOST_FACTORS:
            raise ScenarioError(f"each row of the inputs' loadings needs the same length, of at most {MOST_FACTORS}")
        for term, mean, sd, row in zip(terms, self.mean, self.sd, self.loadings, strict=True):
            checks.REAL.check(mean, f"the mean of “{term}”")
            checks.POSITIVE.check(sd, f"the sd of “{term}”")
            if not sum(each * each for each in row) <= 1 - LEAST_OWN_SHARE:
                raise ScenarioError(f"the squares of the loadings of “{term}” must add up to less than 1")

    def completed(self, terms: Floats, is_indicator: Bools) -> Completion:
        """Fill the gaps, which are NaN, in an array of terms × cases. An indicator stays between 0 and 1."""
        mean, sd, loadings, own_shares = _arrays(self)
        is_seen, factors = ~np.isnan(terms), loadings.shape[1]
        precisions = is_seen.T / own_shares
        products = (loadings[:, :, None] * loadings[:, None, :]).reshape(len(mean), factors**2)
        covariances = np.linalg.inv(np.eye(factors) + (precisions @ products).reshape(terms.shape[1], factors, factors))
        pulls = (precisions * np.where(is_seen.T, (terms.T - mean) / sd, 0.0)) @ loadings
        expected = (mean + sd * (np.einsum("cij,cj->ci", covariances, pulls) @ loadings.T)).T
        expected[is_indicator] = expected[is_indicator].clip(0, 1)
        return Completion(np.where(is_seen, terms, expected), np.asarray(covariances, float))

    def variances(self, slopes: Floats, is_missing: Bools, factor_covariances: Floats) -> Floats:
        """Return the variance that the gaps leave in the difference of each two rows of `slopes` times the terms.

        `is_missing` is terms × cases, and the result is rows × rows × cases.
        """
        _, sd, loadings, own_shares = _arrays(self)
        effects = slopes * sd * is_missing.T[:, None, :]  # cases × rows × terms
        shared = effects @ loadings
        covariances = shared @ factor_covariances @ shared.mT + (effects * own_shares) @ effects.mT
        own = np.diagonal(covariances, axis1=1, axis2=2)
        return np.maximum(own[:, :, None] + own[:, None, :] - 2 * covariances, 0).transpose(1, 2, 0)

    def expression(
        self, program: Program, terms: Sequence[Tree], gaps: Sequence[Tree], is_indicator: Bools, slopes: Floats
    ) -> tuple[list[Tree], dict[tuple[int, int], Tree]]:
        """Return the trees of the `completed` terms, and of the `variances` for each pair of rows of `slopes`.

        `gaps` holds the condition that each term is missing.
        """
        mean, sd, loadings, own_shares = _arrays(self)
        factors = range(loadings.shape[1])
        absent = [program.let("absent", operation("if", gap, 1.0, 0.0)) for gap in gaps]
        gap_count = gap_flag(program, gaps)

        def let(name: str, tree: Tree) -> Tree:
            """Name a value that only a case with a gap needs, and so spare the others the work."""
            is_constant = isinstance(tree, float)
            return tree if is_constant else program.let(name, build("x if n > 0 else 0", x=tree, n=gap_count))

        present = [operation("-", 1.0, each) for each in absent]
        scores = [
            program.let("score", build("0 if gap else (x - mean) / sd", gap=gap, x=x, mean=centre, sd=spread))
            for gap, x, centre, spread in zip(gaps, terms, mean, sd, strict=True)
        ]
        weighted = loadings.T / own_shares
        matrix = {
            (i, j): let("precision", total([float(i == j), dot((weighted[i] * loadings[:, j]).tolist(), present)]))
            for i in factors
            for j in factors[i:]
        }
        for pivot in factors:  # sweeping on every pivot leaves minus the inverse
            matrix = {cell: let("swept", _swept(matrix, *cell, pivot)) for cell in matrix}

        def solved(name: str, vector: Sequence[Tree]) -> list[Tree]:
            rows = ([matrix[min(i, j), max(i, j)] for j in factors] for i in factors)
            return [let(name, operation("negate", dot(vector, row))) for row in rows]

        factor_means = solved("factor", [let("pull", dot(row.tolist(), scores)) for row in weighted])
        filled = []
        for j, (gap, x) in enumerate(zip(gaps, terms, strict=True)):
            expected = total([float(mean[j]), dot((sd[j] * loadings[j]).tolist(), factor_means)])
            expected = build("min(max(x, 0), 1)", x=expected) if is_indicator[j] else expected
            filled.append(program.let("term", operation("if", gap, expected, x)))
        effects = slopes * sd
        shared = [[let("effect", dot((row * each).tolist(), absent)) for each in loadings.T] for row in effects]
        spread = [solved("spread", each) for each in shared]
        variances = {}
        for a, b in combinations(range(len(slopes)), 2):
            left, right = ([operation("-", each[a][i], each[b][i]) for i in factors] for each in (shared, spread))
            own = dot(((effects[a] - effects[b]) ** 2 * own_shares).tolist(), absent)
            variances[a, b] = let("variance", build("max(x + own, 0)", x=dot(left, right), own=own))
        return filled, variances


def gap_flag(program: Program, gaps: Sequence[Tree]) -> Tree:
    """Name the value that is 1 if any of these conditions of a missing term holds, and otherwise 0."""
    return program.let("gaps", operation("if", any_of(dict.fromkeys(gaps)), 1.0, 0.0))


def _swept(matrix: dict[tuple[int, int], Tree], i: int, j: int, pivot: int) -> Tree:
    """Return one entry of a symmetric matrix, given by its upper half, after a step of Gauss–Jordan elimination."""
    left, right = (matrix[min(each, pivot), max(each, pivot)] for each in (i, j))
    template = "-1 / p" if i == j == pivot else "x / p" if pivot in (i, j) else "x - left * right / p"
    return build(template, x=matrix[i, j], p=matrix[pivot, pivot], left=left, right=right)


@remembered(16)
def _arrays(inputs: JointInputs) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the means, the sds, the loadings, and the share of each term's variance that is its own."""
    loadings = np.array(inputs.loadings, float)
    return np.array(inputs.mean), np.array(inputs.sd), loadings, 1 - (loadings**2).sum(axis=1)
