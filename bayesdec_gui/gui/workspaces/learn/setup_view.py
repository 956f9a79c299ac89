"""A part of the window that edits the learning set-up."""

from collections.abc import Callable
from dataclasses import replace

from bayesdec_gui.core.learn.compare_estimates import setup_in
from bayesdec_gui.core.model.learning_setup import Learning
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.entry import attempt


class SetupView(View):
    @property
    def setup(self) -> Learning:
        return setup_in(self.controller.analysis)

    def _with(self, setup: Learning) -> Scenario:
        return replace(self.controller.scenario, learning=setup)

    def _change(self, name: str, make: Callable[[Scenario, Learning], Learning]) -> None:
        if not attempt(
            lambda: self.controller.apply(name, self._with(make(self.controller.scenario, self.setup))), self
        ):
            self.refresh()
