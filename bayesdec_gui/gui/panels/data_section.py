"""Holds the section above the input tables that describes the scenario's data."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QMenu

from bayesdec_gui.core.util.deferred import Unavailable
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.controls import ElidedLabel, button, column, label, menu_button, row, tip
from bayesdec_gui.text.data import rows_text, source_name


class DataCommands(NamedTuple):
    """Holds the callbacks behind the data section's buttons, which the main window supplies."""

    refit: Callable[[], None]
    find: Callable[[], None]
    detach: Callable[[], None]


class DataSection(View):
    """Shows the data's name and rows, with a menu to refit, replace or detach them. It is hidden without data."""

    def __init__(self, controller: Controller, commands: DataCommands) -> None:
        super().__init__(controller)
        self._name, self._rows = ElidedLabel("heading"), label(role="quiet", wrap=True)
        self._rows.setAccessibleName("Rows of data")
        self._find = button("Find the file…", "Find the data file, which is not where it was", commands.find)
        menu = QMenu(self)
        self._refit = menu.addAction("Refit, with other columns or another model…", commands.refit)
        menu.addAction("Use another file as its data…", commands.find)
        menu.addAction("Detach the data, and keep the rule", commands.detach)
        title = row(
            self._name, self._find, menu_button("Change", "Refit, use another file, or detach", menu), spacing=2
        )
        title.setStretch(0, 1)
        self.setLayout(column(title, self._rows, spacing=0))
        controller.changed.connect(self._update_visibility)
        if controller.scenario.data is None:
            self.hide()

    def _update_visibility(self) -> None:
        self.setHidden(self.controller.scenario.data is None)

    def refresh(self) -> None:
        analysis = self.controller.analysis
        if (data_spec := analysis.scenario.data) is not None:
            self._name.setText(f"Data: {source_name(data_spec)}")
            self._name.setToolTip(tip(data_spec.path))
            text = rows_text(analysis)
            if data_spec.path:
                text = text.replace(data_spec.path, source_name(data_spec))  # the full path is in the tooltip
            self._rows.setText(text)
            self._find.setVisible(isinstance(analysis.rows, Unavailable))
            self._refit.setEnabled(not data_spec.is_in_memory)
