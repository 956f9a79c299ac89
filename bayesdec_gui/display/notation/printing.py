"""Decides where written mathematics needs brackets, which is the part that the printers share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from typing import ClassVar, NamedTuple

from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.display.notation.tree import numeral, operation
from bayesdec_gui.model.formulas import Operation, Tree
from bayesdec_gui.util.remembering import remembered


class Level(IntEnum):
    """Ranks how tightly something that is written holds together, from the loosest."""

    LIST = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    RELATION = auto()
    SUM = auto()
    NEGATION = auto()
    FRACTION = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class Printed(NamedTuple):
    """Holds a part as it is written, with how tightly it holds together."""

    text: str
    level: Level = Level.ATOM


class _Infix(NamedTuple):
    """Holds an operator's own level, and the least that each operand may have without brackets."""

    level: Level
    left: Level
    right: Level


INFIX = {
    **dict.fromkeys([";", "given", ","], _Infix(Level.LIST, Level.LIST, Level.LIST)),
    "or": _Infix(Level.OR, Level.OR, Level.OR),
    "and": _Infix(Level.AND, Level.AND, Level.AND),
    **dict.fromkeys(["=", "<", "<=", ">", ">=", "≈", "≠"], _Infix(Level.RELATION, Level.SUM, Level.RELATION)),
    "+": _Infix(Level.SUM, Level.SUM, Level.SUM),
    **dict.fromkeys(["-", "±"], _Infix(Level.SUM, Level.SUM, Level.FRACTION)),
    **dict.fromkeys(["*", "juxtapose", "dot"], _Infix(Level.PRODUCT, Level.PRODUCT, Level.PRODUCT)),
}
FUNCTIONS = ("ln", "exp", "sin", "cos", "min", "max")
"""The functions that are written by name."""


class Term(NamedTuple):
    """Holds an operand, the operator before it or "" if it is the first, and the least level that needs no brackets."""

    operator: str
    operand: Tree
    least: Level


def terms_of(tree: Operation) -> list[Term]:
    """Return the operands of a chain of infix operators of one level, such as a + b − c."""
    # A loop goes down the left side, since a sum may have more terms than Python can recurse through.
    level, terms = INFIX[tree.operator].level, []
    while True:
        infix, (first, *others) = INFIX[tree.operator], tree.operands
        terms += [Term(tree.operator, other, infix.right) for other in reversed(others)]
        if not (isinstance(first, Operation) and first.operator in INFIX):
            break
        if not INFIX[first.operator].level == level == infix.left:
            break
        tree = first
    return [Term("", first, infix.left), *reversed(terms)]


