import json
import math
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import optimize, stats

import bayesdec_gui as bd
from arithmetic import check_arithmetic
from bayesdec_gui.display.document import as_text
from bayesdec_gui.files.examples import example_files, examples
from bayesdec_gui.topics.exercises.exercise import TOPICS
from bayesdec_gui.topics.exercises.sheet import draw_sheet
from bayesdec_gui.topics.exercises.text.sheet import exercise_blocks
from problems import normal, on_a_line

CANCER = examples()["cancer-screening"]
AWKWARD = ["50% & <b>x_1</b> $\\input{a} ]]>", "[жук] 病 é^~#"]
FAMILIES = {
    "unequal normals": on_a_line(normal(0), normal(2, 2)),
    "exponentials": on_a_line(*({"family": "exponential", "rate": rate} for rate in (1, 4))),
    "poissons": on_a_line(*({"family": "poisson", "rate": rate} for rate in (2, 6))),
}


def asked(variant, topic):
    return [each["answer"] for each in variant["questions"] if each["topic"] == topic]


@pytest.fixture(scope="module")
def variants():
    return bd.exercises(CANCER, 30, seed=7).to_dict()["variants"]


def test_the_answers_match_an_independent_solution(variants):
    for variant in variants:
        file = variant["scenario"]
        cancer, healthy = (stats.norm(each["mean"], each["sd"]) for each in file["features"][0]["per_class"])
        (p, q), ((_, miss), (alarm, _)), cost = file["priors"], file["loss"], file["reject"]["costs"][0]

        def posterior(x, p=p, q=q, cancer=cancer, healthy=healthy):
            return 1 / (1 + q / p * math.exp(healthy.logpdf(x) - cancer.logpdf(x)))

        def where(level, posterior=posterior):
            return optimize.brentq(lambda x: posterior(x) - level, -30, 40)

        at, band = posterior(file["observation"]["marker"]), [where(cost / miss), where(1 - cost / alarm)]
        assert asked(variant, "posterior") == pytest.approx([at])
        assert variant["answers"]["observation"]["posteriors"]["cancer"] == pytest.approx(at)
        assert asked(variant, "risk") == pytest.approx([alarm * (1 - at), miss * at])
        assert asked(variant, "threshold") == pytest.approx([where(alarm / (alarm + miss))])
        assert asked(variant, "reject") == pytest.approx(band)
        assert asked(variant, "error") == pytest.approx([p * cancer.cdf(band[0]) + q * healthy.sf(band[1])])


def test_variants_are_round_distinct_and_clear(variants):
    for variant in variants:
        file = variant["scenario"]
        assert all(float(f"{each:.1g}") == each for row in file["loss"] for each in row)
        assert np.allclose(np.array(file["priors"]) * 20 % 1, 0, atol=1e-9)
        best, second, _ = sorted(variant["answers"]["observation"]["risks"].values())
        assert best < 0.9 * second
        assert 0.02 <= asked(variant, "posterior")[0] <= 0.98
    for topic in ("posterior", "risk", "threshold", "reject", "error"):
        assert len({tuple(np.round(asked(each, topic), 6)) for each in variants}) == 30


def test_the_seed_fixes_the_sheet(variants):
    assert bd.exercises(CANCER, 3, seed=7).to_dict()["variants"] == variants[:3]
    assert bd.exercises(CANCER, 3, seed=8).to_dict()["variants"] != variants[:3]


@pytest.mark.parametrize("name", [*examples(), *FAMILIES])
def test_every_line_of_the_key_adds_up(name):
    scenario = FAMILIES.get(name) or examples()[name]
    for exercise in draw_sheet(scenario, 3, 1, TOPICS if name in FAMILIES else None).exercises:
        assert check_arithmetic(exercise_blocks(exercise, 1, is_key=True)) >= 2


@pytest.mark.parametrize(
    ("example", "options", "cause"),
    [
        ("three-classes", {"questions": "reject"}, "needs two classes"),
        ("vehicle", {"questions": "posteriour"}, "choose from posterior"),
        ("vehicle", {"count": 0}, "from 1 to"),
    ],
)
def test_a_bad_request_says_why(example, options, cause):
    with pytest.raises(bd.ScenarioError, match=cause):
        bd.exercises(examples()[example], **options)


