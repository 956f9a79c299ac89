"""The blocks that a document is made of, and the functions that render them as plain text, HTML or LaTeX.

Text in a block is never read as markup.
"""

import html
import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import quote

from bayesdec_gui.display.formats import with_hats_in_place
from bayesdec_gui.display.notation.plain import plain
from bayesdec_gui.display.notation.tree import Equation
from bayesdec_gui.editing.sheets.colours import MUTED, REJECTED, TEXT, ColourId

_UNBROKEN = ' style="white-space:pre"'
_LONGEST_UNWRAPPED_NAME = 13  # in characters; so short a name stays on one line with its colour swatch
_MOST_SPANS_ACROSS = 5  # a page gives a rule with more as a table
_HATCHING = ";background-image:repeating-linear-gradient(135deg,#fffc 0 3px,#0000 3px 6px)"


@dataclass(frozen=True)
class Heading:
    """Holds the title of a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """Holds a run of text."""

    text: str
    quiet: bool = False
    """Whether it is a side note, shown in a muted colour."""
    strong: bool = False
    """Whether it is the sentence that answers the question, shown in bold."""


@dataclass(frozen=True)
class ColouredName:
    """Holds the name of a class or an action, to be shown beside a swatch of its colour."""

    text: str
    colour_id: ColourId

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class InputLink(ColouredName):
    """Holds the name of a scenario input, which the window shows as a link to that input's cell."""

    colour_id: ColourId = TEXT
    target: str = ""
    """The key of the input."""
    is_plain: bool = False
    """Whether it looks like any other cell, as the rest of a row that is one link does."""


@dataclass(frozen=True)
class Grid:
    """Holds a table, with an optional header row."""

    rows: Sequence[Sequence[str | ColouredName]]
    header: Sequence[str | ColouredName] = ()
    text_columns: int = 1
    """How many columns at the left hold text. The rest hold numbers, and are aligned to the right."""
    name: str = ""
    """What to ask for it by, if it is a table for a paper, which can be copied and exported on its own."""
    caption: str = ""
    """Its title in a paper, if the heading above it will not do."""
    note: str = ""
    """Its footnote in a paper, if the side notes right below it will not do."""
    whole: Callable[[], "Grid"] | None = None
    """Makes the table with every row, for copying and exporting, if only some of them are shown."""

    def in_full(self) -> "Grid":
        """Return the table with every row and column."""
        if self.whole is None:
            return self
        whole = self.whole()
        return replace(self, rows=whole.rows, header=whole.header, whole=None)


class Span(NamedTuple):
    """Holds one part of a strip: an action, and where it is taken."""

    action: ColouredName
    where: str
    """A phrase such as "below 0.07", or the outcomes that lead to the action."""
    share: float = 1.0
    """Its width, relative to the others in its band. Strips are not to scale, so that every name has room."""


class Band(NamedTuple):
    """Holds one row of a strip."""

    spans: Sequence[Span]
    cuts: Sequence[str] = ()
    """The value between each span and the next. There are none between outcomes."""
    label: str = ""
    """The cases that it is for, such as one amount or one group, if the strip has several bands."""


@dataclass(frozen=True)
class Strip:
    """Holds a rule as coloured spans, with the cuts between them and the actions' names."""

    along: str
    """What the rule goes by, such as a score's name."""
    bands: Sequence[Band]
    in_words: Sequence["Block"]
    """The same rule as sentences and tables, for wherever it cannot be drawn."""
    by: str = ""
    """What the bands' labels are values of, if there are several bands."""
    note: str = ""
    """What the spans leave out, such as the action for a missing score."""


class KeyFigure(NamedTuple):
    """Holds one headline figure, as text."""

    name: str
    value: str
    interval: str = ""
    """The ends of its 95% interval, as in "48 to 76"."""

    @classmethod
    def of_cell(cls, name: str, cell: str) -> "KeyFigure":
        """Make a figure from a table's cell, such as "63% (48 to 76)" or "0.21 ± 0.01"."""
        value, _, ends = cell.replace(" ± ", " (± ").partition(" (")
        return cls(name, value, ends.removesuffix(")"))


