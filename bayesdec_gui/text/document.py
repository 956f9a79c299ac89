"""A few kinds of block, and their forms as plain text, HTML and LaTeX. All text in a block is literal."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from bayesdec_gui.core.tables.inks import QUIET, TEXT, Ink


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Keyed:
    """A name shown with its colour."""

    text: str
    ink: Ink

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Linked(Keyed):
    """The name of an input, which in the window leads to its cell."""

    ink: Ink = TEXT
    target: str = ""


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[str | Keyed]]
    header: Sequence[str] = ()
    text_columns: int = 1
    """The columns after these hold numbers, and are aligned to the right."""


@dataclass(frozen=True)
class Equations:
    """Pairs of left and right sides, already in the notation of their output."""

    rows: Sequence[tuple[str, str]]


Block = Heading | Paragraph | Grid | Equations


def as_text(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading(text):
                lines += ["", text]
            case Paragraph(text):
                lines.append(f"  {text}")
            case Equations(rows):
                lines += [f"  {left} = {right}" for left, right in rows]
            case Grid(cells, header, text_columns):
                table = [[str(cell) for cell in row] for row in ([header] if header else []) + list(cells)]
                widths = [max(map(len, column)) for column in zip(*table, strict=True)]
                for row in table:
                    sides = ("<" if i < text_columns else ">" for i in range(len(row)))
                    lines.append("".join(map("  {:{}{}}".format, row, sides, widths)))
    return "\n".join(line.rstrip() for line in lines).lstrip("\n") + "\n"


def as_html(blocks: Iterable[Block], colour: Callable[[Ink], str], paper: bool = False) -> str:
    """On `paper` there are no links, and a table is only as wide as it needs to be."""

    def cell(content: str | Keyed, right: bool, style: str = "") -> str:
        if isinstance(content, Linked):
            link = f'<a href="#{quote(content.target)}" style="color:{colour(0)};text-decoration:none">{{}}</a>'
            return f"<td>{('{}' if paper else link).format(html.escape(content.text))}</td>"
        key = f'<span style="color:{colour(content.ink)}">■</span>&nbsp;' if isinstance(content, Keyed) else ""
        text = html.escape(str(content))
        style = style or ' style="white-space:pre"' * (bool(key) and len(text) < 14)
        return f'<td align="{"right" if right else "left"}"{style}>{key}{text}</td>'

    quiet, parts = f' style="color:{colour(QUIET)}"', []
    for block in blocks:
        match block:
            case Heading(text):
                parts.append(f"<h4>{html.escape(text)}</h4>")
            case Paragraph(text, is_quiet):
                parts.append(f"<p{quiet * is_quiet}>{html.escape(text)}</p>")
            case Equations(rows):
                lines = (f"<tr>{cell(left, True)}<td>=</td>{cell(right, False)}</tr>" for left, right in rows)
                parts.append(f'<table cellspacing="4">{"".join(lines)}</table>')
            case Grid(cells, header, texts):
                top = ["".join(cell(name, i >= texts, quiet) for i, name in enumerate(header))] * bool(header)
                body = ["".join(cell(each, i >= texts) for i, each in enumerate(row)) for row in cells]
                form = 'class="grid"' if paper else 'width="99%"'
                parts.append(f"<table {form}><tr>{'</tr><tr>'.join(top + body)}</tr></table>")
    return re.sub(r"(&[lg]t;|[≤≥]) ", "\\1\u00a0", "".join(parts))  # an operator stays with its number


_LATEX = {letter: "\\" + letter for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "“": "``",
    "”": "''",
    "…": r"\ldots{}",
}
_SYMBOLS = {"−": "-", "×": r"\times", "∞": r"\infty", "≤": r"\le", "≥": r"\ge", "±": r"\pm"}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho - sigma tau upsilon"
_GREEK += " phi chi psi omega"
_SYMBOLS |= {chr(ord("α") + i): f"\\{name}" for i, name in enumerate(_GREEK.split()) if name != "-"}
_SYMBOLS |= {chr(ord("₀") + digit): f"_{digit}" for digit in range(10)}
_LATEX |= {letter: f"${command}$" for letter, command in _SYMBOLS.items()}


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(letter, letter) for letter in text)


def latex_number(text: str) -> str:
    text = text.replace("−", "-").replace("∞", r"\infty").replace("…", r"\ldots").replace("exp", r"\exp")
    return re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", text)


def as_latex(blocks: Iterable[Block]) -> str:
    parts = [r"% Needs \usepackage{amsmath}"]
    for block in blocks:
        match block:
            case Heading(text):
                parts.append(rf"\subsubsection*{{{latex_text(text)}}}")
            case Paragraph(text):
                parts.append(latex_text(text))
            case Equations(rows):
                lines = " \\\\\n".join(f"  {left} &= {right}" for left, right in rows)
                parts.append(f"\\begin{{align*}}\n{lines}\n\\end{{align*}}")
    return "\n".join(parts) + "\n"
