import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from problems import confidence, cost, cuts, normal, on_a_line, random_scenario
from reference import Reference


def significant(regions):
    kept = []
    for low, high, action, probability in regions:
        if probability > 1e-9 and kept and kept[-1][2] == action:
            kept[-1][1], kept[-1][3] = high, kept[-1][3] + probability
        elif probability > 1e-9:
            kept.append([low, high, action, probability])
    return kept


def regions_of(scenario):
    found = bd.evaluate(scenario).to_dict()["regions"]
    return significant((r["from"], r["to"], r["action"], r["probability"]) for r in found)


def check_against_reference(scenario):
    reference = Reference(scenario)
    expected = reference.regions()
    half = 0.5 * reference.counts
    want = significant((low + half, high - half, action, joint.sum()) for low, high, action, joint in expected)
    got = regions_of(scenario)
    assert [r[2] for r in got] == [r[2] for r in want]
    assert [r[3] for r in got] == pytest.approx([r[3] for r in want], abs=1e-8)
    assert [r[1] for r in got[:-1]] == pytest.approx([r[1] for r in want[:-1]], rel=1e-9, abs=1e-12)
    confusion = bd.evaluate(scenario).to_dict()["performance"]["confusion"]
    for k, row in enumerate(confusion.values()):
        for action, value in row.items():
            assert value == pytest.approx(sum(r[3][k] for r in expected if r[2] == action), abs=1e-8)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_random_problems_agree_with_a_slow_independent_solver(seed):
    check_against_reference(random_scenario(seed))


@pytest.mark.parametrize("seed", range(15))
def test_regions_agree_with_deciding_point_by_point(seed):
    scenario = random_scenario(100 + seed, ["normal", "laplace", "gamma", "uniform"])
    assert_regions_match_decide(scenario, np.random.default_rng(seed).normal(2, 8, 3000))


def in_other_units(density, factor, shift):
    if density["family"] == "mixture":
        return {
            **density,
            "components": [in_other_units(part, factor, shift) for part in density["components"]],
        }
    places = {k: density[k] * factor + shift for k in ("mean", "location", "low", "mode", "high") if k in density}
    return {**density, **places, **{k: density[k] * factor for k in ("sd", "scale") if k in density}}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e12, 0), (1.8, 32_000)])
def test_units_change_no_decision(seed, factor, shift):
    scenario = random_scenario(seed, ["normal", "laplace", "cauchy", "student_t", "uniform", "triangular"])
    feature = scenario.to_dict()["features"][0]
    feature["per_class"] = [in_other_units(each, factor, shift) for each in feature["per_class"]]
    before, after = regions_of(scenario), regions_of(replace(scenario, features=[feature]))
    assert [r[2] for r in after] == [r[2] for r in before]
    assert [(r[1] - shift) / factor for r in after[:-1]] == pytest.approx([r[1] for r in before[:-1]], rel=1e-7)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("factor", [1e-20, 1, 1e20])
def test_class_order_and_scaling_the_losses_change_no_decision(seed, factor):
    scenario = random_scenario(seed)
    given = scenario.to_dict()
    for rows in (given["classes"], given["priors"], given["loss"], given["features"][0]["per_class"]):
        rows.reverse()
    given["loss"] = factor * np.array(given["loss"])
    if "costs" in given.get("reject", {}):
        given["reject"]["costs"] = factor * np.array(given["reject"]["costs"][::-1])
    before, after = regions_of(scenario), regions_of(bd.Scenario(**given))
    assert [r[2] for r in after] == [r[2] for r in before]
    assert [r[1] for r in after[:-1]] == pytest.approx([r[1] for r in before[:-1]], rel=1e-10)


@pytest.mark.parametrize("sd", [1e-6, 1, 10, 1e4])
def test_a_symmetric_threshold_is_exactly_zero(sd):
    assert cuts(on_a_line(normal(-sd / 10, sd), normal(sd / 10, sd))) == [0]


