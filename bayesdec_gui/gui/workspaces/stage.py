"""What a presentation shows: the chosen plots, and the worked steps and the answer as they are revealed."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QShortcut
from PySide6.QtWidgets import QBoxLayout, QMenu, QWidget

from bayesdec_gui.catalogue.answer import presented_blocks
from bayesdec_gui.catalogue.plots import PLOTS, plots_for, stacks_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Chart, without_answer
from bayesdec_gui.display.document import Block, Heading, Step, numbered, unfolded
from bayesdec_gui.display.vocabulary import worded
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import button, column, menu_button, menu_text, row
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.gui.workspaces.decide import Decide
from bayesdec_gui.topics.steps.text import decision_steps

_Key = Qt.Key
_ANY_HEIGHT = 2**24 - 1  # Qt's value for no maximum
_SPARE_HEIGHT = 4


class Stage(Decide):
    """Shows some plots with the rule hidden. One key reveals the next worked step, and another the answer."""

    tables_toggled = Signal()
    results_toggled = Signal()
    left = Signal()

    def __init__(self, controller: Controller) -> None:
        self._figure, self._steps_shown, self._shows_answer, self._is_lesson = Figure(()), 0, False, False
        self._has_results_beside = False
        self._scrolled_for = (0, False)  # what was revealed when the steps were last scrolled to the newest
        super().__init__(controller, "stage")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # A presenter's remote sends these two, and they must work even while a table has the focus.
        QShortcut(_Key.Key_PageDown, self).activated.connect(self._next)
        QShortcut(_Key.Key_PageUp, self).activated.connect(self._back)

    def _lay_out(self) -> None:
        self._reader, self._menu = ResultsBrowser("Revealed steps"), QMenu(self)
        self._reader.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._plots.may_spread = True
        self._menu.aboutToShow.connect(self._list_plots)
        unused = QWidget(self)  # Decide keeps these up to date, but a presentation does not show them
        unused.setLayout(column(self._notes, self._controls))
        unused.hide()
        buttons = [
            button("Tables", "Show or fold away the tables (T)", self.tables_toggled.emit),
            menu_button("Plots", "Choose the plots to show", self._menu),
            button("Back", "Hide the last step (Backspace or Page Up)", self._back),
            button("Next step", "Reveal the next worked step (Space or Page Down)", self._next),
            button("Answer", "Reveal or hide the answer (A)", self._toggle_answer),
            button("Results", "Show or fold away the panel of results (R)", self.results_toggled.emit),
            button("Leave", "Leave the presentation (Escape)", self.left.emit),
        ]
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or Space would press the last one again
        self._body, bar = row(self._plots, self._reader, spacing=12), row(*buttons[:2], self._status, *buttons[2:])
        self._body.setStretch(0, 5)
        self._body.setStretch(1, 4)
        bar.setStretch(2, 1)
        self.setLayout(column(self._body, bar))

    def start(self, figure: Figure, is_lesson: bool) -> None:
        """Begin with this figure and nothing revealed. With `is_lesson`, the steps are those to ML and MAP."""
        self._figure, self._steps_shown, self._shows_answer, self._is_lesson = figure, 0, False, is_lesson
        self._has_results_beside = False
        self._viewpoint.reset()

    def set_results_beside(self, are_shown: bool) -> None:
        """Say whether the panel of results is on show, in which case the stage does not repeat its answer."""
        self._has_results_beside = are_shown
        self.refresh()

    def _chosen_figure(self) -> Figure:
        analysis = self.controller.analysis.of_section(self._figure.section)
        plots = tuple(plots_for(analysis, self._figure.plots)) or next(iter(stacks_for(analysis).values()))
        return replace(self._figure, plots=tuple(sorted(plots, key=lambda name: -PLOTS[name].axes)))

    def _list_plots(self) -> None:
        self._menu.clear()
        for name in plots_for(self.controller.analysis.of_section(self._figure.section)):
            action = self._menu.addAction(menu_text(worded(self.controller.scenario, PLOTS[name].label)))
            action.setCheckable(True)
            action.setChecked(name in self.figure.plots)
            action.triggered.connect(lambda _, name=name: self._toggle_plot(name))

    def _toggle_plot(self, name: str) -> None:
        shown = self.figure.plots
        plots = tuple(each for each in shown if each != name) if name in shown else (*shown, name)
        self._figure = replace(self._figure, plots=plots or shown)
        self.refresh()

    def _steps(self) -> list[Step]:
        if not self._is_lesson:
            return decision_steps(self.controller.analysis)
        from bayesdec_gui.topics.learn.presenting import presented_steps

        return presented_steps(self.controller.analysis, self._figure)

    def _estimates(self) -> list[Block]:
        from bayesdec_gui.topics.learn.presenting import presented_answer

        return presented_answer(self.controller.analysis, self._figure)

    def show_results(self) -> None:
        analysis = self.controller.analysis
        if not self._shows_answer:
            blocks = unfolded(numbered(self._steps()[: self._steps_shown])) if self._steps_shown else []
        elif self._is_lesson:  # the answer takes the place of the steps, which end by giving it too
            blocks = self._estimates()
        else:
            blocks = [] if self._has_results_beside else presented_blocks(analysis)
        self._reader.setVisible(bool(blocks))
        self._reader.display(blocks)
        self._place_reader(is_below=bool(blocks) and self._shows_answer and not self._is_lesson)
        if (revealed := (self._steps_shown, self._shows_answer)) != self._scrolled_for:
            self._scrolled_for = revealed
            self.layout().activate()  # type: ignore[union-attr]
            titles = [each.text for each in blocks if isinstance(each, Heading) and not self._shows_answer]
            self._reader.scroll_to_heading(titles[-1] if titles else None)
        super().show_results()

    def _place_reader(self, is_below: bool) -> None:
        """Put the text beside the plots, or below them if it is only the few lines of a decision."""
        self._body.setDirection(QBoxLayout.Direction.TopToBottom if is_below else QBoxLayout.Direction.LeftToRight)
        if is_below:
            self.layout().activate()  # type: ignore[union-attr]
        height = round(self._reader.document().size().height()) + _SPARE_HEIGHT
        self._reader.setMaximumHeight(height if is_below else _ANY_HEIGHT)

    def _display_charts(self, shown: dict[str, Chart]) -> None:
        hint = "Space: next step   A: answer"
        charts = {name: chart if self._shows_answer else without_answer(chart) for name, chart in shown.items()}
        super()._display_charts({name: replace(chart, hint=hint) for name, chart in charts.items()})

    def _next(self) -> None:
        if self._reader.isVisible() and self._reader.turn_page():  # the rest of a step that is taller than the screen
            return
        if self._steps_shown < len(self._steps()):
            self._steps_shown += 1
        else:
            self._shows_answer = True
        self.refresh()

    def _back(self) -> None:
        if self._shows_answer:
            self._shows_answer = False
        else:
            self._steps_shown = max(self._steps_shown - 1, 0)
        self.refresh()

    def _toggle_answer(self) -> None:
        self._shows_answer = not self._shows_answer
        self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        commands = {
            _Key.Key_Space: self._next,
            _Key.Key_Right: self._next,
            _Key.Key_Backspace: self._back,
            _Key.Key_Left: self._back,
            _Key.Key_A: self._toggle_answer,
            _Key.Key_T: self.tables_toggled.emit,
            _Key.Key_R: self.results_toggled.emit,
            _Key.Key_Escape: self.left.emit,
        }
        if command := next((run for key, run in commands.items() if key == event.key()), None):
            command()
        else:
            super().keyPressEvent(event)
