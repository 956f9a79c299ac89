"""Holds the section above the input tables that describes the scenario's data."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QFileSystemWatcher
from PySide6.QtWidgets import QMenu

from bayesdec_gui.analysis.fixing import own_data
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.display.codings import ratings_text
from bayesdec_gui.editing.edits.priors import origin_of_priors
from bayesdec_gui.files.data import file_news
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.controls import ElidedLabel, button, column, label, menu_button, row, tip
from bayesdec_gui.topics.inputs.text import OTHER_ROWS, rows_text, source_name
from bayesdec_gui.util.deferred import Unavailable

_MOST_CODINGS = 3  # of which the ratings are listed, so that a survey does not fill the panel


class DataCommands(NamedTuple):
    """Holds the callbacks behind the data section's buttons, which the main window supplies."""

    refit: Callable[[], None]
    refit_here: Callable[[], None]
    change_model: Callable[[], None]
    count_priors: Callable[[], None]
    find: Callable[[], None]
    detach: Callable[[], None]


class DataSection(View):
    """Shows the data's name and rows, with a menu to refit or detach them. It is hidden without data."""

    def __init__(self, controller: Controller, commands: DataCommands) -> None:
        super().__init__(controller)
        self._name, self._rows = ElidedLabel("heading"), label(role="quiet", wrap=True)
        self._rows.setAccessibleName("Rows of data")
        self._find = button("Find the file…", "Find the data file, which is not where it was", commands.find)
        menu = QMenu(self)
        self._model = menu.addAction("Refit, with other columns or another model…", commands.change_model)
        menu.addAction("Refit to new data…", commands.refit)
        self._count = menu.addAction("Count the prevalence in the data", commands.count_priors)
        menu.addAction("Detach the data, and keep the rule", commands.detach)
        title = row(
            self._name, self._find, menu_button("Change", "Refit, count the prevalence, or detach", menu), spacing=2
        )
        title.setStretch(0, 1)
        self._change = label(role="alarm", wrap=True)
        self._change.setAccessibleName("Change in the data")
        self._refit = button(
            "Refit to the new rows…",
            "Make the same rule on what the file holds now, and see what changes",
            commands.refit_here,
        )
        self._watcher = QFileSystemWatcher(self)
        self._watched: object = None
        self._watcher.fileChanged.connect(self._on_file_changed)
        self._watcher.directoryChanged.connect(self._on_file_changed)
        self._file_news = ""
        self.setLayout(column(title, self._rows, self._change, row(self._refit, None), spacing=0))
        controller.changed.connect(self._update_visibility)
        if controller.scenario.data is None:
            self.hide()

    def _update_visibility(self) -> None:
        self.setHidden(self.controller.scenario.data is None)
        if self.isHidden():
            self._watch("", None)

    def refresh(self) -> None:
        analysis = self.controller.analysis
        if (data_spec := analysis.scenario.data) is not None:
            self._name.setText(f"Data: {source_name(data_spec)}")
            self._name.setToolTip(tip(data_spec.path))
            text = rows_text(analysis)
            if data_spec.path:
                text = text.replace(data_spec.path, source_name(data_spec))  # the full path is in the tooltip
            self._rows.setText(f"{text} {ratings_text(data_spec.codings[:_MOST_CODINGS])}".strip())
            self._watch(data_spec.path, analysis.rows)
            self._find.setVisible(isinstance(analysis.rows, Unavailable) or bool(self._watcher.directories()))
            self._model.setEnabled(not data_spec.is_in_memory)
            self._count.setEnabled(analysis.data is not None and origin_of_priors(analysis.scenario) != "counted")
            are_other_rows = analysis.data is not None and own_data(analysis) is None
            self._change.setText(self._file_news or (OTHER_ROWS if are_other_rows else ""))
            self._change.setVisible(bool(self._change.text()))
            self._refit.setVisible(bool(self._change.text()) and self._find.isHidden())

    def _watch(self, path: str, rows: object) -> None:
        """Watch the file that these rows were read from, or its folder while it is gone."""
        if rows is self._watched:
            return
        self._watched, self._file_news = rows, ""
        for each in self._watcher.files() + self._watcher.directories():
            self._watcher.removePath(each)
        if path and isinstance(rows, Dataset):
            self._file_news = file_news(path, rows)
            self._watcher.addPath(path if Path(path).exists() else str(Path(path).parent))

    def _on_file_changed(self) -> None:
        self._watched = None  # a file that was replaced has to be watched anew
        self.refresh()
