"""The flow chart of a plan of tests, which runs from left to right."""

from collections.abc import Sequence

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart, Curve, Mark, Note, Point, Tile
from bayesdec_gui.display.charts.standalone import paired
from bayesdec_gui.display.document import ColouredName
from bayesdec_gui.display.formats import percent
from bayesdec_gui.display.rule_words import coloured_actions
from bayesdec_gui.editing.sheets.colours import MUTED
from bayesdec_gui.topics.plans.result import best_plan
from bayesdec_gui.topics.plans.search import Step
from bayesdec_gui.topics.plans.tree import result_text

_TITLE = "The plan of tests"
_MOST_ROWS, _MOST_COLUMNS = 12, 4
_FEWEST_ROWS = 6  # so that a small plan's boxes are not huge
_BOX_WIDTH, _BOX_HEIGHT = 0.33, 0.8  # in columns and rows


def _cut_down(step: Step, least_share: float, levels: int) -> Step:
    """Return a plan without the branches of any step that is too rare or too deep, or that no case takes."""
    if levels == 0 or step.share < least_share:
        return step._replace(branches=())
    taken = (each for each in step.branches if each.step.share)
    return step._replace(branches=tuple(e._replace(step=_cut_down(e.step, least_share, levels - 1)) for e in taken))


def _size(step: Step) -> tuple[int, int]:
    """Return how many rows and columns a plan takes."""
    sizes = [_size(each.step) for each in step.branches]
    return sum(rows for rows, _ in sizes) or 1, 1 + max((columns for _, columns in sizes), default=0)


def _marks(step: Step, actions: Sequence[ColouredName], column: int, top: float) -> tuple[list[Mark], float]:
    """Return the marks of a step and all that follows it, from the row `top` down, and the height of its box."""
    marks, heights = list[Mark](), []
    for each in step.branches:
        own, y = _marks(each.step, actions, column + 1, top)
        marks, top = marks + own, top - _size(each.step)[0]
        heights.append(y)
    y = (heights[0] + heights[-1]) / 2 if heights else top - 0.5
    start, corner = column + _BOX_WIDTH, column + _BOX_WIDTH + 0.025
    for each, end in zip(step.branches, heights, strict=True):
        assert step.variable is not None
        marks.append(
            Curve(np.array([start, corner, corner, column + 1]), np.array([y, y, end, end]), 1.0, colour_id=MUTED)
        )
        marks.append(Note(Point(corner + 0.015, end), result_text(each, step.variable), 0.0))
        marks.append(Note(Point(column + 0.99, end), percent(each.step.share), 1.0, may_shift=False, colour_id=MUTED))
    if step.variable is None:
        label, colour_id = actions[step.action].text, actions[step.action].colour_id
    else:
        label, colour_id = f"{step.variable.name}?" + ("" if step.branches else " …"), MUTED
    box = Tile((column, start), (y - _BOX_HEIGHT / 2, y + _BOX_HEIGHT / 2), "", False, colour_id=colour_id)
    return [*marks, box, Note(Point(column + _BOX_WIDTH / 2, y), label, middle=True)], y


def plan_chart(analysis: Analysis, _: Figure) -> Chart:
    """Draw the best plan as a flow chart, with the share of the cases on each branch."""
    plan = analysis.need(best_plan(analysis))
    shares = (0.0, *np.geomspace(1e-4, 1, 25).tolist())
    candidates = [_cut_down(plan.first, share * (1 - 1e-9), _MOST_COLUMNS - 1) for share in shares]
    shown = next((each for each in candidates if _size(each)[0] <= _MOST_ROWS), candidates[-1])
    (rows, columns), (marks, _height) = _size(shown), _marks(shown, coloured_actions(analysis), 0, 0.0)
    # Labels are placed in order, and where room is short the boxes' names matter most, and the shares least.
    marks.sort(key=lambda each: (not each.middle, not each.may_shift) if isinstance(each, Note) else (False, False))
    margin = max(_FEWEST_ROWS - rows, 0.6) / 2
    caption = ["Each percentage is a share of all the cases that start the plan."]
    if any(isinstance(each, Note) and each.text.endswith(" …") for each in marks):
        caption.append("At “…” the plan goes on; export it as code for the rest.")
    ranges = (0.0, max(columns, 2) - 1 + _BOX_WIDTH), (-rows - margin, margin)
    text = " ".join(caption)
    return paired(
        _TITLE, ("", ""), ranges, marks, has_axes=False, paired=False, caption=[text], read_out=lambda _: text
    )
