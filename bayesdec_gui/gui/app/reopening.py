"""Remembers what a window showed when it closed, so that the next start can go back there.

A start takes the bookmark away, and only a window that closes leaves another. So a file that crashes the program is
never reopened twice, and a second copy of the program does not open the file that the first is editing.
"""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QSettings

from bayesdec_gui.files.examples import example_file
from bayesdec_gui.files.scenario_file import load
from bayesdec_gui.gui.app.documents import Documents
from bayesdec_gui.gui.app.tabs import PAGES, Tabs
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.preferences import settings
from bayesdec_gui.model.scenario import Scenario

_GROUP = "bookmark"


class Bookmark(NamedTuple):
    """Names a scenario's file or else an example, and the workspace that showed it."""

    file: str
    example: str
    workspace: str

    @property
    def path(self) -> Path | None:
        """The file to save to. An example has none, so that Save never writes over it."""
        return Path(self.file) if self.file else None

    def scenario(self) -> Scenario:
        """Load the scenario. Raises ScenarioError if it has gone or cannot be read."""
        return load(self.path or example_file(self.example))


def take_bookmark() -> Bookmark | None:
    """Remove the stored bookmark and return it. Return None if there is none, or if it cannot be removed."""
    stored = settings()
    found = Bookmark(*(str(stored.value(f"{_GROUP}/{name}") or "") for name in Bookmark._fields))
    if not (found.file or found.example):
        return None
    stored.remove(_GROUP)
    stored.sync()
    return found if stored.status() == QSettings.Status.NoError else None


class Bookmarker(QObject):
    """Follows the last file or example of a window. A scenario that was never saved does not displace it."""

    def __init__(self, controller: Controller, documents: Documents, tabs: Tabs) -> None:
        super().__init__(controller)
        self._controller, self._documents, self._tabs = controller, documents, tabs
        self._last: Bookmark | None = None
        for signal in (controller.opened, controller.saved, tabs.currentChanged):
            signal.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        if self._controller.path is not None:
            self._last = Bookmark(str(self._controller.path), "", self._tabs.title)
        elif self._documents.example:
            self._last = Bookmark("", self._documents.example, self._tabs.title)

    def go_to(self, bookmark: Bookmark) -> None:
        """Show the workspace of a bookmark whose scenario is open."""
        self._documents.example = bookmark.example
        if bookmark.workspace in PAGES:
            self._tabs.setCurrentIndex(list(PAGES).index(bookmark.workspace))
        self._follow()

    def leave(self) -> None:
        """Store the bookmark for the next start."""
        if self._last is not None:
            stored = settings()
            for name, value in self._last._asdict().items():
                stored.setValue(f"{_GROUP}/{name}", value)
