"""Says what a refit has changed, and what became of the priors."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from msgspec import UNSET, UnsetType

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import Block, Grid, Heading, Paragraph
from bayesdec_gui.display.formats import count_text, loss_interval_text, number, percent
from bayesdec_gui.display.rule_words import edge_texts, typical_text
from bayesdec_gui.editing.edits.priors import origin_of_priors
from bayesdec_gui.model.rate_names import bound_text, rate_name, short_rate_name
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.inputs.mix import far_from_mix
from bayesdec_gui.topics.inputs.text import backwards_warning
from bayesdec_gui.topics.refit.result import Refit, Side, lines_of
from bayesdec_gui.util.numerals import percent_text
from bayesdec_gui.util.words import join_words

T = TypeVar("T")
Line = tuple[str, str, str]

_MOST_LISTED, _MOST_CUTS = 6, 10
_NONE = "–"


def refit_blocks(refit: Refit) -> list[Block]:
    """Return what the refit comes to, a table of both rules, and the cases that move."""
    summary = refit.summary
    lines = [*_prior_lines(refit), *_cut_lines(refit), _risk_line(refit), *_limit_lines(refit)]
    blocks: list[Block] = [
        Paragraph(_verdict(refit), strong=True),
        Paragraph(" ".join([_fate_of_priors(summary.before, summary.now), *_excesses(refit)])),
        Heading("What changed"),
        Grid(lines, ("", "old rule", "new rule")),
        Paragraph(" ".join(_notes(refit)), quiet=True),
    ]
    if moves := summary.moves or []:
        rows = [(f"{x.before} → {x.now}", count_text(x.cases), percent(x.share)) for x in moves[:_MOST_LISTED]]
        if rest := moves[_MOST_LISTED:]:
            rows.append(("other moves", count_text(sum(x.cases for x in rest)), percent(sum(x.share for x in rest))))
        blocks += [Heading("Cases that move"), Grid(rows, ("", "cases", "share"))]
    return blocks


def refit_warnings(analysis: Analysis) -> list[str]:
    """Return a sentence on each thing about a refit's new rows that the user should check."""
    remarks = () if analysis.data is None else analysis.data.rows_as_read.remarks
    return list(filter(None, [backwards_warning(analysis), _far_priors_warning(analysis), *remarks]))


def _far_priors_warning(analysis: Analysis) -> str:
    """Return a warning if priors that were not counted are far from the mix of the rows, and otherwise ""."""
    scenario, origin = analysis.scenario, origin_of_priors(analysis.scenario)
    if analysis.data is None or origin == "counted" or not (far := far_from_mix(analysis)):
        return ""
    k = far[0]
    return (
        f"“{scenario.classes[k]}” is {percent(analysis.data.dataset.class_shares[k])} of these rows, but its {origin} "
        f"prior is {percent(scenario.priors[k])}, and the rule and its figures assume that. Unless the rows were "
        "sampled by class, count the priors in them (priors='counted')."
    )


def _verdict(refit: Refit) -> str:
    summary, scenario = refit.summary, refit.analysis.scenario
    assert scenario.data is not None
    opening = f"Refitted to {summary.rows:,} rows" + f" of {scenario.data.file_name}" * bool(scenario.data.path)
    if summary.moves is UNSET or summary.moved is UNSET:
        return f"{opening}. The old rule cannot be tried on them, because {summary.not_compared}."
    if not summary.moves:
        return f"{opening}. No case gets another action."
    share, cases = (
        percent(sum(each.share for each in summary.moves)),
        "case gets" if summary.moved == 1 else "cases get",
    )
    return f"{opening}: {count_text(summary.moved)} {cases} another action ({share})."


def _excesses(refit: Refit) -> Iterator[str]:
    """Yield a sentence on the limits that the old rule exceeds, if that is how it comes to cost less."""
    before, now = refit.summary.before, refit.summary.now
    if refit.before is None or before.risk is UNSET or now.risk is UNSET or before.risk >= now.risk:
        return
    pairs = zip(refit.before.limits, before.limits or (), strict=True)
    if names := [rate_name(limit) for limit, each in pairs if (each.reached or 0) > limit.bound * (1 + 1e-9)]:
        yield f"The old rule costs less on these rows, but exceeds the limit on {join_words(names)}."


def _fate_of_priors(before: Side, now: Side) -> str:
    if now.prior_origin != "counted":
        if before.priors != now.priors:
            return f"The priors are those that you have {now.prior_origin} now."
        if now.prior_origin == "typed":
            return "The priors were typed, and stay."
        return "The priors were estimated, and stay, because the new rows have the very mix of the old ones."
    if before.prior_origin == "counted":
        return "The priors were counted, and follow the new rows."
    return f"The priors are counted in the new rows, in place of the {before.prior_origin} ones."


def _text(value: T | UnsetType | None, write: Callable[[T], str]) -> str:
    return _NONE if value is UNSET or value is None else write(value)


