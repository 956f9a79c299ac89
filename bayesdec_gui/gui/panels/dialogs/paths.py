"""Asking for a file, and reporting that one could not be used."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bayesdec_gui.text.formats import sentence


def ask(
    parent: QWidget,
    text: str,
    buttons: QMessageBox.StandardButton,
    icon: QMessageBox.Icon,
    names: Mapping[QMessageBox.StandardButton, str] | None = None,
) -> int:
    box = QMessageBox(icon, "BayesDec", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    for button, name in (names or {}).items():
        box.button(button).setText(name)
    answer = box.exec()
    box.deleteLater()
    return answer


def complain(parent: QWidget, error: Exception) -> None:
    text = str(error)
    ask(
        parent,
        sentence(text) if text.startswith("cannot") else text,
        QMessageBox.StandardButton.Ok,
        QMessageBox.Icon.Warning,
    )


def path_to_save(parent: QWidget, title: str, suggestion: Path, kinds: Mapping[str, str]) -> Path | None:
    """A path that ends in one of the `kinds`, which map endings to descriptions."""
    filters = {f"{description} (*.{kind})": kind for kind, description in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not name or Path(name).suffix.lower()[1:] in kinds:
        return Path(name) if name else None
    path = Path(f"{name}.{filters.get(chosen, next(iter(kinds)))}")
    # The file dialog asked about the name as typed, and this is another file.
    yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
    if path.exists() and ask(parent, f"Replace {path.name}?", yes | no, QMessageBox.Icon.Question) != yes:
        return None
    return path
