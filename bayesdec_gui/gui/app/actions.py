"""Builds the main window's menus and toolbar."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from bayesdec_gui.editing.edits.structure import blank
from bayesdec_gui.files.examples import manual_folder
from bayesdec_gui.gui.app.data_files import DataFiles
from bayesdec_gui.gui.app.documents import Documents, recent_files
from bayesdec_gui.gui.app.exporting import Exports
from bayesdec_gui.gui.app.tabs import PAGES, Tabs
from bayesdec_gui.gui.app.toolbar import Toolbar
from bayesdec_gui.gui.app.version import version
from bayesdec_gui.gui.panels.dialogs.counts import CountsDialog
from bayesdec_gui.gui.panels.dialogs.notes import NotesDialog
from bayesdec_gui.gui.panels.dialogs.prompts import show_message
from bayesdec_gui.gui.panels.inputs import Inputs
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import menu_text
from bayesdec_gui.gui.widgets.preferences import AXES, THEMES, has_large_text, settings

_Key, _Role = QKeySequence.StandardKey, QAction.MenuRole


@dataclass(frozen=True)
class _Item:
    """Describes a menu item: its text, with & before the mnemonic, what it calls, and its shortcut."""

    text: str
    run: Callable[[], object]
    keys: str | QKeySequence.StandardKey = ""
    finishes_typing: bool = True
    """Whether anything half typed is committed first. If that is refused, the item does not run."""
    role: QAction.MenuRole = _Role.NoRole
    """Its place in the application's menu on macOS, which Qt would otherwise guess from the text."""


_NOTICES = "notices.txt"


def _as_shown(key: QKeySequence.StandardKey) -> str:
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


class WindowCommands(NamedTuple):
    """Holds the callbacks for the menu items that act on the window itself, which the main window supplies."""

    new_window: Callable[[], None]
    reset_layout: Callable[[], None]
    set_preference: Callable[[str, object], None]
    present: Callable[[], None]
    quit: Callable[[], None]


