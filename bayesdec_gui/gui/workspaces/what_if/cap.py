"""The cap to try, and the button that adopts the rule which meets it."""

from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from bayesdec_gui.core.model.scenario import RateLimit, Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import exact_text, tidy
from bayesdec_gui.core.what_if.rate_limits import (
    LimitSolution,
    adopted,
    cap_of,
    caps_on_offer,
    is_in_force,
    solve_rate_limit,
)
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import AsyncView
from bayesdec_gui.gui.widgets.controls import Chooser, button, label, row, tip
from bayesdec_gui.gui.widgets.entry import Field, read_number
from bayesdec_gui.text.performance import cap_name


class CapControls(AsyncView):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._what, self._rate = Chooser("What to cap"), Field("Cap", self._set_rate, digits=9)
        self._what.setMaximumWidth(280)
        self._what.activated.connect(self._switch)
        self._adopt = QPushButton("Adopt this rule")
        self._adopt.setToolTip(tip("Decide by the best rule that meets the cap"))
        self._adopt.clicked.connect(self._use)
        self._lift = button("Lift", "Lift the cap, and decide by the losses alone", self._drop)
        self.setLayout(row(label("Cap"), self._what, label("at"), self._rate, self._adopt, self._lift))

    def show_results(self) -> None:
        analysis = self.controller.analysis
        if analysis.has_performance:
            cap = cap_of(analysis)
            self._what.offer(list(dict.fromkeys(map(cap_name, [*caps_on_offer(analysis), cap]))))
            self._what.setCurrentText(cap_name(cap))
            self._rate.display(f"{exact_text(tidy(100 * cap.rate))}%")
            self._adopt.setEnabled(self._adopted is not None)
            self._lift.setVisible(bool(cap.price))

    @property
    def _adopted(self) -> Scenario | None:
        """None if there is nothing new to adopt."""
        analysis = self.controller.analysis
        found = analysis.ask(solve_rate_limit(analysis, cap_of(analysis)))
        is_new = isinstance(found, LimitSolution) and found.best is not None and not is_in_force(analysis, found)
        return adopted(analysis, found) if isinstance(found, LimitSolution) and is_new else None

    def _set(self, cap: RateLimit) -> None:
        self.controller.apply("Change the cap", replace(self.controller.scenario, cap=cap))

    def _set_rate(self, text: str) -> None:
        if (rate := read_number(text)) > 1:
            raise ScenarioError(f"type the cap as a share or with a percent sign, such as 0.09 or 9%, not {text}")
        self._set(cap_of(self.controller.analysis).changed(rate=rate))

    def _switch(self, position: int) -> None:
        analysis = self.controller.analysis
        now, offered = cap_of(analysis), caps_on_offer(analysis)
        for cap in offered[position : position + 1]:
            self._set(now if (cap.on, cap.of) == (now.on, now.of) else cap.changed(rate=now.rate))

    def _use(self) -> None:
        if (scenario := self._adopted) is not None:
            self.controller.apply("Adopt the capped rule", scenario)

    def _drop(self) -> None:
        self.controller.apply("Lift the cap", replace(self.controller.scenario, cap=None))
