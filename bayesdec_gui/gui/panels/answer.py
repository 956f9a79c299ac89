"""Holds the right side of the window: the observation, the decision for it, and the rule with its performance."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QScrollArea, QSizePolicy, QWidget

from bayesdec_gui.catalogue.answer import overall_blocks, shows_verdict
from bayesdec_gui.editing.edits.features import observe
from bayesdec_gui.editing.edits.repeats import with_sample
from bayesdec_gui.files.glossary import explanations
from bayesdec_gui.gui.panels.activity import Activity
from bayesdec_gui.gui.panels.cuts import CutControls
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import AsyncView, View
from bayesdec_gui.gui.widgets.controls import Chooser, button, column, label, row, tip
from bayesdec_gui.gui.widgets.entry import Field, decimal_comma, read_number
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.model.likelihoods.features import Value, Variable
from bayesdec_gui.model.likelihoods.repeats import repeated
from bayesdec_gui.model.scenario import coding_of, observed_inputs, stated_observation
from bayesdec_gui.topics.decide.text.verdict import Verdict, verdict
from bayesdec_gui.util.cells import find_label
from bayesdec_gui.util.deferred import Pending
from bayesdec_gui.util.numerals import exact_text
from bayesdec_gui.util.progress import Cancelled

_UNOBSERVED = "not observed"
_MAX_INPUTS_SHOWN = 5  # any more are reached by scrolling
_INPUT_SPACING = 3
_GROUP_GAP = 0.3  # the space above each group of bars, in lines of text
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ObservationForm(View):
    """Shows an input for each variable, in which the user enters its observed value or leaves it unobserved."""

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


class VerdictCard(View):
    """Shows the action for the observation, above bars of the posteriors and risks.

    It is painted directly, because that is faster than updating a widget for each part.
    """

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.setObjectName("verdict")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._verdict: Verdict = verdict(controller.analysis)

    def refresh(self) -> None:
        if not shows_verdict(self.controller.analysis):
            self.setAccessibleName("")
            self.setFixedHeight(0)
            return
        self._verdict = shown = verdict(self.controller.analysis)
        self.setAccessibleName(f"Decision: {shown.action}. {shown.reason}")
        # The action takes two lines, and each group takes one for its title and one for each bar.
        lines = sum(len(bars) + (1 + _GROUP_GAP) for bars in shown.groups.values())
        self.setFixedHeight(round(self._line_height * (2 + lines)) + self._reason_height())
        self.update()

    @guarded()
    def resizeEvent(self, _: object) -> None:
        self.refresh()

    def enterEvent(self, _: object) -> None:
        """Set a tooltip that explains the terms in the titles of the bar groups."""
        self.setToolTip(tip(" ".join(explanations(" ".join(self._verdict.groups)))))

    @property
    def _line_height(self) -> int:
        return self.fontMetrics().height() + 1

    def _reason_height(self) -> int:
        bounds = QRect(0, 0, self.width(), 0)
        return self.fontMetrics().boundingRect(bounds, Qt.TextFlag.TextWordWrap, self._verdict.reason).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, shown, line_height, width = theme_of(self), self._verdict, self._line_height, self.width()
        with QPainter(self) as painter:

            def write(
                text: str, left: float, right: float, align: Qt.AlignmentFlag, height: float = line_height
            ) -> None:
                """Draw one line of text at the current `y`, shortened to fit between `left` and `right`."""
                fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(right - left))
                painter.drawText(QRectF(left, y, right - left, height), align, fitted)

            y, large_font = 0.0, self.font()
            large_font.setPointSizeF(large_font.pointSizeF() * 1.55)
            large_font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(large_font)
            painter.setPen(theme.colour(shown.action.colour_id))
            write(f"→ {shown.action}", 0, width, _LEFT, 2 * line_height)
            painter.setFont(self.font())
            painter.setPen(QColor(theme.text))
            painter.drawText(
                QRect(0, 2 * line_height, width, self._reason_height()), Qt.TextFlag.TextWordWrap, shown.reason
            )
            y = 2 * line_height + self._reason_height()
            for title, bars in shown.groups.items():
                y += _GROUP_GAP * line_height
                painter.setPen(QColor(theme.quiet))
                write(title, 0, width, _LEFT)
                painter.setPen(QColor(theme.text))
                for bar in bars:
                    y += line_height
                    left = bar_width = 0.38 * width  # the name and the bar are equally wide; the value has the rest
                    write(bar.name.text, 0, left - 4, _LEFT)
                    painter.fillRect(QRectF(left, y + 4, bar_width, line_height - 8), QColor(theme.panel))
                    extent = QRectF(
                        left + bar_width * bar.start, y + 4, bar_width * (bar.end - bar.start), line_height - 8
                    )
                    painter.fillRect(extent, theme.colour(bar.name.colour_id, 1.0 if bar.strong else 0.4))
                    write(bar.value, left + bar_width + 2, width, _RIGHT)
                y += line_height


class Answer(AsyncView):
    """Shows the observation, the decision for it, the rule with its performance, and any background progress."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self._details = ResultsBrowser("The rule and its performance")
        self._details.document().setDocumentMargin(0)
        self._details.unfolded.connect(self.refresh)
        self._pin = button("Pin", "Keep this rule as “before”, to see what your next edits change", self._toggle_pin)
        self.setContentsMargins(12, 6, 10, 4)
        self.setLayout(
            column(
                row(label("Observation x", "heading"), None, self._pin),
                ObservationForm(controller),
                VerdictCard(controller),
                CutControls(controller),
                self._details,
                Activity(controller.background),
            )
        )
        self._details.setViewportMargins(0, 8, 0, 0)
        controller.opened.connect(lambda: self._details.verticalScrollBar().setValue(0))

    def show_results(self) -> None:
        analysis = self.controller.analysis
        is_pinned = analysis.checks.pinned is not None
        self._pin.setText("Unpin" if is_pinned else "Pin")
        self._pin.setEnabled(is_pinned or not (analysis.pending_rule or isinstance(analysis.rows, Pending)))
        self._details.display(overall_blocks(analysis))

    def _toggle_pin(self) -> None:
        from bayesdec_gui.analysis.fixing import with_fixed_rule  # loaded only once a rule is pinned

        if self.controller.scenario.pin:
            self.controller.unpin()
            return
        with suppress(Cancelled):
            solve = partial(with_fixed_rule, self.controller.analysis.blocking)
            self.controller.pin(wait_for(self, "Solving the rule…", solve))
