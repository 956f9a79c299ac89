"""Shows message boxes, and chooses where files are opened and saved."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bayesdec_gui.display.formats import as_sentence


def show_message(
    parent: QWidget | None,
    text: str,
    buttons: QMessageBox.StandardButton,
    icon: QMessageBox.Icon,
    names: Mapping[QMessageBox.StandardButton, str] | None = None,
) -> int:
    """Show a modal message box, and return the button that was pressed. `names` gives buttons other captions."""
    box = QMessageBox(icon, "BayesDec", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    for button, name in (names or {}).items():
        box.button(button).setText(name)
    answer = box.exec()
    box.deleteLater()
    return answer


def show_error(parent: QWidget | None, error: Exception) -> None:
    """Show an error's message in a modal warning box."""
    text = str(error)
    if text.startswith("cannot"):  # other messages may start with a file's name, whose case must not change
        text = as_sentence(text)
    show_message(parent, text, QMessageBox.StandardButton.Ok, QMessageBox.Icon.Warning)


def start_folder() -> Path:
    """Return the folder in which file dialogs start when no file is open: the current one, if the user chose it.

    The Finder starts a program in the root folder, and Windows in the program's folder or in its own.
    """
    current = Path.cwd()
    not_the_users = [os.environ.get("SYSTEMROOT"), Path(sys.executable).parent if hasattr(sys, "frozen") else None]
    if current != current.parent and not any(current.is_relative_to(each) for each in not_the_users if each):
        return current
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return documents if documents.is_absolute() and documents.is_dir() else Path.home()


def path_to_save(parent: QWidget, title: str, suggestion: Path, kinds: Mapping[str, str]) -> Path | None:
    """Ask where to save a file, and return the path, or None if the user cancels.

    `kinds` maps the allowed extensions, without the dot, to their descriptions. A name that has none of them gets the
    extension of the chosen filter.
    """
    filters = {f"{description} (*.{kind})": kind for kind, description in kinds.items()}
    name, chosen_filter = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(filters))
    if not name:
        return None
    if Path(name).suffix.lower()[1:] in kinds:
        return Path(name)
    path = Path(f"{name}.{filters.get(chosen_filter, next(iter(kinds)))}")
    # The file dialog asked about the name as typed, and this is another file.
    yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
    if path.exists() and show_message(parent, f"Replace {path.name}?", yes | no, QMessageBox.Icon.Question) != yes:
        return None
    return path
