import pytest

from bayesdec_gui import ScenarioError
from bayesdec_gui.core.learn.setup_edits import SAMPLES
from bayesdec_gui.core.learn.typed_cases import as_typed, parse_cases


@pytest.mark.parametrize(
    ("text", "columns", "cases"),
    [
        ("1,1,0", ("x",), [(1,), (1,), (0,)]),
        ("H T H", ("outcome",), [("H",), ("T",), ("H",)]),
        ("1 of 3", ("outcome",), [(0,), (0,), (1,)]),
        ("2 × heads\ntails", ("outcome",), [("heads",), ("heads",), ("tails",)]),
        ("very ill, 7.1\nwell, 4", ("class", "x"), [("very ill", 7.1), ("well", 4)]),
        ("dose\tresponse\n1,5\t2\n3\t4\n", ("dose", "response"), [(1.5, 2), (3, 4)]),
    ],
)
def test_cases_as_people_type_them(text, columns, cases):
    assert parse_cases(text) == (columns, tuple(cases))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "type some"), ("a, 1\nb", "line 2"), ("1\n2\n3o", "line 3"), ("9 of 3", "more"), ("99999 × 1", "at most")],
)
def test_bad_cases_are_refused_with_their_line(text, cause):
    with pytest.raises(ScenarioError, match=cause):
        parse_cases(text)


@pytest.mark.parametrize("model", ["normal", "poisson", "linear"])
def test_cases_come_back_from_the_editor_unchanged(model):
    assert parse_cases(as_typed(SAMPLES[model])) == (SAMPLES[model].columns, SAMPLES[model].cases)


def test_cases_without_names_take_the_earlier_ones():
    earlier = SAMPLES["normal"]
    assert parse_cases("cancer, 7\nhealthy, 4", earlier=earlier)[0] == ("class", "marker")
    assert parse_cases("# class, marker\n01, 7\nNA, 4", earlier=earlier)[1] == (("01", 7), ("NA", 4))
    assert parse_cases("7,1\n6,4", earlier=earlier)[1] == ((7.1,), (6.4,))
