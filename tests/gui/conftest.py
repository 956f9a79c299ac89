import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox


@pytest.fixture
def user(monkeypatch):
    """Stands in for the person at the modal dialogs."""

    class User:
        path, answer, read = "", QMessageBox.StandardButton.Cancel, ()

    def respond(box):
        User.read += (box.text(),)
        return User.answer

    monkeypatch.setattr(QMessageBox, "exec", respond)
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(User.path), ""))
    return User
