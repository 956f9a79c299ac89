"""Lays out a report's text and plots, and writes it as one self-contained HTML file."""

import html
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts, plots_for
from bayesdec_gui.catalogue.report_contents import Contents, section_name
from bayesdec_gui.catalogue.report_summary import report_summary
from bayesdec_gui.catalogue.result_section import Request, ResultSection
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block, Equations, Grid, Heading, Paragraph, as_html, unfolded
from bayesdec_gui.display.notes import notes_for_pages
from bayesdec_gui.files.pages import Piece, figure_html, paper_colour, piece_html, report_title, web_page
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.model.scenario import Scenario, named_paths

_PICTURE_WIDTH_MM = 170
_TALLEST_PICTURE_MM = 135  # unless a section states its own height
_ROWS_PER_PIECE = 24  # few enough to fit on one page

_STYLE = """
body { margin-top: 1em; }
h1 { font-size: clamp(1.3em, 5.5vw, 1.7em); margin: 0; }
header p { margin: 0.3em 0; }
.alarms { border-left: 4px solid #c62828; background: #fdf3f2; padding: 0.1em 0.8em; margin-top: 0.6em; }
.summary h2, nav h2 { font-size: 1.15em; margin: 0.9em 0 0.4em; }
.summary p, .summary h4 { margin: 0.4em 0; }
.summary .strip, .summary .figures { display: table; overflow-wrap: anywhere; }
.summary > *, main { min-width: 0; }
nav ol { margin: 0; padding-left: 2.2em; }
nav a { color: #0b5cad; text-decoration: none; line-height: 1.7; }
@media screen and (min-width: 1100px) {
  body { max-width: 84em; }
  .summary, .sections { display: grid; grid-template-columns: repeat(3, 1fr); column-gap: 2.5em; align-items: start; }
  main { grid-column: 2 / 4; max-width: 46em; }
  nav { position: sticky; top: 0; max-height: 100vh; overflow-y: auto; margin-top: 1.6em; }
}
"""


class Picture(NamedTuple):
    """Holds a figure, the size at which the report shows it, and the analysis that it is drawn from."""

    figure: Figure
    paper: Paper
    analysis: Analysis


class Section(NamedTuple):
    """Holds one titled part of a report: its blocks of text and its pictures, in order."""

    name: str
    title: str
    parts: Sequence[Block | Picture]


class Report(NamedTuple):
    """Holds all that a report says, for either format to lay out."""

    title: str
    notes: list[Block]
    alarms: list[Block]
    summary: dict[str, list[Block]]
    sections: list[Section]
    left_out: list[Block]
    """The sentence that names the sections that were not chosen, if any."""


def report_of(contents: Contents) -> Report:
    """Gather the report's summary and its chosen sections. The others are only named."""
    scenario, (alarms, summary) = contents.general.scenario, report_summary(contents)
    lines = [date.today().isoformat(), *notes_for_pages(scenario)]
    titles = "; ".join(each.title for each in contents.left_out)
    return Report(
        report_title(scenario),
        [Paragraph(" · ".join(lines), quiet=True)],
        _without_folders(alarms, scenario),
        {title: _without_folders(blocks, scenario) for title, blocks in summary.items()},
        [_section(each, contents.analysis_for(each), contents.request) for each in contents.chosen],
        [Paragraph(f"Left out: {titles}.", quiet=True)] if titles else [],
    )


def _section(section: ResultSection, analysis: Analysis, request: Request) -> Section:
    """Lay out a result section, with its plots as one picture."""
    parts: list[Block | Picture] = [*_without_folders(section.blocks(analysis, request), analysis.scenario)]
    if parts and parts[0] == Heading(section.title):
        del parts[0]
    plots = plots_for(analysis.of_section(section.position), section.plots(analysis))
    figure = Figure(tuple(plots), shows_rows=False, section=section.position)  # a point would give a row away
    height = section.plot_height(analysis)
    if figure.plots and height != 0:
        if height is None:
            height = min(Paper.default_for(figure).height, _TALLEST_PICTURE_MM)
        picture = Picture(figure, Paper(_PICTURE_WIDTH_MM, height), analysis)
        parts.insert(section.blocks_before_plots or len(parts), picture)
    return Section(section_name(section), section.title, parts)