class Printer(ABC):
    """Writes a tree with the brackets that its meaning needs. A subclass supplies the spelling."""

    signs: ClassVar[Mapping[str, str]]
    """What is written for each operator that stands between or before its operands, with its spaces."""

    def __init__(self) -> None:
        # A table of risks repeats a few numbers thousands of times.
        self._write_leaf = remembered(4096)(self._write)

    def write(self, tree: Tree) -> Printed:
        """Write a whole tree. Raises ValueError if it has an unknown operator."""
        is_leaf = not isinstance(tree, Operation) or tree.operator in ("numeral", "symbol")
        return self._write_leaf(tree) if is_leaf else self._write(tree)

    def _write(self, tree: Tree) -> Printed:
        if isinstance(tree, str):
            return Printed(self.words(tree))
        if not isinstance(tree, Operation):
            return self.write(numeral(entered_text(float(tree))))
        if tree.operator in INFIX:
            return self._infix(tree)
        match tree:
            case Operation("pi" | "e" as constant, ()):
                return self.write(Operation("symbol", ("π" if constant == "pi" else "e",)))
            case Operation("negate", (operand,)):
                return Printed(self.signs["negate"] + self.operand(operand, Level.FRACTION), Level.NEGATION)
            case Operation("not", (operand,)):
                return Printed(self.signs["not"] + self.operand(operand, Level.SUM), Level.NOT)
            case Operation("d" | "∂" as operator, (operand,)):
                return Printed(self.signs[operator] + self.operand(operand, Level.ATOM), Level.POWER)
            case Operation("!", (operand,)):
                return Printed(self.operand(operand, Level.ATOM) + self.signs["!"], Level.POWER)
            case Operation("sum", (operand,)):
                is_product = self.write(operand).level == Level.PRODUCT
                sign = f"{self.signs['sum'].rstrip()} " if is_product else self.signs["sum"]
                return Printed(
                    sign + self.operand(operand, Level.PRODUCT), Level.PRODUCT if is_product else Level.POWER
                )
            case Operation("∑" | "∏" as operator, (term, *limits)):
                text = self.with_limits(operator, limits) + self.signs[" "] + self.operand(term, Level.FRACTION)
                # A factor after a sum means the same inside it or outside it, but not so after a product.
                return Printed(text, Level.PRODUCT if operator == "∑" else Level.FRACTION)
            case Operation("integral", (integrand, variable, *limits)):
                inside = self.operand(integrand, Level.FRACTION) + self.signs["juxtapose"]
                text = f"{self.with_limits('∫', limits)} {inside}{self.write(operation('d', variable)).text}"
                return Printed(text, Level.PRODUCT)
            case Operation("apply", (function, arguments)):
                return Printed(self.write(function).text + self.bracketed(self.write(arguments).text))
            case Operation("ln", (operand,)) if self._is_one_mark(operand):
                return Printed(self.signs["ln"] + self.signs[" "] + self.write(operand).text, Level.PRODUCT)
            case Operation(function, operands) if function in FUNCTIONS:
                arguments = self.signs[","].join(self.operand(each, Level.OR) for each in operands)
                return Printed(self.signs[function] + self.bracketed(arguments))
        if (printed := self.special(tree)) is None:
            raise ValueError(f"there is no notation for “{tree.operator}” with {len(tree.operands)} operands")
        return printed

    def operand(self, tree: Tree, least: Level) -> str:
        """Write part of a larger expression, in brackets if its level is below `least`."""
        if isinstance(tree, str) and least > Level.LIST:
            return self.name(tree)
        text, level = self.write(tree)
        return text if level >= least else self.bracketed(text)

    def _infix(self, tree: Operation) -> Printed:
        pieces = []
        for operator, operand, least in terms_of(tree):
            text = self.operand(operand, least)
            if operator:
                text = self.signs[operator] + (self.bracketed(text) if self.signs_would_meet(operator, text) else text)
            pieces.append(text)
        return Printed("".join(pieces), INFIX[tree.operator].level)

    def signs_would_meet(self, operator: str, following: str) -> bool:
        """Return whether what follows an operator needs brackets to keep two signs apart, as in a + (−b)."""
        return INFIX[operator].level == Level.SUM and following.startswith(self.signs["negate"])

    def _is_one_mark(self, tree: Tree) -> bool:
        """Return whether a part is a single symbol or a plain number, which needs no brackets after ln."""
        if isinstance(tree, Operation) and tree.operator not in ("symbol", "numeral", "subscript"):
            return False
        return not isinstance(tree, str) and self.write(tree).level == Level.ATOM

    def bracketed(self, text: str) -> str:
        """Put round brackets about something that is already written."""
        return f"({text})"

    def name(self, text: str) -> str:
        """Write a name that stands in arithmetic."""
        return self.words(text)

    @abstractmethod
    def words(self, text: str) -> str:
        """Write a name, or other words."""

    @abstractmethod
    def with_limits(self, sign: str, limits: Sequence[Tree]) -> str:
        """Write ∑, ∏ or ∫ with its lower and upper limits, as far as it has them."""

    @abstractmethod
    def special(self, tree: Operation) -> Printed | None:
        """Write what differs by more than a sign, such as a fraction or a power, or return None if it is unknown."""
