"""Sentences and tables about which changes to the inputs would change the decision."""

from collections.abc import Mapping, Sequence

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import ScenarioInput, scenario_inputs
from bayesdec_gui.analysis.scope import has_case_to_decide
from bayesdec_gui.display.document import Block, ColouredName, Fold, Grid, InputLink, Paragraph
from bayesdec_gui.display.formats import cell_text, entered_text, probability, to_step
from bayesdec_gui.display.rule_words import coloured_actions, observed_text
from bayesdec_gui.display.waiting import when_ready
from bayesdec_gui.model.terms import shown_action, shown_actions, shown_class, uses_plain_words
from bayesdec_gui.topics.decide.text.decision import reason
from bayesdec_gui.topics.sensitivity.flips import Flip, Sensitivity
from bayesdec_gui.topics.sensitivity.result import Sensitivities, are_limits_slow, sensitivities, sensitivity_to
from bayesdec_gui.util.words import join_words

_MOST_TABULATED_INPUTS = 60


def actions_by_name(analysis: Analysis) -> dict[str, ColouredName]:
    """Return each action with its colour, by its name."""
    return dict(zip(analysis.policy.actions, coloured_actions(analysis), strict=False))


def value_text(scenario_input: ScenarioInput) -> str:
    """Format an input's present value, as a percentage if it is a share in a scenario that speaks plainly."""
    sheet = scenario_input.sheet
    return (
        cell_text(sheet, *scenario_input.place.cell)
        if uses_plain_words(sheet.scenario)
        else entered_text(scenario_input.value)
    )


def flip_text(sensitivity: Sensitivity, flip: Flip) -> str:
    """Format the value at which the action changes, with enough digits to tell it from the input's present value."""
    sign = "−" if flip.at < 0 else ""
    distance = abs(flip.at - sensitivity.scenario_input.value)
    sheet = sensitivity.scenario_input.sheet
    if uses_plain_words(sheet.scenario) and sheet.is_percentage(*sensitivity.scenario_input.place.cell):
        return to_step(100 * flip.at, 100 * (min(distance / 10, 1 - flip.at) or distance)) + "%"
    return max(sign + probability(abs(flip.at), 4), to_step(flip.at, distance / 10), key=len)


def flip_condition(sensitivity: Sensitivity, flip: Flip) -> str:
    """Word the condition under which the action changes, as a clause that can follow "if" or "unless"."""
    scenario_input, is_below = sensitivity.scenario_input, flip is sensitivity.below
    scenario, value = scenario_input.sheet.scenario, flip_text(sensitivity, flip)
    if scenario_input.place.table == "loss":
        k, action = scenario_input.place.cell
        verb = "costs" if scenario.utility is None else "gains"
        chosen, truth = shown_action(scenario, scenario.actions[action]), shown_class(scenario, scenario.classes[k])
        subject = f"“{chosen}” for a case of “{truth}”"
        return f"{subject} {verb} {'less' if is_below else 'more'} than {value}"
    if flip.inclusive:
        return f"the {scenario_input.name} {'falls to' if is_below else 'rises to'} {value}"
    return f"the {scenario_input.name} is {'below' if is_below else 'above'} {value}"


def flip_inequality(sensitivity: Sensitivity, flip: Flip) -> str:
    """Format the values at which the action is another, such as "> 4.314"."""
    signs = "<≤" if flip is sensitivity.below else ">≥"
    return f"{signs[flip.inclusive]} {flip_text(sensitivity, flip)}"