def _without_folders(blocks: Iterable[Block], scenario: Scenario) -> list[Block]:
    """Return blocks unfolded, with each of the scenario's files under its bare name, since a report is handed on."""

    def bare(text: str) -> str:
        for path in named_paths(scenario):
            text = text.replace(path, PurePath(path).name)
        return text

    def cleaned(block: Block) -> Block:
        if isinstance(block, Grid) and block.text_columns > 1:
            rows = [[bare(cell) if isinstance(cell, str) else cell for cell in row] for row in block.rows]
            return replace(block, rows=rows)
        return replace(block, text=bare(block.text)) if isinstance(block, Paragraph) else block

    return list(map(cleaned, unfolded(blocks)))


def result_requests(contents: Contents) -> list[tuple[Analysis, Callable[[Analysis], None]]]:
    """Return each analysis of a report with a function that requests its results, for the window to wait on."""

    def request(analysis: Analysis, about_the_case: bool) -> None:
        if not about_the_case:
            report_summary(replace(contents, general=analysis))
        for section in (each for each in contents.chosen if each.is_about_the_case is about_the_case):
            for part in _section(section, analysis, contents.request).parts:
                if isinstance(part, Picture):
                    charts(analysis, replace(part.figure, detail=8))  # a coarse grid will do, as nothing is drawn

    return [
        (contents.general, lambda analysis: request(analysis, about_the_case=False)),
        (contents.with_case, lambda analysis: request(analysis, about_the_case=True)),
    ]


def pieces_of(parts: Iterable[Block | Picture]) -> list[Piece | Picture]:
    """Return blocks and pictures as the pieces between which a page may end."""
    pieces: list[Piece | Picture] = []
    for part in parts:
        if isinstance(part, Picture):
            pieces.append(part)
        elif isinstance(part, Equations):
            pieces.append([part])
        else:
            pieces += [as_html([each], paper_colour, True) for each in _split_long_table(part)]
    return pieces


def _split_long_table(block: Block) -> list[Block]:
    """Split a table into blocks that each fit on a page. They are equally long, so that no row is left alone."""
    if not isinstance(block, Grid):
        return [block]
    rows, count = block.rows, math.ceil(len(block.rows) / _ROWS_PER_PIECE)
    return [replace(block, rows=rows[i * len(rows) // count : (i + 1) * len(rows) // count]) for i in range(count)]


def report_html(report: Report, svg: Callable[[Analysis, Figure, Paper], bytes]) -> bytes:
    """Return the report as a web page, with each picture drawn by `svg` and embedded in it."""

    def markup(parts: Iterable[Block | Picture]) -> str:
        return "\n".join(
            figure_html(each.figure, each.paper, partial(svg, each.analysis))
            if isinstance(each, Picture)
            else piece_html([each])
            for each in parts
        )

    def headed(title: str, parts: Iterable[Block | Picture], name: str = "") -> str:
        anchor = f' id="{name}"' if name else ""
        return f"<section{anchor}><h2>{html.escape(title)}</h2>\n{markup(parts)}</section>\n"

    links = "".join(f'<li><a href="#{each.name}">{html.escape(each.title)}</a></li>' for each in report.sections)
    alarms = f'<div class="alarms">{markup(report.alarms)}</div>' if report.alarms else ""
    body = f"""<header><h1>{html.escape(report.title)}</h1>{markup(report.notes)}{alarms}</header>
<div class="summary">{"".join(headed(*each) for each in report.summary.items())}</div>
<div class="sections">
<nav>{f"<h2>Contents</h2><ol>{links}</ol>" if links else ""}{markup(report.left_out)}</nav>
<main>{"".join(headed(each.title, each.parts, each.name) for each in report.sections)}</main>
</div>"""
    return web_page(report.title, body, _STYLE)
