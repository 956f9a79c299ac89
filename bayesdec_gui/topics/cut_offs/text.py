"""Lays out the table of all cut-offs, in which a click on a row tries its cut."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of
from bayesdec_gui.display.document import Block, Fold, Grid, InputLink, footnote
from bayesdec_gui.display.estimates import rate_cell
from bayesdec_gui.display.formats import number, percent
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.terms import shown_actions, terms
from bayesdec_gui.topics.cut_offs.result import CutOffs, cut_offs, cuts_in_use
from bayesdec_gui.util.numerals import exact_text, is_number, round_significant

_LINK = "try-cut="
_MOST_ROWS_SHOWN = 200
_MOST_BEST_SHOWN = 10


def linked_cut(target: str) -> float | None:
    """Return the cut that a link in the table stands for, or None if the link is of another kind."""
    cut = target.removeprefix(_LINK)
    return float(cut) if cut != target and is_number(cut) else None


def cut_off_blocks(analysis: Analysis) -> list[Block]:
    """Return the table of all cut-offs in a fold, or nothing unless two classes lie along one number."""
    return [] if cut_offs(analysis) is None else [Fold("All cut-offs", partial(_table_blocks, analysis))]


@when_ready()
def _table_blocks(analysis: Analysis) -> list[Block]:
    deferred, evaluator = cut_offs(analysis), evaluator_of(analysis)
    assert deferred is not None and evaluator is not None
    if not len(found := analysis.need(deferred)):
        return footnote("Every case has the same value, so no cut-off parts them.")
    whole = partial(_table, analysis, found, range(len(found)))
    if len(found) <= _MOST_ROWS_SHOWN:
        table, thinned = whole(), ""
    else:
        table = replace(_table(analysis, found, _rows_to_show(analysis, found)), whole=whole)
        thinned = f"These are {len(table.rows)} of the {len(found):,} cut-offs."
    basis = (
        "Under the model" if evaluator.data is None else "Counted on the data, where the best is flattered by chance"
    )
    note = f"{basis}. PPV and NPV are at a prevalence of {percent(found.prevalence)}."
    if len(analysis.policy.actions) > 2:  # or the losses here would seem to contradict the rule's own
        one, other = shown_actions(
            analysis.scenario, (analysis.policy.actions[a] for a in analysis.losses.action_for_class)
        )
        note += f" Each row is that cut alone, between “{one}” and “{other}”."
    caption = f"Accuracy of each cut-off of {evaluator.threshold_variable}"
    return [replace(table, caption=caption, note=note), *footnote(note, thinned)]


def _marked_cuts(analysis: Analysis, found: CutOffs) -> dict[int, tuple[float, str]]:
    """Return the rule's own cuts and the one being tried, each with its mark, by their rows."""
    assert analysis.line is not None
    tried = analysis.scenario.trial_threshold
    moves = analysis.losses.per_case and not analysis.policy.has_fixed_cuts  # so no one cut is in use
    own = [] if moves else [(_briefly(at, found), "in use") for at in cuts_in_use(analysis.line)]
    cuts = [*([] if tried is None else [(tried, "tried")]), *own]
    return {row: each for each in cuts if (row := found.row_of(each[0])) is not None}


def _briefly(cut: float, found: CutOffs) -> float:
    """Return a cut that lies a hair above a round number as a shorter one that parts the cases alike."""
    rounded, row = round_significant(cut, 15), found.row_of(cut)
    return rounded if row is None or found.row_of(rounded) == row else found.at(row)


def _rows_to_show(analysis: Analysis, found: CutOffs) -> list[int]:
    """Return the marked rows, and others at even steps along the ROC curve."""
    along = np.maximum.accumulate(
        np.abs(found.sensitivity - found.specificity - found.sensitivity[0] + found.specificity[0])
    )
    even = np.searchsorted(along, np.linspace(0, along[-1], _MOST_ROWS_SHOWN // 2)).clip(0, len(found) - 1)
    best = np.flatnonzero(found.are_best)[:_MOST_BEST_SHOWN]
    return sorted({*even.tolist(), *best.tolist(), *_marked_cuts(analysis, found)})


def _table(analysis: Analysis, found: CutOffs, shown: Iterable[int]) -> Grid:
    assert analysis.line is not None
    words, marked, are_best = terms(analysis.scenario), _marked_cuts(analysis, found), found.are_best
    rates, rows = (found.sensitivity, found.specificity, *found.predictive_values), []
    best = "best, limits aside" if analysis.scenario.limits else "best"
    for row in shown:
        at, mark = marked.get(row) or (found.at(row), "")
        cells = ["none" if np.isnan(each[row]) else rate_cell(float(each[row])) for each in rates]
        cells += [
            number(words.shown(float(found.risks[row])), 3),
            ", ".join(filter(None, [best * bool(are_best[row]), mark])),
        ]
        link = partial(InputLink, target=_LINK + exact_text(at))
        rows.append([link(exact_text(at)), *(link(each, is_plain=True) if each else "" for each in cells)])
    cut_off = f"Cut-off ({analysis.line.name} {'≥' if found.is_positive_above else '<'})"
    return Grid(rows, (cut_off, "Sensitivity", "Specificity", "PPV", "NPV", words.heading, ""), name="cut-offs")
