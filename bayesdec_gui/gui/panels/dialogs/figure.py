"""Holds the dialog that exports a figure."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.page import section_figures
from bayesdec_gui.catalogue.plots import PLOTS, charts, plots_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart, Curve
from bayesdec_gui.display.charts.style import TEXT_SIZE, USUAL_TEXT_SIZE, FigureStyle, curve_names, is_band, parse_range
from bayesdec_gui.display.formats import number
from bayesdec_gui.display.vocabulary import worded
from bayesdec_gui.files import exports, formats, paper
from bayesdec_gui.files.paper import MM_PER_INCH, SLIDE, Paper
from bayesdec_gui.gui.panels.dialogs.curve_names import CurveNames
from bayesdec_gui.gui.panels.dialogs.figure_choices import Control, group_for, recall, remember
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for_results
from bayesdec_gui.gui.plotting.printing import copy_figure_to_clipboard, render_figure
from bayesdec_gui.gui.widgets.controls import Chooser, label, row
from bayesdec_gui.gui.widgets.entry import decimal_comma
from bayesdec_gui.util.checks import Domain, ScenarioError
from bayesdec_gui.util.progress import Cancelled

_FORMATS = formats.PICTURES | {kind: f"{name} of the curves" for kind, name in formats.NUMBERS.items()}
_CURVE_SWITCHES = "Bands", "AUC in legend"
Save = Callable[[dict[str, str], Callable[[str], bytes]], bool]
"""Asks for a file name and writes it, given the formats by extension and a function from an extension to bytes.

