"""The page of results, and the buttons that add a section to it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QWidget

from bayesdec_gui.data.labelled_rows import Grouping
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.controls import ElidedLabel, button, column, menu_button, row
from bayesdec_gui.gui.widgets.page_scroller import PageScroller
from bayesdec_gui.gui.workspaces.evaluate.accuracy import Accuracy
from bayesdec_gui.gui.workspaces.evaluate.choices import Choices
from bayesdec_gui.gui.workspaces.evaluate.section import Section
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.page_sections import OtherRule, PageSection

S = TypeVar("S", bound=Section)


class Evaluate(View):
    """Shows the finding, the rule's accuracy and the scenario's sections on one scrolling page."""

    export_asked = Signal()
    """Emitted when the user asks to export the `figure`."""

    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None]) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self.setContentsMargins(10, 6, 2, 4)
        self.choices = Choices(controller, choose_file, self)
        self._status = ElidedLabel("quiet")
        self._status.setObjectName("read-out")
        self._exported: Section | None = None
        self._revealed: Section | None = None  # the newest section, which is kept in sight while its results arrive
        self._sections: list[Section] = [self._connected(Accuracy(controller))]
        self._page, self._column = QWidget(), column(self._sections[0], None, spacing=14)
        self._page.setObjectName("page")
        self._page.setLayout(self._column)
        self._column.setContentsMargins(0, 0, 4, 0)
        self._scroller = PageScroller(self._page)
        self._scroller.setAccessibleName("Results page")
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._catching_up = QTimer(self, singleShot=True, interval=0)
        self._catching_up.timeout.connect(self._catch_up)
        bar = self._scroller.verticalScrollBar()
        bar.valueChanged.connect(self._catch_up_soon)
        bar.actionTriggered.connect(self._stop_revealing)
        for each in (self._page, self._scroller.viewport()):
            each.installEventFilter(self)
        self._lay_out()
        controller.opened.connect(self._start_afresh)

    def _lay_out(self) -> None:
        groups, rules = QMenu(self), QMenu(self)
        groups.aboutToShow.connect(lambda: self.choices.list_groupings(groups, None, self._add_subgroups))
        rules.aboutToShow.connect(lambda: self.choices.list_rules(rules, (), self._add_comparison))
        ask = partial(self.choices.ask_for_cases, self._add)
        validate = button("+ Validate…", "Test the rule on another file of cases", ask)
        self._subgroups = menu_button("+ Subgroups", "Show the results in each group of a column", groups)
        compare = menu_button("+ Compare", "Compare the rule with another", rules)
        footer = row(validate, self._subgroups, compare, self._status)
        footer.setStretch(3, 1)
        self.setLayout(column(self._scroller, footer))

    def _connected(self, section: S) -> S:
        section.hovered.connect(self._status.setText)
        section.export_asked.connect(partial(self._export, section))
        return section

    @property
    def sections(self) -> list[Section]:
        """The sections on the page, from the top."""
        return self._sections[: 1 + len(self.controller.scenario.sections)]

    @property
    def figure(self) -> Figure:
        """The plot that the user asked to export, or else the one that is most in sight."""

        def prominence(section: Section) -> tuple[bool, int, bool]:
            has_focus = section.isAncestorOf(QApplication.focusWidget() or self)
            return bool(section.figure.plots), section.plots.visibleRegion().boundingRect().height(), has_focus

        return (self._exported or max(self.sections, key=prominence)).figure

    def _export(self, section: Section) -> None:
        self._exported = section
        self.export_asked.emit()
        self._exported = None

    def refresh(self) -> None:
        self._revealed = None
        wanted = len(self.controller.scenario.sections)
        while len(self._sections) <= wanted:
            from bayesdec_gui.gui.workspaces.evaluate.added import AddedSection  # loaded only once there is one

            section = self._connected(AddedSection(self.controller, len(self._sections) - 1, self.choices))
            self._column.insertWidget(len(self._sections), section)
            self._sections.append(section)
        for position, each in enumerate(self._sections):  # spare ones are hidden, since closing a plot is fragile
            each.setVisible(position <= wanted)
        self._subgroups.setVisible(self.choices.has_own_rows)
        self._catch_up_soon()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._catch_up_soon()
        elif event.type() == QEvent.Type.Wheel:
            self._stop_revealing()
        return False

    def _catch_up_soon(self) -> None:
        self._catching_up.start()

    def _catch_up(self) -> None:
        """Bring up to date the sections that have come into sight."""
        if self._revealed is not None:
            self._scroller.verticalScrollBar().setValue(self._revealed.y())
        for section in self.sections:
            section.catch_up()

    def _stop_revealing(self) -> None:
        self._revealed = None

    def _start_afresh(self) -> None:
        self._scroller.verticalScrollBar().setValue(0)

    def reveal(self, section: Section) -> None:
        """Scroll to a section, and keep it in sight until the user scrolls or edits."""
        self._revealed = section
        self._catch_up_soon()

    def _add(self, section: PageSection) -> None:
        """Add a section at the end unless the page has it already, and scroll to it."""
        scenario = self.controller.scenario
        if section not in scenario.sections:
            self.controller.apply(f"Add the {section.kind}", replace(scenario, sections=(*scenario.sections, section)))
        self.refresh()
        self.reveal(self._sections[1 + self.controller.scenario.sections.index(section)])

    def _add_subgroups(self, grouping: Grouping | None) -> None:
        assert grouping is not None
        self._add(PageSection(by=grouping.column, period=grouping.period, dates=grouping.dates))

    def _add_comparison(self, other: OtherRule) -> None:
        """Compare on the scenario's own data, or for want of those on a validation's cases, or on a file to ask for."""
        section = PageSection(vs=(other,))
        if self.choices.has_own_rows:
            self._add(section)
        elif validation := next((each for each in self.controller.scenario.sections if each.on), None):
            self._add(section.on_cases_of(validation))
        else:
            self.choices.ask_for_cases(lambda cases: self._add(section.on_cases_of(cases)))
