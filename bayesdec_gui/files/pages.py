"""Wraps HTML as a self-contained web page, for reports, exercises and handouts."""

import base64
import html
from collections.abc import Callable
from dataclasses import replace

from bayesdec_gui.catalogue.plots import PLOTS
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block, as_html
from bayesdec_gui.editing.sheets.colours import MUTED, REJECTED, SERIES, ColourId
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.model.scenario import Scenario, variables
from bayesdec_gui.util.words import join_words

PHONE_WIDTH_MM = 96  # that of a page's text on a phone, where a figure's text then has its natural size
_PHONE_PLOT_HEIGHT_MM = 100

Piece = str | list[Block]
"""A part of a document that stays on one page: HTML, or blocks whose working each format typesets in its own way.

Working that is a piece by itself may be split between its equations.
"""


def report_title(scenario: Scenario) -> str:
    """Return the scenario's title, or else one that names its evidence."""
    names = [each.name for each in variables(scenario)]
    return scenario.title or (f"A decision from {join_words(names)}" if 0 < len(names) <= 3 else "A decision")


def paper_colour(colour_id: ColourId) -> str:
    """Return a colour for a white page, as CSS."""
    if colour_id >= 0:
        return SERIES[colour_id % len(SERIES)]
    return "#636b75" if colour_id in (MUTED, REJECTED) else "#1f2328"


def piece_html(piece: Piece) -> str:
    """Return a piece as HTML for a web page."""
    return piece if isinstance(piece, str) else f"<div>{as_html(piece, paper_colour, paper=True)}</div>"


def figure_html(figure: Figure, paper: Paper, svg: Callable[[Figure, Paper], bytes]) -> str:
    """Return a figure as HTML: drawn by `svg` on the `paper`, and again for a phone, where its text would shrink.

    Plots that stand side by side on the paper are one above the other on a phone.
    """

    def image(shown: Figure, size: Paper, kind: str) -> str:
        name = html.escape("; ".join(PLOTS[each].label for each in shown.plots))
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg(shown, size)).decode()}"
        return f'<img class="{kind}" alt="{name}" src="{source}">'

    if len(figure.plots) > 1 and any(PLOTS[name].paired for name in figure.plots):
        parts, height = [replace(figure, plots=(name,)) for name in figure.plots], float(_PHONE_PLOT_HEIGHT_MM)
    else:
        parts, height = [figure], paper.height + 6 * len(figure.plots)  # legends and captions take more lines
    narrow = "".join(image(each, Paper(PHONE_WIDTH_MM, height), "narrow") for each in parts)
    return f"<figure>{image(figure, paper, 'wide')}{narrow}</figure>"


def web_page(title: str, body: str, style: str = "") -> bytes:
    """Return a page with this title, whose `body` is HTML. `style` is added to the usual CSS."""
    return _PAGE.format(title=html.escape(title), body=body, style=_STYLE + style).encode(errors="xmlcharrefreplace")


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
body { max-width: 46em; margin: 2em auto; padding: 0 0.9em; overflow-wrap: break-word; }
html { -webkit-text-size-adjust: 100%; text-size-adjust: 100%; }
h1 { font-size: clamp(1.35em, 5.5vw, 2em); line-height: 1.2; }
h2 { border-bottom: 1px solid #d4d8de; margin-top: 1.6em; }
h2, h4 { break-after: avoid; }
h4 { margin: 1.2em 0 0.3em; }
table { border-collapse: collapse; margin: 0.6em 0; font-variant-numeric: tabular-nums; }
td { padding: 2px 6px; vertical-align: top; }
.grid td { border-bottom: 1px solid #e4e7eb; padding: 2px 10px; }
.strip td, .figures td { overflow-wrap: anywhere; }
figure { margin: 0.6em 0; break-inside: avoid; }
img { display: block; width: 100%; }
img.narrow { display: none; max-width: 30em; margin: 0 auto; }
footer { color: #636b75; margin-top: 3em; }
@media screen {
  /* What is too wide scrolls within itself. The shadow at its edge shows only while there is more to see. */
  .grid, pre { display: block; width: fit-content; max-width: 100%; overflow-x: auto; }
  .grid { background: linear-gradient(to left, #fff 50%, #fff0) right / 28px 100% no-repeat local,
    linear-gradient(to left, #0004, #0000) right / 12px 100% no-repeat; }
}
@media screen and (max-width: 640px) {
  body { margin: 1em auto; }
  .grid { font-size: 0.9em; }
  .grid td { padding: 2px 5px; }
  .working > div > span:first-child { min-width: 0 !important; } /* aligning the signs would take half the width */
  img.wide { display: none; }
  img.narrow { display: block; }
}
"""
