"""The boundary between two Gaussian classes, in words and as an equation."""

from itertools import combinations_with_replacement

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.gaussian_pair import Boundary, GaussianPair
from bayesdec_gui.text.formats import number

_MOST_TERMS = 12


def equation(boundary: Boundary, pair: GaussianPair) -> str:
    """Solved for the last variable that appears in one linear term only, if any does."""
    names = [name if name.isidentifier() else f"[{name}]" for name in pair.names]
    terms = {"": boundary.constant} | dict(zip(names, boundary.linear, strict=True))
    for i, j in combinations_with_replacement(range(len(names)), 2):
        terms[f"{names[i]}²" if i == j else f"{names[i]}·{names[j]}"] = boundary.quadratic[i, j] * (1 + (i != j))
    alone = np.flatnonzero((boundary.linear != 0) & ~boundary.quadratic.any(axis=0))
    subject = names[alone[-1]] if len(alone) else None
    divisor = 1.0 if subject is None else -terms.pop(subject)
    digits, text = min(4 + pair.digits_lost, 16), ""
    for name, value in terms.items():
        if value:
            size = number(abs(value / divisor), digits)
            text += f" {'−' if value / divisor < 0 else '+'} " + (
                name if size == "1" and name else f"{size}·{name}".rstrip("·")
            )
    text = text.removeprefix(" + ") if text.startswith(" + ") else "−" + text[3:] if text else "0"
    return f"{text} = 0" if subject is None else f"{subject} = {text}"


def boundary_lines(analysis: Analysis, pair: GaussianPair) -> list[tuple[str, str]]:
    """For each change of action that occurs somewhere: what it is, and its equation."""
    lines, actions = [], analysis.policy.actions
    for cut in analysis.odds_cuts:
        boundary = pair.boundary(cut.log_odds)
        if boundary.kind != "none":
            terms = np.count_nonzero(boundary.linear) + np.count_nonzero(np.triu(boundary.quadratic))
            text = equation(boundary, pair) if terms <= _MOST_TERMS else "its equation is in the exported results"
            if text.endswith(" = 0") and text.count("=") == 1 and boundary.quadratic.any():
                text += f"; above 0 is “{actions[cut.above]}”"
            article = "an" if boundary.kind.startswith("e") else "a"
            lines.append(
                (f"Between “{actions[cut.above]}” and “{actions[cut.below]}”, {article} {boundary.kind}", text)
            )
    return lines
