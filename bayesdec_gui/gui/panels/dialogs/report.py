"""Holds the dialog that asks which sections a report is to have."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QGridLayout, QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.report_contents import Contents, offered_sections, section_name
from bayesdec_gui.files.formats import REPORTS
from bayesdec_gui.files.report import result_requests
from bayesdec_gui.gui.panels.dialogs.figure import Save
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for_results
from bayesdec_gui.gui.plotting.report import report
from bayesdec_gui.gui.widgets.controls import label, tip

_WIDEST_NAME = 300  # in pixels
_MOST_IN_ONE_COLUMN = 8


class ReportDialog(FormDialog):
    """Offers a tick for each section, with the usual ones ticked. Only those that are ticked are computed."""

    def __init__(self, analysis: Analysis, save: Save, parent: QWidget) -> None:
        super().__init__("Export a report", parent)
        self._analysis, self._save, self._ticks = analysis, save, dict[str, QCheckBox]()
        offered, grid = offered_sections(analysis), QGridLayout()
        rows = len(offered) if len(offered) <= _MOST_IN_ONE_COLUMN else -(-len(offered) // 2)
        has_typed_case = bool(analysis.scenario.observation)
        for i, section in enumerate(offered):
            title = self.fontMetrics().elidedText(section.title, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
            tick = QCheckBox(title.replace("&", "&&") + " *" * (section.is_about_the_case and has_typed_case))
            tick.setAccessibleName(section.title)
            tick.setToolTip(tip(section.title) if title != section.title else "")
            tick.setChecked(section.is_usual(analysis))
            self._ticks[section_name(section)] = tick
            grid.addWidget(tick, i % rows, i // rows)
        grid.setHorizontalSpacing(24)
        self.form.addRow(label("After its summary, the report has:"))
        self.form.addRow(grid)
        if has_typed_case:
            self.form.addRow(label("* Shows the values of the case that you typed.", "quiet"))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")

    def _content(self, kind: str) -> bytes:
        contents = Contents.of(self._analysis, [name for name, tick in self._ticks.items() if tick.isChecked()])
        for analysis, request in result_requests(contents):
            wait_for_results(self, analysis, request)
        return report(contents, kind)

    def submit(self) -> bool:
        return self._save(REPORTS, self._content)