@dataclass(frozen=True)
class Figures:
    """Holds a few headline figures, to be shown large and side by side."""

    figures: Sequence[KeyFigure]

    @property
    def in_words(self) -> Sequence["Block"]:
        """The same figures as a table."""
        rows = [(name[:1].upper() + name[1:], value, ends and f"({ends})") for name, value, ends in self.figures]
        return [Grid(rows if any(row[2] for row in rows) else [row[:2] for row in rows])]


class Tick(NamedTuple):
    """Holds one condition, whether it is met, and the figures that show that."""

    is_met: bool
    name: str
    figures: str

    @property
    def mark(self) -> str:
        """A tick or a cross."""
        return "✓" if self.is_met else "✗"


@dataclass(frozen=True)
class Ticks:
    """Holds a list of conditions, each with a tick or a cross."""

    ticks: Sequence[Tick]

    @property
    def in_words(self) -> Sequence["Block"]:
        """The same list as a table."""
        return [Grid([(f"{each.mark} {each.name}", each.figures) for each in self.ticks])]


@dataclass(frozen=True)
class Equations:
    """Holds lines of working, which are aligned on their first equals signs."""

    rows: Sequence[Equation]


@dataclass(frozen=True)
class Fold:
    """Holds details that the window shows only on request. Anywhere else they are always shown."""

    title: str
    contents: Callable[[], Sequence["Block"]]
    """Makes the details, so that no work goes into them while they are folded away."""


Block = Heading | Paragraph | Grid | Strip | Figures | Ticks | Equations | Fold
Step = tuple[str, Sequence[Block]]
"""The title and the body of one worked step."""
FOLD_SCHEME = "fold"
"""The scheme of the links that open and close a fold in the window."""
WAITING = "…"
"""What stands for a figure that is still to come."""


def is_waiting(block: Block) -> bool:
    """Return whether a block stands for headline figures that are still to come."""
    return isinstance(block, Figures) and any(each.value == WAITING for each in block.figures)


def numbered(steps: Iterable[Step]) -> list[Block]:
    """Return the blocks of some steps, each under a numbered heading."""
    return [block for i, (title, body) in enumerate(steps, start=1) for block in (Heading(f"{i}. {title}"), *body)]


def with_answer_in_bold(blocks: Sequence[Block]) -> list[Block]:
    """Return the blocks with the sentence that opens them in bold. It may follow a heading."""
    result = list(blocks)
    for i, block in enumerate(blocks[:2]):
        if isinstance(block, Paragraph):
            result[i] = replace(block, strong=not block.quiet)
            break
    return result


