"""Reads and writes an uncertain constant as a user types it: "20 to 80", or "gamma(4, 2.5)"."""

import re

from bayesdec_gui.model.formula_text import FUNCTIONS
from bayesdec_gui.model.formulas import typed_number
from bayesdec_gui.model.likelihoods.bounded import Uniform
from bayesdec_gui.model.likelihoods.density import Density, parameters
from bayesdec_gui.model.likelihoods.families import FAMILIES, Mixture
from bayesdec_gui.model.likelihoods.typed.formula import Formula
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import exact_text

_RANGE = re.compile(r"(.+?)\s*(?:\bto\b|–|\.\.\.?)\s*(.+)", re.IGNORECASE)
_FAMILY = re.compile(r"([A-Za-z][A-Za-z_ ]*?)\s*\((.*)\)")


def parse_constant(text: str, decimal_comma: bool = False) -> float | Density:
    """Return the number or the distribution that a text states. Every value in a range is equally likely."""
    if (match := _FAMILY.fullmatch(text.strip())) and match[1].lower() not in FUNCTIONS:
        family = FAMILIES.get(match[1].lower().replace(" ", "_"), Mixture)
        if family in (Mixture, Formula):
            names = ", ".join(each.family_name() for each in FAMILIES.values() if each not in (Mixture, Formula))
            raise ScenarioError(f"“{match[1]}” is not a family; choose from {names}")
        values = re.split(r";|,\s" if decimal_comma else "[;,]", match[2])
        if len(values) != len(parameters(family)):
            raise ScenarioError(f"write it as {family.family_name()}({', '.join(parameters(family))})")
        return family(*(typed_number(each.strip(), decimal_comma) for each in values))
    if match := _RANGE.fullmatch(text.strip()):
        low, high = sorted(typed_number(each, decimal_comma) for each in match.groups())
        return low if low == high else Uniform(low, high)
    return typed_number(text, decimal_comma)


def constant_text(constant: float | Density) -> str:
    """Return a constant as `parse_constant` reads it. A mixture or a formula, which only a file states, is named."""
    if not isinstance(constant, Density):
        return exact_text(constant)
    if isinstance(constant, Uniform):
        return f"{exact_text(constant.low)} to {exact_text(constant.high)}"
    values = ", ".join(exact_text(getattr(constant, name)) for name in parameters(type(constant)))
    return f"{constant.family_name()}({values})" if values else f"a {constant.family_name()}"
