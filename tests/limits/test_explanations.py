"""A rule says which limit overrules the least risk, shows its cuts over the range of amounts, and is drawn truly."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import special, stats

import bayesdec_gui as bd
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Point, Scatter
from bayesdec_gui.files.code.export import RuleWriter
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.rule_store import rule_of
from bayesdec_gui.rules.adjustment import Cuts, ListedActions, Prices
from bayesdec_gui.util.round_values import round_values
from problems import normal, on_a_line, with_table

ACTIONS = ["approve", "review", "block"]
OWN_LOSSES, FIXED_LOSSES = [[0, 2, 10], ["amount", 2, 0]], [[0, 2, 10], [40, 2, 0]]


def payments(cases=600):
    random = np.random.default_rng(4)
    z, amount = random.normal(size=cases), random.lognormal(3.5, 1, cases).round(2)
    region = random.choice(["north", "south"], cases)
    is_fraud = random.random(cases) < special.expit(2 * z - 2.5 + (region == "south") * (1 - z))
    return {"y": np.where(is_fraud, "fraud", "good"), "s": special.expit(2 * z), "amount": amount, "region": region}


ROWS = payments()


def limit(on, of, rate, **more):
    return {"on": on, "of": of, "rate": rate, "confidence": "none", **more}


REVIEWS, MISSES = limit("action", "review", 0.2), limit("misses", "fraud", 0.15)
RULES = {
    "prices": (OWN_LOSSES, [REVIEWS, limit("misses", "fraud", 0.25)], {}),
    "a rebate": (OWN_LOSSES, [limit("false_discoveries", "good", 0.02)], {"covariates": ["amount"]}),
    "prices in groups": (OWN_LOSSES, [REVIEWS, MISSES | {"in_each": "region"}], {}),
    "a count": (OWN_LOSSES, [{"on": "action", "of": "review", "count": 30, "in_each": "region"}, MISSES], {}),
    "covariates": (OWN_LOSSES, [REVIEWS], {"covariates": ["amount", "region"]}),
    "cuts": (FIXED_LOSSES, [REVIEWS, limit("misses", "fraud", 0.9)], {}),
    "cuts that ignore the amounts": (OWN_LOSSES, [REVIEWS, MISSES], {}),
    "cuts in groups": (FIXED_LOSSES, [REVIEWS | {"in_each": "region"}, limit("misses", "fraud", 0.9)], {}),
}


@cache
def fitted(name):
    """A scenario that holds its solved rule, and no data."""
    loss, limits, options = RULES[name]
    table = {"good": loss[0], "fraud": loss[1]}
    scenario = replace(bd.scores(ROWS, "y", "s", "fraud", actions=ACTIONS, loss=table, **options), limits=limits)
    return replace(scenario, rule=rule_of(scenario, with_figures=False).saved, data=None)


@cache
def decided(name):
    return bd.decide(fitted(name), {key: x for key, x in ROWS.items() if key != "y"}).to_frame()


@pytest.mark.parametrize("name", RULES)
def test_just_the_rows_without_the_least_risk_name_a_limit_whose_charges_cover_the_difference(name):
    frame = decided(name)
    risks = frame[[f"risk({each})" for each in ACTIONS]].to_numpy()
    extra = risks[np.arange(len(frame)), frame["action"].map(ACTIONS.index)] - risks.min(axis=1)
    assert 0.02 < (extra > 0).mean() < 0.9
    assert frame["extra_risk"].to_numpy() == pytest.approx(extra)
    assert (frame["overruled_by"].notna() == (extra > 0)).all()
    charges = frame.filter(like="charge(")
    assert charges.empty == name.startswith("cuts")
    assert charges.empty or (charges.sum(axis=1) >= extra - 1e-9).all()


@pytest.mark.parametrize("name", ["cuts", "cuts in groups"])
def test_a_limit_with_room_to_spare_is_never_blamed(name):
    assert isinstance(rule_of(fitted(name)).policy.adjustment, Cuts)
    assert set(decided(name)["overruled_by"].dropna()) == {"share of review"}


def test_a_charge_is_the_lagrange_multiplier_times_the_posterior():
    scenario = on_a_line(normal(0), normal(2), limits=[{"on": "misses", "of": "B", "rate": 0.05}])
    assert isinstance(rule_of(scenario).policy.adjustment, Prices)
    # The log odds of B are 2x − 2, and at the cut (1 + price) P(B|x) = P(A|x).
    price, p = np.exp(2 - 2 * stats.norm.ppf(0.05, 2)) - 1, special.expit(2 * 0.5 - 2)
    row = bd.decide(scenario, {"x": [0.5]}).to_frame().iloc[0]
    assert (row["action"], row["overruled_by"]) == ("say B", "missed B")
    assert [row["extra_risk"], row["charge(missed B)"]] == pytest.approx([1 - 2 * p, price * p], rel=1e-4)
    result = bd.evaluate(replace(scenario, observation={"x": 0.5}))
    observation = result.to_dict()["observation"]
    assert (observation["overruled_by"], observation["extra_risk"]) == (["missed B"], pytest.approx(1 - 2 * p))
    assert observation["charges"] == {"missed B": {"say A": pytest.approx(price * p, rel=1e-4), "say B": 0}}
    assert f"each missed “B” is charged {price:.3g} more, or {price * p:.3g} here" in str(result)


def test_listed_actions_name_the_limit_that_they_are_for():
    limits = [{"on": "misses", "of": "A", "rate": 0.2}, {"on": "action", "of": "say B", "rate": 1.0}]
    scenario = with_table([[0.9, 0.1], [0.1, 0.9]], priors=[0.05, 0.95], limits=limits)
    assert isinstance(rule_of(scenario).policy.adjustment, ListedActions)
    decisions = bd.decide(scenario, {scenario.features[0].name: ["+", "-"]})
    assert decisions.overruled_by.tolist() == ["missed A", None]
    assert decisions.extra_risk == pytest.approx([(0.095 - 0.045) / 0.14, 0])


def test_a_rule_that_no_limit_changes_adds_no_columns():
    scenario = on_a_line(normal(0), normal(2), limits=[{"on": "misses", "of": "B", "rate": 0.5}])
    assert list(bd.decide(scenario, {"x": [0.5]}).to_frame())[-1] == "action"


def test_an_action_that_the_user_dictates_is_not_blamed_on_a_limit():
    cases = {"s": [None], "amount": [1.0]}
    row = bd.decide(fitted("prices"), cases, if_unobserved="block").to_frame().iloc[0]
    assert (row["overruled_by"], row["charge(missed fraud)"]) == ("(nothing observed)", 0)


@pytest.mark.parametrize("name", RULES)
def test_exported_python_explains_as_decide_does(name):
    module, frame = {}, decided(name)
    exec(RuleWriter(rule_of(fitted(name))).content("py").decode(), module)
    cases = [dict(zip(ROWS, values, strict=True)) for values in zip(*ROWS.values(), strict=True)]
    if "explain_all" in module:
        found = module["explain_all"](cases)
    else:
        found = [module["explain"](*(case[key] for key in module["FEATURES"])) for case in cases]
    for column in frame.columns[frame.columns.get_loc("action") :]:
        values = [row[column] for row in found]
        if column in ("action", "overruled_by"):
            assert [each or "" for each in values] == frame[column].fillna("").tolist()
        else:
            assert values == pytest.approx(frame[column].tolist(), abs=1e-7)


def test_the_cuts_at_each_amount_are_where_the_risks_cross():
    scenario = on_a_line(normal(0), normal(2), actions=ACTIONS, loss=OWN_LOSSES, per_case={"amount": 10})
    (table,) = bd.evaluate(scenario).to_dict()["by_value"]
    assert [each["value"] for each in table["rules"]] == [1, 3, 10, 30, 100]
    for each in table["rules"]:
        # A review beats approving above P = 2 / amount, and blocking beats a review above 0.8.
        amount = each["value"]
        posteriors = {"review": 2 / amount, "block": 0.8} if amount > 2.5 else {"block": 10 / (10 + amount)}
        cuts = {region["action"]: region["from"] for region in each["regions"][1:]}
        assert cuts == pytest.approx({action: 1 + special.logit(p) / 2 for action, p in posteriors.items()})


@pytest.mark.parametrize("name", ["prices", "prices in groups", "covariates"])
def test_a_saved_rule_decides_as_its_table_of_amounts_says(name):
    scenario, held = fitted(name), {"region": "south"}
    if name != "prices":
        scenario = replace(scenario, **{"observation" if name == "covariates" else "groups": held})
    table, *others = bd.evaluate(scenario).to_dict()["by_value"]
    assert name == "prices" or {"region": "north"} in [each["held"] for each in others]
    assert table["axis"] == "s" and table["held"] == ({} if name == "prices" else held)
    assert [each["value"] for each in table["rules"]] == [1, 10, 100, 1000]
    for each in table["rules"]:
        for below, above in zip(each["regions"], each["regions"][1:], strict=False):
            if 1e-5 < above["from"] < 1 - 1e-5:
                cases = {"s": above["from"] + np.array([-1e-6, 1e-6]), "amount": [each["value"]] * 2}
                actions = bd.decide(scenario, cases | {"region": ["south"] * 2}).actions
                assert actions.tolist() == [below["action"], above["action"]]


@pytest.mark.parametrize(("kind", "sign"), [("py", "#"), ("sql", "--")])
def test_exported_code_opens_with_the_table_and_the_prices(kind, sign):
    code = RuleWriter(rule_of(examples()["fraud"])).content(kind).decode()
    assert f"{sign}   1000    0.5138  0.8427\n" in code
    assert 'each "review" is charged 7.75 more' in code


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.geomspace(4, 4000), (1, 10, 100, 1000, 10000)),
        (np.linspace(21, 79), (20, 40, 60, 80)),
        (np.linspace(-0.9, 0.9), (-1, -0.5, 0, 0.5, 1)),
        (np.array([0.0, 0, 0, 1]), (0, 1)),
        (np.array([7.0, 7.0, np.nan]), (7,)),
        (np.array([np.nan]), ()),
    ],
)
def test_round_values_span_a_column(values, expected):
    assert round_values(values) == expected


def dots(scenario, plot):
    chart = charts(analysis_with_data(scenario), Figure((plot,)))[plot]
    solid = [each for each in chart.marks if isinstance(each, Scatter) and not each.is_faint]
    return [len(each.x) for each in sorted(solid, key=lambda each: each.colour_id)], chart


def test_the_plot_of_amounts_has_the_mix_of_the_priors_and_gives_each_regions_precision():
    scenario = examples()["fraud"]
    counts, chart = dots(scenario, "per-case")
    assert counts == pytest.approx([0.995 * 1500, 0.005 * 1500], abs=1)
    # Of 10,000 rows in each class, 210 legitimate ones and 8,289 frauds are blocked.
    legitimate, fraud = 0.995 * 0.0210, 0.005 * 0.8289
    contents = f"block: {100 * (legitimate + fraud):.3g}% of cases, {fraud / (legitimate + fraud):.1%} of them fraud"
    assert chart.read_out(Point(0.99, 100)).endswith(contents) and len(chart.caption) == 1


@pytest.mark.parametrize(("priors", "expected"), [([0.75, 0.25], [300, 100]), ([0.25, 0.75], [33, 100])])
def test_the_plane_has_the_mix_of_the_priors(priors, expected):
    random, labels = np.random.default_rng(0), np.repeat(["a", "b"], [300, 100])
    scenario = bd.fit({"y": labels, "u": random.normal(size=400), "v": random.normal(size=400)}, "y", model="lda")
    assert dots(replace(scenario, priors=priors), "plane")[0] == expected
