"""The cap to try, and the button that adopts the rule which meets it."""

from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.numerals import exact_text, tidy
from bayesdec_gui.core.scenario import Cap
from bayesdec_gui.core.what_if.caps import Capped, Priced, adopted, cap_of, capped, caps_on_offer
from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.widgets import Chooser, Field, PatientView, label, read_number, row, tip
from bayesdec_gui.words.what_if.criteria import cap_name


class CapControls(PatientView):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._what, self._rate = Chooser("What to cap"), Field("Cap", self._set_rate, digits=9)
        self._what.setMaximumWidth(280)
        self._what.activated.connect(self._switch)
        self._adopt = QPushButton("Adopt this rule")
        self._adopt.setToolTip(tip("Put the cap's price into the tables, so that the best rule meets it"))
        self._adopt.clicked.connect(self._use)
        self.setLayout(row(label("Cap"), self._what, label("at"), self._rate, self._adopt))

    def show_results(self) -> None:
        analysis = self.controller.analysis
        if analysis.has_performance:
            cap = cap_of(analysis)
            self._what.offer(list(dict.fromkeys(map(cap_name, [*caps_on_offer(analysis), cap]))))
            self._what.setCurrentText(cap_name(cap))
            self._rate.display(f"{exact_text(tidy(100 * cap.rate))}%")
            self._adopt.setEnabled(self._better is not None)

    @property
    def _better(self) -> Priced | None:
        analysis = self.controller.analysis
        found = analysis.ask(capped(analysis, cap_of(analysis)))
        return found.best if isinstance(found, Capped) and found.best is not found.today else None

    def _set(self, cap: Cap, rate: float) -> None:
        self.controller.apply("Change the cap", replace(self.controller.scenario, cap=Cap(cap.on, cap.of, rate)))

    def _set_rate(self, text: str) -> None:
        if (rate := read_number(text)) > 1:
            raise ScenarioError(f"type the cap as a share or with a percent sign, such as 0.09 or 9%, not {text}")
        self._set(cap_of(self.controller.analysis), rate)

    def _switch(self, position: int) -> None:
        analysis = self.controller.analysis
        self._set([*caps_on_offer(analysis), cap_of(analysis)][position], cap_of(analysis).rate)

    def _use(self) -> None:
        if (best := self._better) is not None:
            self.controller.apply("Adopt the capped rule", adopted(self.controller.scenario, best))
