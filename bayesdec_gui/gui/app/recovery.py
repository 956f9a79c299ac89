"""Unsaved work, kept on disk so that it outlives a crash. Each window has a draft of its own, which it holds locked."""

import os
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.gui.panels.dialogs.paths import ask
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.preferences import own_folder
from bayesdec_gui.io.atomic import write_atomically
from bayesdec_gui.io.scenario_file import SUFFIX, load, save

_PAUSE_MILLISECONDS = 250
_LONGEST_WAIT = 2.0


def _folder() -> Path:
    return own_folder() / "unsaved"


def _lock(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # free once its process is gone, and never through age
    return lock


class Draft(NamedTuple):
    file: Path
    lock: QLockFile

    @property
    def table_spec(self) -> Path | None:
        """The file that the work came from."""
        note = self.file.with_suffix(".origin")
        return Path(os.fsdecode(note.read_bytes())) if note.exists() else None

    def discard(self) -> None:
        with suppress(OSError):
            self.file.unlink(missing_ok=True)
            self.file.with_suffix(".origin").unlink(missing_ok=True)
        self.lock.unlock()


def abandoned_drafts() -> list[Draft]:
    """Now locked, so that a second start does not offer them too."""
    drafts = (Draft(file, _lock(file)) for file in sorted(_folder().glob(f"*{SUFFIX}")))
    # On a full disk no lock can be written, which does not mean that a window holds it.
    return [each for each in drafts if each.lock.tryLock(0) or each.lock.error() != QLockFile.LockError.LockFailedError]


class Autosaver(QObject):
    failed = Signal(str)
    """Why the work cannot be kept, or nothing once it can again."""

    def __init__(self, controller: Controller, parent: QObject) -> None:
        super().__init__(parent)
        file = _folder() / f"{uuid.uuid4().hex}{SUFFIX}"
        self._controller, self.draft = controller, Draft(file, _lock(file))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.keep)
        self._deadline = 0.0
        for signal in (controller.history.indexChanged, controller.history.cleanChanged):
            signal.connect(self._keep_soon)

    def _keep_soon(self) -> None:
        if not self._pause.isActive():
            self._deadline = time.monotonic() + _LONGEST_WAIT
        if time.monotonic() < self._deadline:  # a run of edits puts it off, but not for ever
            self._pause.start()

    def keep(self) -> None:
        if self._controller.history.isClean():
            self.release()
            return
        file, path = self.draft.file, self._controller.path
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            if not (self.draft.lock.isLocked() or self.draft.lock.tryLock(0)):
                raise ScenarioError(f"cannot write in {file.parent}")
            if path is None:
                file.with_suffix(".origin").unlink(missing_ok=True)
            elif path != self.draft.table_spec:
                write_atomically(file.with_suffix(".origin"), os.fsencode(path))
            save(self._controller.settled, file)
        except (OSError, ScenarioError) as error:
            self.failed.emit(f"Unsaved work would not survive a crash ({error}). Save it somewhere else.")
        else:
            self.failed.emit("")

    def release(self) -> None:
        self._pause.stop()
        self.draft.discard()
        self.failed.emit("")


def offer_drafts(parent: QWidget, restore: Callable[[Scenario, Path | None, Draft], None]) -> None:
    yes, discard, later = (
        QMessageBox.StandardButton.Open,
        QMessageBox.StandardButton.Discard,
        QMessageBox.StandardButton.Cancel,
    )
    for draft in abandoned_drafts():
        try:
            scenario, table_spec = load(draft.file), draft.table_spec
            when = datetime.fromtimestamp(draft.file.stat().st_mtime)
        except (OSError, ScenarioError) as error:
            text, buttons = f"BayesDec stopped with unsaved work, which cannot be read: {error}", discard | later
        else:
            name, buttons = table_spec.stem if table_spec else scenario.title or "Untitled", yes | discard | later
            text = f"BayesDec stopped with unsaved changes to “{name}”, last made on {when:%d %B at %H:%M}."
        names = {button: name for button, name in ((yes, "Restore"), (later, "Ask next time")) if button & buttons}
        answer = ask(parent, text, buttons, QMessageBox.Icon.Question, names)
        if answer == yes:
            restore(scenario, table_spec, draft)
        elif answer == discard:
            draft.discard()
        else:
            draft.lock.unlock()
