"""Picks the three figures that say best how well the rule does."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline, on_new_cases, positive_class
from bayesdec_gui.display.document import WAITING, Band, Block, Figures, Grid, Heading, KeyFigure, Span, Strip, footnote
from bayesdec_gui.display.estimates import number_cell, rate_cell
from bayesdec_gui.display.formats import number
from bayesdec_gui.display.rule_words import (
    BASES,
    UNDECIDED,
    chance_writer,
    coloured_actions,
    free_rejection_notes,
    named_twice,
    plainly,
    typical_text,
    writes_percentages,
)
from bayesdec_gui.display.unlabelled import unlabelled_in_brief
from bayesdec_gui.editing.edits.losses import states_no_costs
from bayesdec_gui.evaluation.intervals import rate_interval
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.rule_metrics import RuleMetrics
from bayesdec_gui.model.scenario import table_of_rule
from bayesdec_gui.model.terms import terms, uses_plain_words
from bayesdec_gui.topics.evaluate.result import ErrorsOfCuts, errors_of_cuts
from bayesdec_gui.topics.evaluate.text.overall import accurate_rate, accurate_risk, cases_title
from bayesdec_gui.util.arrays import Bools
from bayesdec_gui.util.deferred import Pending, Unavailable

_MOST_SHARES = 6


def headline_blocks(analysis: Analysis) -> list[Block]:
    """Return a heading that names the cases, up to three figures and any note; or nothing if there are no cases.

    For a rule that was chosen on data, the figures are those on new cases, with 95% intervals.
    """
    if (deferred := on_new_cases(analysis)) is not None:
        try:
            return _blocks(analysis, cases_title(analysis), *analysis.need(deferred))
        except Pending as pending:
            return _waiting(cases_title(analysis), pending)
        except Unavailable:
            pass  # the rows themselves still give figures, and the heading says so
    return present_figure_blocks(analysis)


def present_figure_blocks(analysis: Analysis) -> list[Block]:
    """Do the work of `headline_blocks` on the cases at hand, which takes no resampling."""
    if (on_any := headline(analysis)) is None:
        return []
    try:
        performance = analysis.need(on_any)
    except Pending as pending:
        return _waiting("Over all cases", pending)
    except Unavailable:
        return []
    title = "Over all cases" if performance.basis == "model" else f"On {BASES[performance.basis]}"
    is_assumed = performance.basis == "model" and table_of_rule(analysis.scenario) is not None
    return _blocks(analysis, title + ", if the model holds" * is_assumed, performance, None)


def share_blocks(analysis: Analysis) -> list[Block]:
    """Return a strip of the share of cases that get each action, for a rule that has no cuts to draw."""
    deferred, actions = headline(analysis), list(map(named_twice, coloured_actions(analysis)[:-1]))
    if deferred is None or len(actions) > _MOST_SHARES:
        return []
    performance, write = analysis.peek(deferred), chance_writer(analysis.scenario)
    shares = [WAITING] * len(actions) if performance is None else list(map(write, performance.confusion.sum(axis=0)))
    spans = [Span(action, f"{share} of cases") for action, share in zip(actions, shares, strict=True)]
    return [Strip("share of cases", [Band(spans)], [Grid([(each.action, each.where) for each in spans])])]


def _waiting(title: str, pending: Pending) -> list[Block]:
    return [Heading(title), Figures([KeyFigure(pending.message, WAITING)])]


def _blocks(analysis: Analysis, title: str, performance: Performance, interval: Interval | None) -> list[Block]:
    scenario, words, positive = analysis.scenario, terms(analysis.scenario), positive_class(analysis)
    is_plain, notes = uses_plain_words(scenario), free_rejection_notes(analysis.losses)
    if performance.counts is None:
        figures = [KeyFigure.of_cell(words.risk, accurate_risk(performance, words))]
    else:
        ends = None if interval is None else map(words.shown, interval)
        figures = [KeyFigure.of_cell(words.risk, number_cell(words.shown(performance.risk), ends))]
    if is_plain and positive is not None and (points := RuleMetrics(performance).points(analysis.rule, positive)):
        found = errors_of_cuts(performance, points, positive)
        figures = [*_of_a_test(found), *figures[states_no_costs(scenario) :]]
        notes += _between_notes(analysis, found)
    else:
        if performance.error_cells is not None:
            figures.append(_rate(analysis, "error rate", performance, performance.error_cells))
        if analysis.losses.rejects:
            figures.append(_rate(analysis, "undecided", performance, performance.reject_cells))
        if scenario.features and not is_plain and performance.counts is None:
            figures.append(KeyFigure(f"{words.payoff} without x", number(words.shown(performance.best_constant[1]))))
    if performance.losses.per_case and performance.counts is None:
        notes.append(f"With every case at {typical_text(scenario)}.")
    notes.append(unlabelled_in_brief(performance))
    if any(" to " in each.interval for each in figures):
        title += ", with 95% intervals"
    return [Heading(title), Figures(figures[:3]), *footnote(*notes)]


def _rate(analysis: Analysis, name: str, performance: Performance, cells: Bools) -> KeyFigure:
    rate = min(float(performance.confusion[cells].sum()), 1.0)
    if performance.counts is not None or writes_percentages(analysis.scenario):
        return KeyFigure.of_cell(name, rate_cell(rate, rate_interval(performance, cells)))
    return KeyFigure.of_cell(name, accurate_rate(rate, performance, performance.error_in(cells)))


def _of_a_test(found: ErrorsOfCuts) -> list[KeyFigure]:
    """Return the sensitivity and the specificity. Of several cuts, the lowest makes misses and the highest alarms."""
    return [
        KeyFigure.of_cell("sensitivity", rate_cell(found.sensitivity, found.sensitivity_interval)),
        KeyFigure.of_cell("specificity", rate_cell(found.specificity, found.specificity_interval)),
    ]


def _between_notes(analysis: Analysis, found: ErrorsOfCuts) -> list[str]:
    """Say how many cases lie between the cuts, without which the two rates would flatter the rule."""
    actions = coloured_actions(analysis)
    if not (between := [plainly(actions[a]) for a in found.between]):
        return []
    fate = "are left undecided" if between == [UNDECIDED] else "get " + " or ".join(f"“{each}”" for each in between)
    return [f"{rate_cell(found.share_between)} {fate}, counted as no error."]
