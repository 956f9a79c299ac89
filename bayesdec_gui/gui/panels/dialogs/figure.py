"""Exporting a figure: which plots, in what format, at what size, with a preview."""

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
from bayesdec_gui.gui.panels.dialogs.waiting import worked_out
from bayesdec_gui.gui.plotting.printing import copy_picture, picture
from bayesdec_gui.gui.widgets.controls import Chooser, label, row
from bayesdec_gui.io import exports, formats, paper
from bayesdec_gui.io.paper import Paper
from bayesdec_gui.text.formats import sentence

_FORMATS = formats.PICTURES | {kind: f"{name} of the curves" for kind, name in formats.NUMBERS.items()}
Save = Callable[[dict[str, str], Callable[[str], bytes]], bool]


def _spinner(name: str, domain: Domain, suffix: str) -> QSpinBox:
    made = QSpinBox(minimum=int(domain.low), maximum=int(domain.high), suffix=suffix, singleStep=10)
    made.setAccessibleName(name)
    return made


class FigureDialog(FormDialog):
    def __init__(self, analysis: Analysis, shown: Figure, save: Save, parent: QWidget) -> None:
        super().__init__("Export figure", parent)
        self._analysis, self._save = analysis, save
        singles = {PLOTS[name].label: replace(shown, plots=(name,)) for name in plots_for(analysis)}
        self._figures = {"The figure on screen": shown, **singles}
        self._plots, self._format = (
            Chooser("Plot", list(self._figures)),
            Chooser("Format", list(_FORMATS.values())),
        )
        self._width, self._height = (
            _spinner("Width", paper.SIDE, " mm"),
            _spinner("Height", paper.SIDE, " mm"),
        )
        self._dpi, self._pixels = _spinner("Resolution", paper.DPI, " dpi"), label(role="quiet")
        self._preview = label()
        self._preview.setFixedSize(560, 420)
        self._preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.form.addRow("Plot", row(self._plots, label("as"), self._format, None))
        self.form.addRow("Size", row(self._width, label("×"), self._height, self._dpi, self._pixels, None))
        self.form.addRow(self._preview)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")
        self._copy = self.buttons.addButton("Copy to clipboard", QDialogButtonBox.ButtonRole.ActionRole)
        self._copy.clicked.connect(self._copy_and_close)
        self._pause = QTimer(self, singleShot=True, interval=150)
        self._pause.timeout.connect(self._show_preview)
        self._width.setValue(round(Paper.suiting(shown).width))
        self._dpi.setValue(Paper.dpi)
        self._suit_height()
        self._plots.activated.connect(self._suit_height)
        for changed in (
            self._format.activated,
            self._width.valueChanged,
            self._height.valueChanged,
            self._dpi.valueChanged,
        ):
            changed.connect(lambda: self._pause.start())

    @property
    def _figure(self) -> Figure:
        return self._figures[self._plots.currentText()]

    @property
    def _kind(self) -> str:
        return list(_FORMATS)[self._format.currentIndex()]

    @property
    def _paper(self) -> Paper:
        return Paper(self._width.value(), self._height.value(), self._dpi.value())

    def _suit_height(self) -> None:
        self._height.setValue(round(Paper.suiting(self._figure).height))
        self._show_preview()

    def _show_preview(self) -> None:
        sheet, is_picture = self._paper, self._kind in formats.PICTURES
        self._width.setEnabled(is_picture)
        self._height.setEnabled(is_picture)
        self._dpi.setVisible(self._kind == "png")
        self._pixels.setText("{} × {} pixels".format(*sheet.pixels) * (self._kind == "png"))
        image, room = QPixmap(), self._preview.size() * self.devicePixelRatioF()
        try:
            sheet.check_fits(self._figure, self._kind)
            worked_out(self, self._analysis, exports.everything_in(self._figure))
            dpi = 2 * 25.4 * min(room.width() / sheet.width, room.height() / sheet.height)
            image.loadFromData(picture(self._analysis, self._figure, "png", replace(sheet, dpi=max(int(dpi), 30))))
            image = image.scaled(room, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(self.devicePixelRatioF())
            self.problem.clear()
        except Cancelled:
            self.reject()
        except ScenarioError as error:
            self.problem.setText(sentence(str(error)))
        self._copy.setEnabled(not image.isNull())
        self._preview.setPixmap(image)

    def _copy_and_close(self) -> None:
        try:
            copy_picture(self._analysis, self._figure, self._paper)
        except ScenarioError as error:
            self.problem.setText(sentence(str(error)))
        else:
            self.close()

    def _content(self, kind: str) -> bytes:
        if kind in formats.NUMBERS:
            return exports.numbers(self._analysis, self._figure, kind)
        return picture(self._analysis, self._figure, kind, self._paper)

    def carry_out(self) -> bool:
        return self._save({self._kind: _FORMATS[self._kind]} | _FORMATS, self._content)
