"""New, open, save, the recent files, and the question that guards unsaved work."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.gui.panels.dialogs.paths import ask, complain, path_to_save
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import confirm
from bayesdec_gui.gui.widgets.preferences import settings
from bayesdec_gui.io.atomic import modified_at, write_atomically
from bayesdec_gui.io.data import TABLE_SUFFIXES, check_spares_inputs, is_table
from bayesdec_gui.io.formats import format_of
from bayesdec_gui.io.scenario_file import SUFFIX, load

_MOST_RECENT = 10
_Button = QMessageBox.StandardButton


def recent_files() -> list[Path]:
    stored = settings().value("recent") or []
    return [Path(name) for name in (stored if isinstance(stored, list) else [str(stored)])]


class Documents:
    def __init__(self, controller: Controller, window: QWidget, import_table: Callable[[Path], None]) -> None:
        self._controller, self._window, self._import_table = controller, window, import_table
        self.folder = controller.path.parent if controller.path else Path.cwd()
        self._remember()

    @property
    def name(self) -> str:
        path = self._controller.path
        return path.stem if path else self._controller.scenario.title or "Untitled"

    def finish_typing(self) -> None:
        """Taking the focus away hands over whatever is half typed in a cell or a field."""
        if (typing := self._window.focusWidget()) is not None:
            typing.clearFocus()
            if typing.isVisible():
                typing.setFocus()

    def may_discard(self) -> bool:
        self.finish_typing()
        if self._controller.history.isClean():
            return True
        buttons = _Button.Save | _Button.Discard | _Button.Cancel
        answer = ask(self._window, f"Save the changes to “{self.name}”?", buttons, QMessageBox.Icon.Question)
        return self.save() if answer == _Button.Save else answer == _Button.Discard

    def start(self, scenario: Scenario, unsaved: bool = False) -> bool:
        if allowed := self.may_discard():
            self._controller.open(scenario)
            if unsaved:
                self._controller.history.resetClean()
            if unsaved and scenario.data is not None and scenario.data.path:
                self.folder = Path(scenario.data.path).parent
        return allowed

    def choose_and_open(self) -> None:
        kinds = f"Scenarios and data (*{' *'.join([SUFFIX, *TABLE_SUFFIXES])});;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open", str(self.folder), kinds)[0]:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        if is_table(path):
            self._import_table(path)
            return
        try:
            load(path)  # first, so that nobody gives up their changes for a file that will not open
            if self.may_discard():
                self._controller.open(load(path), path)  # again, since those changes may have gone into it
                self._remember()
        except ScenarioError as error:
            complain(self._window, error)

    def save(self) -> bool:
        if (path := self._controller.path) is None:
            return self.save_as()
        if modified_at(path) not in (None, self._controller.file_time):
            text = f"{path.name} has changed on disk since this window read it. Saving would undo those changes."
            names = {_Button.Yes: "Save anyway", _Button.Save: "Save as…"}
            answer = ask(
                self._window, text, _Button.Yes | _Button.Save | _Button.Cancel, QMessageBox.Icon.Warning, names
            )
            if answer != _Button.Yes:
                return answer == _Button.Save and self.save_as()
        return self._save_to(path)

    def save_as(self) -> bool:
        kinds = {SUFFIX[1:]: "BayesDec scenario"}
        path = path_to_save(self._window, "Save scenario", self._suggestion(SUFFIX[1:]), kinds)
        return path is not None and self._save_to(path)

    def export(self, kinds: dict[str, str], content: Callable[[str], bytes]) -> bool:
        """Ask where, and write the content in the format that the name ends in."""
        self.finish_typing()
        path = path_to_save(self._window, "Export", self._suggestion(next(iter(kinds))), kinds)
        if path is None:
            return False
        self.folder = path.parent

        def write() -> None:
            check_spares_inputs(path, self._controller.scenario)
            write_atomically(path, content(format_of(path, kinds)))
            confirm(f"Saved {path.name}", self._window)

        return self._written(write)

    def _suggestion(self, kind: str) -> Path:
        name = self.name + " results" * is_table(f"_.{kind}")  # an import is named after its data file
        return self.folder / (re.sub(r'[\\/:*?"<>|\s]+', " ", name).strip() + f".{kind}")

    def _save_to(self, path: Path) -> bool:
        self.finish_typing()
        saved = self._written(lambda: self._controller.save(path))
        self._remember()
        return saved

    def _written(self, write: Callable[[], None]) -> bool:
        try:
            write()
        except Cancelled:
            return False
        except ScenarioError as error:
            complain(self._window, error)
            return False
        return True

    def _remember(self) -> None:
        if (path := self._controller.path) is not None:
            self.folder = path.parent
            settings().setValue("recent", [str(each) for each in dict.fromkeys([path, *recent_files()])][:_MOST_RECENT])
