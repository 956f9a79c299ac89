import math

import pytest

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display import formats
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.steps.text import steps_latex, steps_text
from problems import normal, on_a_line, with_table


def test_the_vehicle_example_step_by_step():
    text = steps_text(Analysis(examples()["vehicle"]))
    for line in (
        "0.7 × 1.1 = 0.77",
        "0.77 + 0.12 = 0.89",
        "0.77 / 0.89 = 0.8652",
        "0 × 0.8652 + 1 × 0.1348 = 0.1348",
    ):
        assert line in text
    assert "Decision: say car" in text


def test_steps_survive_underflow():
    text = steps_text(Analysis(on_a_line(normal(0), normal(0.01), observation={"x": 40})))
    assert "0.5 × 1.463e−348" in text  # exp(−800) / √(2π)


def test_latex_escapes_names():
    scenario = with_table([[1e-9, 1 - 1e-9], [0.5, 0.5]], classes=[r"\input{x}", "5% & ω_1"], observation={"test": "+"})
    latex = steps_latex(Analysis(scenario))
    assert r"\text{\textbackslash{}input\{x\}}" in latex
    assert r"\text{5\% \& $\omega$\_1}" in latex
    assert r"1 \cdot 10^{-9}" in latex


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        (formats.probability(0.999996), "0.999996"),
        (formats.percent(0.99996), ">99.9%"),
        (formats.percent(1e-9), "<0.001%"),
        (formats.entered_text(1000000002.0), "1000000002"),
        (formats.entered_text(1 / 3), "0.3333…"),
        (formats.entered_text(1 - 1e-9), "0.999999999"),
        (formats.entered_text(1e-9), "1e−9"),
        (formats.from_log(1000 * math.log(10)), "1e1000"),
        (formats.distinct_texts([1e9 + 0.25, 1e9 + 1.5], 1), ["1000000000.25", "1000000001.5"]),
        (formats.distinct_texts([4.41231, 4.41237], 1), ["4.41231", "4.41237"]),
    ],
)
def test_numbers_keep_the_digits_that_matter(shown, text):
    assert shown == text
