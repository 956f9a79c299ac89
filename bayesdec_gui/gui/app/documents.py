"""Opens, saves and exports files for a window, lists the recent ones, and asks before unsaved work is lost."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bayesdec_gui.files.examples import example_file
from bayesdec_gui.files.formats import format_of
from bayesdec_gui.files.overwriting import check_replaceable
from bayesdec_gui.files.readers.formats import TABLE_SUFFIXES, is_table
from bayesdec_gui.files.scenario_file import SUFFIX, load
from bayesdec_gui.gui.panels.dialogs.prompts import path_to_save, show_error, show_message, start_folder
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import show_confirmation
from bayesdec_gui.gui.widgets.editing import finish_typing
from bayesdec_gui.gui.widgets.preferences import settings
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.atomic import modified_at, write_atomically
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled
from bayesdec_gui.util.words import join_words

_MAX_RECENT_FILES = 10
_Button = QMessageBox.StandardButton


def recent_files() -> list[Path]:
    """Return the scenario files that were last opened or saved, newest first."""
    stored = settings().value("recent") or []
    return [Path(name) for name in (stored if isinstance(stored, list) else [str(stored)])]


class Documents:
    """Carries out the File menu's commands for one window. A data table that is opened goes to `import_table`."""

    def __init__(self, controller: Controller, window: QWidget, import_table: Callable[[Path], None]) -> None:
        self._controller, self._window, self._import_table = controller, window, import_table
        self.folder = controller.path.parent if controller.path else start_folder()
        """The folder in which file dialogs start."""
        self.example = ""
        """The name of the example that the scenario began as, if it did."""
        self._remember_path()

    @property
    def name(self) -> str:
        """The name to show for the scenario: that of its file, or else its title, or else "Untitled"."""
        path = self._controller.path
        return path.stem if path else self._controller.scenario.title or "Untitled"

    def finish_typing(self) -> bool:
        """Commit whatever is half typed in a cell or a field, and return False if it was refused."""
        return finish_typing(self._window)

    def may_discard(self) -> bool:
        """Offer to save any unsaved changes, and return whether the scenario may now be replaced or closed."""
        if not self.finish_typing():
            return False
        if self._controller.history.isClean():
            return True
        buttons = _Button.Save | _Button.Discard | _Button.Cancel
        answer = show_message(self._window, f"Save the changes to “{self.name}”?", buttons, QMessageBox.Icon.Question)
        return self.save() if answer == _Button.Save else answer == _Button.Discard

    def start(self, scenario: Scenario, unsaved: bool = False, example: str = "") -> bool:
        """Replace the scenario by one that has no file, and return False if the user declines.

        With `unsaved`, the new scenario counts as modified from the start, so closing it will ask to save.
        """
        if not self.may_discard():
            return False
        self.example = example
        self._controller.open(scenario)
        if unsaved:
            self._controller.history.resetClean()
            if scenario.data is not None and scenario.data.path:
                self.folder = Path(scenario.data.path).parent
        return True

    def start_example(self, name: str) -> None:
        """Replace the scenario by an example, unless the user declines."""
        self.start(load(example_file(name)), example=name)

    def start_published_test(self) -> None:
        """Ask about a published test and a patient, and start their scenario."""
        from bayesdec_gui.gui.panels.dialogs.published import PublishedTestDialog

        PublishedTestDialog(partial(self.start, unsaved=True), self._window).open()

    def choose_and_open(self) -> None:
        """Ask for a scenario file or a data table, and open it."""
        filters = f"Scenarios and data (*{' *'.join([SUFFIX, *TABLE_SUFFIXES])});;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open", str(self.folder), filters)[0]:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        """Open a scenario file, or start to import a data table. A file that cannot be read is reported."""
        if is_table(path):
            self._import_table(path)
            return
        try:
            load(path)  # first, so that nobody gives up their changes for a file that will not open
            if self.may_discard():
                self._controller.open(load(path), path)  # again, since the changes may have been saved to it
                self._remember_path()
        except ScenarioError as error:
            show_error(self._window, error)

    def save(self) -> bool:
        """Save to the scenario's own file, and return whether the scenario was saved.

        The user is asked first if there is no file yet, or if the file has changed on disk.
        """
        if (path := self._controller.path) is None:
            return self.save_as()
        if modified_at(path) not in (None, self._controller.file_time):
            text = f"{path.name} has changed on disk since this window read it. Saving would undo those changes."
            names = {_Button.Yes: "Save anyway", _Button.Save: "Save as…"}
            answer = show_message(
                self._window, text, _Button.Yes | _Button.Save | _Button.Cancel, QMessageBox.Icon.Warning, names
            )
            if answer != _Button.Yes:
                return answer == _Button.Save and self.save_as()
        return self._save_to(path)

    def save_as(self) -> bool:
        """Ask for a file name, save the scenario there, and return whether it was saved."""
        kinds = {SUFFIX[1:]: "BayesDec scenario"}
        path = path_to_save(self._window, "Save scenario", self._suggested_path(SUFFIX[1:]), kinds)
        return path is not None and self._save_to(path)

    def export(self, kinds: dict[str, str], content: Callable[[str], bytes], suffix: str = "") -> bool:
        """Ask for a file name, write an export there, and return whether it was written.

        `kinds` maps the allowed file extensions, without the dot, to their descriptions; the first is the default.
        `content` is given the chosen extension and returns the file's bytes.
        """

        def write(path: Path) -> list[Path]:
            check_replaceable(path, "export", self._controller.scenario)
            write_atomically(path, content(format_of(path, kinds)))
            return [path]

        return self.export_files(kinds, write, suffix)

    def export_files(self, kinds: dict[str, str], write: Callable[[Path], list[Path]], suffix: str = "") -> bool:
        """Ask for a file name, and return whether `write` wrote its files. `suffix` ends the suggested name."""
        self.finish_typing()
        suggested = self._suggested_path(next(iter(kinds)))
        path = path_to_save(self._window, "Export", suggested.with_stem(suggested.stem + suffix), kinds)
        if path is None:
            return False
        self.folder = path.parent
        return self._try_to_write(
            lambda: show_confirmation(f"Saved {join_words([each.name for each in write(path)])}", self._window)
        )

    def _suggested_path(self, kind: str) -> Path:
        """Return the path that a save dialog proposes for a file with the extension `kind`."""
        name = self.name
        if is_table(f"_.{kind}"):
            name += " results"  # an imported scenario is named after its data file, which must not be overwritten
        safe_name = re.sub(r'[\\/:*?"<>|\s]+', " ", name).strip()
        return self.folder / f"{safe_name}.{kind}"

    def _save_to(self, path: Path) -> bool:
        self.finish_typing()
        saved = self._try_to_write(lambda: self._controller.save(path, self._solved))
        self._remember_path()
        return saved

    def _solved(self, scenario: Scenario) -> Scenario:
        """Return the scenario with its solved rule. If it has lost that, ask first, and raise Cancelled on a no."""
        from bayesdec_gui.files.rule_store import LOST_RULE, has_lost_its_rule, solved
        from bayesdec_gui.gui.panels.dialogs.waiting import wait_for

        scenario = wait_for(self._window, "Solving the rule…", partial(solved, scenario))
        if has_lost_its_rule(scenario):
            buttons, names = _Button.Yes | _Button.Cancel, {_Button.Yes: "Save anyway"}
            if show_message(self._window, LOST_RULE, buttons, QMessageBox.Icon.Warning, names) != _Button.Yes:
                raise Cancelled
        return scenario

    def _try_to_write(self, write: Callable[[], None]) -> bool:
        """Call `write`, report any ScenarioError to the user, and return whether it ran to the end."""
        try:
            write()
        except Cancelled:
            return False
        except ScenarioError as error:
            show_error(self._window, error)
            return False
        return True

    def _remember_path(self) -> None:
        """Put the scenario's file at the top of the recent files, and start file dialogs in its folder."""
        if (path := self._controller.path) is not None:
            self.folder = path.parent
            recent = [str(each) for each in dict.fromkeys([path, *recent_files()])]
            settings().setValue("recent", recent[:_MAX_RECENT_FILES])
