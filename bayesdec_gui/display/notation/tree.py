"""Makes the parts of written mathematics, as trees of the same kind as a loss formula.

A float is a number as the user gave it, and a string is a name or other words, which are never read as notation. To
the operators of formulas, notation adds these:

=====================  ================================================================
symbol, numeral        One letter, as in μ, or one unsigned number that is already rounded
hat, bar, subscript    μ̂, x̄ and xᵢ
juxtapose, dot         The products 2 π and w·x
apply                  A function and what is in its brackets, as in P(C)
given, ",", ";"        x | C, and lists
sum, d, ∂              ∑x and the differentials dx and ∂x
±, !, transpose, det   a ± b, x!, xᵀ and the determinant
=====================  ================================================================

A chain of relations, such as a = b = c, is nested to the right. Sums and products are nested to the left.
"""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from bayesdec_gui.display import formats
from bayesdec_gui.model.formulas import Operation, Tree


class Equation(NamedTuple):
    """Holds one line of working, split at the equals sign on which it is aligned with the others."""

    left: Tree | None
    """It is None in a line that continues the one above."""
    right: Tree


def operation(operator: str, *operands: Tree) -> Operation:
    """Apply an operator to its operands."""
    return Operation(operator, operands)


def joined(operator: str, parts: Iterable[Tree]) -> Tree:
    """Put an operator between one or more parts, as in a + b + c."""
    return functools.reduce(functools.partial(operation, operator), parts)


def numeral(text: str) -> Operation:
    """Return a number that is already formatted. Its minus sign is an operator, so that it gets brackets like one."""
    return operation("negate", numeral(text[1:])) if text.startswith("−") else operation("numeral", text)


def rounded(value: float, digits: int = 4) -> Operation:
    """Return a result, to some significant digits."""
    return numeral(formats.number(value, digits))


def rounded_probability(value: float) -> Operation:
    """Return a probability to four digits, or to more where it would otherwise round up to 1."""
    return numeral(formats.probability(value, 4))


def rounded_exp(log_value: float) -> Operation:
    """Return exp(log_value) to four digits, even where that is too small or too large for a float."""
    text = formats.from_log(log_value)
    return operation("exp", rounded(log_value)) if text.startswith("exp") else numeral(text)
