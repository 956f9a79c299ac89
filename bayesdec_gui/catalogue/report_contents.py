"""Chooses a report's sections and their order, and keeps the typed case out of those that are not about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.catalogue.check_sections import is_a_check
from bayesdec_gui.catalogue.result_section import Request, ResultSection
from bayesdec_gui.catalogue.sections import SECTIONS, sections_for
from bayesdec_gui.catalogue.typed_case import without_typed_case
from bayesdec_gui.util.checks import ScenarioError

_USUAL, _ALL = "default", "all"
_CASE = "decision"
_OF_A_LESSON = ("learning", "steps")
# After a summary, the usual titles of these would read as the report's whole subject.
_TITLES = {_CASE: "The decision on one case", "rule": "The rule in detail"}
_FIRST = (_CASE, "post_test", "rule", "limits", "performance")
_AFTER_THE_CHECKS = ("pinned", "arithmetic", "inputs", "coefficients")
_LAST = ("steps", "methods", "cut-offs")


def section_name(section: ResultSection) -> str:
    """Return what a user calls a section when asking for it, such as "study-size"."""
    return section.key.replace("_", "-")


def offered_sections(analysis: Analysis) -> list[ResultSection]:
    """Return the sections that this scenario's report can hold, in order. None of their results is computed."""
    applying = sections_for(analysis, Request("report", what_if=True))
    if is_only_a_lesson(analysis.scenario):
        return [each for each in applying if each.key in _OF_A_LESSON]
    by_key, checks = {each.key: each for each in applying}, [each.key for each in applying if is_a_check(each)]
    by_key |= {key: replace(by_key[key], title=title) for key, title in _TITLES.items() if key in by_key}
    others = [key for key in by_key if key not in _LAST]
    order = dict.fromkeys([*_FIRST, *checks, *_AFTER_THE_CHECKS, *others, *_LAST])
    return [by_key[key] for key in order if key in by_key]


@dataclass(frozen=True)
class Contents:
    """Holds the sections of one report, and the analyses that they are made from."""

    chosen: list[ResultSection]
    left_out: list[ResultSection]
    general: Analysis
    """The analysis for the summary and most sections. It has the typed case only if the decision on that is chosen."""
    with_case: Analysis

    @classmethod
    def of(cls, analysis: Analysis, names: Sequence[str] | None = None, with_case: bool = False) -> Self:
        """Choose the sections with these names, or else the usual ones. Raises ScenarioError for a wrong name.

        `with_case` counts the decision on the case among the usual ones, for a case that was given for this report.
        """
        offered = offered_sections(analysis)
        usual = [each.key for each in offered if each.is_usual(analysis) or (with_case and each.key == _CASE)]
        sets = {"summary": [], _USUAL: usual, _ALL: [each.key for each in offered]}
        keys_by_name = {section_name(each): [each.key] for each in offered} | sets
        keys = {key for name in ([_USUAL] if names is None else names) for key in _keys(name, keys_by_name, analysis)}
        chosen, left_out = ([each for each in offered if (each.key in keys) is wanted] for wanted in (True, False))
        general = analysis if _CASE in keys else without_typed_case(analysis)
        return cls(chosen, left_out, general, analysis)

    @property
    def has_the_case(self) -> bool:
        """Whether the decision on the typed case is among the sections."""
        return any(each.key == _CASE for each in self.chosen)

    @property
    def request(self) -> Request:
        """What to ask each section for."""
        return Request("report", what_if=True, left_out=frozenset(each.key for each in self.left_out))

    def analysis_for(self, section: ResultSection) -> Analysis:
        """Return the analysis that a section is made from."""
        return self.with_case if section.is_about_the_case else self.general


def _keys(name: str, keys_by_name: Mapping[str, list[str]], analysis: Analysis) -> list[str]:
    """Return the keys of the sections that a name stands for."""
    wanted = name.strip().lower().replace("_", "-")
    if wanted in keys_by_name:
        return keys_by_name[wanted]
    problem = f"no section is called “{name}” (sections=)"
    if known := [each for each in SECTIONS if "report" in each.formats and section_name(each) == wanted]:
        reason = known[0].why_none(analysis)
        problem = f"this scenario has no section “{name}” (sections=)" + f": {reason}" * bool(reason)
    raise ScenarioError(f"{problem}; choose from {', '.join(keys_by_name)}")
