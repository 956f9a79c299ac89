"""Where lines of working break, and how they come out in LaTeX."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Equations, Paragraph, latex_to_paste
from bayesdec_gui.display.notation.breaking import broken, equals_column, sides_of, width_of
from bayesdec_gui.display.notation.latex import LATEX, latex, latex_text
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import column, joined, matrix, rounded
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.steps.text import steps_latex

TERMS = [maths("{} × (1 − {})", float(i - 3), rounded(i / 7)) for i in range(12)]
LINES = [
    equation("R({} | x) = {} = 5", "a rather long name of an action", joined("+", TERMS)),
    equation("y = exp({})", joined("-", TERMS[:7])),
    equation("= −(a + b) (c − 1) − {}⁻¹ {} = √2 / 3", matrix([[1.0, 2.0], [3.0, 4.0]]), column([1.0, 2.0])),
]


@pytest.mark.parametrize("width", [3, 8, 15, 24, 40, 200])
def test_lines_fit_and_break_only_before_a_sign_outside_brackets(width):
    sides = [sides_of(each, LATEX) for each in LINES]
    for (left, right), each in zip(LINES, sides, strict=True):
        lines = broken(each, equals_column(sides, width), width)
        texts = ["".join(run.text for run in line.runs) for line in lines]
        assert "".join(texts) == f"{latex(left)} = {latex(right)}"
        assert all(text.count("(") == text.count(")") for text in texts)
        assert all(re.match(r" (=|\+|-|\\times) ", text) for text in texts[1:])
        assert all(0 <= line.start <= width - line.scale * width_of(line.runs) + 1e-9 for line in lines)
        assert len(lines) == 1 or width < 200


def test_a_line_breaks_at_a_relation_sooner_than_at_a_plus():
    sides = sides_of(equation("a = b + c = f + g + h"), LATEX)
    lines = broken(sides, 1, width_of(sides.right) - 1)
    assert ["".join(run.text for run in line.runs) for line in lines] == ["a = b + c", " = f + g + h"]


def test_a_greek_word_is_spelt_in_commands():
    assert latex_text("Υγιής") == r"$\Upsilon \gamma \iota \acute{\eta} \varsigma$"
    assert latex_text("Αο\u0301 $$") == r"$\mathrm{A} \acute{o}$ \$\$"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_copied_latex_compiles_with_greek_and_cyrillic_and_fits_the_page(tmp_path):
    scenario = replace(examples()["cancer-screening"], classes=["больной", "Υγιής"], positive=None)
    letters = " ".join(map(chr, [*range(0x410, 0x450), *range(0x391, 0x3A2), *range(0x3A3, 0x3CF)]))
    body = steps_latex(Analysis(scenario)) + latex_to_paste([Equations(LINES), Paragraph(f"{letters} ё ї ґ ў ђ ә қ")])
    preamble = r"\documentclass{article}\usepackage{amsmath,graphicx}\showoutput"
    (tmp_path / "a.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}", "utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, input=b"")
    log = (tmp_path / "a.log").read_text("latin-1")
    assert run.returncode == 0, log[-1500:]
    assert not re.search(r"Missing character|Overfull \\hbox.*detected", log)
    # The font holds each letter where its Latin transcription is, with ь at ~ and й at control-Z.
    assert "bol~no^^Z" in "".join(re.findall(r"\\U/bdcyr/m/n/10 (\S+)$", log, re.MULTILINE))
