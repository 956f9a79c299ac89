"""Sets the pinned rule's figures beside the present ones, and says who now gets another action."""

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.check_setup import Pin
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.display.document import Block, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import number, percent
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.pin.result import Moves, moves
from bayesdec_gui.util.deferred import Pending, Unavailable

_MOST_MOVES = 6
_NEGLIGIBLE = 1e-9


def pinned_blocks(analysis: Analysis) -> list[Block]:
    """Return each overall figure before and now, and the shares of the cases that move between actions."""
    pinned = analysis.checks.pinned
    assert pinned is not None
    blocks: list[Block] = [Heading("Since the pin")]
    if pinned.headline is not None and (present := headline(analysis)) is not None:
        before, now = analysis.peek(pinned.headline), analysis.peek(present)
        if before is not None and now is not None:
            blocks.append(_figure_table(analysis, before, now))
            if not np.array_equal(before.losses.matrix, now.losses.matrix):
                blocks.append(Paragraph(f"Each {terms(analysis.scenario).risk} is under its own table.", quiet=True))
    return blocks + _move_blocks(analysis, pinned, analysis.ask(moves(analysis)))


def _as_named_now(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """Return the pinned rule's actions, with any that has since been renamed under its new name."""
    if len(old) != len(new):
        return old
    return tuple(b if a not in new and b not in old else a for a, b in zip(old, new, strict=True))


def _signed(text: str) -> str:
    return text if text.startswith("−") else f"+{text}"


def _figure_table(analysis: Analysis, before: Performance, now: Performance) -> Grid:
    words = terms(analysis.scenario)
    old, new = words.shown(before.risk), words.shown(now.risk)
    is_same = abs(new - old) <= before.risk_error + now.risk_error + _NEGLIGIBLE * abs(old)
    rows = [(words.risk.capitalize(), number(old, 3), number(new, 3), "" if is_same else _signed(number(new - old, 2)))]
    rates = {}
    if before.error_rate is not None and now.error_rate is not None:
        rates["Error rate"] = before.error_rate, now.error_rate
    old_shares = dict(
        zip(_as_named_now(before.losses.actions, now.losses.actions), before.confusion.sum(axis=0), strict=True)
    )
    new_shares = dict(zip(now.losses.actions, now.confusion.sum(axis=0), strict=True))
    for name in list(old_shares | new_shares)[:_MOST_MOVES]:
        rates[f"Get “{name}”"] = old_shares.get(name, 0.0), new_shares.get(name, 0.0)
    for name, (old, new) in rates.items():
        is_same = abs(new - old) <= before.error + now.error + _NEGLIGIBLE
        rows.append(
            (
                name,
                percent(old),
                percent(new),
                "" if is_same else _signed(percent(new - old) if new > old else f"−{percent(old - new)}"),
            )
        )
    return Grid(rows, ("", "before", "now", "change"))


def _move_blocks(analysis: Analysis, pinned: Pin, found: Moves | Unavailable | Pending) -> list[Block]:
    if isinstance(found, Pending):
        return [Paragraph(found.message, quiet=True)]
    if isinstance(found, Unavailable):
        return [Paragraph(f"Who gets another action is not known, because {found.reason}.", quiet=True)]
    new, approx = analysis.policy.actions, "≈ " if found.is_sampled else ""
    old = _as_named_now(pinned.rule.policy.actions, new)
    pairs = [(i, j) for i, j in np.argwhere(found.shares > _NEGLIGIBLE) if old[i] != new[j]]
    if not pairs:
        return [Paragraph("No case gets another action.", quiet=True)]
    pairs.sort(key=lambda pair: -found.shares[pair])
    rows = [(f"{old[i]} → {new[j]}", approx + percent(found.shares[i, j])) for i, j in pairs[:_MOST_MOVES]]
    if rest := pairs[_MOST_MOVES:]:
        rows.append(("other moves", approx + percent(sum(found.shares[pair] for pair in rest))))
    return [Grid(rows, ("Cases that move", "share"))]