It returns whether a file was written.
"""


def _spin_box(name: str, domain: Domain, suffix: str) -> QSpinBox:
    spin_box = QSpinBox(minimum=int(domain.low), maximum=int(domain.high), suffix=suffix, singleStep=10)
    spin_box.setAccessibleName(name)
    return spin_box


class _Preset(NamedTuple):
    """Holds the size and the text that suit one use of a figure. A height of None follows from the plots."""

    width: int
    height: int | None
    text_size: float
    dpi: int


_PRESETS = {
    "a page": _Preset(160, None, USUAL_TEXT_SIZE, 300),
    "a slide": _Preset(round(SLIDE.width), round(SLIDE.height), 16, SLIDE.dpi),
    "a journal, one column": _Preset(85, None, 7, 600),
    "a journal, two columns": _Preset(175, None, 8, 600),
}


class FigureDialog(FormDialog):
    """Asks which plots to export, in what format, size and style, and shows a preview.

    `shown` is the figure on screen. It is offered first, and each single plot is offered with its settings. The size
    and the look are remembered for the next figure, and the words and ranges for the same plots of this scenario.
    """

    def __init__(self, analysis: Analysis, shown: Figure, save: Save, parent: QWidget) -> None:
        super().__init__("Export figure", parent)
        self._analysis, self._save = analysis, save
        single_plots = {
            worded(analysis.scenario, PLOTS[name].label): replace(shown, plots=(name,), section=None)
            for name in plots_for(analysis)
        }
        self._figures = {"The figure on screen": shown, **section_figures(analysis), **single_plots}
        self._plots, self._format = Chooser("Plot", list(self._figures)), Chooser("Format", list(_FORMATS.values()))
        self._preset = Chooser("Use of the figure", list(_PRESETS))
        self._width, self._height = (_spin_box(name, paper.SIDE, " mm") for name in ("Width", "Height"))
        self._dpi, self._pixels = _spin_box("Resolution", paper.DPI, " dpi"), label(role="quiet")
        self._text_size = QDoubleSpinBox(minimum=TEXT_SIZE.low, maximum=TEXT_SIZE.high, suffix=" pt")
        self._text_size.setAccessibleName("Text size")
        self._switches = {name: QCheckBox(name) for name in ("Titles", "Legend", "Greyscale", *_CURVE_SWITCHES)}
        self._curves, self._choices = CurveNames(), QFormLayout()
        self._texts = {name: QLineEdit() for name in ("Title", "x label", "y label", "x range", "y range")}
        for name, control in (self._switches | self._texts).items():
            control.setAccessibleName(name)
        self._preview = label()
        self._preview.setFixedSize(540, 420)
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._lay_out()
        self._preview_timer = QTimer(self, singleShot=True, interval=150)
        self._preview_timer.timeout.connect(self._show_preview)
        for name in ("Titles", "Legend", "Bands"):
            self._switches[name].setChecked(True)
        self._apply_preset()
        recall("figure", self._look)
        self._switch_plots()
        self._preset.activated.connect(self._apply_preset)
        self._plots.activated.connect(self._switch_plots)
        spin_boxes = self._width, self._height, self._dpi, self._text_size
        for signal in (
            self._format.activated,
            self._curves.changed,
            *(each.valueChanged for each in spin_boxes),
            *(each.toggled for each in self._switches.values()),
            *(each.textChanged for each in self._texts.values()),
        ):
            signal.connect(lambda: self._preview_timer.start())

    def _lay_out(self) -> None:
        choices = self._choices
        choices.addRow("Plot", self._plots)
        choices.addRow("Format", self._format)
        choices.addRow("For", self._preset)
        choices.addRow("Size", row(self._width, label("×"), self._height))
        choices.addRow("Text", row(self._text_size, self._dpi))
        choices.addRow("", self._pixels)
        switches = list(self._switches.values())
        choices.addRow(row(*switches[:3], None))
        choices.addRow(row(*switches[3:], None))
        for name, field in self._texts.items():
            choices.addRow(name, field)
        choices.addRow("Curves", self._curves)
        self.form.addRow(row(choices, self._preview, spacing=14))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")
        self._copy = self.buttons.addButton("Copy to clipboard", QDialogButtonBox.ButtonRole.ActionRole)
        self._copy.clicked.connect(self._copy_and_close)

    @property
    def _look(self) -> list[Control]:
        """The controls whose choices carry over to any figure."""
        return [self._format, self._preset, self._width, self._dpi, self._text_size, *self._switches.values()]

    @property
    def _particulars(self) -> tuple[str, list[Control]]:
        """The settings' group and the controls for the choices that belong to these plots of this scenario."""
        figure, scenario = self._figures[self._plots.currentText()], self._analysis.scenario
        group = group_for(scenario.title, *scenario.classes, figure.x or "", *figure.plots)
        return group, [self._height, *self._texts.values(), *self._curves.controls]

    @property
    def _figure(self) -> Figure:
        """The figure as chosen. Reading it raises ScenarioError if a range cannot be read."""
        title, x_label, y_label, *ranges = (each.text().strip() for each in self._texts.values())
        has_titles, *switches = (each.isChecked() for each in self._switches.values())
        x_range, y_range = (parse_range(text, decimal_comma()) for text in ranges)
        words = (title or None) if has_titles else "", x_label or None, y_label or None
        legend, grey, bands, aucs = switches
        names = self._curves.renamed
        style = FigureStyle(self._text_size.value(), *words, x_range, y_range, legend, grey, bands, aucs, names)
        return replace(self._figures[self._plots.currentText()], style=style)

    @property
    def _extension(self) -> str:
        return list(_FORMATS)[self._format.currentIndex()]

    @property
    def _paper(self) -> Paper:
        return Paper(self._width.value(), self._height.value(), self._dpi.value())

    def _apply_preset(self) -> None:
        preset = _PRESETS[self._preset.currentText()]
        self._width.setValue(preset.width)
        self._text_size.setValue(preset.text_size)
        self._dpi.setValue(preset.dpi)
        self._reset_height()

    def _reset_height(self) -> None:
        figure = self._figures[self._plots.currentText()]
        usual = Paper.default_for(figure)
        shrinkage = math.sqrt(min(self._width.value() / usual.width, 1))  # its text takes the same room when narrower
        preset = _PRESETS[self._preset.currentText()]
        self._height.setValue(preset.height or round(usual.height * shrinkage))
        if preset.height:  # a slide cannot grow, so a stack of plots gets smaller text
            self._text_size.setValue(paper.text_size_on_a_slide(figure))

    def _switch_plots(self) -> None:
        """Bring back the choices for the chosen plots, and show their own words and ranges as placeholders."""
        self._reset_height()
        figure = replace(self._figures[self._plots.currentText()], detail=8)
        try:
            wait_for_results(self, self._analysis, exports.result_requester(figure))
            shown = list(charts(self._analysis, figure).values())
        except Cancelled:
            self.reject()
            return
        except ScenarioError:
            shown = []  # the preview says why
        self._offer_choices_for(shown)
        recall(*self._particulars)
        self._show_preview()
        self._preview_timer.stop()

    def _offer_choices_for(self, shown: list[Chart]) -> None:
        """Show only the controls that these charts have a use for."""
        marks, names = [mark for chart in shown for mark in chart.marks], curve_names(shown)
        self._switches["Bands"].setVisible(any(map(is_band, marks)))
        curves = (each for each in marks if isinstance(each, Curve))
        self._switches["AUC in legend"].setVisible(any(each.auc and not each.shows_auc for each in curves))
        self._choices.setRowVisible(self._curves, bool(names))
        self._curves.offer(names)
        for chart in shown[:1]:
            ranges = (" to ".join(number(end, 3) for end in ends) for ends in (chart.x_range, chart.y_range))
            texts = chart.title, chart.x_label, chart.y_label, *ranges
            for field, text in zip(self._texts.values(), texts, strict=True):
                field.setPlaceholderText(text)

    def _show_preview(self) -> None:
        page, is_bitmap = self._paper, self._extension in formats.BITMAPS
        for control in (*(each for each in self._look if each is not self._format), *self._particulars[1]):
            control.setEnabled(self._extension in formats.PICTURES)
        self._dpi.setVisible(is_bitmap)
        self._pixels.setText("{} × {} pixels".format(*page.pixels) if is_bitmap else "")
        image, preview_size = QPixmap(), self._preview.size() * self.devicePixelRatioF()
        try:
            page.check_fits(self._figure, self._extension)
            wait_for_results(self, self._analysis, exports.result_requester(self._figure))
            # Drawn at twice the resolution that fills the preview, so that it is smooth when scaled down.
            dpi = 2 * MM_PER_INCH * min(preview_size.width() / page.width, preview_size.height() / page.height)
            image.loadFromData(render_figure(self._analysis, self._figure, "png", replace(page, dpi=max(int(dpi), 30))))
            image = image.scaled(
                preview_size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            image.setDevicePixelRatio(self.devicePixelRatioF())
            self.problem.clear()
        except Cancelled:
            self.reject()
        except ScenarioError as error:
            self.show_problem(error)
        self._copy.setEnabled(not image.isNull())
        self._preview.setPixmap(image)

    def _remember_choices(self) -> None:
        remember("figure", self._look)
        remember(*self._particulars)

    def _copy_and_close(self) -> None:
        try:
            copy_figure_to_clipboard(self._analysis, self._figure, self._paper)
        except ScenarioError as error:
            self.show_problem(error)
        else:
            self._remember_choices()
            self.close()

    def _content(self, kind: str) -> bytes:
        """Return the bytes of the file to export: the picture, or the numbers of its curves."""
        if kind in formats.NUMBERS:
            return exports.export_numbers(self._analysis, self._figure, kind)
        return render_figure(self._analysis, self._figure, kind, self._paper)

    def submit(self) -> bool:
        self._paper.check_fits(self._figure, self._extension)
        self._remember_choices()
        # The chosen format comes first, which makes it the file dialog's default.
        return self._save({self._extension: _FORMATS[self._extension]} | _FORMATS, self._content)
