"""Writes a rule that has counts as Python. Its functions take a batch of cases, which compete for the places."""

from bayesdec_gui.files.readers.dates import MOMENT
from bayesdec_gui.rules import queues
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.cells import BOOLEANS, NO_LABEL

_GROUP_FUNCTION = f'''def _group(value):
    """Return what the cases of one group share. A moment counts as its day, and all blanks are one group."""
    text = " ".join(_normalize("NFC", "" if value is None else str(value)).split())
    match = _re.match({MOMENT!r}, text) or _re.fullmatch(r"(-?\\d+)\\.0+", text)
    text = (match[1] if match else text).casefold()
    return "" if text in {tuple(sorted({*NO_LABEL, "nan", "nat", "<na>"}))!r} else {BOOLEANS!r}.get(text, text)
'''
_LINES_FUNCTION = f'''def _lines(claims, j, gains):
    """Return, by group, the positions of the cases that gain by count j, in order of merit."""

    def merit(i):
        ties = [float("inf") if x is None else -x for x in claims[i]["ties"]]
        return -_floor(_ln(gains[i]) * {queues.GAIN_STEPS!r} + 0.5), ties, i

    lines = {{}}
    for i in sorted((i for i in gains if gains[i] > 0), key=merit):
        lines.setdefault(claims[i]["groups"][j], []).append(i)
    return lines
'''
_PRICE_FUNCTIONS = f'''def _price(claims, j, gains, most):
    """Return for each case the gain midway between its group's last winner and first loser, or 0 if none loses."""
    lines = _lines(claims, j, gains).items()
    prices = {{key: (gains[line[most]] + gains[line[_max(most - 1, 0)]]) / 2 for key, line in lines if line[most:]}}
    return {{i: prices.get(claim["groups"][j], 0.0) for i, claim in claims.items()}}


def _prices(claims):
    """Return the price of each count for each case, at which about as many cases want it as it has places."""
    best, total = {{i: _max(claim["gains"]) for i, claim in claims.items()}}, sum(most for _, most, _ in COUNTS)
    prices = [_price(claims, j, best, total) for j in range(len(COUNTS))]
    for _ in range({queues.PRICE_ROUNDS}):
        for j, (_, most, _) in enumerate(COUNTS):
            rivals = [k for k in range(len(COUNTS)) if k != j]
            prices[j] = _price(claims, j, _net_gains(claims, j, rivals, prices), most)
    return prices


def _net_gains(claims, j, rivals, prices):
    """Return what each case gains by count j, over the best of some others at their prices."""
    return {{
        i: claim["gains"][j] - _max([0.0] + [claim["gains"][k] - prices[k][i] for k in rivals])
        for i, claim in claims.items()
    }}
'''
_PUBLIC_FUNCTIONS = '''def gains(case):
    """Return how much less risk each action in COUNTS has for one case than the best with no count, or else 0."""
    claim = _claim(*(case.get(name) for name in FEATURES))
    return claim and {{action: gain for (action, _, _), gain in zip(COUNTS, claim["gains"])}}


def decide_all(cases):
    """Return the action for each of some cases, which are dicts by column name. Give it each group whole."""
    claims, actions = {{}}, []
    for i, case in enumerate(cases):
        claim = _claim(*(case.get(name) for name in FEATURES))
        actions.append(claim and claim["otherwise"])
        if claim:
            claims[i] = dict(claim, groups=[{group} for _, _, column in COUNTS])
{opening}    for j, (action, most, _) in enumerate(COUNTS):
        for line in _lines(claims, j, {gains}).values():
            for i in line[:most]:
                actions[i] = action
                del claims[i]
    return actions
'''
CLAIM_DEFINITION = (
    "_claim",
    "Return one case's gains, and its action if it wins no place. None, NaN and NA are missing.",
)
"""The name and the docstring of the function that takes the place of `decide`."""


def queue_functions(rule: Rule) -> str:
    """Return the source that follows `_claim`, and fills the rule's counts."""
    counts = tuple((rule.policy.actions[each.action], round(each.most), each.in_each) for each in rule.policy.counts)
    has_groups, has_rivals = any(column for *_, column in counts), len(counts) > 1
    public = _PUBLIC_FUNCTIONS.format(
        group="column and _group(case[column])" if has_groups else "None",
        opening="    prices = _prices(claims)\n" * has_rivals,
        gains="_net_gains(claims, j, range(j + 1, len(COUNTS)), prices)"
        if has_rivals
        else '{i: claim["gains"][j] for i, claim in claims.items()}',
    )
    table = "# Each action that has a count, with its places and the column in each of whose groups it has them.\n"
    parts = [_GROUP_FUNCTION * has_groups, _LINES_FUNCTION, _PRICE_FUNCTIONS * has_rivals, public]
    return "\n\n".join([f"{table}COUNTS = {counts!r}\n", *filter(None, parts)])
