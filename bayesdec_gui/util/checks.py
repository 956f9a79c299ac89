"""Checks that an input is acceptable, and the error that says why it is not."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

LARGEST = 1e100  # so that squares and products of inputs stay finite
_SUM_TOLERANCE = 0.02  # probabilities typed to two decimals may miss a sum of 1 by this much

SIZE_LIMITS = {
    "classes": 200,
    "actions": 500,
    "features": 1000,
    "outcomes": 1000,
    "variables in one Gaussian": 200,
    "parts of a mixture": 100,
    "mixtures inside one another": 8,
    "characters in a name": 1000,
    "characters in a formula": 1000,
    "limits": 50,
    "megabytes in a scenario file": 200,
    "levels of nesting": 40,
}
"""The most of each thing that an input may hold. A larger input is refused before any work is done on it."""

Row = tuple[float, ...]
Matrix = tuple[Row, ...]


class ScenarioError(ValueError):
    """Reports bad input: a scenario, a file, data or an argument that cannot be used.

    It is a `ValueError`, so code that catches those catches this too.

    Parameters
    ----------
    *args : str
        The message, which names the cause and the place. `str(error)` returns it.

    Examples
    --------
    >>> import bayesdec_gui as bd
    >>> test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
    >>> try:
    ...     bd.Scenario(
    ...         classes=["ill", "well"],
    ...         priors=[0.1, 0.7],
    ...         features=[test],
    ...         actions=["treat", "wait"],
    ...         loss=[[0, 5], [1, 0]],
    ...     )
    ... except bd.ScenarioError as error:
    ...     print(error)
    the priors sum to 0.8, but must sum to 1
    """


@dataclass(frozen=True)
class Domain:
    """Describes the values that a number may take."""

    wording: str
    """The words that follow "must be" in an error message."""
    low: float = -math.inf
    high: float = math.inf
    above_low: bool = False
    """Whether `low` itself is excluded."""
    whole: bool = False
    """Whether only whole numbers are allowed."""

    def check(self, value: float, what: str) -> None:
        """Raise ScenarioError if the value is not allowed, or is too extreme to compute with. `what` names it."""
        inside = self.low <= value <= self.high and math.isfinite(value)
        if not inside or (self.above_low and value == self.low) or (self.whole and value != round(value)):
            raise ScenarioError(f"{what} must be {self.wording}, not {value:.15g}")
        if abs(value) > LARGEST or (self.above_low and value < 1 / LARGEST):
            raise ScenarioError(f"{what} is {value:g}; sizes from 1e-100 to 1e100 can be computed with")

    def surely_holds(self, row: Sequence[float]) -> bool:
        """Return whether a row lies within the bounds as a whole, which spares the slower check of each entry."""
        if self.above_low or self.whole or not row:
            return False
        return max(self.low, -LARGEST) <= min(row) and max(row) <= min(self.high, LARGEST) and math.isfinite(sum(row))

    def check_all(self, row: Sequence[float], what: str) -> None:
        """Check each of some values, which `what` names alike."""
        for value in () if self.surely_holds(row) else row:
            self.check(value, what)


REAL = Domain("a finite number")
POSITIVE = Domain("greater than 0", low=0, above_low=True)
NON_NEGATIVE = Domain("0 or more", low=0)
CASES = Domain("from 0 to 1e12", 0, 1e12)
PROBABILITY = Domain("between 0 and 1", low=0, high=1)
WHOLE = Domain("a whole number", whole=True)


def check_limit(count: float, what: str) -> None:
    """Raise ScenarioError if `count` exceeds the limit that `SIZE_LIMITS` gives under the key `what`."""
    if count > SIZE_LIMITS[what]:
        raise ScenarioError(f"there can be at most {SIZE_LIMITS[what]:,} {what}, not {math.ceil(count):,}")


def check_names(names: Sequence[str], what: str) -> None:
    """Raise ScenarioError unless there are names, and none is blank, too long, unprintable or repeated."""
    if not names:
        raise ScenarioError(f"{what}: at least one is needed")
    for position, name in enumerate(names, start=1):
        check_limit(len(name), "characters in a name")
        if not name.strip():
            raise ScenarioError(f"{what}: name {position} is empty")
        if not name.isprintable() and any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise ScenarioError(f"{what}: the name {name!r} holds a line break or a control character")
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise ScenarioError(f"{what}: the name “{name}” is used twice")


def check_count(items: Sequence[object], names: Sequence[str], what: str, per: str) -> None:
    """Raise ScenarioError unless there is one item for each name. `per` says what is named, such as "class"."""
    if len(items) != len(names):
        raise ScenarioError(f"{what}: expected one per {per}, which makes {len(names)}, but found {len(items)}")


def check_matrix(
    matrix: Matrix, classes: Sequence[str], columns: Sequence[str], what: str, per: str, domain: Domain
) -> None:
    """Raise ScenarioError unless there is a row for each class, with an entry in `domain` for each column.

    For the message, `what` names the matrix, and `per` says what a column stands for, such as "action".
    """
    check_count(matrix, classes, f"rows of {what}", "class")
    for name, row in zip(classes, matrix, strict=True):
        check_count(row, columns, f"entries in row “{name}” of {what}", per)
        if domain.surely_holds(row):
            continue
        for column, value in zip(columns, row, strict=True):
            domain.check(value, f"{what} in row “{name}”, column “{column}”")


def normalized_probabilities(row: Row, what: str, hint: str = "") -> Row:
    """Return the probabilities, rescaled if their sum misses 1 by no more than rounding would explain.

    Raises ScenarioError if one is negative, or if the sum is further off. In that case `hint` ends the message.
    """
    NON_NEGATIVE.check_all(row, f"each of {what}")
    total = math.fsum(row)
    if abs(total - 1) > _SUM_TOLERANCE + 1e-12:
        raise ScenarioError(f"{what} sum to {total:.6g}, but must sum to 1{hint}")
    # Leaving float noise alone keeps 0.7, 0.2, 0.1 as typed, and makes saving and loading exact.
    return row if abs(total - 1) < 1e-14 else tuple(value / total for value in row)
