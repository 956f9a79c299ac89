"""What would change the decision, in words."""

from collections.abc import Sequence

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.model.likelihoods.scores import Scores
from bayesdec_gui.core.util.deferred import Pending
from bayesdec_gui.core.what_if.inputs import scenario_inputs
from bayesdec_gui.core.what_if.sensitivity import Flip, Sensitivity, left_out, sensitivities, sensitivity_to
from bayesdec_gui.text.answer import observed_text, reason
from bayesdec_gui.text.document import Block, Grid, Keyed, Linked, Paragraph
from bayesdec_gui.text.formats import entered, listed, probability, to_step
from bayesdec_gui.text.rule import keyed_actions

_MOST_ROWS = 60


def flip_text(each: Sensitivity, flip: Flip) -> str:
    short = "−" * (flip.at < 0) + probability(abs(flip.at), 4)
    return max(short, to_step(flip.at, abs(flip.at - each.scenario_input.value) / 10), key=len)


def unless(each: Sensitivity, flip: Flip) -> str:
    """The condition under which the action changes."""
    scenario_input, scenario, lower = each.scenario_input, each.scenario_input.sheet.scenario, flip is each.below
    if scenario_input.place.table == "loss":
        (k, action), verb = scenario_input.place.cell, "costs" if scenario.utility is None else "gains"
        subject = f"“{scenario.actions[action]}” for a case of “{scenario.classes[k]}” {verb}"
        return f"{subject} {'less' if lower else 'more'} than {flip_text(each, flip)}"
    relation = ("falls to", "rises to") if flip.reached else ("is below", "is above")
    return f"the {scenario_input.name} {relation[not lower]} {flip_text(each, flip)}"


def _is_a_detail(each: Sensitivity) -> bool:
    """A loss of 0 or a calibration's parameter, which the user hardly thinks of as a choice."""
    table, position, _ = each.scenario_input.place
    is_calibration = table == "likelihood" and isinstance(each.scenario_input.sheet.scenario.features[position], Scores)
    return is_calibration or not each.scenario_input.value


def sensitivity_blocks(analysis: Analysis) -> list[Block]:
    if analysis.case.impossible:
        return [Paragraph(reason(analysis))]
    if isinstance(found := analysis.ask(sensitivities(analysis)), Pending):
        return [Paragraph(found.message, quiet=True)]
    actions, movers = keyed_actions(analysis), [each for each in found if each.flips]
    opening = f"At {observed_text(analysis.scenario)}" if analysis.case.observed else "With nothing observed"
    opening += f": “{actions[analysis.case.action]}”"
    opening += "".join(f", which ties with “{actions[a]}”" for a in analysis.case.tied_actions[:1])
    skipped = [
        f"The {what} are too many to search; sweep any one of them." for what in [left_out(analysis.scenario)] if what
    ]
    if not movers:
        return [
            Paragraph(
                " ".join([f"{opening}. No one input{' that was searched' * bool(skipped)} can change that.", *skipped])
            )
        ]
    clauses = [unless(each, each.flips[0]) for each in sorted(movers, key=_is_a_detail)[:3]]
    keys, rows = (
        {scenario_input.place: key for key, scenario_input in scenario_inputs(analysis).items()},
        list[Sequence[str | Keyed]](),
    )
    for each in movers[:_MOST_ROWS]:
        for flip in each.flips:
            sign = (("<", ">"), ("≤", "≥"))[flip.reached][flip is each.above]
            name = Linked(each.scenario_input.name, target=keys[each.scenario_input.place])
            rows.append(
                (name, entered(each.scenario_input.value), f"{sign} {flip_text(each, flip)}", actions[flip.action])
            )
    firm = [each.scenario_input.name for each in found if not each.flips]
    notes = [
        "Each input moves alone. When a probability moves, the others of its set keep their proportions.",
        *skipped,
    ]
    notes += [f"{len(movers) - _MOST_ROWS:,} firmer inputs are not listed."] * (len(movers) > _MOST_ROWS)
    if firm:
        named = listed([f"the {name}" for name in firm], "or") if len(firm) < 4 else f"the other {len(firm):,} inputs"
        notes.append(f"No value of {named} changes it.")
    return [
        Paragraph(f"{opening}, unless {'; or '.join(clauses)}." + " The table has more." * bool(movers[3:])),
        Grid(rows, ("Input", "now", "changes it if", "to"), text_columns=4),
        Paragraph(" ".join(notes), quiet=True),
    ]


def sweep_blocks(analysis: Analysis, names: Sequence[str]) -> list[Block]:
    """Where the swept inputs flip the action at the observation."""
    if analysis.case.impossible:
        return [Paragraph(reason(analysis))]
    actions, blocks = keyed_actions(analysis), list[Block]()
    for scenario_input in map(scenario_inputs(analysis).__getitem__, names):
        if isinstance(each := analysis.ask(sensitivity_to(analysis, scenario_input)), Pending):
            return [Paragraph(each.message, quiet=True)]
        changes = [f" It becomes “{actions[flip.action]}” if {unless(each, flip)}." for flip in each.flips]
        action = actions[analysis.case.action]
        now = f"The {scenario_input.name} is {entered(scenario_input.value)}, and the action is “{action}”."
        blocks.append(Paragraph(now + ("".join(changes) or " No other value of it alone changes that.")))
    return blocks


def triangle_blocks(analysis: Analysis) -> list[Block]:
    first, second, third = analysis.scenario.classes
    text = (
        f"Each point is a belief. It is certain of “{first}” at the right, of “{second}” at the top and of “{third}” "
        "at the origin. The regions follow from the losses and the reject rule alone; evidence only moves the belief."
    )
    return [Paragraph(text)]
