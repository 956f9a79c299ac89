import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesdec_gui import ScenarioError
from bayesdec_gui.util.numerals import exact_text, parse_number


@pytest.mark.parametrize(
    ("text", "value"),
    {
        **dict.fromkeys(["0.25", "0,25", "25%", "25 %", "1/4", " 1 / 4 ", ".25", "0,250", "2,5E-1"], 0.25),
        "1e-9": 1e-9,
        "7%": 0.07,
        "0.1/0.3": 1 / 3,
        "−2": -2,
        "$1,200.50": 1200.5,
        "1.200,5 €": 1200.5,
        "1 200": 1200,
        "1,000,000": 1e6,
        "1.250": 1.25,
    }.items(),
)
def test_spellings(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "abc", "1/0", "nan", "inf", "1e999", "1e-999", "1_0", "1 2", "1/2/3", "%"])
def test_refusals(text):
    with pytest.raises(ScenarioError):
        parse_number(text)


def test_a_comma_before_three_digits_is_not_guessed():
    with pytest.raises(ScenarioError, match=r"1250 or 1\.250"):
        parse_number("1,250")
    assert parse_number("1,250", decimal_comma=True) == 1.25


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_float_survives_being_shown_and_typed(value):
    assert parse_number(exact_text(value)) == value
