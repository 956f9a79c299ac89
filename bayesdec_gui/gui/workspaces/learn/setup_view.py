"""The base class of the Learn workspace's controls."""

from collections.abc import Callable
from dataclasses import replace

from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.entry import Field, attempt, read_number
from bayesdec_gui.model.learning_setup import SEEDS, STEPS, Learning
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.topics.learn.estimates import setup_in


class SetupView(View):
    """Shows and edits part of the learning set-up: what is learnt, from which cases, and under what prior."""

    @property
    def setup(self) -> Learning:
        """The scenario's learning set-up, or a default one to start from if it has none."""
        return setup_in(self.controller.analysis)

    def _scenario_with(self, setup: Learning) -> Scenario:
        return replace(self.controller.scenario, learning=setup)

    def _field(self, key: str, name: str) -> Field:
        """Make a box that edits the number in the set-up's field `key`. `name` is for screen readers."""

        def accept(text: str) -> None:
            value = read_number(text)
            if domain := {"steps": STEPS, "seed": SEEDS}.get(key):
                domain.check(value, f"the {key}")
                value = int(value)
            self.controller.apply(f"Change the {key}", self._scenario_with(self.setup.changed(**{key: value})))

        return Field(name, accept, digits=8)

    def _edit_setup(self, name: str, edit: Callable[[Scenario, Learning], Learning]) -> None:
        """Apply the set-up that `edit` returns, as one undoable change called `name`.

        If it is refused, say why, and put the controls back as they were.
        """

        def apply() -> None:
            setup = edit(self.controller.scenario, self.setup)
            self.controller.apply(name, self._scenario_with(setup))

        if not attempt(apply, self):
            self.refresh()
