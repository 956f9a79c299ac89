"""Says where an operand needs brackets. Python and SQL agree on that."""

from bayesdec_gui.model.formulas import Operation, Tree

_COMPARISONS = ("<", "<=", ">", ">=", "=", "missing")
_LEVELS = (("if", "cases"), ("or",), ("and",), ("not",), _COMPARISONS, ("+", "-"), ("*", "/"), ("negate",))
_BINDING = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}


def needs_brackets(parent: Operation, position: int) -> bool:
    """Return whether one of an operation's operands must be bracketed, so that it is worked out first."""
    operand: Tree = parent.operands[position]
    if parent.operator not in _BINDING:  # a function has brackets of its own
        return False
    if not isinstance(operand, Operation):  # in SQL, two minus signs in a row start a comment
        return parent.operator == "negate" and isinstance(operand, float)
    if parent.operator == "not":  # MySQL can be set to bind it tightly
        return True
    outer, inner = _BINDING[parent.operator], _BINDING.get(operand.operator, len(_LEVELS))
    is_left_operand = position == 0 and len(parent.operands) == 2
    return inner < outer or (inner == outer and not is_left_operand)
