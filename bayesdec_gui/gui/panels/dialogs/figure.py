"""Holds the dialog that exports a figure."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialogButtonBox, QSpinBox, QWidget

from bayesdec_gui.charts.catalogue import PLOTS, plots_for
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.util.checks import Domain, ScenarioError
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for_results
from bayesdec_gui.gui.plotting.printing import copy_figure_to_clipboard, render_figure
from bayesdec_gui.gui.widgets.controls import Chooser, label, row
from bayesdec_gui.io import exports, formats, paper
from bayesdec_gui.io.paper import Paper
from bayesdec_gui.text.formats import as_sentence

_FORMATS = formats.PICTURES | {kind: f"{name} of the curves" for kind, name in formats.NUMBERS.items()}
_MM_PER_INCH = 25.4
Save = Callable[[dict[str, str], Callable[[str], bytes]], bool]
"""Asks for a file name and writes it, given the formats by extension and a function from an extension to bytes.

It returns whether a file was written.
"""


def _spin_box(name: str, domain: Domain, suffix: str) -> QSpinBox:
    spin_box = QSpinBox(minimum=int(domain.low), maximum=int(domain.high), suffix=suffix, singleStep=10)
    spin_box.setAccessibleName(name)
    return spin_box


class FigureDialog(FormDialog):
    """Asks which plots to export, in what format and at what size, and shows a preview.

    `shown` is the figure on screen. It is offered first, and each single plot is offered with its settings.
    """

    def __init__(self, analysis: Analysis, shown: Figure, save: Save, parent: QWidget) -> None:
        super().__init__("Export figure", parent)
        self._analysis, self._save = analysis, save
        single_plots = {PLOTS[name].label: replace(shown, plots=(name,)) for name in plots_for(analysis)}
        self._figures = {"The figure on screen": shown, **single_plots}
        self._plots = Chooser("Plot", list(self._figures))
        self._format = Chooser("Format", list(_FORMATS.values()))
        self._width = _spin_box("Width", paper.SIDE, " mm")
        self._height = _spin_box("Height", paper.SIDE, " mm")
        self._dpi, self._pixels = _spin_box("Resolution", paper.DPI, " dpi"), label(role="quiet")
        self._preview = label()
        self._preview.setFixedSize(560, 420)
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.form.addRow("Plot", row(self._plots, label("as"), self._format, None))
        self.form.addRow("Size", row(self._width, label("×"), self._height, self._dpi, self._pixels, None))
        self.form.addRow(self._preview)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")
        self._copy = self.buttons.addButton("Copy to clipboard", QDialogButtonBox.ButtonRole.ActionRole)
        self._copy.clicked.connect(self._copy_and_close)
        self._preview_timer = QTimer(self, singleShot=True, interval=150)
        self._preview_timer.timeout.connect(self._show_preview)
        self._width.setValue(round(Paper.default_for(shown).width))
        self._dpi.setValue(Paper.dpi)
        self._reset_height()
        self._plots.activated.connect(self._reset_height)
        for signal in (
            self._format.activated,
            self._width.valueChanged,
            self._height.valueChanged,
            self._dpi.valueChanged,
        ):
            signal.connect(lambda: self._preview_timer.start())

    @property
    def _figure(self) -> Figure:
        return self._figures[self._plots.currentText()]

    @property
    def _extension(self) -> str:
        return list(_FORMATS)[self._format.currentIndex()]

    @property
    def _paper(self) -> Paper:
        return Paper(self._width.value(), self._height.value(), self._dpi.value())

    def _reset_height(self) -> None:
        """Set the height to the default for the chosen figure, and update the preview."""
        self._height.setValue(round(Paper.default_for(self._figure).height))
        self._show_preview()

    def _show_preview(self) -> None:
        page, is_picture = self._paper, self._extension in formats.PICTURES
        self._width.setEnabled(is_picture)
        self._height.setEnabled(is_picture)
        self._dpi.setVisible(self._extension == "png")
        self._pixels.setText("{} × {} pixels".format(*page.pixels) if self._extension == "png" else "")
        image, preview_size = QPixmap(), self._preview.size() * self.devicePixelRatioF()
        try:
            page.check_fits(self._figure, self._extension)
            wait_for_results(self, self._analysis, exports.result_requester(self._figure))
            # Drawn at twice the resolution that fills the preview, so that it is smooth when scaled down.
            dpi = 2 * _MM_PER_INCH * min(preview_size.width() / page.width, preview_size.height() / page.height)
            image.loadFromData(render_figure(self._analysis, self._figure, "png", replace(page, dpi=max(int(dpi), 30))))
            image = image.scaled(
                preview_size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            image.setDevicePixelRatio(self.devicePixelRatioF())
            self.problem.clear()
        except Cancelled:
            self.reject()
        except ScenarioError as error:
            self.problem.setText(as_sentence(str(error)))
        self._copy.setEnabled(not image.isNull())
        self._preview.setPixmap(image)

    def _copy_and_close(self) -> None:
        try:
            copy_figure_to_clipboard(self._analysis, self._figure, self._paper)
        except ScenarioError as error:
            self.problem.setText(as_sentence(str(error)))
        else:
            self.close()

    def _content(self, kind: str) -> bytes:
        """Return the bytes of the file to export: the picture, or the numbers of its curves."""
        if kind in formats.NUMBERS:
            return exports.export_numbers(self._analysis, self._figure, kind)
        return render_figure(self._analysis, self._figure, kind, self._paper)

    def submit(self) -> bool:
        # The chosen format comes first, which makes it the file dialog's default.
        return self._save({self._extension: _FORMATS[self._extension]} | _FORMATS, self._content)
