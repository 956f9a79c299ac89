"""A section that the user has added: a validation, subgroups or a comparison."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QMenu

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.page import section_blocks, section_plots
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Block, Heading, with_answer_in_bold
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import button, menu_button, menu_text, tip
from bayesdec_gui.gui.workspaces.evaluate.choices import Choices
from bayesdec_gui.gui.workspaces.evaluate.section import Section
from bayesdec_gui.model.page_sections import OtherRule, PageSection
from bayesdec_gui.topics.backtest.result import lacks_labels


def added_blocks(analysis: Analysis) -> list[Block]:
    """Return a section's text, less the heading that the section shows itself."""
    blocks = section_blocks(analysis)
    return with_answer_in_bold(blocks[1:] if blocks and isinstance(blocks[0], Heading) else blocks)


class AddedSection(Section):
    """Shows the scenario's section at a position, with the controls that suit its kind."""

    def __init__(self, controller: Controller, position: int, choices: Choices) -> None:
        super().__init__(controller, f"Section {position + 1}")
        self._position, self._choices = position, choices
        self._shown: PageSection | None = None
        cases, splits, rules = QMenu(self), QMenu(self), QMenu(self)
        cases.aboutToShow.connect(partial(self._list_cases, cases))
        splits.aboutToShow.connect(
            lambda: choices.list_groupings(
                splits, self._section, lambda grouping: self._change("Split the cases", self._section.split(grouping))
            )
        )
        rules.aboutToShow.connect(lambda: choices.list_rules(rules, self._section.vs, self._toggle_rule))
        self._cases = menu_button("Cases", f"Cases of {self.name}", cases)
        self._splits = menu_button("Split by", f"Groups of {self.name}", splits)
        self._rules = menu_button("Compare with", f"Rules of {self.name}", rules)
        self._at_priors = QCheckBox("at your prevalence")
        self._at_priors.setToolTip(
            tip("Weight the classes to your prevalence. Otherwise the cases count at their own mix.")
        )
        self._at_priors.clicked.connect(
            lambda is_checked: self._change("Weight the cases", self._section.changed(at_priors=is_checked))
        )
        self._plot_choice.chooser.activated.connect(
            lambda: self._change("Choose a plot", self._section.changed(plot=self._chosen_plot()))
        )
        remove = button("×", f"Remove {self.name}", self._remove)
        self._lay_out(self._at_priors, self._cases, self._splits, self._rules, remove)

    @property
    def _section(self) -> PageSection:
        return self.controller.scenario.sections[self._position]

    def show_results(self) -> None:
        whole = self.controller.analysis
        if self._position >= len(whole.scenario.sections):  # the page is about to hide it
            return
        section, analysis = self._section, whole.of_section(self._position)
        if section != self._shown:
            self._shown, self._chart = section, None
        self._show_title(section.title)
        self._cases.setVisible(section.kind != "subgroups")
        self._splits.setVisible(section.kind != "comparison")
        self._rules.setVisible(section.kind == "comparison")
        self._at_priors.setVisible(section.on is not None and (bool(section.vs) or not lacks_labels(analysis)))
        self._at_priors.setChecked(section.at_priors)
        plots = self._offer_plots(section_plots(analysis), section.plot)
        self._display(whole, added_blocks(analysis), Figure(plots, section=self._position))

    def _change(self, name: str, *replacements: PageSection) -> None:
        scenario, position = self.controller.scenario, self._position
        sections = (*scenario.sections[:position], *replacements, *scenario.sections[position + 1 :])
        self.controller.apply(name, replace(scenario, sections=sections))

    def _remove(self) -> None:
        self._change(f"Remove the {self._section.kind}")

    def _toggle_rule(self, other: OtherRule) -> None:
        chosen = self._section.vs
        if others := tuple(each for each in chosen if each != other) if other in chosen else (*chosen, other):
            self._change("Choose the rules to compare", self._section.changed(vs=others))
        else:
            self._remove()

    def _list_cases(self, menu: QMenu) -> None:
        """Offer another file. A comparison can also be on the scenario's own data, or on a validation's cases."""
        menu.clear()
        if self._section.vs:
            if self._choices.has_own_rows:
                menu.addAction("its own data", partial(self._use_cases, None))
            for name, each in {each.cases_name: each for each in self.controller.scenario.sections if each.on}.items():
                menu.addAction(menu_text(name), partial(self._use_cases, each))
        menu.addAction("another file or sheet…", partial(self._choices.ask_for_cases, self._use_cases))

    def _use_cases(self, other: PageSection | None) -> None:
        self._change("Choose the cases", self._section.on_cases_of(other))