class Actions:
    """Adds the menus and the toolbar to a window, and connects each item to its command."""

    def __init__(
        self,
        window: QMainWindow,
        controller: Controller,
        documents: Documents,
        data: DataFiles,
        inputs: Inputs,
        exports: Exports,
        tabs: Tabs,
        window_commands: WindowCommands,
    ) -> None:
        self._window, self._controller, self._documents = window, controller, documents
        self._by_text: dict[str, QAction] = {}
        undo, redo = controller.history.createUndoAction(window), controller.history.createRedoAction(window)
        for action, step in ((undo, controller.history.undo), (redo, controller.history.redo)):
            action.triggered.disconnect()  # Qt's own connection would not finish the typing first
            self._connect(action, _Item(action.text(), step))
        undo.setShortcuts(_Key.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        self._recent = QMenu("Open &recent", window)
        self._recent.aboutToShow.connect(self._list_recent)
        export = self._menu(
            "&Export",
            _Item("&Figure…", exports.figure, "Ctrl+E"),
            _Item("&Copy figure", exports.copy_figure, "Ctrl+Shift+C"),
            None,
            _Item("Re&port…", exports.report, "Ctrl+P"),
            _Item("&Results…", exports.results),
            _Item("R&ule as code…", exports.rule),
            _Item("Plan of &tests as code…", exports.plan),
            None,
            _Item("&Exercises…", exports.exercises),
            _Item("&Handout…", exports.handout),
        )
        file = self._menu(
            "&File",
            _Item("&New…", partial(self._ask_what_to_start, data), _Key.New),
            _Item("New &window", window_commands.new_window, "Ctrl+Shift+N"),
            _Item("&Open…", documents.choose_and_open, _Key.Open),
            self._recent.menuAction(),
            _Item("E&xamples…", partial(self._ask_what_to_start, data, at_examples=True)),
            None,
            _Item("&Save", documents.save, _Key.Save),
            _Item("Save &as…", documents.save_as, "Ctrl+Shift+S"),
            export.menuAction(),
            None,
            _Item("&Close window", window.close, "Ctrl+W"),
            _Item("&Quit", window_commands.quit, "Ctrl+Q", role=_Role.QuitRole),
        )
        edit = self._menu(
            "&Edit",
            undo,
            redo,
            None,
            # Shown but not bound as shortcuts, so that a text field or the answer can handle these keys as well.
            _Item(f"&Copy cells\t{_as_shown(_Key.Copy)}", lambda: inputs.active.copy()),
            _Item(f"&Paste cells\t{_as_shown(_Key.Paste)}", lambda: inputs.active.paste()),
            _Item("Rename the &row", lambda: inputs.active.rename_current(row=True), "Shift+F2"),
            _Item("Rename the co&lumn", lambda: inputs.active.rename_current(row=False), "Ctrl+F2"),
            _Item("&Sweep the number", inputs.go_to_slider, "Ctrl+K"),
            None,
            _Item("Cases &behind the tables…", lambda: CountsDialog(controller, window).open()),
            _Item("&Title and notes…", lambda: NotesDialog(controller, window).open()),
        )
        data_menu = self._menu(
            "&Data",
            _Item("&Import data…", data.import_file, "Ctrl+I"),
            _Item("Import from the &clipboard…", data.import_clipboard),
            None,
            _Item("&Decide new cases…", data.decide_file, "Ctrl+D"),
            _Item("Decide cases from the c&lipboard…", data.decide_clipboard),
            _Item("Estimate the &prevalence from new cases…", data.adapt),
            _Item("&Refit to new data…", data.refit),
        )
        help_menu = self._menu(
            "&Help",
            _Item("&Manual", partial(self._open_manual_for_tab, tabs), "F1"),
            _Item("&Glossary", partial(self._open_manual, "glossary.md")),
            _Item("&About BayesDec", self._show_about, role=_Role.AboutRole),
        )
        for menu in (file, edit, data_menu, self._view_menu(tabs, window_commands), help_menu):
            window.menuBar().addMenu(menu)
        window.addActions([undo, redo])
        undo.setIconText("Undo")
        redo.setIconText("Redo")
        tools = {"examples": "E&xamples…", "open": "&Open…", "save": "&Save", "table": "&Import data…"}
        self.toolbar = Toolbar(
            window,
            {icon: self._by_text[text] for icon, text in tools.items()},
            {"undo": undo, "redo": redo},
            {"export": export},
        )
        window.addToolBar(self.toolbar)

    def _ask_what_to_start(self, data: DataFiles, at_examples: bool = False) -> None:
        from bayesdec_gui.gui.panels.dialogs.new import NewDialog, Start

        documents = self._documents
        starts = (
            Start(
                "book",
                "A textbook problem",
                "Type the priors, likelihoods and losses",
                lambda: documents.start(blank()),
            ),
            Start(
                "test", "A published test", "Take a paper’s accuracy to your patient", documents.start_published_test
            ),
            Start("table", "A file of labelled cases", "Make a rule from scores or measurements", data.import_file),
        )
        NewDialog(starts, documents.start_example, at_examples, self._window).open()

    def _view_menu(self, tabs: Tabs, window_commands: WindowCommands) -> QMenu:
        def choices(title: str, key: str, texts: Mapping[Any, str]) -> QAction:
            """Return a submenu that sets the preference `key`, whose default is the first of its values."""
            items = (
                _Item(text, partial(window_commands.set_preference, key, value), finishes_typing=False)
                for value, text in texts.items()
            )
            submenu = self._menu(title, *items)
            group = QActionGroup(submenu)
            for action in submenu.actions():
                group.addAction(action).setCheckable(True)
            default = next(iter(texts.values()))
            submenu.aboutToShow.connect(
                lambda: self._by_text[texts.get(settings().value(key), default)].setChecked(True)
            )
            return submenu.menuAction()

        menu = self._menu(
            "&View",
            *(_Item(title, partial(tabs.setCurrentIndex, i), f"Ctrl+{i + 1}") for i, title in enumerate(PAGES)),
            None,
            _Item("&Present", window_commands.present, "F5"),
            None,
            choices("&Axes", "axes", AXES),
            choices("&Theme", "theme", THEMES),
            _Item(
                "&Large text",
                lambda: window_commands.set_preference("large text", not has_large_text()),
                "Ctrl+L",
                finishes_typing=False,
            ),
            _Item("&Reset layout", window_commands.reset_layout),
        )
        self._by_text["&Large text"].setCheckable(True)
        menu.aboutToShow.connect(lambda: self._by_text["&Large text"].setChecked(has_large_text()))
        return menu

    def _open_manual(self, page: str) -> None:
        from bayesdec_gui.gui.app.manual import Manual

        manual = self._window.findChild(Manual) or Manual(self._window)
        manual.show_page(page)

    def _open_manual_for_tab(self, tabs: Tabs) -> None:
        """Open the current workspace's page of the manual, or the contents page from the first tab."""
        self._open_manual("README.md" if tabs.currentIndex() == 0 else PAGES[tabs.title])

    def _connect(self, action: QAction, item: _Item) -> None:
        def run() -> None:
            if not item.finishes_typing or self._documents.finish_typing():
                item.run()

        action.triggered.connect(run)

    def _add_item(self, menu: QMenu, item: _Item) -> QAction:
        action = self._by_text[item.text] = menu.addAction(item.text)
        action.setShortcut(QKeySequence(item.keys))
        action.setMenuRole(item.role)
        self._connect(action, item)
        if item.keys:  # so that it works in a presentation too, where the menus are hidden
            self._window.addAction(action)
        return action

    def _menu(self, title: str, *entries: _Item | QAction | None) -> QMenu:
        """Return a menu of these entries, in which None stands for a separator."""
        menu = QMenu(title, self._window)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QAction):
                menu.addAction(entry)
            else:
                self._add_item(menu, entry)
        return menu

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_files():
            self._add_item(self._recent, _Item(menu_text(str(path)), partial(self._documents.open, path)))
        if self._recent.isEmpty():
            self._recent.addAction("No files yet").setEnabled(False)

    def _show_about(self) -> None:
        text = (
            f"BayesDec {version()}\nA workbench for Bayesian decisions.\n\n"
            "It uses Qt and PySide6, © The Qt Company Ltd. and other contributors, under the GNU Lesser General Public "
            "License, version 3, and other free libraries under their own licences."
        )
        ok, more = QMessageBox.StandardButton.Ok, QMessageBox.StandardButton.Help
        if show_message(self._window, text, ok | more, QMessageBox.Icon.NoIcon, {more: "Licences"}) == more:
            # Only the stand-alone application bundles the libraries, and so has their notices.
            self._open_manual(_NOTICES if (manual_folder() / _NOTICES).exists() else "installing.md#licences")
