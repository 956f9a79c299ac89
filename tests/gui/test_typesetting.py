"""Typeset working in the window and in a PDF."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bayesdec_gui.display.document import Equations, Heading, Paragraph
from bayesdec_gui.display.notation import glyphs
from bayesdec_gui.display.notation.mathml import MATHML
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import joined, matrix, rounded
from bayesdec_gui.gui.plotting.report import pdf_document
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.gui.widgets.theme import DARK, LIGHT, apply_theme

NAME = "<i>больной & Υγιής"
SUM = joined("+", [rounded(i / 7) for i in range(30)])
BLOCKS = [
    Heading("Working"),
    Equations([equation("P({}) = 1 / √2", NAME), equation("y = {} = exp({})", SUM, SUM)]),
    Paragraph("The end"),
]


@pytest.fixture
def reader(qtbot):
    qtbot.addWidget(widget := ResultsBrowser("Working"))
    widget.setFrameStyle(0)
    widget.resize(600, 500)
    widget.show()
    widget.display(BLOCKS)
    QApplication.processEvents()
    return widget


def ink(reader):
    """Which pixels of the pane differ much from its background."""
    image = reader.viewport().grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    grey = np.array(image.constBits()).reshape(image.height(), -1)[:, : image.width()].astype(int)
    return abs(grey - grey[-1, 0]) > 100


def on_line(reader, position):
    shown = reader._working.shown[position]
    return QPoint(60, round(shown.top + shown.typeset.height / 2))


def marks(tree):
    return list(glyphs.Typeset(MATHML.write(tree).text, len).marks())


def test_fractions_and_matrices_are_stacked():
    top, bottom = marks(maths("1 / 2"))
    assert (top.content.char, bottom.content.char, top.x) == ({"1"}, {"2"}, pytest.approx(bottom.x))
    assert top.y < 0 < bottom.y
    _, a, b, c, d, _ = marks(matrix([[1.0, 2.0], [3.0, 4.0]]))
    assert (a.x == c.x < b.x == d.x) and (a.y == b.y < c.y == d.y)


def test_other_digits_reuse_a_layout_and_are_drawn_as_themselves():
    marks(maths("1234 / 56"))
    misses = glyphs._layout.cache_info().misses
    assert [each.content.char for each in marks(maths("9870 / 43"))] == [{digit} for digit in "987043"]
    assert glyphs._layout.cache_info().misses == misses


@pytest.mark.parametrize(("theme", "width", "pixels"), [(LIGHT, 600, 13), (DARK, 300, 13), (LIGHT, 420, 26)])
def test_working_is_drawn_within_the_pane_at_any_size(reader, theme, width, pixels):
    apply_theme(reader, theme)
    reader.setStyleSheet(f"{reader.styleSheet()} QTextBrowser {{ font-size: {pixels}px; border: none; }}")
    reader.resize(width, 1200)
    QApplication.processEvents()
    drawn, (first, second) = ink(reader), reader._working.shown
    assert first.typeset.height > 2.5 * pixels
    assert first.top + first.typeset.height <= second.top
    assert drawn[round(second.top) : round(second.top + second.typeset.height), width * 3 // 4 :].any()
    assert not drawn[:, -4:].any()
    assert reader.horizontalScrollBar().maximum() == 0


def test_copying_and_screen_readers_get_text(reader):
    line = f"P({NAME}) = 1 / √2"
    text = QAccessible.queryAccessibleInterface(reader).textInterface()
    assert line in text.text(0, text.characterCount())
    QTest.mouseDClick(reader.viewport(), Qt.MouseButton.LeftButton, pos=on_line(reader, 0))
    reader.copy()
    assert QApplication.clipboard().text() == line
    assert not QApplication.clipboard().mimeData().hasHtml()
    QApplication.clipboard().clear()


def test_a_line_or_all_the_working_is_copied_as_latex(reader):
    reader.display([Heading("Both"), Equations([equation("a = 1 / 2"), equation("b = √3")])])
    menu = reader.menu_at(on_line(reader, 1))
    actions = {each.text(): each for each in menu.actions()}
    actions["Copy this line as LaTeX"].trigger()
    assert QApplication.clipboard().text() == r"\[ b = \sqrt{3} \]"
    actions["Copy all as LaTeX"].trigger()
    assert "a &= \\frac{1}{2} \\\\\n  b &= \\sqrt{3}" in QApplication.clipboard().text()


def test_an_edit_draws_what_a_fresh_pane_would(reader):
    edited = [BLOCKS[0], replace(BLOCKS[1], rows=[equation("a = 7"), equation("b = {}", SUM)]), BLOCKS[2]]
    reader.display(edited)
    after_edit = ink(reader)
    reader.display([Equations([equation("c = 1 / 2")])])
    reader.display(edited)
    assert (ink(reader) == after_edit).all()


def test_long_working_runs_over_pages_as_vectors(qapp):
    content = pdf_document("", [[Equations([equation("a = 1 / 2")] * 40)]])
    assert content.count(b"/Type /Page\n") == 2
    assert b"/Subtype /Image" not in content


def test_clearing_a_long_pane_does_not_fit_the_new_working_to_an_empty_page(reader, monkeypatch):
    monkeypatch.setattr("bayesdec_gui.gui.widgets.reader._REWRITES_BEFORE_CLEARING", 1)
    monkeypatch.setattr("sys.excepthook", lambda _, error, __: errors.append(error))
    errors = []
    for count in (60, 61):
        reader.display([*BLOCKS, *[Paragraph("More")] * count])
        QApplication.processEvents()
        assert reader.verticalScrollBar().isVisible()  # which goes when the page is cleared, and so widens it
    assert (errors, len(reader._working.shown)) == ([], 2)
