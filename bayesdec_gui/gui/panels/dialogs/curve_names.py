"""The rows of the figure dialog in which each curve is renamed or left out."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from bayesdec_gui.gui.panels.dialogs.figure_choices import Control

_MOST_CURVES = 6  # more would not fit a small screen


class CurveNames(QWidget):
    """Shows a tick and a field for each curve of a figure."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._names: Sequence[str] = ()
        self._rows = [(QCheckBox(), QLineEdit()) for _ in range(_MOST_CURVES)]
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        for i, (tick, field) in enumerate(self._rows):
            layout.addWidget(tick, i, 0)
            layout.addWidget(field, i, 1)
            tick.setToolTip("Draw this curve")
            field.setToolTip("Type another name for this curve")
            tick.toggled.connect(self.changed)
            field.textChanged.connect(self.changed)

    def offer(self, names: Sequence[str]) -> None:
        """Show a row for each of the first few curves, ticked and under its own name."""
        self._names = names[:_MOST_CURVES]
        for i, (tick, field) in enumerate(self._rows):
            name = self._names[i] if i < len(self._names) else ""
            tick.setAccessibleName(f"Draw {name}")
            field.setAccessibleName(f"Name of {name}")
            field.setPlaceholderText(name)
            tick.setChecked(True)
            field.clear()
            tick.setVisible(bool(name))
            field.setVisible(bool(name))

    @property
    def controls(self) -> list[Control]:
        """The ticks and the fields on show."""
        return [each for row in self._rows[: len(self._names)] for each in row]

    @property
    def renamed(self) -> dict[str, str]:
        """The new name of each curve that has one, which is empty for a curve that is left out."""
        rows = zip(self._names, self._rows, strict=False)
        return {
            name: field.text().strip() if tick.isChecked() else ""
            for name, (tick, field) in rows
            if field.text().strip() or not tick.isChecked()
        }
