"""The data behind the scenario, shown above the tables when there are any."""

from PySide6.QtWidgets import QMenu, QSizePolicy

from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.data_files import DataFiles
from bayesdec_gui.gui.following import View
from bayesdec_gui.gui.widgets import button, column, label, menu_button, row, tip
from bayesdec_gui.words.data import rows_text, source_name


class DataSection(View):
    def __init__(self, controller: Controller, files: DataFiles) -> None:
        super().__init__(controller)
        self._name, self._rows = label(role="heading"), label(role="quiet", wrap=True)
        self._name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._rows.setAccessibleName("Rows of data")
        self._find, menu = (
            button("Find the file…", "Find the data file, which is not where it was", files.find),
            QMenu(self),
        )
        self._refit = menu.addAction("Refit, with other columns or another model…", files.refit)
        menu.addAction("Test this rule on another file…", files.find)
        menu.addAction("Detach the data, and keep the rule", files.detach)
        title = row(
            self._name, self._find, menu_button("Change", "Refit, test on another file, or detach", menu), spacing=2
        )
        title.setStretch(0, 1)
        self.setLayout(column(title, self._rows, spacing=0))
        controller.changed.connect(self._show_if_any)
        if controller.scenario.data is None:
            self.hide()

    def _show_if_any(self) -> None:
        self.setHidden(self.controller.scenario.data is None)

    def refresh(self) -> None:
        analysis = self.controller.analysis
        if (source := analysis.scenario.data) is not None:
            self._name.setText(f"Data: {source_name(source)}")
            self._name.setToolTip(tip(source.path))
            self._rows.setText(rows_text(analysis).replace(source.path or "\0", source_name(source)))
            self._find.setVisible(source.sample is None and bool(analysis.without_data))
            self._refit.setEnabled(bool(source.path or source.text))
