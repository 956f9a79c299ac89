"""Describes the boundary between two Gaussian classes, in words and as an equation."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import gaussian_pair
from bayesdec_gui.display.document import Block, Heading, Paragraph
from bayesdec_gui.display.notation.plain import plain
from bayesdec_gui.display.notation.tree import joined, operation, rounded
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.rules.gaussian_pair import Boundary, GaussianPair
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.decide.result import boundaries

_MOST_TERMS = 12
_Term = tuple[float, list[Tree]]
"""A coefficient, and the factors that it multiplies."""


def equation(boundary: Boundary, pair: GaussianPair) -> str:
    """Return the boundary's equation as plain text."""
    return plain(_equation_tree(boundary, pair))


def _subject(boundary: Boundary) -> int | None:
    """Return the position of the last variable that appears in a linear term only, or None if there is none."""
    linear_only = np.flatnonzero((boundary.linear != 0) & ~boundary.quadratic.any(axis=0))
    return int(linear_only[-1]) if len(linear_only) else None


def _equation_tree(boundary: Boundary, pair: GaussianPair) -> Tree:
    """Return the boundary's equation, solved for its subject, or in the form "… = 0" if it has none."""
    names, subject = pair.names, _subject(boundary)
    terms: list[_Term] = [(boundary.constant, [])]
    terms += [(boundary.linear[i], [name]) for i, name in enumerate(names) if i != subject]
    for i, j in np.argwhere(np.triu(boundary.quadratic)).tolist():
        if i == j:
            terms.append((boundary.quadratic[i, j], [operation("^", names[i], 2.0)]))
        else:  # the symmetric matrix holds each cross term twice
            terms.append((2 * boundary.quadratic[i, j], [names[i], names[j]]))
    digits = min(4 + pair.digits_lost, 16)
    if subject is None:
        return operation("=", _sum(terms, 1.0, digits), 0.0)
    return operation("=", names[subject], _sum(terms, -boundary.linear[subject], digits))


def _sum(terms: list[_Term], divisor: float, digits: int) -> Tree:
    """Return a sum such as 2 − x + 3·y², given each term's coefficient before it is divided by `divisor`."""
    total: Tree | None = None
    for coefficient, factors in terms:
        if not coefficient:
            continue
        value = coefficient / divisor
        size = rounded(abs(value), digits)
        term = joined("dot", factors if factors and size == rounded(1) else [size, *factors])
        if total is None:
            total = operation("negate", term) if value < 0 else term
        else:
            total = operation("-" if value < 0 else "+", total, term)
    return 0.0 if total is None else total


def boundary_lines(rule: Rule, pair: GaussianPair) -> list[tuple[str, str]]:
    """Return a description and an equation for each boundary between two actions that occurs somewhere."""
    lines = []
    for below, above, boundary in boundaries(rule, pair):
        term_count = np.count_nonzero(boundary.linear) + np.count_nonzero(np.triu(boundary.quadratic))
        text = equation(boundary, pair) if term_count <= _MOST_TERMS else "its equation is in the exported results"
        if term_count <= _MOST_TERMS and _subject(boundary) is None:
            text += f"; above 0 is “{above}”"
        article = "an" if boundary.kind.startswith("e") else "a"
        lines.append((f"Between “{above}” and “{below}”, {article} {boundary.kind}", text))
    return lines


def boundary_blocks(analysis: Analysis) -> list[Block]:
    """Return the equation of each decision boundary, or nothing unless there are two Gaussian classes."""
    lines = [] if (pair := gaussian_pair(analysis)) is None else boundary_lines(analysis.rule, pair)
    blocks = [block for what, text in lines for block in (Paragraph(f"{what}:", quiet=True), Paragraph(text))]
    return [Heading("The boundary"), *blocks] if blocks else []
