"""Lays out lines of working for a web page and for LaTeX, aligned on their equals signs."""

from collections.abc import Sequence

from bayesdec_gui.display.notation.alphabets import cyrillic_definitions
from bayesdec_gui.display.notation.breaking import (
    INDENT,
    Run,
    Sides,
    broken,
    equals_column,
    grouped,
    sides_of,
    width_of,
)
from bayesdec_gui.display.notation.latex import LATEX, latex
from bayesdec_gui.display.notation.mathml import MATHML
from bayesdec_gui.display.notation.printing import Level
from bayesdec_gui.display.notation.tree import Equation

_LATEX_WIDTH = 33  # ems, a little under that of LaTeX's plain article
_PAGE_WIDTH = 40
# The styles are in the tags, because a notebook or a quiz takes no style sheet. Without a font that is made for
# mathematics, a browser cannot stretch a bracket.
_FONTS = "'STIX Two Math','Cambria Math','Latin Modern Math','Noto Sans Math','DejaVu Math TeX Gyre',math"
_WRAPPING = "display:flex;flex-wrap:wrap;align-items:baseline;row-gap:0.4em"


def working_html(equations: Sequence[Equation]) -> str:
    """Return equations as MathML, in boxes that a browser wraps at the loosest signs first."""
    sides = [sides_of(each, MATHML) for each in equations]
    column = equals_column(sides, _PAGE_WIDTH)
    rows = []
    for left, right in sides:
        # If the right side's widest run has no room beside the left side, it all moves to the line below.
        left_style = f"{_WRAPPING};justify-content:end;min-width:min({column + 0.5:.1f}em,45%)"
        rows.append(
            f'<div style="{_WRAPPING};margin:0.45em 0;break-inside:avoid"><span style="{left_style}">{_boxes(left)}'
            f'</span><span style="{_WRAPPING};flex:1">{_boxes(right)}</span></div>'
        )
    style = f"container-type:inline-size;overflow:auto hidden;font-size:1.1em;font-family:{_FONTS}"
    return f'<div class="working" style="{style}">{"".join(rows)}</div>'


def _boxes(runs: Sequence[Run]) -> str:
    if len(runs) > 1:
        parts = grouped(runs)
        return "".join(
            _boxes(each) if len(each) == 1 else f'<span style="{_WRAPPING}">{_boxes(each)}</span>' for each in parts
        )
    if not runs:
        return ""
    # A wide run shrinks to fit, but only while it can be read. After that the working scrolls.
    size = f";font-size:clamp(11px,{88 / runs[0].width:.2f}cqw,1em)" if runs[0].width > 8 else ""
    return f'<math displaystyle="true" style="font-family:inherit{size}">{runs[0].text}</math>'


def line_latex(equation: Equation) -> str:
    """Return one equation as a displayed formula, after the definitions of any Cyrillic letters in it."""
    source = f"{latex(equation.left)} = {latex(equation.right)}".lstrip()
    return rf"{cyrillic_definitions(source)}\[ {source} \]"


def working_latex(equations: Sequence[Equation]) -> str:
    """Return equations as an align* environment that fits an article's page. A very wide run needs graphicx."""
    sides = [sides_of(each, LATEX) for each in equations]
    column = equals_column(sides, _LATEX_WIDTH)
    lines = []
    for left, right in sides:
        if width_of(left) > column:
            left, right = [], [*left, *right]
        for i, (_, runs, scale) in enumerate(broken(Sides([], right), 0, _LATEX_WIDTH - column)):
            text = "".join(run.text for run in runs).strip()
            if scale < 1:
                share = (_LATEX_WIDTH - column - INDENT) / _LATEX_WIDTH
                text = rf"\resizebox{{{share:.2f}\linewidth}}{{!}}{{$\displaystyle {text}$}}"
            indent = r"\quad " if i and runs[0].level != Level.RELATION else ""
            lines.append(f"  {''.join(run.text for run in left) if i == 0 else ''} &{indent}{text}")
    return "\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}"
