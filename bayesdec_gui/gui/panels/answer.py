"""Holds the right side of the window: the observation, the decision for it, and the rule with its performance."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QFormLayout, QScrollArea, QSizePolicy, QWidget

from bayesdec_gui.catalogue.answer import detail_blocks, glance_blocks, shows_verdict, sureness
from bayesdec_gui.display.document import Block, Heading, as_text, is_waiting
from bayesdec_gui.editing.edits.features import observe
from bayesdec_gui.editing.edits.repeats import with_sample
from bayesdec_gui.gui.panels.activity import Activity
from bayesdec_gui.gui.panels.cuts import CutControls
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.panels.glance import draw_blocks, draw_verdict
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import AsyncView, View
from bayesdec_gui.gui.widgets.canvas import Canvas
from bayesdec_gui.gui.widgets.controls import Chooser, ElidedLabel, button, column, label, row
from bayesdec_gui.gui.widgets.entry import Field, decimal_comma, read_number
from bayesdec_gui.gui.widgets.page_scroller import PageScroller
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.model.likelihoods.features import Value, Variable
from bayesdec_gui.model.likelihoods.repeats import repeated
from bayesdec_gui.model.scenario import coding_of, observed_inputs, stated_observation
from bayesdec_gui.topics.decide.text.verdict import case_title, verdict
from bayesdec_gui.util.cells import find_label
from bayesdec_gui.util.deferred import Pending
from bayesdec_gui.util.numerals import exact_text
from bayesdec_gui.util.progress import Cancelled

_UNOBSERVED = "not observed"
_MAX_INPUTS_SHOWN = 5  # any more are reached by scrolling
_INPUT_SPACING = 3


class ObservationForm(View):
    """Shows an input for each variable, in which the user enters its observed value or leaves it unobserved."""

    ignored_fields = frozenset({"priors", "trial_threshold"})

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        page, self._scroller = QWidget(), QScrollArea(widgetResizable=True)
        for part in (page, self._scroller):
            part.setObjectName("page")
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setWidget(page)
        self.setLayout(column(self._scroller))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._form = QFormLayout(page)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(_INPUT_SPACING)
        self._inputs: dict[Variable, Field | Chooser] = {}
        self._values: dict[str, Any] = {}  # as on show

    def refresh(self) -> None:
        scenario = self.controller.scenario
        if tuple(self._inputs) != (inputs := self._wanted_inputs()):
            for widget in self._inputs.values():  # not deleted at once, since its own commit may have led here
                self._form.removeWidget(widget)
                widget.hide()
                widget.deleteLater()
            while self._form.rowCount():
                self._form.removeRow(0)
            self._inputs, self._values = {each: self._add_input(each) for each in inputs}, {}
        in_view = list(self._inputs.values())[:_MAX_INPUTS_SHOWN]
        self._scroller.setFixedHeight(sum(widget.sizeHint().height() + _INPUT_SPACING for widget in in_view))
        shown, self._values = (
            self._values,
            {**scenario.groups, **scenario.per_case, **scenario.observation, **stated_observation(scenario)},
        )
        if shown == self._values:
            return
        for each, widget in self._inputs.items():
            if (value := self._values.get(each.name)) == shown.get(each.name):
                continue
            if isinstance(widget, Field) and isinstance(value, tuple):
                widget.display("; ".join(map(exact_text, value)))
            elif isinstance(widget, Field):
                widget.display("" if value is None else coding_of(scenario, each.name).text_of(float(value)))
            else:
                position = None if value is None else find_label(value, each.outcomes)
                widget.setCurrentIndex(0 if position is None else 1 + position)

    def _wanted_inputs(self) -> tuple[Variable, ...]:
        inputs = observed_inputs(self.controller.scenario)
        groups = self.controller.analysis.rule.group_variables
        return (*inputs, *(each for each in groups if all(each.name != other.name for other in inputs)))

    def _add_input(self, variable: Variable) -> Field | Chooser:
        """Add a row for a variable, and return its input: a drop-down list of outcomes, or a field for a number."""
        widget: Field | Chooser
        name = f"Observed {variable.name}"
        if variable.outcomes:
            is_group = variable in self.controller.analysis.rule.group_variables
            widget = Chooser(name, [f"({'any other' if is_group else _UNOBSERVED})", *variable.outcomes])
            widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            widget.activated.connect(lambda i: self._observe(variable, variable.outcomes[i - 1] if i else None))
        else:
            widget = Field(name, partial(self._observe_typed, variable))
            is_list = any(each.name == variable.name for each in repeated(self.controller.scenario.features))
            widget.setPlaceholderText("a list of values" if is_list else _UNOBSERVED)
        caption = label(self.fontMetrics().elidedText(variable.name, Qt.TextElideMode.ElideRight, 130))
        self._form.addRow(caption, widget)
        return widget

    def _observe_typed(self, variable: Variable, text: str) -> None:
        scenario = self.controller.scenario
        if lists := [each for each in repeated(scenario.features) if each.name == variable.name]:
            observed = with_sample(scenario, scenario.features.index(lists[0]), text)
            self.controller.apply(f"Observe {variable.name}", observed)
            return
        coding = coding_of(scenario, variable.name)
        value = coding.read(text, decimal_comma()) if text else None
        self._observe(variable, read_number(value) if isinstance(value, str) else value)

    def _observe(self, variable: Variable, value: Value | None) -> None:
        self.controller.apply(f"Observe {variable.name}", observe(self.controller.scenario, {variable.name: value}))


class _Details(ResultsBrowser):
    """Shows the folds of the answer. It is as tall as its text, so that the panel scrolls as one page."""

    def __init__(self) -> None:
        super().__init__("The rule and its performance")
        self.document().setDocumentMargin(0)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # Qt sends this in the middle of a layout, which a resize would enter again on a half-changed document.
        self.document().documentLayout().documentSizeChanged.connect(self._fit, Qt.ConnectionType.QueuedConnection)

    def display(self, blocks: Sequence[Block]) -> None:
        super().display(blocks)
        self._fit()

    def _fit(self) -> None:
        size = self.document().size()
        bar = self.horizontalScrollBar().sizeHint().height() if size.width() > self.viewport().width() else 0
        self.setFixedHeight(math.ceil(size.height()) + bar + 2)


class Answer(AsyncView):
    """Shows the action and why, the rule, three figures and the limits, and below them the rest in folds.

    A rule that comes from data leads while nothing is observed, and the case to try comes after it.
    """

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self._pin = button("Pin", "Keep this rule as “before”, to see what your next edits change", self._toggle_pin)
        self._title, self._case_title = ElidedLabel(role="heading"), label("Try a case", "heading")
        self._case_title.setContentsMargins(0, 8, 0, 2)
        self._case, self._card, self._glance = QWidget(), Canvas("verdict"), Canvas("glance")
        self._case.setLayout(column(self._case_title, ObservationForm(controller), self._card))
        cuts, self._details = CutControls(controller), _Details()
        self._details.unfolded.connect(self._show_fold)
        header = row(self._title, self._pin)
        header.setStretch(0, 1)
        self._column = column(header, self._case, self._glance, cuts, self._details, None)
        page = QWidget()
        page.setContentsMargins(12, 6, 0, 0)  # the room for the scroll bar is the right margin
        page.setLayout(self._column)
        self._scroller = PageScroller(page)
        for part in (page, self._scroller):
            part.setObjectName("page")
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        activity = column(Activity(controller.background))
        activity.setContentsMargins(12, 0, 10, 4)
        self.setLayout(column(self._scroller, activity, spacing=0))
        self.addAction("Copy the answer", self._copy)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._rule_leads = False
        controller.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self._rule_leads = False
        self._scroller.verticalScrollBar().setValue(0)
        self._refresh_if_visible()

    def show_results(self) -> None:
        analysis, scenario = self.controller.analysis, self.controller.scenario
        is_pinned, has_action = analysis.checks.pinned is not None, shows_verdict(analysis)
        self._pin.setText("Unpin" if is_pinned else "Pin")
        self._pin.setEnabled(is_pinned or not (analysis.pending_rule or isinstance(analysis.rows, Pending)))
        # Once the rule leads it stays there for a case that is tried, or the fields would move as they are filled in.
        self._rule_leads = not has_action or (self._rule_leads and bool(scenario.observation))
        self._arrange()
        if has_action:
            shown = verdict(analysis, sureness(analysis) if analysis.pending_rule is None else "")
            self._card.show_content(
                shown, draw_verdict, f"Decision: {shown.action}. {shown.reason} {shown.remark}".strip()
            )
        else:
            self._card.show_content(None, draw_verdict, "")
        blocks = glance_blocks(analysis)
        text = as_text(blocks)
        if self._rule_leads and isinstance(first := blocks[0], Heading):
            title, blocks = first.text.replace(", ", " ", 1), blocks[1:]
        else:
            title = case_title(scenario)
        if title != self._title.text():
            self._title.setText(title)
        is_partial = analysis.pending_rule is not None or any(map(is_waiting, blocks))
        self._glance.show_content(blocks, draw_blocks, text, is_partial)
        self._details.display(detail_blocks(analysis))

    def _arrange(self) -> None:
        first = self._glance if self._rule_leads else self._case
        self._case_title.setVisible(self._rule_leads)
        if self._column.indexOf(first) != 1:
            self._column.removeWidget(first)
            self._column.insertWidget(1, first)

    def _show_fold(self) -> None:
        """Open or close a fold, and scroll so that what it adds is in sight."""
        height = self._details.height()
        self.refresh()
        if self._details.height() > height and (page := self._scroller.widget()) is not None:
            self._column.activate()
            page.resize(page.width(), page.minimumSizeHint().height())  # now, so that there is a range to scroll in
            bar = self._scroller.verticalScrollBar()
            bar.setValue(max(bar.value(), self._details.y()))

    def _copy(self) -> None:
        parts = self._card.accessibleName(), self._glance.accessibleName()
        QGuiApplication.clipboard().setText("\n\n".join(filter(None, parts)))

    def _toggle_pin(self) -> None:
        from bayesdec_gui.analysis.fixing import with_fixed_rule  # loaded only once a rule is pinned

        if self.controller.scenario.pin:
            self.controller.unpin()
            return
        with suppress(Cancelled):
            solve = partial(with_fixed_rule, self.controller.analysis.blocking)
            self.controller.pin(wait_for(self, "Solving the rule…", solve))
