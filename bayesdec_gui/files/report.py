"""Lays out a report's text and plots, and writes it as one self-contained HTML file."""

import base64
import html
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import PurePath
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import PLOTS, charts, plots_for
from bayesdec_gui.catalogue.sections import Request, sections_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block, Equations, Grid, Heading, Paragraph, as_html, unfolded
from bayesdec_gui.editing.sheets.colours import ColourId
from bayesdec_gui.files.pages import Piece, piece_html, web_page
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.model.scenario import Scenario, named_paths

_PICTURE_WIDTH_MM = 170
_TALLEST_PICTURE_MM = 135  # unless a section states its own height
_ROWS_PER_PIECE = 24  # few enough to fit on one page


class Picture(NamedTuple):
    """Holds a figure and the size at which the report shows it."""

    figure: Figure
    paper: Paper


class Section(NamedTuple):
    """Holds one titled part of a report: its blocks of text and its pictures, in order."""

    title: str
    parts: Sequence[Block | Picture]


def report_sections(analysis: Analysis) -> list[Section]:
    """Lay out each result section that a report holds, with its plots as one picture."""
    request, sections = Request("report", what_if=True), []
    for section in sections_for(analysis, request):
        blocks = unfolded(section.blocks(analysis, request))
        parts: list[Block | Picture] = [_without_folders(each, analysis.scenario) for each in blocks]
        if parts and parts[0] == Heading(section.title):
            del parts[0]
        plots = plots_for(analysis.of_section(section.position), section.plots(analysis))
        figure = Figure(tuple(plots), section=section.position)
        height = section.plot_height(analysis)
        if figure.plots and height != 0:
            if height is None:
                height = min(Paper.default_for(figure).height, _TALLEST_PICTURE_MM)
            paper = Paper(_PICTURE_WIDTH_MM, height)
            parts.insert(section.blocks_before_plots or len(parts), Picture(figure, paper))
        sections.append(Section(section.title, parts))
    return sections


def _without_folders(block: Block, scenario: Scenario) -> Block:
    """Return a block with each of the scenario's files under its bare name, since a report is handed on."""
    if not isinstance(block, Paragraph):
        return block
    text = block.text
    for path in named_paths(scenario):
        text = text.replace(path, PurePath(path).name)
    return replace(block, text=text)


def request_report_results(analysis: Analysis) -> None:
    """Request every result that a report needs, so that the window can wait for them before it writes one."""
    for section in report_sections(analysis):
        for part in section.parts:
            if isinstance(part, Picture):
                charts(analysis, replace(part.figure, detail=8))  # a coarse grid will do, as nothing is drawn


def report_title(scenario: Scenario) -> str:
    """Return the scenario's title, or a general one if it has none."""
    return scenario.title or "A decision"


def report_pieces(analysis: Analysis, colour: Callable[[ColourId], str]) -> list[Piece | Picture]:
    """Return the report as pieces of text and pictures, between which a page may end."""
    lines = [date.today().isoformat(), *analysis.scenario.notes.splitlines()]
    notes = [Paragraph(line, quiet=True) for line in lines if line.strip()]
    pieces: list[Piece | Picture] = [f"<h1>{html.escape(report_title(analysis.scenario))}</h1>"]
    for title, parts in [Section("", notes), *report_sections(analysis)]:
        if title:
            pieces.append(f"<h2>{html.escape(title)}</h2>")
        for part in parts:
            if isinstance(part, Picture):
                pieces.append(part)
            elif isinstance(part, Equations):
                pieces.append([part])
            else:
                pieces += [as_html([each], colour, True) for each in _split_long_table(part)]
    return pieces


def _split_long_table(block: Block) -> list[Block]:
    """Split a table into blocks that each fit on a page."""
    if not isinstance(block, Grid):
        return [block]
    starts = range(0, len(block.rows), _ROWS_PER_PIECE)
    return [replace(block, rows=block.rows[i : i + _ROWS_PER_PIECE]) for i in starts]


def report_html(analysis: Analysis, colour: Callable[[ColourId], str], svg: Callable[[Picture], bytes]) -> bytes:
    """Return the report as a web page, with each picture drawn by `svg` and embedded in it."""

    def image(picture: Picture) -> str:
        name = html.escape("; ".join(PLOTS[each].label for each in picture.figure.plots))
        return f'<img alt="{name}" src="data:image/svg+xml;base64,{base64.b64encode(svg(picture)).decode()}">'

    pieces = report_pieces(analysis, colour)
    body = "\n".join(image(each) if isinstance(each, Picture) else piece_html(each) for each in pieces)
    return web_page(report_title(analysis.scenario), body)
