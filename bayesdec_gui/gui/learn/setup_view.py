"""A part of the window that edits the learning set-up."""

from collections.abc import Callable
from dataclasses import replace

from bayesdec_gui.core.learning.consequences import setup_in
from bayesdec_gui.core.learning.setup import Learning
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.gui.entry import attempt
from bayesdec_gui.gui.following import View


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
