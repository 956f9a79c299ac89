"""Redoes the arithmetic in printed equations, as a student with a calculator would."""

import math
import re

import pytest
from scipy import stats

from bayesdec_gui.display.document import Equations
from bayesdec_gui.display.notation.plain import plain

FUNCTIONS = {"ln": math.log, "exp": math.exp, "sqrt": math.sqrt, "pi": math.pi, "Phi": stats.norm.cdf}
FUNCTIONS["factorial"] = math.factorial


def value_of(text):
    text = text.replace("−", "-").replace("×", "*").replace("²", "**2").replace("2 π", "2*pi").replace("Φ", "Phi")
    text = re.sub(r"(ln|√) ?([\d.]+(e-?\d+)?)", r"\1(\2)", text).replace("√", "sqrt")
    text = re.sub(r"(\d+)!", r"factorial(\1)", re.sub(r"(\d) (ln|exp)", r"\1*\2", text))
    return eval(text, {"__builtins__": {}}, FUNCTIONS)


def check_arithmetic(blocks):
    """Asserts that each line of the form "numbers = result" is right to rounding, and gives how many there were."""
    checked = 0
    for left, right in (row for block in blocks if isinstance(block, Equations) for row in block.rows):
        *working, result = plain(right).split(" = ")
        if working and not re.search(r"[^\d\s.+−×/()²√!πΦ]", re.sub(r"ln|exp|\de", "", working[-1] + result)):
            assert value_of(working[-1]) == pytest.approx(value_of(result), rel=4e-3, abs=2e-3), (left, plain(right))
            checked += 1
    return checked
