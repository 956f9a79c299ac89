"""Remembers between runs what the user chose when they last exported a figure."""

import hashlib
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QLineEdit, QSpinBox

from bayesdec_gui.gui.widgets.preferences import settings

Control = QCheckBox | QComboBox | QDoubleSpinBox | QLineEdit | QSpinBox


def group_for(*subject: str) -> str:
    """Return the settings' group for the choices that belong to one subject, such as a plot of one scenario."""
    return f"figure/{hashlib.sha256(repr(subject).encode()).hexdigest()[:12]}"


def remember(group: str, controls: list[Control]) -> None:
    """Store what some controls hold, each under its name for screen readers."""
    stored = settings()
    for control in controls:
        value: Any = control.property(control.metaObject().userProperty().name())  # type: ignore[arg-type]
        if value == "":
            stored.remove(f"{group}/{control.accessibleName()}")
        else:
            stored.setValue(f"{group}/{control.accessibleName()}", value)


def recall(group: str, controls: list[Control]) -> None:
    """Put back what some controls held. One that has nothing stored keeps its value, unless it holds text."""
    stored = settings()
    for control in controls:
        value = stored.value(f"{group}/{control.accessibleName()}", "" if isinstance(control, QLineEdit) else None)
        if value is not None:
            with QSignalBlocker(control):
                control.metaObject().userProperty().write(control, value)  # Qt converts it from the file's text