def test_moodle_gets_what_its_importer_reads(tmp_path):
    """The elements are those of docs.moodle.org's "Moodle XML format", and of import_numerical in its format.php."""
    sheet = bd.exercises(replace(CANCER, title="A/B", classes=AWKWARD), 2, questions=["posterior", "reject"])
    (path,) = sheet.save(tmp_path / "quiz.xml")
    assert path.read_bytes().startswith(b"<?xml")
    quiz = ElementTree.parse(path).getroot()
    assert (quiz.tag, [each.get("type") for each in quiz]) == (
        "quiz",
        ["category", *["numerical"] * 2, "category", *["numerical"] * 4],
    )
    assert quiz[0].findtext("category/text") == "$course$/top/A//B: exercises/The posterior"
    for question, variant in zip(quiz[1:3], sheet.to_dict()["variants"], strict=True):
        (answer,), (right,) = question.findall("answer"), asked(variant, "posterior")
        assert question.findtext("name/text")
        assert question.find("questiontext").get("format") == "html"
        assert "&lt;b&gt;x_1" in question.findtext("questiontext/text")
        assert (answer.get("fraction"), float(answer.findtext("text"))) == ("100", pytest.approx(right))
        assert abs(float(f"{right:.3g}") - right) < float(answer.findtext("tolerance")) < 0.02 * right


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("example", ["cancer-screening", "credit", "mammography", "slope"])
def test_the_latex_compiles_whatever_the_names(example, tmp_path):
    scenario = replace(examples()[example], title=AWKWARD[0], classes=AWKWARD, actions=AWKWARD, positive=None)
    for path in bd.exercises(scenario, 2).save(tmp_path / "sheet.tex"):
        run = subprocess.run(["pdflatex", "-halt-on-error", path.name], cwd=tmp_path, capture_output=True, input=b"")
        assert run.returncode == 0, run.stdout.decode(errors="replace")[-1500:]


@pytest.mark.gui
@pytest.mark.parametrize("kind", ["pdf", "html", "json"])
def test_the_command_keeps_the_key_apart_and_spares_other_files(command, tmp_path, kind):
    words = "exercises", example_files()[0], "--count", 2, "-o", (sheet := tmp_path / f"week.{kind}")
    assert command(*words)[0] == command(*words)[0] == 0
    if kind == "json":
        (tmp_path / "one.bayesdec").write_text(
            json.dumps((first := json.loads(sheet.read_bytes())["variants"][0])["scenario"])
        )
        assert json.loads(command("evaluate", tmp_path / "one.bayesdec", "--json")[1]) == first["answers"]
    elif kind == "html":
        key = tmp_path / "week-key.html"
        assert ("Answer" in sheet.read_text("utf-8"), "Answer" in key.read_text("utf-8")) == (False, True)
        key.write_text("<p>My own notes,</p>\n<p>which took all week.</p>")
        assert (command(*words)[0], "My own" in key.read_text("utf-8")) == (2, True)
    else:
        assert sheet.stat().st_size < (tmp_path / "week-key.pdf").stat().st_size


@pytest.mark.parametrize(("means", "sd"), [((38, 37), 0.4), ((1001, 1000), 0.5)])
def test_an_answer_rounded_as_asked_is_within_its_tolerance(means, sd):
    sheet = draw_sheet(on_a_line(*(normal(mean, sd) for mean in means)), 10, 1, ["threshold"])
    for exercise in sheet.exercises:
        for each in exercise.answers["threshold"]:
            assert abs(float(f"{each.value:.{each.digits}g}") - each.value) <= each.tolerance
            assert f"Answer to {each.digits} digits" in as_text(exercise_blocks(exercise, 1, is_key=False))


def test_ml_and_map_can_be_asked_of_a_problem_that_makes_no_exercise():
    perfect = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[1, 0], [0, 1]]}
    assert len(draw_sheet(replace(FAMILIES["poissons"], features=[perfect]), 3, 1, ["estimates"]).exercises) == 3