def _prior_lines(refit: Refit) -> Iterator[Line]:
    """Yield the priors that have changed: that of the rarer of two classes, or the few that changed most of more."""
    before, now = refit.summary.before.priors, refit.summary.now.priors
    if len(now) == 2:
        names = [min(now, key=now.__getitem__)]
    else:
        names = sorted(now, key=lambda name: -abs(now[name] - before[name]))[:_MOST_LISTED]
    for name in (name for name in now if name in names and before != now):
        yield f"Prior of “{name}”", percent(before[name]), percent(now[name])
    if len(now) > _MOST_LISTED and before != now:
        yield f"…and {len(now) - _MOST_LISTED:,} priors that changed less", "", ""


def _cut_lines(refit: Refit) -> Iterator[Line]:
    before, now = _cut_texts(refit.before, refit.summary.before), _cut_texts(refit.now, refit.summary.now)
    names = list(now | before)
    for name in names[:_MOST_CUTS]:
        yield name, ", ".join(before.get(name, [_NONE])), ", ".join(now.get(name, [_NONE]))
    if len(names) > _MOST_CUTS:
        yield f"…and {len(names) - _MOST_CUTS:,} more", "", ""


def _cut_texts(rule: Rule | None, side: Side) -> dict[str, list[str]]:
    """Return the values of a rule's cuts, by the name of each kind. One for groups yet unseen is left out."""
    texts = {at: text for _, line in (() if rule is None else lines_of(rule)) for at, text in edge_texts(line).items()}
    cuts, found = side.thresholds or [], dict[str, list[str]]()
    for cut in [each for each in cuts if each.group] or cuts:
        where = "".join(f", in {name}" for name in (cut.group or {}).values())
        found.setdefault(f"Cut from {cut.below} to {cut.above}{where}", []).append(texts[cut.at])
    return found


def _risk_line(refit: Refit) -> Line:
    words = terms(refit.analysis.scenario)

    def cell(side: Side) -> str:
        interval = f" ({loss_interval_text(side.risk_interval, words.sign)})" if side.risk_interval else ""
        return _text(side.risk, lambda risk: number(words.shown(risk), 3) + interval)

    return f"Expected {words.payoff}", cell(refit.summary.before), cell(refit.summary.now)


def _limit_lines(refit: Refit) -> Iterator[Line]:
    """Yield each limit's rate and price, and then the confidence: once, if the limits all have the same."""
    old_limits = () if refit.before is None else refit.before.limits
    earlier, confidences = dict(zip(old_limits, refit.summary.before.limits or (), strict=True)), {}
    for limit, now in zip(refit.now.limits, refit.summary.now.limits or (), strict=True):
        sides, name = (earlier.get(limit), now), short_rate_name(limit.changed(in_each=None))
        write = percent if limit.count is None else count_text
        where = f" in the worst “{limit.in_each}”" if limit.in_each else ""
        old, new = (_text(None if each is None else each.reached, write) for each in sides)
        yield f"{name[0].upper()}{name[1:]}{where}, max {bound_text(limit)}", old, new
        if any(each and each.price for each in sides):
            old, new = (_text(None if each is None else each.price, partial(number, digits=3)) for each in sides)
            yield "Its price" if limit.count is None else "The gain that wins a place", old, new
        old, new = (_text(each and each.confidence, lambda x: percent_text(x) if x else "none") for each in sides)
        if {old, new} != {_NONE}:
            confidences[short_rate_name(limit)] = old, new
    if len(confidences) == len(refit.now.limits) and len(levels := set(confidences.values())) == 1:
        yield "Confidence, when made", *levels.pop()
    else:
        yield from ((f"Confidence for {name}", *each) for name, each in confidences.items())


def _notes(refit: Refit) -> Iterator[str]:
    summary, scenario = refit.summary, refit.analysis.scenario
    held_out = [name for name, x in (("old", summary.before), ("new", summary.now)) if x.basis == "held-out data"]
    note = "The figures are on the new rows" + ("" if summary.now.prior_origin == "counted" else ", at your priors")
    if held_out:
        note += ", and cross-validated" + (" for the new rule" if held_out == ["new"] else "")
    yield f"{note}."
    if summary.before.basis == "training data" and held_out:
        yield "The old rule was made from them too, which flatters it."
    elif summary.now.basis == "training data":
        yield "The new rule's are a plain count on the rows that made it."
    if summary.now.risk_interval:
        yield "Brackets hold 95% intervals."
    if held_out and any(each.in_each and each.count is None for each in refit.now.limits):
        yield "A group's rate is as counted."
    if summary.unlabelled:
        yield f"The {summary.unlabelled:,} with no label count by their new posteriors, under both rules."
    if refit.now.per_case and (summary.now.thresholds or summary.before.thresholds):
        yield f"The cuts are at {typical_text(scenario)}."