@when_ready()
def sensitivity_blocks(analysis: Analysis) -> list[Block]:
    """State the action at the observation, and fold away a table of each input's value at which it would change."""
    if analysis.case.impossible:
        return [Paragraph(reason(analysis))]
    found, actions = analysis.need(sensitivities(analysis)), shown_actions(analysis.scenario, analysis.policy.actions)
    opening = f"At {observed_text(analysis.scenario)}" if analysis.case.observed else "With nothing observed"
    opening += f", the best action is “{actions[analysis.case.action]}”"
    if tied := analysis.case.tied_actions:
        opening += f", which ties with “{actions[tied[0]]}”"
    sensitive, skipped = found.sensitive, found.skipped
    skipped_note = f"The {skipped} would take too long to search."
    if not sensitive:
        if analysis.limits is not None:
            ending = "No change that was tried in one input alters that."
        else:
            ending = f"No one input {'that was searched ' if skipped else ''}can change that."
        return [Paragraph(f"{opening}. {ending} {skipped_note if skipped else ''}".strip())]

    summary = f"{opening}. {_extent_text(found)}"
    notes = ["Each input is changed alone. If it is a probability, those that sum to 1 with it are rescaled."]
    notes += _limit_notes(analysis)
    if skipped:
        notes.append(skipped_note)
    if len(sensitive) > _MOST_TABULATED_INPUTS:
        notes.append(f"{len(sensitive) - _MOST_TABULATED_INPUTS:,} inputs that matter less are not listed.")
    if insensitive := [f"the {each.scenario_input.name}" for each in found.insensitive]:
        names = join_words(insensitive, "or") if len(insensitive) < 4 else f"the other {len(insensitive):,} inputs"
        changes = "any change" if analysis.limits is None else "every change that was tried"
        notes.append(f"It stays the same for {changes} in {names}.")

    def details() -> list[Block]:
        table = _flips_table(sensitive[:_MOST_TABULATED_INPUTS], actions_by_name(analysis))
        return [table, Paragraph(" ".join(notes), quiet=True)]

    title = f"Every input, but for the {skipped}" if skipped else "Every input"
    return [Paragraph(summary), Fold(title, details)]


def _extent_text(found: Sensitivities) -> str:
    """Say how many inputs can change the action."""
    count = len(found.sensitive)
    text = f"{count:,} inputs can change it" if count > 1 else "One input can change it"
    return text + f", not counting the {found.skipped}" * bool(found.skipped) + "."


def _flips_table(sensitive: Sequence[Sensitivity], actions: Mapping[str, ColouredName]) -> Grid:
    """Return a table with a row for each flip, in which the input's name links to its cell."""
    rows: list[Sequence[str | ColouredName]] = []
    for each in sensitive:
        name = InputLink(each.scenario_input.name, target=each.scenario_input.key)
        for flip in each.flips:
            rows.append((name, value_text(each.scenario_input), flip_inequality(each, flip), actions[flip.action]))
    return Grid(rows, ("Input", "now", "changes it if", "to"), text_columns=4)


@when_ready()
def sweep_blocks(analysis: Analysis, names: Sequence[str]) -> list[Block]:
    """Say, for each of the named inputs, at which values the action at the observation changes."""
    if analysis.case.impossible:
        return [Paragraph(reason(analysis))]
    if not has_case_to_decide(analysis):
        swept = (scenario_inputs(analysis)[name] for name in names)
        return [Paragraph(f"The {each.name} is now {value_text(each)}.") for each in swept]
    action, blocks = coloured_actions(analysis)[analysis.case.action], list[Block]()
    no_change = f" No other value of it {'alone' if analysis.limits is None else 'that was tried'} changes that."
    for name in names:
        scenario_input = scenario_inputs(analysis)[name]
        each = analysis.need(sensitivity_to(analysis, scenario_input))
        changes = [
            f" It becomes “{actions_by_name(analysis)[flip.action]}” if {flip_condition(each, flip)}."
            for flip in each.flips
        ]
        now = f"The {scenario_input.name} is {value_text(scenario_input)}, and the action is “{action}”."
        blocks.append(Paragraph(now + ("".join(changes) or no_change)))
    return [*blocks, *(Paragraph(note, quiet=True) for note in _limit_notes(analysis))]


def _limit_notes(analysis: Analysis) -> list[str]:
    """Say how any limits are kept as an input moves."""
    if analysis.limits is None:
        return []
    rounding = " The values are found to two digits." if are_limits_slow(analysis) else ""
    return [f"The limits are solved again at each value, as far as they can be met.{rounding}"]


def triangle_blocks(analysis: Analysis) -> list[Block]:
    """Explain how to read the probability triangle of three classes."""
    first, second, third = analysis.scenario.classes
    causes = "the losses and the limits' prices" if analysis.rule.is_limited else "the losses and the reject rule alone"
    text = (
        f"Each point is a belief. It is certain of “{first}” at the right, of “{second}” at the top and of “{third}” "
        f"at the origin. The regions follow from {causes}; evidence only moves the belief."
    )
    return [Paragraph(text)]
