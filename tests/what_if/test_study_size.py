"""The size of the next study agrees with the intervals that are printed, and with an exact test's power."""

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.topics.study_size.sizes import design_to_show, wilson_size


def with_test(**others):
    test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.15, 0.85]]}
    given = {"classes": ["ill", "well"], "priors": [0.2, 0.8], "actions": ["ill", "well"], "loss": [[0, 4], [1, 0]]}
    return bd.Scenario(features=[test], positive="ill", **given, **others)


@pytest.mark.parametrize("rate", [0, 0.5, 0.63, 0.98, 1])
@pytest.mark.parametrize("width", [0.03, 0.2])
def test_the_size_is_the_least_at_which_wilsons_interval_is_narrow_enough(rate, width):
    def width_at(n):
        ratio = stats.norm.ppf(0.975) ** 2 / n
        return np.ptp(np.roots([1 + ratio, -2 * rate - ratio, rate**2]))  # where the score test is on its edge

    size = wilson_size(rate, width)
    assert width_at(size) <= width < width_at(size - 1)


@pytest.mark.parametrize(("rate", "limit", "failure"), [(0.6, 0.8, 0.05), (0.05, 0.1, 0.1), (0, 0.05, 0.05)])
def test_a_limits_design_is_the_smallest_that_a_search_of_every_size_finds(rate, limit, failure):
    sizes, counts = np.arange(1, 250)[:, None], np.arange(40)
    suits = (stats.binom.cdf(counts, sizes, limit) <= failure) & (stats.binom.cdf(counts, sizes, rate) >= 0.8)
    row, count = np.argwhere(suits)[0]
    assert design_to_show(rate, limit, failure, 0.8) == (row + 1, count)


@pytest.mark.parametrize(("rate", "limit"), [(0.1, 0.1), (0.2, 0.1), (0.09999, 0.1), (0, 0)])
def test_no_study_shows_a_limit_that_the_rate_is_not_clearly_under(rate, limit):
    assert design_to_show(rate, limit, 0.1, 0.8) is None


def test_the_results_hold_buderers_figures_and_each_limits():
    scenario = with_test(limits=[{"on": "misses", "of": "ill", "rate": 0.2}])
    answer = bd.evaluate(scenario, interval_width=0.2)
    size = answer.to_dict()["study_size"]
    # 1.96² × 0.9 × 0.1 / 0.1² / 0.2 = 172.9, and 1.96² × 0.85 × 0.15 / 0.1² / 0.8 = 61.2
    assert [each["buderer_cases"] for each in size["rates"]] == [173, 62]
    assert size["cases"] == 5 * wilson_size(0.9, 0.2)
    (limit,) = size["limits"]
    assert limit["least_cases"] == 11  # 0.8¹¹ is the first power under 0.1
    assert limit["cases"] == 5 * design_to_show(0.1, 0.2, 0.1, 0.8).cases
    assert f"The next study needs {size['cases']} cases, at a prevalence of 20%" in str(answer)


def test_it_is_given_only_on_request_and_refuses_an_impossible_width():
    assert "study_size" not in bd.evaluate(with_test()).to_dict()
    assert bd.evaluate(with_test(), what_if=True).to_dict()["study_size"]["width"] == 0.2
    with pytest.raises(bd.ScenarioError, match="width of the intervals"):
        bd.evaluate(with_test(), interval_width=20)
