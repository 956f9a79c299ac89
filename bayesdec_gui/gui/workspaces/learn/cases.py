"""The choice of what to learn, and from which cases."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QMenu, QSizePolicy

from bayesdec_gui.core.learn import setup_edits
from bayesdec_gui.core.learn.lessons import columns_for
from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.gui.panels.dial import Dial
from bayesdec_gui.gui.panels.dialogs.cases import DrawDialog, TypingDialog
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import Options, column, label, menu_button, row, tip
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.gui.workspaces.learn.setup_view import SetupView
from bayesdec_gui.text.learning import TOPICS, cases_text


class CaseControls(SetupView):
    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None]) -> None:
        super().__init__(controller)
        self._choose_file = choose_file
        self._model, self._column = Options("What to learn", TOPICS), Choice("about", "The column to learn about")
        self._model.activated.connect(self._switch_model)
        self._column.chooser.activated.connect(self._switch_column)
        self._column.chooser.setMaximumWidth(150)
        menu = QMenu(self)
        menu.addAction("Type, paste or edit…", lambda: TypingDialog(controller, self.setup, self).open())
        menu.addAction("Take from a file…", self._import)
        self._own = menu.addAction("Take the scenario's data", self._take_data)
        menu.addAction("Draw from the scenario…", lambda: DrawDialog(controller, self.setup, self).open())
        menu.addSeparator()
        menu.addAction("Shuffle", lambda: self._change("Shuffle the cases", setup_edits.shuffled))
        self._forget = menu.addAction("Forget the cases and the prior", self._start_over)
        self._count, self._source = label(), label(role="quiet")
        self._source.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._first = Dial(controller, "Number of cases", self._with_first)
        self._first.setToolTip(tip("Take only the first cases, and watch the prior fade"))
        cases = menu_button("Cases", "Type, paste, import or draw the cases", menu)
        self.setLayout(
            column(
                row(label("Learn"), self._model, None, cases),
                row(self._count, self._first),
                self._source,
                row(self._column, None),
                None,
            )
        )

    def refresh(self) -> None:
        setup, analysis = self.setup, self.controller.analysis
        total, choices = len(setup.cases), columns_for(setup)
        self._model.value = setup.model
        self._column.offer(choices, setup.column or next(iter(choices), None))
        self._count.setText(f"First {setup.used:,} of {total:,}")
        self._count.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"First {total:,} of {total:,} "))
        self._first.display(setup.used, total)
        self._first.setTracking(not setup.is_regression or total * len(setup.columns) < 10_000)
        source = "Cases drawn from the scenario" if analysis.is_generative else "Some rows of the data"
        source = f"A sample to start from. {cases_text(setup)}" if setup_edits.is_a_sample(setup) else source
        self._source.setText(source if analysis.scenario.learning is None else cases_text(setup))
        self._own.setEnabled(analysis.data is not None)
        self._forget.setEnabled(analysis.scenario.learning is not None)

    def _with_first(self, first: int) -> Scenario:
        return self._with(self.setup.changed(first=None if first == len(self.setup.cases) else first))

    def _switch_model(self) -> None:
        self._change("Change what is learnt", lambda s, setup: setup_edits.with_model(s, setup, self._model.value))

    def _switch_column(self) -> None:
        name = self._column.chooser.currentText()
        self._change("Change what is learnt", lambda s, setup: setup_edits.amended(s, setup, column=name))

    def _import(self) -> None:
        from bayesdec_gui.gui.panels.dialogs.case_file import CaseFileDialog  # the table reader loads on first use

        if (origin := self._choose_file("Cases to learn from")) is not None:
            CaseFileDialog(origin, self.controller, self.setup, self).open()

    def _take_data(self) -> None:
        if (data := self.controller.analysis.data) is not None:
            self._change(
                "Learn from the data",
                lambda s, setup: setup_edits.with_compatible_model(s, setup_edits.from_data(s, setup, data)),
            )

    def _start_over(self) -> None:
        self.controller.apply("Forget the cases", replace(self.controller.scenario, learning=None))