def unfolded(blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks with each fold replaced by its contents."""
    return [each for block in blocks for each in (unfolded(block.contents()) if isinstance(block, Fold) else [block])]


def _without_drawings(blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks unfolded, with strips, headline figures and ticks as the tables that say the same."""
    return [
        each
        for block in unfolded(blocks)
        for each in (unfolded(block.in_words) if isinstance(block, Strip | Figures | Ticks) else [block])
    ]


def folded_if(is_long: bool, title: str, contents: Callable[[], Sequence[Block]]) -> list[Block]:
    """Return the contents, or if they are long a fold of them, so that they cost an edit nothing until it is opened."""
    return [Fold(title, contents)] if is_long else list(contents())


def standing_alone(blocks: Sequence[Block], position: int) -> Grid:
    """Return the table at a position with its caption and footnote, which by default come from the blocks around it."""
    grid = blocks[position]
    assert isinstance(grid, Grid)
    heading = next((each.text for each in reversed(blocks[:position]) if isinstance(each, Heading)), "")
    below = takewhile(lambda each: isinstance(each, Paragraph) and each.quiet, blocks[position + 1 :])
    notes = " ".join(each.text for each in below if isinstance(each, Paragraph))
    return replace(grid, caption=grid.caption or heading or grid.name.capitalize(), note=grid.note or notes)


def as_text(blocks: Iterable[Block]) -> str:
    """Render blocks as plain text, with tables in aligned columns."""
    lines: list[str] = []
    for block in _without_drawings(blocks):
        match block:
            case Heading(text):
                lines += ["", text]
            case Paragraph(text):
                lines.append(f"  {text}")
            case Equations(rows):
                width = max((len(plain(left)) for left, _ in rows), default=0)
                lines += [f"  {plain(left):>{width}} = {plain(right)}" for left, right in rows]
            case Grid(cells, header, text_columns):
                all_rows = [header, *cells] if header else cells
                table = [[str(cell) for cell in row] for row in all_rows]
                widths = [max(map(len, column)) for column in zip(*table, strict=True)]
                for row in table:
                    alignments = ("<" if i < text_columns else ">" for i in range(len(row)))
                    lines.append("".join(map("  {:{}{}}".format, row, alignments, widths)))
    return "\n".join(line.rstrip() for line in lines).lstrip("\n") + "\n"


def _as_mathml(block: Equations) -> str:
    from bayesdec_gui.display.notation.working import working_html  # the window's start needs none of it

    return working_html(block.rows)


def _columns_html(kind: str, rows: Iterable[Sequence[tuple[str, str]]], count: int) -> str:
    """Return a table of equal, centred columns from each cell's style and markup. Qt and browsers both draw it."""
    cell = f'<td align="center" width="{100 // count}%" style="text-align:center;border:0;padding:2px 4px;'
    body = "".join("<tr>" + "".join(f'{cell}{style}">{text}</td>' for style, text in row) + "</tr>" for row in rows)
    style = "table-layout:fixed;width:100%;max-width:36em;border-collapse:collapse;margin:8px 0"
    return f'<table class="{kind}" width="99%" cellspacing="0" style="{style}">{body}</table>'


def _strip_html(strip: Strip, css_colour: Callable[[ColourId], str]) -> str:
    spans, quiet = strip.bands[0].spans, f"color:{css_colour(MUTED)}"
    fills = (css_colour(each.action.colour_id) + _HATCHING * (each.action.colour_id == REJECTED) for each in spans)
    rows = [
        [("font-weight:600;vertical-align:bottom", html.escape(each.action.text)) for each in spans],
        [(f"print-color-adjust:exact;font-size:8px;background-color:{fill}", "&nbsp;") for fill in fills],
        [("vertical-align:top", html.escape(each.where)) for each in spans],
    ]
    note = f'<p style="{quiet}">{html.escape(strip.note)}</p>' if strip.note else ""
    return f'<p style="{quiet}">By {html.escape(strip.along)}:</p>{_columns_html("strip", rows, len(spans))}{note}'


def _figures_html(figures: Sequence[KeyFigure], css_colour: Callable[[ColourId], str]) -> str:
    rows = [
        [("font-size:x-large;font-weight:600", html.escape(each.value)) for each in figures],
        [("vertical-align:top", html.escape(each.name)) for each in figures],
    ]
    if any(each.interval for each in figures):
        rows.append([(f"color:{css_colour(MUTED)}", html.escape(ends and f"({ends})")) for _, _, ends in figures])
    return _columns_html("figures", rows, len(figures))


def as_html(
    blocks: Iterable[Block],
    css_colour: Callable[[ColourId], str],
    paper: bool = False,
    opened: Container[str] = (),
    equations: Callable[[Equations], str] = _as_mathml,
    table_links: Callable[[Grid], str] = lambda _: "",
) -> str:
    """Render blocks as HTML.

    On `paper` there are no links or folds, and a table is only as wide as it needs to be. Otherwise a fold shows its
    contents if its title is among those `opened`. Working is MathML, unless `equations` writes it another way.
    `table_links` writes what goes above a table that has a name.
    """

    def cell(content: str | ColouredName, align_right: bool, style: str = "") -> str:
        text, swatch = html.escape(str(content)), ""
        if isinstance(content, InputLink):
            link_style = f"color:{css_colour(TEXT if content.is_plain else 0)};text-decoration:none"
            text = text if paper else f'<a href="#{quote(content.target)}" style="{link_style}">{text}</a>'
        elif isinstance(content, ColouredName):
            swatch = f'<span style="color:{css_colour(content.colour_id)}">■</span>&nbsp;'
            if not style and len(text) <= _LONGEST_UNWRAPPED_NAME:
                style = _UNBROKEN
        alignment = "right" if align_right else "left"
        return f'<td align="{alignment}"{style}>{swatch}{text}</td>'

    quiet_style = f' style="color:{css_colour(MUTED)}"'
    parts = []
    shown = unfolded(blocks) if paper else list(blocks)
    for position, block in enumerate(shown):
        match block:
            case Heading(text):
                parts.append(f"<h4>{html.escape(text)}</h4>")
            case Fold(title, contents):
                link = f'<a href="{FOLD_SCHEME}:{quote(title)}" style="color:{css_colour(0)};text-decoration:none">'
                parts.append(f"<p>{link}{'▾' if title in opened else '▸'} {html.escape(title)}</a></p>")
                if title in opened:
                    parts.append(as_html(contents(), css_colour, paper, opened, equations, table_links))
            case Paragraph(text, strong=True):
                parts.append(f"<p><strong>{html.escape(text)}</strong></p>")
            case Paragraph(text, is_quiet):
                parts.append(f"<p{quiet_style if is_quiet else ''}>{html.escape(text)}</p>")
            case Strip(bands=[band]) if not block.by and len(band.spans) <= _MOST_SPANS_ACROSS:
                parts.append(_strip_html(block, css_colour))
            case Strip() | Ticks():
                parts.append(as_html(block.in_words, css_colour, paper, opened, equations, table_links))
            case Figures(figures):
                parts.append(_figures_html(figures, css_colour))
            case Equations():
                parts.append(equations(block))
            case Grid(cells, header, text_columns):
                if block.name:
                    parts.append(table_links(standing_alone(shown, position)))
                html_rows = []
                if header:
                    html_rows.append(
                        "".join(cell(name, i >= text_columns, quiet_style) for i, name in enumerate(header))
                    )
                html_rows += ["".join(cell(each, i >= text_columns) for i, each in enumerate(row)) for row in cells]
                attribute = 'class="grid"' if paper else 'width="99%"'
                parts.append(f"<table {attribute}><tr>{'</tr><tr>'.join(html_rows)}</tr></table>")
    return re.sub(
        r"(&[lg]t;|[≤≥]) ", "\\1\u00a0", with_hats_in_place("".join(parts))
    )  # an operator stays with its number


def as_latex(blocks: Iterable[Block]) -> str:
    """Render blocks as LaTeX, which needs the packages amsmath and graphicx."""
    from bayesdec_gui.display.notation.latex import latex_text  # the window's start needs none of it
    from bayesdec_gui.display.notation.working import working_latex

    parts = []
    for block in _without_drawings(blocks):
        match block:
            case Heading(text):
                parts.append(rf"\subsubsection*{{{latex_text(text)}}}")
            case Paragraph(text, strong=is_strong):
                parts.append(rf"\textbf{{{latex_text(text)}}}" if is_strong else latex_text(text))
            case Equations(rows):
                parts.append(working_latex(rows))
            case Grid(cells, header, text_columns):
                table = [" & ".join(latex_text(str(cell)) for cell in row) + r" \\" for row in (header, *cells) if row]
                if header:
                    table[0] += r" \hline"
                columns = ("l" * text_columns).ljust(len(cells[0]), "r")
                parts.append("\n".join([rf"\begin{{tabular}}{{{columns}}}", *table, r"\end{tabular}"]))
    return "\n\n".join(parts) + "\n"


def latex_to_paste(blocks: Iterable[Block]) -> str:
    """Render blocks as LaTeX for someone's own document, naming the packages it needs and bringing its letters."""
    from bayesdec_gui.display.notation.alphabets import cyrillic_definitions

    source = as_latex(blocks)
    source = cyrillic_definitions(source) + source
    packages = "amsmath,graphicx" if re.search(r"\\(resize|scale)box", source) else "amsmath"
    return f"% Needs \\usepackage{{{packages}}}\n{source}"


def footnote(*texts: str) -> list[Block]:
    """Join the texts that are not empty into one quiet paragraph, or return no block if all are empty."""
    return [Paragraph(" ".join(filter(None, texts)), quiet=True)] if any(texts) else []
