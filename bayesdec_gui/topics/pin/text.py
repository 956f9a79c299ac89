"""Sets the pinned rule's figures beside the present ones, and says who now gets another action."""

from collections.abc import Callable

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import Pin
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.display.document import Block, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import number
from bayesdec_gui.display.rule_words import chance_writer
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import shown_action, shown_actions, terms
from bayesdec_gui.topics.pin.result import FigureChanges, figure_changes, moves

_MOST_MOVES = 6


def pinned_blocks(analysis: Analysis) -> list[Block]:
    """Return each overall figure before and now, and the shares of the cases that move between actions."""
    pinned = analysis.checks.pinned
    assert pinned is not None
    blocks: list[Block] = [Heading("Since the pin")]
    if pinned.headline is not None and (present := headline(analysis)) is not None:
        before, now = analysis.peek(pinned.headline), analysis.peek(present)
        if before is not None and now is not None:
            blocks += _figure_blocks(figure_changes(before, now), analysis.scenario)
    return blocks + _move_blocks(analysis, pinned)


def _signed(difference: float, write: Callable[[float], str]) -> str:
    return f"{'+' if difference > 0 else '−'}{write(abs(difference))}" if difference else ""


def _figure_blocks(changes: FigureChanges, scenario: Scenario) -> list[Block]:
    words, write = terms(scenario), chance_writer(scenario)
    old, new = (number(words.shown(each), 3) for each in (changes.risk.before, changes.risk.now))
    rows = [(words.risk.capitalize(), old, new, _signed(words.shown(changes.risk.difference), lambda x: number(x, 2)))]
    rates = {} if changes.error_rate is None else {"Error rate": changes.error_rate}
    most = sorted(changes.action_shares, key=lambda name: -abs(changes.action_shares[name].difference))[:_MOST_MOVES]
    shares = changes.action_shares.items()
    rates |= {f"Get “{shown_action(scenario, name)}”": each for name, each in shares if name in most}
    for name, each in rates.items():
        rows.append((name, write(each.before), write(each.now), _signed(each.difference, write)))
    notes = [] if changes.have_same_losses else [Paragraph(f"Each {words.risk} is under its own table.", quiet=True)]
    if len(most) < len(changes.action_shares):
        notes.append(Paragraph(f"These {len(most)} of {len(changes.action_shares)} actions changed most.", quiet=True))
    return [Grid(rows, ("", "before", "now", "change")), *notes]


@when_ready(if_none="who gets another action is not known, because ", quiet=True)
def _move_blocks(analysis: Analysis, pinned: Pin) -> list[Block]:
    found, is_sampled = analysis.need(moves(analysis, pinned))
    if not found:
        return [Paragraph("No case gets another action.", quiet=True)]
    approx, write = "≈ " if is_sampled else "", chance_writer(analysis.scenario)
    rows = [
        (" → ".join(shown_actions(analysis.scenario, (each.before, each.now))), approx + write(each.share))
        for each in found[:_MOST_MOVES]
    ]
    if rest := found[_MOST_MOVES:]:
        rows.append(("other moves", approx + write(sum(each.share for each in rest))))
    return [Grid(rows, ("Cases that move", "share"))]
