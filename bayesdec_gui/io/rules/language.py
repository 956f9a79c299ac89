"""Defines what a language must be able to say for a rule's arithmetic to be written in it.

Every expression is text. Python and SQL agree on + - * / < >, brackets, AND and OR, so those need no method.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.model.likelihoods.gaussian import MultivariateNormal

RULED_OUT = -1e30
"""Stands for the logarithm of 0, since not every database has an infinity."""
LEAST_EXPONENT = -600  # PostgreSQL raises an error where exp() would underflow
_TERMS_IN_A_ROW = 20  # a longer sum is bracketed in parts, since parsers limit how deep an expression is

Branches = Sequence[tuple[str, str]]
"""Pairs of a condition and the value that it leads to, to be tried in order."""


class Language(ABC):
    """Builds a program that works out some named values in turn, and then picks an action."""

    nothing: str
    """The expression for a missing value."""

    @abstractmethod
    def read(self, variable: Variable) -> str:
        """Return the expression for an input: a number, or an outcome's position, past the last if it is new."""

    @abstractmethod
    def let(self, name: str, expression: str) -> str:
        """Give an expression a name, which is numbered to make it unique, and return what refers to it."""

    @abstractmethod
    def give_no_action_if(self, condition: str) -> None:
        """End the program with no action for a case that meets this condition."""

    @abstractmethod
    def number(self, value: float) -> str:
        """Return a finite number as an operand."""

    @abstractmethod
    def call(self, function: str, *arguments: str) -> str:
        """Apply "exp", "log", "lgamma", "abs", "floor", "pow", "min" or "max"."""

    @abstractmethod
    def is_missing(self, value: str) -> str:
        """Return the condition that a value is missing."""

    @abstractmethod
    def equal(self, left: str, right: str) -> str:
        """Return the condition that two numbers are equal."""

    @abstractmethod
    def case(self, branches: Branches, otherwise: str) -> str:
        """Return the value of the first branch whose condition holds. No other branch's value is worked out."""

    def by_step(self, x: str, edges: Sequence[float], values: Sequence[str]) -> str:
        """Return the value for the step that x lies in. An x at one of the rising edges is in the step above."""
        return self.case(
            [(f"{x} < {self.number(edge)}", value) for edge, value in zip(edges, values, strict=False)], values[-1]
        )

    def log_normal_with_gaps(self, values: Sequence[str], normal: MultivariateNormal) -> str | None:
        """Return a normal's log density over whichever values are there, or None if the language has no way to."""
        return None

    def log(self, value: float) -> str:
        """Return the logarithm of a number that is known now, which may be 0."""
        return self.number(math.log(value) if value > 0 else RULED_OUT)

    def exp(self, exponent: str) -> str:
        """Return the exponential, with 0 in place of one that would underflow."""
        return self.case([(f"{exponent} < {self.number(LEAST_EXPONENT)}", self.number(0))], self.call("exp", exponent))

    def sum(self, terms: Sequence[str]) -> str:
        """Return the sum of some terms as an operand."""
        if len(terms) > _TERMS_IN_A_ROW:
            parts = [terms[start : start + _TERMS_IN_A_ROW] for start in range(0, len(terms), _TERMS_IN_A_ROW)]
            return self.sum(list(map(self.sum, parts)))
        return f"({' + '.join(terms)})" if terms else self.number(0)

    def any_of(self, conditions: Sequence[str]) -> str:
        """Return the condition that at least one of these holds."""
        return self._joined("or", conditions)

    def all_of(self, conditions: Sequence[str]) -> str:
        """Return the condition that all of these hold."""
        return self._joined("and", conditions)

    def _joined(self, word: str, conditions: Sequence[str]) -> str:
        if len(conditions) > _TERMS_IN_A_ROW:
            middle = len(conditions) // 2
            return self._joined(word, [self._joined(word, half) for half in (conditions[:middle], conditions[middle:])])
        return conditions[0] if len(conditions) == 1 else f"({f' {word} '.join(conditions)})"

    def log_sum(self, logs: Sequence[str]) -> str:
        """Return the logarithm of the sum of the exponentials."""
        if len(logs) == 1:
            return logs[0]
        logs = [self.let("log_part", each) for each in logs]
        top = self.let("top_part", self.call("max", *logs))
        return f"({top} + {self.call('log', self.sum([self.exp(f'{each} - {top}') for each in logs]))})"
