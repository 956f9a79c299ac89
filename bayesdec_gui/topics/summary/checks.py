"""Gives the verdict of a validation, of subgroups or of a comparison in one line."""

from msgspec import UNSET

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.cures import without_options
from bayesdec_gui.display.document import WAITING, Paragraph
from bayesdec_gui.display.estimates import number_cell
from bayesdec_gui.display.formats import abbreviate, number
from bayesdec_gui.model.rate_names import rate_name
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.backtest.accuracy_text import groups_text
from bayesdec_gui.topics.backtest.backtesting import Backtest, Figures
from bayesdec_gui.topics.backtest.changes import findings
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.compare.comparison import Pair
from bayesdec_gui.topics.compare.result import requested_comparison
from bayesdec_gui.util.deferred import Pending, Unavailable
from bayesdec_gui.util.words import join_words

_Verdict = tuple[str, str]
"""A mark, and the words that follow the section's title."""


def check_line(analysis: Analysis, title: str, is_comparison: bool) -> Paragraph:
    """Return a section's verdict, given its own analysis. One that failed, or has no result, is in bold."""
    try:
        mark, text = _of_a_comparison(analysis) if is_comparison else _of_a_backtest(analysis)
    except Pending:
        mark, text = "–", WAITING
    except Unavailable as error:
        mark, text = "✗", f"no result ({without_options(error.reason).removesuffix('.')})."
    return Paragraph(f"{mark} {title}: {text}", strong=mark == "✗")


def _of_a_backtest(analysis: Analysis) -> _Verdict:
    result, words = analysis.need(requested_backtest(analysis)), terms(analysis.scenario)
    figures, faults, sentences = result.summary, _faults(analysis, result), []
    is_other = analysis.checks.is_on_other_cases
    if not result.has_labels:
        sentences.append("the cases have no labels, so no result is confirmed.")
    elif is_other and figures.risk is not None:
        ends = None if figures.risk_interval is None else map(words.shown, figures.risk_interval)
        incurred, expected = number_cell(words.shown(figures.risk), ends), number(words.shown(figures.expected_risk), 3)
        found, assumed = f"mean {words.payoff} {incurred} on {figures.rows:,} rows", f"at the assumed {words.prior}"
        if figures.at_priors:
            sentences.append(f"{found} {assumed}, against {expected} expected.")
        else:
            sentences.append(f"{found} at their own mix, against {expected} expected {assumed}.")
        if result.is_on_training_rows:
            sentences.append("These are the rule's own rows.")
    if figures.by is not UNSET and result.has_labels:
        text = groups_text(result)
        sentences.append(text if sentences else text[0].lower() + text[1:])
    if faults:
        return "✗", " ".join([*sentences, f"Beyond chance, {join_words(abbreviate(faults))}."])
    if over := [rate_name(each.limit) for each in figures.limits if each.met is False]:
        return "≈", " ".join([*sentences, f"Above the limit, but within chance: {join_words(over)}."])
    is_validated = is_other and result.has_labels and not result.is_on_training_rows and figures.by is UNSET
    return "✓" if is_validated else "–", " ".join(sentences)


def _faults(analysis: Analysis, result: Backtest) -> list[str]:
    """Return a clause on each way in which these cases belie the rule by more than chance."""
    figures = result.summary
    faults = [f"the limit on {rate_name(each.limit)} is broken" for each in figures.broken_limits]
    groups: dict[str, Figures] = figures.segments or {}
    if broken := [f"“{name}”" for name, each in groups.items() if each.broken_limits]:
        faults.append(f"a limit is broken in {join_words(abbreviate(broken))}")
    if not analysis.checks.is_on_other_cases:
        return faults
    if not result.has_labels:
        return faults + ["the cases have drifted"] * bool(figures.drift and figures.drift.changed)
    if figures.risk_interval is not None and figures.risk_interval.low > figures.expected_risk:
        faults.append("it did worse than expected")
    if (found := analysis.peek(findings(result))) is not None:
        faults += ["the evidence has changed"] * bool(found.changes.changed_classes)
        faults += ["the calibration is off"] * found.changes.calibration_changed
    return faults


def _of_a_comparison(analysis: Analysis) -> _Verdict:
    summary, words = analysis.need(requested_comparison(analysis)).summary, terms(analysis.scenario)
    pairs = [each for each in summary.pairs if each.first == summary.rules[0].name]
    is_beaten = any(each.risk_difference_interval and each.risk_difference_interval.low > 0 for each in pairs)
    clauses = abbreviate([_pair_text(each) for each in pairs])
    return "✗" if is_beaten else "–", f"in mean {words.payoff}, this rule is {join_words(clauses)}."


def _pair_text(pair: Pair) -> str:
    interval = pair.risk_difference_interval
    if interval is UNSET or interval.low <= 0 <= interval.high:
        return f"within chance of “{pair.second}”"
    side = "worse" if pair.risk_difference > 0 else "better"
    return f"{side} than “{pair.second}” by {number_cell(abs(pair.risk_difference), map(abs, interval))}"
