"""Writes the Python that says which limits overrule a case's least risk, as `Overruling` does."""

from collections.abc import Mapping

from bayesdec_gui.files.code.arithmetic import program_inputs, write_risks
from bayesdec_gui.files.code.python import python_calculation, python_text
from bayesdec_gui.files.code.spellings import Spellings
from bayesdec_gui.model.expressions import total
from bayesdec_gui.model.program import Program
from bayesdec_gui.rules.batch import NOTHING_OBSERVED
from bayesdec_gui.rules.overruling import NEGLIGIBLE_CHARGE
from bayesdec_gui.rules.policy import TIE
from bayesdec_gui.rules.rule import Rule

_EXPLAIN = '''def explain(*values, **named):
    """Return a dict of the action of `decide`, any limits that overrule the least risk, and what that costs."""
    return _explained(decide(*values, **named), _figures(*values, **named))
'''
_EXPLAIN_ALL = '''def explain_all(cases):
    """Return for each case a dict of its action, any limits that overrule the least risk, and what that costs."""
    cases = list(cases)
    figures = [_figures(*(case.get(name) for name in FEATURES)) for case in cases]
    return list(map(_explained, decide_all(cases), figures))
'''
_EXPLAINED = '''def _explained(action, figures):
    """Compare an action with that of least risk. A charge is how much more a limit charges that one than this."""
    row = dict.fromkeys({columns!r}, None if action is None or figures is None else 0.0)
    row.update(action=action, overruled_by=None)
    actions, limits = {actions!r}, {limits!r}
    if figures is None or action not in actions:
        return row
    weight, is_dictated, risks, *by_limit = figures
    own, least = actions.index(action), min(risks)
    best = next(a for a, risk in enumerate(risks) if risk <= least + {tie!r} * abs(least))
    if risks[own] - risks[best] <= {tie!r} * abs(risks[best]):
        return row
    row["extra_risk"] = extra = (risks[own] - risks[best]) / weight
    if is_dictated:
        return dict(row, overruled_by={dictated!r})
    charges = [(each[best] - each[own]) / weight for each in by_limit]
{counts}    row.update(zip(list(row)[3:], charges))
    names = [name for name, charge in zip(limits, charges) if charge > {negligible}]
    return dict(row, overruled_by=" + ".join(names or {otherwise!r}) or None)
'''
_COUNTS = """    priced = [sum(each) for each in zip(risks, *by_limit)]
    for j, counted in {!r}:  # a count charges a case that found no place all that it would have gained by one
        charges[j] = max(priced[own] - priced[counted], 0.0) / weight
"""
_FIGURES = (
    "_figures",
    "Return the classes' total weight, whether the action is dictated, the risks, and each limit's part.",
)


def python_explanation(rule: Rule, spellings: Spellings, if_unobserved: str | None, module: str) -> str:
    """Return the source that follows a rule's `module` and explains its actions, or "" if no limit changes them."""
    if (overruling := rule.overruling) is None:
        return ""
    program = Program(program_inputs(rule))
    weights, risks, has_no_evidence = write_risks(program, rule)
    counts = tuple((overruling.position_of(each), each.action) for each in rule.policy.counts)
    by_limit = [
        [0.0] * len(risks) if j in dict(counts) else each.expression(program, weights).added_risks
        for j, each in enumerate(overruling.prices or overruling.pressures)
    ]

    def ending(names: Mapping[str, str]) -> list[str]:
        lists = (f"[{', '.join(python_text(each, names) for each in trees)}]" for trees in (risks, *by_limit))
        is_dictated = "False" if if_unobserved is None else python_text(has_no_evidence, names)
        parts = [python_text(total(weights), names), is_dictated, *lists]
        return ["    return (", *(f"        {each}," for each in parts), "    )\n"]

    explained = _EXPLAINED.format(
        columns=("action", *overruling.column_names),
        actions=rule.policy.actions[: len(risks)],
        limits=tuple(overruling.names),
        tie=TIE,
        dictated=NOTHING_OBSERVED,
        counts=_COUNTS.format(counts) if counts else "",
        negligible=f"{NEGLIGIBLE_CHARGE!r} * extra" if overruling.prices else "0",
        otherwise=[] if overruling.prices else [overruling.names[j] for j in overruling.binding],
    )
    figures = python_calculation(rule, spellings, program, _FIGURES, ending, module)
    return "\n\n".join(["", _EXPLAIN_ALL if counts else _EXPLAIN, explained, figures])
