"""Lays out the parts of the answer that are always on show: the action, the rule's strip, the figures and the ticks."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor

from bayesdec_gui.display.document import (
    Band,
    Block,
    ColouredName,
    Figures,
    Grid,
    Heading,
    KeyFigure,
    Paragraph,
    Strip,
    Tick,
    Ticks,
    unfolded,
)
from bayesdec_gui.editing.sheets.colours import MUTED, REJECTED, TEXT
from bayesdec_gui.gui.widgets.canvas import CENTRE, LEFT, RIGHT, Drawing
from bayesdec_gui.topics.decide.text.verdict import Bar, Verdict

_PAD = 4  # pixels between a text and the edge of its box
_EDGE = 3  # the thickness of the line of full colour under a span
_TINT = 0.26
_GREEN = 2  # among the series colours


def draw_verdict(page: Drawing, verdict: Verdict) -> None:
    """Draw the action and its reason, above bars of the posteriors and the risks."""
    page.y += _PAD
    colour = TEXT if verdict.action.colour_id == REJECTED else verdict.action.colour_id
    page.y += page.wrap(f"→ {verdict.action}", 0, page.width, colour=colour, face=page.large) + 2
    page.y += page.wrap(verdict.reason, 0, page.width)
    if verdict.remark:
        page.y += page.wrap(verdict.remark, 0, page.width, colour=MUTED)
    bars = [bar for group in verdict.groups.values() for bar in group]
    names = min(max((page.bold.width(each.name.text) for each in bars), default=0) + 3 * _PAD, 0.55 * page.width)
    values = max((page.bold.width(each.value) for each in bars), default=0) + 3 * _PAD
    for title, group in verdict.groups.items():
        page.y += _PAD
        page.write(title, 0, page.width, colour=MUTED)
        page.y += page.plain.line
        for bar in group:
            _draw_bar(page, bar, max(names, 0.3 * page.width), page.width - values)


def _draw_bar(page: Drawing, bar: Bar, left: float, right: float) -> None:
    """Draw one bar. The chosen action's row is marked, and the rest are faint: theirs are the longest bars."""
    line, colour, is_passed_over = page.plain.line, bar.name.colour_id, bar.is_chosen is False
    face, ink = page.bold if bar.is_chosen else page.plain, MUTED if is_passed_over else TEXT
    if bar.is_chosen:
        page.fill(0, 0, page.width, line + 1, page.theme.tint(colour, _TINT))
    page.write(bar.name.text, _PAD, left - _PAD, LEFT, ink, face)
    thickness = line // 5 if is_passed_over else line // 2
    start, end = (left + (right - left) * share for share in (bar.start, bar.end))
    fill = page.theme.tint(MUTED, 0.4) if is_passed_over else page.theme.colour(colour)
    page.fill(start, (line + 1 - thickness) // 2, max(end, start + 1), thickness, fill)
    page.write(bar.value, right, page.width - _PAD, RIGHT, ink, face)
    page.y += line + 1


def draw_blocks(page: Drawing, blocks: Sequence[Block]) -> None:
    """Draw some blocks, one under another."""
    for block in unfolded(blocks):
        match block:
            case Heading(text):
                _draw_heading(page, text)
            case Paragraph(text, is_quiet, is_strong):
                face = page.bold if is_strong else page.plain
                page.y += 2
                page.y += page.wrap(text, 0, page.width, LEFT, MUTED if is_quiet else TEXT, face) + 2
            case Strip():
                _draw_strip(page, block)
            case Figures(figures):
                _draw_figures(page, figures)
            case Ticks(ticks):
                _draw_ticks(page, ticks)
            case Grid():
                _draw_grid(page, block)


def _draw_heading(page: Drawing, text: str) -> None:
    """Draw a heading, with whatever follows its first comma as a quieter remark."""
    title, _, remark = text.partition(", ")
    page.y += 2 * _PAD + (2 if page.y else 0)
    page.write(title, 0, page.width, face=page.bold)
    left = page.bold.width(f"{title}  ")
    if remark and left + page.plain.width(remark) > page.width:
        page.y, left = page.y + page.bold.line, 0
    page.write(remark, left, page.width, colour=MUTED)
    page.y += page.bold.line + 3


def _fill_span(page: Drawing, action: ColouredName, left: float, right: float, height: int, top: int = 0) -> None:
    page.fill(left, top, right, height, page.theme.tint(action.colour_id, _TINT / (1 + (action.colour_id == REJECTED))))
    if action.colour_id == REJECTED:
        page.fill(left, top, right, height, QBrush(page.theme.tint(MUTED, 0.45), Qt.BrushStyle.BDiagPattern))


def _edges(band: Band, left: float, right: float) -> list[tuple[float, float]]:
    scale = (right - left) / sum(each.share for each in band.spans)
    return list(pairwise(accumulate((scale * each.share for each in band.spans), initial=left)))


def _draw_strip(page: Drawing, strip: Strip) -> None:
    if strip.by:
        if not _draw_stack(page, strip):
            draw_blocks(page, strip.in_words)
            return
    elif not _draw_across(page, strip.bands[0]):
        _draw_down(page, strip.bands[0])
    if strip.note:
        draw_blocks(page, [Paragraph(strip.note, quiet=True)])


def _draw_across(page: Drawing, band: Band) -> bool:
    """Draw one band from left to right with its cuts below, and return True; or False if its words would not fit."""
    edges, line = _edges(band, 0, page.width), page.plain.line
    room = page.width / len(edges) - 2 * _PAD
    names = [page.plain.wrapped(each.action.text, room) for each in band.spans]
    below = [page.plain.wrapped(text, room) for text in band.cuts or [each.where for each in band.spans]]
    if any(each.width() > room or each.height() > 2 * line for each in (*names, *below)):
        return False
    height = max(each.height() for each in names) + 2 * _PAD + 2
    for span, (left, right) in zip(band.spans, edges, strict=True):
        _fill_span(page, span.action, left, right, height)
        page.fill(left, height, right, _EDGE, page.theme.colour(span.action.colour_id))
        page.wrap(span.action.text, left + _PAD, right - _PAD, CENTRE, height=height)
    for at, _ in edges[1:]:
        page.fill(at, 0, at + 1, height + _EDGE + _PAD * bool(band.cuts), page.theme.colour(TEXT))
    page.y += height + _EDGE + _PAD
    if band.cuts:
        for cut, (at, _) in zip(band.cuts, edges[1:], strict=True):
            page.wrap(cut, at - room / 2 - 1, at + room / 2 + 1, CENTRE)
    else:
        for span, (left, right) in zip(band.spans, edges, strict=True):
            page.wrap(span.where, left + _PAD, right - _PAD, CENTRE)
    page.y += max(each.height() for each in below) + 2
    return True


def _draw_down(page: Drawing, band: Band) -> None:
    """Draw one band from top to bottom, which leaves room for many regions and long names."""
    middle = min(max(page.plain.width(each.action.text) for each in band.spans) + 3 * _PAD + _EDGE, 0.55 * page.width)
    for span in band.spans:
        boxes = (span.action.text, _EDGE + _PAD, middle - _PAD), (span.where, middle + 2 * _PAD, page.width)
        least = max(page.plain.wrapped(text, right - left).height() for text, left, right in boxes) + _PAD
        height = max(page.wrap(text, left, right, height=least) for text, left, right in boxes)
        _fill_span(page, span.action, 0, middle, height)
        page.fill(0, 0, _EDGE, height, page.theme.colour(span.action.colour_id))
        page.y += height + 1
    page.y += 2


def _draw_stack(page: Drawing, strip: Strip) -> bool:
    """Draw a key and a thin band for each value or group, and return True; or False if the cuts would not fit."""
    line, labels = page.plain.line, [strip.by, *(each.label for each in strip.bands)]
    margin = min(max(map(page.plain.width, labels)), 0.3 * page.width) + 2 * _PAD
    rows = [
        list(
            zip(
                band.spans,
                ["", *band.cuts] if band.cuts else [each.where for each in band.spans],
                _edges(band, margin, page.width),
                strict=True,
            )
        )
        for band in strip.bands
    ]
    if any(page.plain.width(text) + _EDGE + 2 > right - left for row in rows for _, text, (left, right) in row):
        return False
    page.write(strip.by, 0, margin - 2 * _PAD, RIGHT, MUTED)
    longest_first = sorted(strip.bands, key=lambda band: -len(band.spans))
    _draw_key(page, list(dict.fromkeys(span.action for band in longest_first for span in band.spans)), margin)
    for band, row in zip(strip.bands, rows, strict=True):
        page.write(band.label, 0, margin - 2 * _PAD, RIGHT)
        for span, text, (left, right) in row:
            _fill_span(page, span.action, left, right, line)
            page.fill(left, 0, left + 2, line, page.theme.colour(span.action.colour_id))
            page.write(text, left + _EDGE + 2, right)
        page.y += line + 1
    return True


def _draw_key(page: Drawing, actions: Sequence[ColouredName], margin: float) -> None:
    left, line = margin, page.plain.line
    for action in actions:
        width = min(page.plain.width(action.text) + line, page.width - margin)
        if left + width > page.width:
            left, page.y = margin, page.y + line
        _fill_span(page, action, left, left + line - _PAD, line - _PAD, 2)
        page.fill(left, 2, left + 2, line - _PAD, page.theme.colour(action.colour_id))
        page.write(action.text, left + line, left + width)
        left += width + 2 * _PAD
    page.y += line + 2


def _draw_figures(page: Drawing, figures: Sequence[KeyFigure]) -> None:
    """Draw the figures side by side, each as wide as it needs; or as a table if they do not fit."""
    needs = [
        max(page.large.width(value), page.plain.width(ends), *map(page.plain.width, name.split()))
        for name, value, ends in figures
    ]
    roomy = [max(need, page.plain.width(each.name)) for need, each in zip(needs, figures, strict=True)]
    gaps = 2 * _PAD * (len(figures) - 1)
    widths = roomy if sum(roomy) + gaps <= page.width else needs
    if (spare := (page.width - gaps - sum(widths)) / len(figures)) < 0:
        draw_blocks(page, Figures(figures).in_words)
        return
    lefts = list(accumulate((width + spare + 2 * _PAD for width in widths), initial=0.0))
    columns = [(each, left, right - 2 * _PAD) for each, (left, right) in zip(figures, pairwise(lefts), strict=True)]
    page.y -= 2
    for each, left, right in columns:
        page.write(each.value, left, right + 1, face=page.large)
    page.y += page.large.line
    page.y += max(page.wrap(each.name, left, right + 1) for each, left, right in columns)
    if any(each.interval for each in figures):
        for each, left, right in columns:
            page.write(each.interval, left, right + 1, colour=MUTED)
        page.y += page.plain.line


def _draw_ticks(page: Drawing, ticks: Sequence[Tick]) -> None:
    line = page.plain.line
    for tick in ticks:
        right = page.width - page.plain.width(tick.figures)
        page.write(tick.mark, 0, line, colour=_GREEN if tick.is_met else QColor(page.theme.alarm), face=page.bold)
        page.write(tick.figures, right, page.width, RIGHT)
        page.y += max(page.wrap(tick.name, line, right - _PAD), line)


def _draw_grid(page: Drawing, grid: Grid) -> None:
    """Draw a small table. If it is too wide, the widest column gives way, and wraps."""
    rows = [[str(cell) for cell in row] for row in (grid.header, *grid.rows) if row]
    widths = [float(max(map(page.plain.width, column)) + _PAD) for column in zip(*rows, strict=True)]
    widest = widths.index(max(widths))
    widths[widest] = max(page.width - sum(widths) + widths[widest], page.width / len(widths))
    edges = list(pairwise(accumulate((each * page.width / sum(widths) for each in widths), initial=0.0)))
    for position, row in enumerate(rows):
        colour = MUTED if grid.header and not position else TEXT
        page.y += max(
            page.wrap(text, left, right, LEFT if j < grid.text_columns else RIGHT, colour)
            for j, (text, (left, right)) in enumerate(zip(row, edges, strict=True))
        )
    page.y += 2
