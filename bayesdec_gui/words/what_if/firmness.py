"""What would change the decision, in words."""

from collections.abc import Sequence

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.likelihoods.scores import Scores
from bayesdec_gui.core.what_if.flips import Firmness, Flip, firmness, firmness_of, left_out
from bayesdec_gui.core.what_if.knobs import knobs
from bayesdec_gui.words.answer import observed_text, reason
from bayesdec_gui.words.document import Block, Grid, Keyed, Linked, Paragraph
from bayesdec_gui.words.formats import entered, listed, probability, to_step
from bayesdec_gui.words.rule import keyed_actions

_MOST_ROWS = 60


def flip_text(each: Firmness, flip: Flip) -> str:
    short = "−" * (flip.at < 0) + probability(abs(flip.at), 4)
    return max(short, to_step(flip.at, abs(flip.at - each.knob.value) / 10), key=len)


def unless(each: Firmness, flip: Flip) -> str:
    """The condition under which the action changes."""
    knob, scenario, lower = each.knob, each.knob.sheet.scenario, flip is each.below
    if knob.place.table == "loss":
        (k, action), verb = knob.place.cell, "costs" if scenario.utility is None else "gains"
        subject = f"“{scenario.actions[action]}” for a case of “{scenario.classes[k]}” {verb}"
        return f"{subject} {'less' if lower else 'more'} than {flip_text(each, flip)}"
    relation = ("falls to", "rises to") if flip.reached else ("is below", "is above")
    return f"the {knob.name} {relation[not lower]} {flip_text(each, flip)}"


def _is_a_detail(each: Firmness) -> bool:
    """A loss of 0 or a calibration's parameter, which the user hardly thinks of as a choice."""
    table, position, _ = each.knob.place
    is_calibration = table == "likelihood" and isinstance(each.knob.sheet.scenario.features[position], Scores)
    return is_calibration or not each.knob.value


def firmness_blocks(analysis: Analysis) -> list[Block]:
    if analysis.case.impossible:
        return [Paragraph(reason(analysis))]
    if (found := analysis.ask(firmness(analysis))) is None:
        return [Paragraph(analysis.pending, quiet=True)]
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
    keys, rows = {knob.place: key for key, knob in knobs(analysis).items()}, list[Sequence[str | Keyed]]()
    for each in movers[:_MOST_ROWS]:
        for flip in each.flips:
            sign = (("<", ">"), ("≤", "≥"))[flip.reached][flip is each.above]
            name = Linked(each.knob.name, target=keys[each.knob.place])
            rows.append((name, entered(each.knob.value), f"{sign} {flip_text(each, flip)}", actions[flip.action]))
    firm = [each.knob.name for each in found if not each.flips]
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
    for knob in map(knobs(analysis).__getitem__, names):
        if (each := analysis.ask(firmness_of(analysis, knob))) is None:
            return [Paragraph(analysis.pending, quiet=True)]
        changes = [f" It becomes “{actions[flip.action]}” if {unless(each, flip)}." for flip in each.flips]
        now = f"The {knob.name} is {entered(knob.value)}, and the action is “{actions[analysis.case.action]}”."
        blocks.append(Paragraph(now + ("".join(changes) or " No other value of it alone changes that.")))
    return blocks


def triangle_blocks(analysis: Analysis) -> list[Block]:
    first, second, third = analysis.scenario.classes
    text = (
        f"Each point is a belief. It is certain of “{first}” at the right, of “{second}” at the top and of “{third}” "
        "at the origin. The regions follow from the losses and the reject rule alone; evidence only moves the belief."
    )
    return [Paragraph(text)]
