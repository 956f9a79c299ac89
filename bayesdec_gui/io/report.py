"""A report to hand to a colleague: what it says, and its form as one HTML file."""

import base64
import html
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from bayesdec_gui.charts.catalogue import PLOTS, charts, plots_for
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.inks import Ink
from bayesdec_gui.io.paper import Paper
from bayesdec_gui.io.sections import Request, sections_for
from bayesdec_gui.text.document import Block, Equations, Grid, Paragraph, as_html

_WIDTH = 170  # mm
_ROWS = 24


class Picture(NamedTuple):
    figure: Figure
    paper: Paper


class Section(NamedTuple):
    title: str
    parts: Sequence[Block | Picture]


def report_sections(analysis: Analysis) -> list[Section]:
    """Lay out each result section that a report holds, with its plots as one picture."""
    request, sections = Request("report", what_if=True), []
    for section in sections_for(analysis, request):
        parts: list[Block | Picture] = list(section.blocks(analysis, request))
        figure, height = Figure(tuple(plots_for(analysis, section.plots(analysis)))), section.plot_height(analysis)
        if figure.plots and height != 0:
            paper = Paper(_WIDTH, height or min(Paper.suiting(figure).height, 135), 220)
            parts.insert(section.blocks_before_plots or len(parts), Picture(figure, paper))
        sections.append(Section(section.title, parts))
    return sections


def everything_in_a_report(analysis: Analysis) -> None:
    """Asks for each result that it needs."""
    for section in report_sections(analysis):
        for part in section.parts:
            if isinstance(part, Picture):
                charts(analysis, replace(part.figure, detail=8))


def report_title(scenario: Scenario) -> str:
    return scenario.title or "A decision"


def report_pieces(analysis: Analysis, colour: Callable[[Ink], str]) -> list[str | Picture]:
    """In HTML. Each is short enough to be kept on one page."""
    lines = [date.today().isoformat(), *analysis.scenario.notes.splitlines()]
    notes = [Paragraph(line, quiet=True) for line in lines if line.strip()]
    pieces: list[str | Picture] = [f"<h1>{html.escape(report_title(analysis.scenario))}</h1>"]
    for title, parts in [Section("", notes), *report_sections(analysis)]:
        pieces += [f"<h2>{title}</h2>"] * bool(title)
        for part in parts:
            pieces += [part] if isinstance(part, Picture) else [as_html([each], colour, True) for each in _short(part)]
    return pieces


def _short(block: Block) -> list[Block]:
    if not isinstance(block, Grid | Equations):
        return [block]
    return [replace(block, rows=block.rows[i : i + _ROWS]) for i in range(0, len(block.rows), _ROWS)]  # type: ignore[arg-type]


def report_html(analysis: Analysis, colour: Callable[[Ink], str], svg: Callable[[Picture], bytes]) -> bytes:
    def image(picture: Picture) -> str:
        name = html.escape("; ".join(PLOTS[each].label for each in picture.figure.plots))
        return f'<img alt="{name}" src="data:image/svg+xml;base64,{base64.b64encode(svg(picture)).decode()}">'

    body = "\n".join(image(each) if isinstance(each, Picture) else each for each in report_pieces(analysis, colour))
    page = _PAGE.format(title=html.escape(report_title(analysis.scenario)), body=body, style=_STYLE)
    return page.encode(errors="xmlcharrefreplace")


_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
{body}
<footer>Made with BayesDec</footer>
</body>
</html>
"""

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2328; background: #fff; }
body { max-width: 46em; margin: 2em auto; padding: 0 1em; }
h2 { border-bottom: 1px solid #d4d8de; margin-top: 1.6em; }
h2, h4 { break-after: avoid; }
h4 { margin: 1.2em 0 0.3em; }
table { border-collapse: collapse; margin: 0.6em 0; font-variant-numeric: tabular-nums; }
td { padding: 2px 6px; vertical-align: top; }
.grid td { border-bottom: 1px solid #e4e7eb; padding: 2px 10px; }
img { width: 100%; margin: 0.6em 0; }
footer { color: #636b75; margin-top: 3em; }
"""
