"""Which columns count as evidence or as scores, and what is said of the others."""

import warnings

import numpy as np
import pytest

import bayesdec_gui as bd

N = 60
RANDOM = np.random.default_rng(0)
BASE = {"x": RANDOM.normal(size=N).round(3), "y": np.repeat(["A", "B"], N // 2)}
IDENTIFIERS = {
    "n": np.arange(N),
    "shuffled": RANDOM.permutation(N) + 500,
    "thinned": np.delete(np.arange(N + 5), [3, 17, 18, 40, 41]),
    "PassengerId": RANDOM.integers(1, 10**6, N),
    "patient_id": np.repeat(np.arange(N // 3), 3),
    "Sample code number": RANDOM.integers(1, 10**6, N),
    "Unnamed: 0": RANDOM.choice(10**5, N, replace=False),
    "zip": [f"{each:05}" for each in RANDOM.integers(1, 30_000, N)],
    "seat": [f"C{each}" if each % 3 else str(each) for each in RANDOM.integers(1, 999, N)],
    "admission_date": RANDOM.integers(45_000, 46_000, N),
    "boat": RANDOM.choice([*map(str, range(1, 17)), "A", "B", "C"], N),
    "visit": [f"2020-01-{each:02}" for each in RANDOM.integers(1, 9, N)],
}
EVIDENCE = {
    "age": RANDOM.integers(20, 80, N),
    "income": np.sort(RANDOM.integers(20_000, 90_000, N)) * RANDOM.choice([1, 2], N),
    "uric acid": RANDOM.choice(np.arange(100, 900), N, replace=False),
    "paid": RANDOM.integers(1, 10**4, N),
    "body mass index": RANDOM.integers(15, 60, N),
    "copy number": RANDOM.integers(1, 500, N),
    "stage": RANDOM.choice(["T1", "T2", "T3"], N),
    "ticket": RANDOM.choice(["first", "second"], N),
}


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_an_identifier_is_left_out_and_said_to_be(name):
    with pytest.warns(UserWarning, match=f"“{name}” is left out"):
        assert bd.fit({name: IDENTIFIERS[name]} | BASE, "y").data.columns == ("x",)


@pytest.mark.parametrize("name", EVIDENCE)
def test_a_measurement_is_kept_without_a_word(name):
    with warnings.catch_warnings(action="error"):
        assert bd.fit({name: EVIDENCE[name]} | BASE, "y").data.columns == (name, "x")


@pytest.mark.parametrize("first", [np.arange(1, N + 1), RANDOM.integers(10**5, 10**7, N)], ids=["rows", "cases"])
def test_an_identifier_is_left_out_without_a_header(first, file_of):
    text = "".join(f"{number},{x},{y}\n" for number, x, y in zip(first, *BASE.values(), strict=True))
    assert bd.fit(file_of(text), "3").data.columns == ("column 2",)


def test_the_only_column_is_fitted_even_if_it_counts_upwards():
    assert bd.fit({"dose": np.arange(N), "y": BASE["y"]}, "y").data.columns == ("dose",)


@pytest.mark.parametrize(
    "leak", [np.r_[RANDOM.random(N // 2), 2 + RANDOM.random(N // 2)], np.repeat(list("pqrs"), N // 4)]
)
def test_a_feature_that_gives_away_the_label_is_warned_of(leak):
    with pytest.warns(UserWarning, match="“bill” alone gives away “y”"):
        bd.fit(BASE | {"bill": leak}, "y")


@pytest.mark.parametrize(
    ("text", "flags", "cure"),
    [
        ("x,y\n1,A\n2,A\n3,B\nlow,B\n", (), "--missing"),
        ("x,z,y\n1,0,A\n2,0,A\n3,1,B\n5,1,B\n", ("--model", "qda"), "--categories"),
        ("x,y\n1,A\n1,A\n3,B\n5,B\n", ("--model", "qda"), "--shrinkage"),
        ("x,y\n-1,A\n2,A\n3,B\n5,B\n", ("--family", "gamma"), "--family"),
        ('x,y\n"1,250",A\n2,A\n3,B\n5,B\n', (), "--decimal"),
        ("id,y\n1,A\n2,A\n3,B\n5,B\n", (), "--features"),
    ],
)
def test_a_refusal_over_one_column_names_its_cure(text, flags, cure, command, file_of, tmp_path):
    code, _, said = command("fit", file_of(text), "--label", "y", *flags, "-o", tmp_path / "s.bayesdec")
    assert (code, f"({cure})" in said) == (2, True)


def test_a_fit_that_is_worse_than_guessing_or_short_of_rows_says_so():
    spike = np.r_[np.zeros(300), np.arange(100) * 10.0, np.linspace(-0.1, 0.1, 100)]  # A is far from normal
    with pytest.warns(UserWarning, match="wrong on about 60% of them, and always saying “A” on 20%"):
        bd.fit({"x": spike, "y": ["A"] * 400 + ["B"] * 100}, "y", model="qda")
    wide = dict(zip("abcdef", np.random.default_rng(1).normal(size=(6, 20)), strict=True))
    with pytest.warns(UserWarning, match="only 10 rows for 6 numbers"):
        bd.fit(wide | {"y": ["A", "B"] * 10}, "y", model="qda")


PROBABILITIES = np.array([[0.7, 0.2, 0.1], [0.2, 0.1, 0.7], [0.1, 0.8, 0.1], [0.3, 0.6, 0.1]])
LABELS = {"y": ["cat", "cat", "dog", "dog"], "weight": [0.5, 0.25, 0.5, 1]}


@pytest.mark.parametrize("pattern", ["{}", "{}_score", ".pred_{}", "P({})", "model A: {} (softmax)", "prob{}"])
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_scores_are_found_under_any_affix_with_a_class_that_has_no_cases(pattern, order):
    columns = {pattern.format(("cat", "dog", "fox")[k]): PROBABILITIES[:, k] for k in order}
    scenario = bd.scores(LABELS | columns, "y")
    assert scenario.classes == tuple(("cat", "dog", "fox")[k] for k in order)


def test_a_column_that_may_be_an_absent_class_s_logit_is_named():
    columns = dict(zip(("cat", "dog", "fox"), (np.log(PROBABILITIES) + 3).T, strict=True))
    with pytest.warns(UserWarning, match="“fox”"):
        bd.scores({"y": LABELS["y"]} | columns, "y")


def test_two_sets_of_scores_are_not_guessed_between():
    columns = {f"{model}_prob_{name}": PROBABILITIES[:, k] for model in "ab" for k, name in enumerate(("cat", "dog"))}
    with pytest.raises(bd.ScenarioError, match=r"\(score=\)"):
        bd.scores(LABELS | columns, "y")


def test_lifeboats_with_two_numbers_in_a_cell_are_codes(tmp_path):
    boats = ["2", "11", "D", "13 15", "A", "5 7", "3", "C"] * 3
    rows = [f"{i % 7 + i % 2}.5,{boat},{'AB'[i % 2]}" for i, boat in enumerate(boats)]
    (tmp_path / "d.csv").write_text("\n".join(["x,boat,y", *rows]))
    with pytest.warns(UserWarning, match="“boat” is left out, because it holds codes"):
        assert len(bd.fit(tmp_path / "d.csv", "y").features) == 1