def test_a_threshold_hundreds_of_deviations_out_is_found():
    scenario = on_a_line(normal(0), normal(0.01), priors=[0.9, 0.1])
    assert cuts(scenario) == pytest.approx([0.005 + math.log(9) / 0.01], rel=1e-9)


def test_classes_a_million_deviations_apart_still_get_their_reject_band():
    low, high = cuts(on_a_line(normal(0), normal(1e6), reject=cost(0.1, 0.1)))
    assert high - low == pytest.approx(2 * math.log(9) / 1e6, rel=1e-3)


@pytest.mark.parametrize("short", [1e-3, 1e-7, 1e-10])
def test_a_very_thin_reject_band(short):
    low, high = cuts(on_a_line(normal(-1), normal(1), reject=cost(0.5 - short, 0.5 - short)))
    assert (low, high) == pytest.approx((-math.atanh(2 * short), math.atanh(2 * short)), rel=1e-4)


@pytest.mark.parametrize("excess", [1e-2, 1e-6, 1e-10])
def test_a_region_where_two_risks_barely_cross(excess):
    # The likelihood ratio of N(0, 1) to N(0, 2) peaks at 2, and its logarithm falls as 3x²/8. 1e-12 is a tie.
    scenario = on_a_line(normal(0.3, 2), normal(0.3, 1), loss=[[0, 2 * math.exp(-excess)], [1, 0]])
    assert np.array(cuts(scenario)) - 0.3 == pytest.approx(
        np.array([-1, 1]) * math.sqrt(8 * (excess - 1e-12) / 3), rel=1e-4
    )


def test_a_thin_confidence_band_with_one_action_on_both_sides():
    scenario = on_a_line(normal(0), normal(2), loss=[[0, 5], [1, 0]], reject=confidence(0.500001))
    assert cuts(scenario) == pytest.approx([1 - 2e-6, 1 + 2e-6, 1 + math.log(5) / 2], abs=1e-12)


def test_a_reject_cost_that_only_touches_makes_no_band():
    assert cuts(on_a_line(normal(0), normal(2), reject=cost(0.5, 0.5))) == [1]


def test_a_standing_tie_in_a_tail_goes_to_the_earlier_action_without_flicker():
    def laplace(location):
        return {"family": "laplace", "location": location, "scale": 1}

    scenario = on_a_line(laplace(0), laplace(math.log(5)), actions=["b", "a"], loss=[[1, 0], [0, 0.2]])
    regions = bd.evaluate(scenario).to_dict()["regions"]
    assert [r["action"] for r in regions] == ["a", "b"]
    assert regions[0]["to"] == pytest.approx(math.log(5), abs=1e-11)


def test_identical_classes_and_repeated_actions_give_the_earliest_action():
    assert cuts(on_a_line(normal(0), normal(0))) == []
    twice = on_a_line(normal(0), normal(2), actions=["a", "b", "b again"], loss=[[0, 1, 1], [1, 0, 0]])
    assert [r[2] for r in regions_of(twice)] == ["a", "b"]
    assert cuts(twice) == [1]


def test_a_choice_between_posteriors_that_underflow():
    # Around 100 the first class is certain but indifferent, so the odds of the other two decide.
    loss = [[0, 0], [0, 1], [1, 0]]
    scenario = on_a_line(normal(100), normal(0), normal(0.01), actions=["a", "b"], loss=loss, priors=[0.2, 0.6, 0.2])
    assert cuts(scenario) == pytest.approx([0.005 + 100 * math.log(3)], rel=1e-9)


def test_large_counts():
    scenario = on_a_line(*({"family": "poisson", "rate": rate} for rate in (1e6, 1.002e6)))
    last = math.floor(2000 / math.log(1.002))
    found = bd.evaluate(scenario).to_dict()
    assert [(r["from"], r["to"]) for r in found["regions"]] == [(0, last), (last + 1, None)]
    error = (stats.poisson.sf(last, 1e6) + stats.poisson.cdf(last, 1.002e6)) / 2
    assert found["performance"]["error_rate"] == pytest.approx(error, rel=1e-9)


