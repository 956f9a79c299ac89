"""Autosaves unsaved work so that it survives a crash, and offers it back at the next start.

Each window writes a draft of its own and holds a lock on it. A draft that nobody has locked was left by a crash.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QSysInfo, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from bayesdec_gui.files.scenario_file import SUFFIX, load, write
from bayesdec_gui.gui.panels.dialogs.prompts import show_message
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.preferences import settings_folder
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.atomic import write_atomically
from bayesdec_gui.util.checks import ScenarioError

_PAUSE_MILLISECONDS = 250
_LONGEST_WAIT_SECONDS = 2.0
_Button = QMessageBox.StandardButton


def _drafts_folder() -> Path:
    return settings_folder() / "unsaved"


def _own_host() -> str:
    """Return this computer's name as Qt writes it in a lock, which on Windows is a short one in capitals."""
    return os.environ.get("COMPUTERNAME", "") if os.name == "nt" else QSysInfo.machineHostName()


def _lock_for(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # free once its process is gone, and never through age
    return lock


class Draft(NamedTuple):
    """Holds the path of an autosaved scenario, and the lock that marks it as belonging to an open window."""

    file: Path
    lock: QLockFile

    @property
    def source(self) -> tuple[Path | None, int | None]:
        """The file that was being edited, and its modification time when it was read. Either may be unknown."""
        note = self.file.with_suffix(".origin")
        if not note.exists():
            return None, None
        path, _, time_read = note.read_bytes().partition(b"\0")
        return Path(os.fsdecode(path)), int(time_read) if time_read.isdigit() else None

    @property
    def other_host(self) -> str:
        """The name of the computer that holds the lock, if it is not this one. Nothing shows if its window is gone."""
        with suppress(OSError, IndexError):
            host = Path(self.lock.fileName()).read_text("utf-8", "replace").splitlines()[2]
            return "" if host == _own_host() else host
        return ""

    def take_over(self) -> None:
        """Take the lock, even from another computer."""
        if not self.lock.isLocked():
            self.lock.removeStaleLockFile()
            self.lock.tryLock(0)

    def discard(self) -> None:
        """Delete the draft's files, and release its lock."""
        with suppress(OSError):
            self.file.unlink(missing_ok=True)
            self.file.with_suffix(".origin").unlink(missing_ok=True)
        self.lock.unlock()


def abandoned_drafts() -> list[Draft]:
    """Return the drafts that no open window holds, and lock them so that a second start does not offer them too.

    A draft that was locked under another host name is among them, because a laptop's name changes with its network.
    """
    drafts = (Draft(file, _lock_for(file)) for file in sorted(_drafts_folder().glob(f"*{SUFFIX}")))
    # On a full disk no lock can be written, which does not mean that a window holds it.
    return [
        each
        for each in drafts
        if each.lock.tryLock(0) or each.lock.error() != QLockFile.LockError.LockFailedError or each.other_host
    ]


class Autosaver(QObject):
    """Writes a window's unsaved work to its draft shortly after each edit."""

    failed = Signal(str)
    """Carries a warning when the draft cannot be written, and an empty string when the warning no longer holds."""

    def __init__(self, controller: Controller, parent: QObject) -> None:
        super().__init__(parent)
        file = _drafts_folder() / f"{os.urandom(16).hex()}{SUFFIX}"
        self._controller, self.draft = controller, Draft(file, _lock_for(file))
        self._save_timer = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._save_timer.timeout.connect(self.save_draft)
        self._deadline = 0.0
        for signal in (controller.history.indexChanged, controller.history.cleanChanged):
            signal.connect(self._save_draft_soon)

    def _save_draft_soon(self) -> None:
        if not self._save_timer.isActive():
            self._deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        if time.monotonic() < self._deadline:  # each edit postpones the save, but only until the deadline
            self._save_timer.start()

    def save_draft(self) -> None:
        """Write the draft now, or delete it if there are no unsaved changes. Any failure is reported by `failed`."""
        if self._controller.history.isClean():
            self.discard_draft()
            return
        file, path = self.draft.file, self._controller.path
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            if not (self.draft.lock.isLocked() or self.draft.lock.tryLock(0)):
                raise ScenarioError(f"cannot write in {file.parent}")
            if path is None:
                file.with_suffix(".origin").unlink(missing_ok=True)
            elif (path, self._controller.file_time) != self.draft.source:
                note = f"{path}\0{self._controller.file_time or ''}"
                write_atomically(file.with_suffix(".origin"), os.fsencode(note))
            write(self._controller.committed, file)
        except (OSError, ScenarioError) as error:
            self.failed.emit(f"Unsaved work would not survive a crash ({error}). Save it somewhere else.")
        else:
            self.failed.emit("")

    def discard_draft(self) -> None:
        """Delete the draft, cancel any save that is due, and withdraw any warning."""
        self._save_timer.stop()
        self.draft.discard()
        self.failed.emit("")


def offer_drafts(parent: QWidget, restore: Callable[[Scenario, Draft], None]) -> None:
    """Ask, for each abandoned draft, whether to restore it, discard it or leave it for the next start.

    `restore` is given the draft's scenario and the draft itself.
    """
    for draft in abandoned_drafts():
        try:
            scenario, source_path = load(draft.file), draft.source[0]
            when = datetime.fromtimestamp(draft.file.stat().st_mtime)
        except (OSError, ScenarioError) as error:
            text = f"BayesDec stopped with unsaved work, which cannot be read: {error}"
            buttons = _Button.Discard | _Button.Cancel
            names = {_Button.Cancel: "Ask next time"}
        else:
            name = source_path.stem if source_path else scenario.title or "Untitled"
            text = f"BayesDec stopped with unsaved changes to “{name}”, last made on {when:%d %B at %H:%M}."
            buttons = _Button.Open | _Button.Discard | _Button.Cancel
            names = {_Button.Open: "Restore", _Button.Cancel: "Ask next time"}
        if host := draft.other_host:
            text += f" They were made on the computer “{host}”. If they are still open there, leave them for now."
        answer = show_message(parent, text, buttons, QMessageBox.Icon.Question, names)
        if answer in (_Button.Open, _Button.Discard):
            draft.take_over()
        if answer == _Button.Open:
            restore(scenario, draft)
        elif answer == _Button.Discard:
            draft.discard()
        else:
            draft.lock.unlock()
