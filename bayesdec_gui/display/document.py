"""The blocks that a document is made of, and the functions that render them as plain text, HTML or LaTeX.

Text in a block is never read as markup.
"""

import html
import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from urllib.parse import quote

from bayesdec_gui.display.formats import with_hats_in_place
from bayesdec_gui.display.notation.plain import plain
from bayesdec_gui.display.notation.tree import Equation
from bayesdec_gui.editing.sheets.colours import MUTED, TEXT, ColourId

_UNBROKEN = ' style="white-space:pre"'
_LONGEST_UNWRAPPED_NAME = 13  # in characters; so short a name stays on one line with its colour swatch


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


Block = Heading | Paragraph | Grid | Equations | Fold
Step = tuple[str, Sequence[Block]]
"""The title and the body of one worked step."""
FOLD_SCHEME = "fold"
"""The scheme of the links that open and close a fold in the window."""
WAITING = "…"
"""What stands for a figure that is still to come."""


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
    for block in unfolded(blocks):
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
    for block in unfolded(blocks):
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
