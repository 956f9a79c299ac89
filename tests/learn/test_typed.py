from collections import Counter

import pytest

from bayesdec_gui import ScenarioError
from bayesdec_gui.topics.learn.setup_edits import SAMPLES
from bayesdec_gui.topics.learn.typed_cases import as_typed, parse_cases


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
    assert parse_cases("cancer, 7.5\nhealthy, 4", earlier=earlier)[0] == ("class", "marker")
    assert parse_cases("# class, marker\n01, 7\nNA, 4", earlier=earlier)[1] == (("01", 7), ("NA", 4))
    assert parse_cases("7,1\n6,4", earlier=earlier)[1] == ((7.1,), (6.4,))


TWO_BY_TWO = {("ill", "pos"): 9, ("ill", "neg"): 1, ("well", "pos"): 7, ("well", "neg"): 93}
COIN = {("heads",): 7, ("tails",): 3}


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        *((text, {(1,): 7, (0,): 3}) for text in ("7/10", "7 out of 10", "7 heads in 10 tosses", "1110110110")),
        *(
            (text, COIN)
            for text in ("7 heads, 3 tails", "7 heads and 3 tails.", "heads: 7\ntails: 3", "heads,7\ntails,3")
        ),
        *((text, COIN) for text in ("heads\t7\ntails\t3\ntotal\t10", "heads\ttails\n7\t3", "side;n\nheads;7\ntails;3")),
        ("HHTH THHT HH", {("H",): 7, ("T",): 3}),
        ("ill: 9 of 10\nwell: 7 of 1,000", {("ill", 1): 9, ("ill", 0): 1, ("well", 1): 7, ("well", 0): 993}),
        ("\tpos\tneg\nill\t9\t1\nwell\t7\t93", TWO_BY_TWO),
        ("class,pos,neg,total\nill,9,1,10\nwell,7,93,100\ntotal,16,94,110", TWO_BY_TWO),
        ("class,test,count\nill,pos,9\nill,neg,1\nwell,pos,7\nwell,neg,93", TWO_BY_TWO),
        ("deaths frequency\n0 109\n1 65\n2 22", {(0,): 109, (1,): 65, (2,): 22}),
        *(
            (f"\tpos\tneg\t{n}\nill\t9\t1\t10\nwell\t7\t93\t100\n{n}\t16\t94\t110", TWO_BY_TWO)
            for n in ("Grand Total", "Σ")
        ),
        ("\tpos\tneg\nill\t9\t1\nwell\t7\t93\n\t16\t94", TWO_BY_TWO),
        (
            "ill: 9 of 10\nwell: 2 of 10\ntotal: 11 of 20",
            {("ill", 1): 9, ("ill", 0): 1, ("well", 1): 2, ("well", 0): 8},
        ),
        ("ALL: 47\nAML: 25", {("ALL",): 47, ("AML",): 25}),
        ("a: 1\nb: 1\nc: 2", {("a",): 1, ("b",): 1, ("c",): 2}),
        *((text, {("heads",): 7, ("other",): 3}) for text in ("10 tosses, 7 heads", "7 heads, 10 total")),
        ("7 heads,3 tails", COIN),
        ("10 tosses, 7 heads, 3 tails", COIN),
        ("10 heads, 10 tosses", {("heads",): 10}),
        # A row or a column that only happens to be a sum is kept.
        (
            "a: 1 of 10\nb: 2 of 10\nc: 3 of 20",
            {("a", 1): 1, ("a", 0): 9, ("b", 1): 2, ("b", 0): 8, ("c", 1): 3, ("c", 0): 17},
        ),
        (
            "\tlow\tmid\thigh\nx\t1\t2\t3\ny\t2\t2\t4",
            {("x", "low"): 1, ("x", "mid"): 2, ("x", "high"): 3, ("y", "low"): 2, ("y", "mid"): 2, ("y", "high"): 4},
        ),
        ("dose\tcount\n1,000\t2\n500\t1", {(1000,): 2, (500,): 1}),
        ("deaths\t0\t1\t2\nfrequency\t109\t65\t22", {(0,): 109, (1,): 65, (2,): 22}),
        # These only look like counts.
        ("class,count\nworn,5\nworn,3\nsound,1", {("worn", 5): 1, ("worn", 3): 1, ("sound", 1): 1}),
        ("1/2\n3/4", {(0.5,): 1, (0.75,): 1}),
        ("x y\n1 2\n3 4", {(1, 2): 1, (3, 4): 1}),
    ],
)
def test_counts_as_people_paste_them(text, counts):
    assert Counter(parse_cases(text)[1]) == counts


@pytest.mark.parametrize("text", ["Deaths Corps-years\n0 109\n1 65\n2 22", "0 109\n1 65\n2 22", "0 1 2\n109 65 22"])
def test_two_columns_of_numbers_are_counts_only_if_the_user_says_so(text):
    assert Counter(parse_cases(text, as_counts=True)[1]) == {(0,): 109, (1,): 65, (2,): 22}
    assert len(parse_cases(text)[1]) <= 6
