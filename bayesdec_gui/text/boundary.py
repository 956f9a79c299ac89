"""Describes the boundary between two Gaussian classes, in words and as an equation."""

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.gaussian_pair import Boundary, GaussianPair
from bayesdec_gui.text.formats import number

_MOST_TERMS = 12


def equation(boundary: Boundary, pair: GaussianPair) -> str:
    """Return the boundary's equation, solved for the last variable that appears in a linear term only.

    If there is no such variable, the equation has the form "… = 0".
    """
    names = [name if name.isidentifier() else f"[{name}]" for name in pair.names]
    coefficients = {"": boundary.constant} | dict(zip(names, boundary.linear, strict=True))
    for i, j in np.argwhere(np.triu(boundary.quadratic)).tolist():
        if i == j:
            coefficients[f"{names[i]}²"] = boundary.quadratic[i, j]
        else:  # the symmetric matrix holds each cross term twice
            coefficients[f"{names[i]}·{names[j]}"] = 2 * boundary.quadratic[i, j]
    digits = min(4 + pair.digits_lost, 16)
    linear_only = np.flatnonzero((boundary.linear != 0) & ~boundary.quadratic.any(axis=0))
    if not len(linear_only):
        return f"{_sum_text(coefficients, 1.0, digits)} = 0"
    subject = names[linear_only[-1]]
    divisor = -coefficients.pop(subject)
    return f"{subject} = {_sum_text(coefficients, divisor, digits)}"


def _sum_text(coefficients: dict[str, float], divisor: float, digits: int) -> str:
    """Write out a sum such as "2 − x + 3·y²", given each term's coefficient before it is divided by `divisor`."""
    text = ""
    for name, coefficient in coefficients.items():
        if not coefficient:
            continue
        value = coefficient / divisor
        size = number(abs(value), digits)
        term = name if size == "1" and name else f"{size}·{name}".rstrip("·")
        if text:
            text += f" − {term}" if value < 0 else f" + {term}"
        else:
            text = f"−{term}" if value < 0 else term
    return text or "0"


def boundary_lines(analysis: Analysis, pair: GaussianPair) -> list[tuple[str, str]]:
    """Return a description and an equation for each boundary between two actions that occurs somewhere."""
    lines, actions = [], analysis.policy.actions
    for cut in analysis.rule.odds_cuts:
        boundary = pair.boundary(cut.log_odds)
        if boundary.kind != "none":
            term_count = np.count_nonzero(boundary.linear) + np.count_nonzero(np.triu(boundary.quadratic))
            text = equation(boundary, pair) if term_count <= _MOST_TERMS else "its equation is in the exported results"
            if text.endswith(" = 0") and text.count("=") == 1 and boundary.quadratic.any():
                text += f"; above 0 is “{actions[cut.above]}”"
            article = "an" if boundary.kind.startswith("e") else "a"
            lines.append(
                (f"Between “{actions[cut.above]}” and “{actions[cut.below]}”, {article} {boundary.kind}", text)
            )
    return lines
