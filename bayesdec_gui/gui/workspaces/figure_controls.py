"""The drop-down lists above the plots. Each appears only when there is something to choose."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import PLOTS, stacks_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.vocabulary import worded
from bayesdec_gui.gui.widgets.controls import Chooser, column, label, row
from bayesdec_gui.gui.widgets.editing import postponed
from bayesdec_gui.model.scenario import model_of, variables

# What can be done with the variables that are on neither axis.
_HELD, _MARGINALISED = "held at the observation", "averaged over"


class Choice(QWidget):
    """Shows a drop-down list after a caption, and remembers what the user picked. `name` is for screen readers."""

    def __init__(self, caption: str, name: str) -> None:
        super().__init__()
        self.chooser = Chooser(name)
        self.chooser.activated.connect(self._note_choice)
        self.chosen: str | None = None
        """What the user last picked, or None if they have not."""
        self._choices: Sequence[str] = ()
        self._current: str | None = None
        self._is_wanted = True
        self.setLayout(row(label(caption), self.chooser))

    def _note_choice(self) -> None:
        self.chosen = self._current = self.chooser.currentText()

    def reset(self) -> None:
        """Forget what the user picked, and empty the list."""
        self.chosen = self._current = None
        self._choices = ()
        self.chooser.offer(())

    def chosen_or_first(self, choices: Sequence[str], min_choices: int = 2) -> str | None:
        """Offer the choices, and select and return the user's pick if it is among them, or else the first.

        The first choice may change, as it does when the data arrive, and is followed until the user picks one.
        """
        current = self.chosen if self.chosen in choices else next(iter(choices), None)
        return self.offer(choices, current, min_choices)

    def offer(self, choices: Sequence[str], current: str | None = None, min_choices: int = 2) -> str | None:
        """Fill the list, select `current` if it is given, and return the selection, or None if there are no choices.

        The widget is hidden while it has fewer than `min_choices`. A list that is open stays as it is until it closes.
        """
        shown, before = self.chooser.currentText(), (self._choices, self._is_wanted)
        self._current = next((each for each in (current, shown, *choices[:1]) if each in choices), None)
        self._choices, self._is_wanted = tuple(choices), len(choices) >= min_choices
        if (self._choices, self._is_wanted) != before or shown != (self._current or ""):
            self._fill()
        return self._current

    def _fill(self) -> None:
        if not postponed(self, self._fill):
            self.chooser.offer(self._choices)
            self.chooser.setCurrentText(self._current or "")
            self.setVisible(self._is_wanted)


class FigureControls(QWidget):
    """Shows the Decide workspace's choices: which plots, along which variables, and what to do with the others."""

    changed = Signal()

    def __init__(self, *extra_controls: QWidget | None) -> None:
        super().__init__()
        self._stack, self._subject = Choice("Show", "Plots to show"), Choice("of", "Class or action to map")
        self._x, self._y = Choice("Across", "Feature on the x axis"), Choice("up", "Feature on the y axis")
        self._others = Choice("the others", "The other features")
        for choice in (self._stack, self._subject, self._x, self._y, self._others):
            choice.chooser.activated.connect(self.changed)
        for choice in (self._subject, self._x, self._y):
            choice.chooser.setMaximumWidth(170)
        self._axes = QWidget()
        self._axes.setLayout(row(self._x, self._y, self._others, None, spacing=10))
        self.setLayout(column(row(self._stack, self._subject, *extra_controls, spacing=10), self._axes))

    def reset(self) -> None:
        """Forget all of the user's choices."""
        for choice in self.findChildren(Choice):
            choice.reset()

    def figure(self, analysis: Analysis) -> Figure:
        """Update the lists to what the scenario offers, and return the figure that they then describe."""
        scenario = analysis.scenario
        stacks = {worded(scenario, title): names for title, names in stacks_for(analysis).items()}
        plots = stacks[self._stack.chosen_or_first(list(stacks), min_choices=1) or ""]
        plot = PLOTS[plots[0]]
        wanted = Figure(plots, self._x.chooser.currentText(), self._y.chooser.currentText())
        shown, names = plot.shown(scenario, wanted), plot.candidates(scenario)
        x, y, *_ = (*shown, None, None)  # None for an axis that has no variable
        self._x.offer(names if x else (), x, min_choices=1)
        self._y.offer([name for name in names if name != x] if y else (), y, min_choices=1)
        has_others = bool(shown) and len(model_of(scenario).variables_on_axes(shown)) < len(variables(scenario))
        others = self._others.offer((_HELD, _MARGINALISED) if has_others else ())
        self._axes.setVisible(bool(shown) and (has_others or len(names) > 1))
        return Figure(plots, x, y, self._subject.offer(plot.subjects(analysis)), hold=others != _MARGINALISED)