def test_a_tiny_error_keeps_its_digits():
    found = bd.evaluate(on_a_line(normal(0), normal(40))).to_dict()["performance"]
    assert found["risk"] == pytest.approx(stats.norm.sf(20), rel=1e-9, abs=0)


def test_thresholds_as_posteriors_and_likelihood_ratios():
    scenario = on_a_line(normal(0), normal(2), priors=[0.3, 0.7], loss=[[0, 5], [1, 0]], reject=confidence(0.7))
    found = bd.evaluate(scenario).to_dict()["thresholds"]
    assert [each["posteriors"]["A"] for each in found] == pytest.approx([0.7, 0.3, 1 / 6])
    for each in found:
        assert each["likelihood_ratio"] == pytest.approx(math.exp(2 - 2 * each["at"]))


def assert_regions_match_decide(scenario, x):
    by_region = np.full(len(x), None)
    for region in bd.evaluate(scenario).to_dict()["regions"]:
        low = -np.inf if region["from"] is None else region["from"]
        by_region[(x > low) & (x < (np.inf if region["to"] is None else region["to"]))] = region["action"]
    assert list(bd.decide(scenario, {"x": x}).actions) == list(by_region)


def whole_number_problem(seed):
    """Small whole losses, which make two actions equally good for some class."""
    rng = np.random.default_rng(seed)
    classes, actions = rng.integers(2, 5, 2)
    return on_a_line(
        *(normal(rng.integers(-6, 7), rng.choice([0.5, 1, 2])) for _ in range(classes)),
        actions=list("abcd")[:actions],
        loss=rng.integers(0, 4, (classes, actions)),
        reject=[None, cost(*[1] * classes), confidence(0.9)][rng.integers(3)],
    )


@pytest.mark.parametrize("seed", range(60))
def test_regions_follow_the_tie_tolerance_where_risks_only_draw_closer(seed):
    assert_regions_match_decide(whole_number_problem(seed), np.linspace(-4 * math.pi, 12, 400))


def test_a_reject_band_that_ends_by_the_tie_tolerance():
    densities = normal(4, 0.5), normal(-6), normal(2), normal(-5)
    loss = [[1, 2, 3], [2, 0, 3], [1, 1, 1], [1, 3, 0]]
    scenario = on_a_line(*densities, actions=list("abc"), loss=loss, reject=cost(1, 1, 1, 1))
    assert_regions_match_decide(scenario, np.linspace(0, 3, 100))


@pytest.mark.slow
def test_nearly_equal_huge_counts_do_not_flicker():
    assert len(cuts(on_a_line(*({"family": "poisson", "rate": rate} for rate in (1e9, 1e9 - 1))))) == 1
    assert len(cuts(on_a_line({"family": "poisson", "rate": 1e5}, {"family": "binomial", "n": 1e9, "p": 1e-4}))) == 2


def test_a_confidence_band_where_the_posterior_rounds_to_one_on_both_sides():
    scenario = on_a_line(normal(-4), normal(7, 0.5), loss=[[0, 0], [0, -3]], reject=confidence(0.999999))
    assert_regions_match_decide(scenario, np.linspace(15, 20, 100))


def test_a_posterior_that_jumps_past_its_cut_is_marked():
    evaluation = bd.evaluate(on_a_line({"family": "exponential", "rate": 1}, normal(-1), loss=[[0, 5], [1, 0]]))
    assert [(each["at"], each["jumps"]) for each in evaluation.to_dict()["thresholds"]] == [(0, True)]
    assert "so it crosses your break-even of 0.167" in str(evaluation)


def test_probability_that_floats_cannot_resolve_is_owned_up_to():
    evaluation = bd.evaluate(on_a_line(*({"family": "beta", "a": 1, "b": b} for b in (0.02, 0.01))))
    found = evaluation.to_dict()
    assert abs(found["performance"]["risk"] - 0.375) <= found["performance"]["risk_error"]
    assert "may be off" in str(evaluation)
    assert "never_chosen" not in found
