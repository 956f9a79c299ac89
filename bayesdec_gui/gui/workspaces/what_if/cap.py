"""The controls for a cap, which is an upper limit on one rate, such as that of misses."""

from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from bayesdec_gui.core.model.rule_options import RateLimit
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import exact_text, round_significant
from bayesdec_gui.core.what_if.rate_limits import (
    LimitSolution,
    available_limits,
    cap_of,
    is_in_force,
    solve_rate_limit,
    with_limit_adopted,
)
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import AsyncView
from bayesdec_gui.gui.widgets.controls import Chooser, button, label, row, tip
from bayesdec_gui.gui.widgets.entry import Field, read_number
from bayesdec_gui.text.performance import cap_name


class CapControls(AsyncView):
    """Shows which rate is capped and at what level, with buttons to adopt the best rule within the cap or lift it."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._kind, self._rate = Chooser("What to cap"), Field("Cap", self._set_rate, digits=9)
        self._kind.setMaximumWidth(280)
        self._kind.activated.connect(self._set_kind)
        self._adopt_button = QPushButton("Adopt this rule")
        self._adopt_button.setToolTip(tip("Decide by the best rule that meets the cap"))
        self._adopt_button.clicked.connect(self._adopt_rule)
        self._lift_button = button("Lift", "Lift the cap, and decide by the losses alone", self._lift_cap)
        self.setLayout(row(label("Cap"), self._kind, label("at"), self._rate, self._adopt_button, self._lift_button))

    def show_results(self) -> None:
        analysis = self.controller.analysis
        if analysis.has_performance:
            cap = cap_of(analysis)
            self._kind.offer(list(dict.fromkeys(map(cap_name, [*available_limits(analysis), cap]))))
            self._kind.setCurrentText(cap_name(cap))
            self._rate.display(f"{exact_text(round_significant(100 * cap.rate))}%")
            self._adopt_button.setEnabled(self._scenario_to_adopt is not None)
            self._lift_button.setVisible(bool(cap.price))

    @property
    def _scenario_to_adopt(self) -> Scenario | None:
        """The scenario with the best rule within the cap, or None if that is not ready, not possible or in force."""
        analysis = self.controller.analysis
        solution = analysis.ask(solve_rate_limit(analysis, cap_of(analysis)))
        if not isinstance(solution, LimitSolution) or solution.best is None or is_in_force(analysis, solution):
            return None
        return with_limit_adopted(analysis, solution)

    def _set_cap(self, cap: RateLimit) -> None:
        self.controller.apply("Change the cap", replace(self.controller.scenario, cap=cap))

    def _set_rate(self, text: str) -> None:
        if (rate := read_number(text)) > 1:
            raise ScenarioError(f"type the cap as a share or with a percent sign, such as 0.09 or 9%, not {text}")
        self._set_cap(cap_of(self.controller.analysis).changed(rate=rate))

    def _set_kind(self, position: int) -> None:
        """Cap the rate at this position in the list, at the same level as before."""
        analysis = self.controller.analysis
        current, offered = cap_of(analysis), available_limits(analysis)
        if position < len(offered):  # the list may end with the scenario's own cap, which is set already
            cap = offered[position]
            self._set_cap(current if (cap.on, cap.of) == (current.on, current.of) else cap.changed(rate=current.rate))

    def _adopt_rule(self) -> None:
        if (scenario := self._scenario_to_adopt) is not None:
            self.controller.apply("Adopt the capped rule", scenario)

    def _lift_cap(self) -> None:
        self.controller.apply("Lift the cap", replace(self.controller.scenario, cap=None))
