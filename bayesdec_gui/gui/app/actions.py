"""The menus and the toolbar, as data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox

from bayesdec_gui.core.edits.structure import blank
from bayesdec_gui.gui.app.data_files import DataFiles
from bayesdec_gui.gui.app.documents import Documents, recent_files
from bayesdec_gui.gui.app.exporting import Exports
from bayesdec_gui.gui.app.manual import Manual
from bayesdec_gui.gui.app.startup import version
from bayesdec_gui.gui.app.tabs import PAGES, Tabs
from bayesdec_gui.gui.panels.dialogs.notes import NotesDialog
from bayesdec_gui.gui.panels.dialogs.paths import ask
from bayesdec_gui.gui.panels.inputs import Inputs
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import menu_button, menu_text, tip
from bayesdec_gui.gui.widgets.preferences import THEMES, has_large_text, settings
from bayesdec_gui.io.examples import examples

_Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class _Item:
    text: str
    run: Callable[[], object]
    keys: str | QKeySequence.StandardKey = ""


class WindowCommands(NamedTuple):
    new_window: Callable[[], None]
    reset_layout: Callable[[], None]
    prefer: Callable[[str, object], None]


class Actions:
    def __init__(
        self,
        window: QMainWindow,
        controller: Controller,
        documents: Documents,
        data: DataFiles,
        inputs: Inputs,
        exports: Exports,
        tabs: Tabs,
        whole: WindowCommands,
    ) -> None:
        self._window, self._controller, self._documents = window, controller, documents
        self._by_text: dict[str, QAction] = {}
        undo, redo = controller.history.createUndoAction(window), controller.history.createRedoAction(window)
        undo.setShortcuts(_Key.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        self._recent, examples_menu = QMenu("Open &recent", window), QMenu("E&xamples", window)
        self._recent.aboutToShow.connect(self._list_recent)
        export = self._menu(
            "&Export",
            _Item("&Figure…", exports.figure, "Ctrl+E"),
            _Item("&Copy figure", exports.copy_figure, "Ctrl+Shift+C"),
            None,
            _Item("Re&port…", exports.report, "Ctrl+P"),
            _Item("&Results…", exports.results),
            _Item("R&ule as code…", exports.rule),
        )
        file = self._menu(
            "&File",
            _Item("&New", lambda: documents.start(blank()), _Key.New),
            _Item("New &window", whole.new_window, "Ctrl+Shift+N"),
            _Item("&Open…", documents.choose_and_open, _Key.Open),
            self._recent.menuAction(),
            examples_menu.menuAction(),
            None,
            _Item("&Save", documents.save, _Key.Save),
            _Item("Save &as…", documents.save_as, "Ctrl+Shift+S"),
            export.menuAction(),
            None,
            _Item("&Close window", window.close, "Ctrl+W"),
            _Item("&Quit", QApplication.closeAllWindows, "Ctrl+Q"),
        )
        edit = self._menu(
            "&Edit",
            undo,
            redo,
            None,
            # The tables answer these keys themselves, so that a field or the answer can too.
            _Item("&Copy cells\tCtrl+C", lambda: inputs.active.copy()),
            _Item("&Paste cells\tCtrl+V", lambda: inputs.active.paste()),
            _Item("Rename the &row", lambda: inputs.active.rename_current(row=True), "Shift+F2"),
            _Item("Rename the co&lumn", lambda: inputs.active.rename_current(row=False), "Ctrl+F2"),
            _Item("&Sweep the number", inputs.go_to_slider, "Ctrl+K"),
            None,
            _Item("&Title and notes…", lambda: NotesDialog(controller, window).open()),
        )
        data_menu = self._menu(
            "&Data",
            _Item("&Import data…", data.import_file, "Ctrl+I"),
            _Item("Import from the &clipboard…", data.import_clipboard),
            None,
            _Item("&Decide new cases…", data.decide_file, "Ctrl+D"),
            _Item("Decide cases from the c&lipboard…", data.decide_clipboard),
        )
        examples_menu.setToolTipsVisible(True)
        examples_menu.aboutToShow.connect(partial(self._list_examples, examples_menu))
        help_menu = self._menu(
            "&Help",
            _Item(
                "&Manual", lambda: self._open_manual(PAGES[tabs.title] if tabs.currentIndex() else "README.md"), "F1"
            ),
            _Item("&Glossary", partial(self._open_manual, "glossary.md")),
            _Item("&About BayesDec", self._about),
        )
        for menu in (file, edit, data_menu, self._view_menu(tabs, whole), help_menu):
            window.menuBar().addMenu(menu)
        undo.setIconText("Undo")
        redo.setIconText("Redo")
        tools = [self._by_text[text] for text in ("&Open…", "&Save", "&Import data…")]
        self._toolbar(examples_menu, *tools, None, undo, redo, None, export)

    def _view_menu(self, tabs: Tabs, whole: WindowCommands) -> QMenu:
        themes = self._menu(
            "&Theme", *(_Item(text, partial(whole.prefer, "theme", key)) for key, text in THEMES.items())
        )
        group = QActionGroup(themes)
        menu = self._menu(
            "&View",
            *(_Item(title, partial(tabs.setCurrentIndex, i), f"Ctrl+{i + 1}") for i, title in enumerate(PAGES)),
            None,
            themes.menuAction(),
            _Item("&Large text", lambda: whole.prefer("large text", not has_large_text()), "Ctrl+L"),
            _Item("&Reset layout", whole.reset_layout),
        )

        def tick() -> None:
            self._by_text["&Large text"].setChecked(has_large_text())
            self._by_text[THEMES.get(str(settings().value("theme")), THEMES["system"])].setChecked(True)

        for action in (*map(group.addAction, themes.actions()), self._by_text["&Large text"]):
            action.setCheckable(True)
        menu.aboutToShow.connect(tick)
        return menu

    def _open_manual(self, page: str) -> None:
        (self._window.findChild(Manual) or Manual(self._window)).turn_to(page)

    def _add(self, menu: QMenu, item: _Item) -> QAction:
        action = self._by_text[item.text] = menu.addAction(item.text)
        action.setShortcut(QKeySequence(item.keys))
        action.triggered.connect(lambda: item.run())
        return action

    def _menu(self, title: str, *entries: _Item | QAction | None) -> QMenu:
        menu = QMenu(title, self._window)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, QAction):
                menu.addAction(entry)
            else:
                self._add(menu, entry)
        return menu

    def _toolbar(self, *entries: QMenu | QAction | None) -> None:
        bar = self._window.addToolBar("Tools")
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for entry in entries:
            if entry is None:
                bar.addSeparator()
            elif isinstance(entry, QAction):
                bar.addAction(entry)
            else:
                title = entry.title().replace("&", "")
                bar.addWidget(menu_button(title, title, entry))

    def _list_examples(self, menu: QMenu) -> None:
        for scenario in examples().values() if menu.isEmpty() else ():
            item = _Item(scenario.title, partial(self._documents.start, scenario))
            self._add(menu, item).setToolTip(tip(scenario.notes))

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_files():
            self._add(self._recent, _Item(menu_text(str(path)), partial(self._documents.open, path)))
        if self._recent.isEmpty():
            self._recent.addAction("No files yet").setEnabled(False)

    def _about(self) -> None:
        text = f"BayesDec {version()}\nA workbench for Bayesian decisions."
        ask(self._window, text, QMessageBox.StandardButton.Ok, QMessageBox.Icon.NoIcon)
