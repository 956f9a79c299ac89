"""A report opens with what a reviewer needs, holds only what was chosen, and can be checked with a calculator."""

import base64
import html
import re
import shutil
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

import bayesdec_gui as bd
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.catalogue.report_contents import Contents, section_name
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Scatter
from bayesdec_gui.display.document import as_text
from bayesdec_gui.display.notes import notes_for_pages
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.page import PageSources
from bayesdec_gui.files.report import Picture, report_html, report_of
from bayesdec_gui.topics.backtest import result as backtest_results
from bayesdec_gui.topics.inputs.text import input_blocks
from problems import normal, on_a_line
from studies import LIMITS, rows, studied, study


def contents_of(subject, names=None):
    """The contents for a scenario, or for an analysis whose results are kept."""
    if isinstance(subject, bd.Scenario):
        subject = analysis_with_data(subject, checks=PageSources().checks(subject))
    return Contents.of(subject, names)


def page_of(subject, names=None):
    """The report's HTML, with each figure as its titles and captions, which needs no Qt."""

    def words(analysis, figure, _):
        drawn = charts(analysis, replace(figure, detail=8)).values()
        return " ".join(text for each in drawn for text in (each.title, *each.caption)).encode()

    page = report_html(report_of(contents_of(subject, names)), words).decode()
    return re.sub(r'<img [^>]*base64,([^"]*)">', lambda found: base64.b64decode(found[1]).decode(), page)


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.S)).split())


def summary_of(page):
    return text_of(page.partition("<nav>")[0])


def tables_of(page):
    """Each table that follows a heading, as rows of texts, by that heading."""
    return {
        text_of(title): [list(map(text_of, re.findall("<td.*?</td>", row))) for row in table.split("</tr>")[:-1]]
        for title, table in re.findall(r"<h4>([^<]*)</h4>(?:\s|</?div>)*(<table.*?</table>)", page)
    }


def value(text):
    return float(Fraction(text.removeprefix("mean ").replace(",", "").replace("−", "-")))


@pytest.mark.parametrize("miss", [8, "bill"])
def test_the_expected_loss_and_each_price_follow_from_the_page(miss):
    page = page_of(studied(miss), ["arithmetic"])
    tables, totals = tables_of(page), []
    for basis in ("On new cases, by cross-validation", "On the data that chose the rule"):
        _, *terms, total = tables[basis]
        assert {(row[2], row[3].partition("/")[2]) for row in terms} == {("0.1", "50"), ("0.9", "70")}
        products = [value(prior) * value(share) * value(loss) for *_, prior, share, loss, _ in terms]
        assert products == pytest.approx([value(row[-1]) for row in terms], abs=1e-4)
        assert sum(products) == pytest.approx(value(total[-1]), abs=1e-4)
        totals.append(sum(products))
    assert f" {totals[0]:.3f} " in summary_of(page)
    ill, well = (rows().filter(y=name) for name in ("ill", "well"))
    acts = [np.array(bd.decide(study(miss), each).actions) for each in (ill, well)]
    missed = ill["bill"].to_numpy() if miss == "bill" else miss
    counted = 0.1 * np.mean((acts[0] == "home") * missed + (acts[0] == "test"))
    assert totals[1] == pytest.approx(counted + 0.9 * np.mean((acts[1] == "test") + 4 * (acts[1] == "treat")), abs=1e-4)

    _, *prices = tables["What each limit costs, on the data that chose the rule"]
    for kept, (_, with_it, without, cost) in zip((LIMITS[1:], LIMITS[:1], []), prices, strict=True):
        assert value(with_it) == pytest.approx(totals[1], abs=1e-4)
        assert value(with_it) - value(without) == pytest.approx(value(cost), abs=1.1e-4)
        if miss == 8:
            lifted = bd.evaluate(replace(study(miss), limits=kept)).to_dict()["evaluation"]["risk"]
            assert value(without) == pytest.approx(lifted, abs=1e-4)
    assert value(prices[-1][-1]) > 0


def test_a_models_sum_is_that_of_its_tails():
    _, *terms, total = tables_of(page_of(on_a_line(normal(0), normal(2)), ["arithmetic"]))["On the model"]
    assert [value(row[3]) for row in terms] == pytest.approx([norm.sf(1)] * 2, abs=1e-4)
    assert value(total[-1]) == pytest.approx(norm.sf(1), abs=1e-4)


def test_the_summary_states_the_rule_its_worth_and_its_assumptions():
    summary = summary_of(page_of(studied(), []))
    assert re.search("The rule .* By s: .* How well it should do On new cases.* What was assumed", summary)
    assert "10% “ill”, as stated by the author and not taken from the data, which have 41.7%" in summary
    assert "120 rows" in summary and summary.count("✓") == 2 and "no validation on other data" in summary
    assert "41.7% “ill”, as counted in the data" in summary_of(page_of(bd.scores(rows(), "y", "s", "ill"), []))


def test_limits_that_cannot_be_met_come_before_the_rule():
    clash = [{"on": on, "of": "cancer", "rate": 0.01} for on in ("misses", "false_positives")]
    opening = summary_of(page_of(replace(examples()["mammography"], limits=clash), [])).partition("A case is")[0]
    assert "✗" in opening and "The rule in this report has no limits." in opening


def test_the_summary_names_a_validation_that_failed_is_missing_or_was_left_out(tmp_path, monkeypatch):
    rows(shift=1.6).write_csv(tmp_path / "worse.csv")
    scenario = replace(study(), sections=[{"on": {"path": str(tmp_path / f"{n}.csv")}} for n in ("worse", "gone")])
    opening = summary_of(page_of(scenario, ["section-1", "section-2"])).partition("A case is")[0]
    assert re.search("✗ Validation on worse.csv: .*the limit on misses of “ill” is broken", opening)
    assert "✗ Validation on gone.csv: no result" in opening and tmp_path.name not in opening
    monkeypatch.setattr(backtest_results, "backtest", None)  # so that computing one fails
    assert "Validation on worse.csv: left out of this report" in summary_of(page_of(scenario, ["methods"]))


def test_a_report_on_data_is_the_same_whichever_case_was_typed():
    plain = study("bill", is_limited=False)
    typed = replace(plain, observation={"s": 0.7771, "bill": 13.579})
    usual = contents_of(typed)
    assert {"decision", "minimax", "sensitivity", "information", "steps"} <= {each.key for each in usual.left_out}
    assert usual.general.scenario == contents_of(plain).general.scenario  # from which every plot is drawn
    assert all(usual.analysis_for(each) is usual.general for each in usual.chosen)
    assert not re.search("0.7771|13.579", page_of(typed))
    assert "s = 0.7771 and bill = 13.579" in summary_of(page_of(typed, ["decision"]))


@pytest.mark.parametrize("is_detached", [False, True])
def test_an_old_file_with_no_rows_keeps_its_typed_amount_to_itself(is_detached, tmp_path):
    old = bd.load(shutil.copy(Path(__file__).parents[1] / "compatibility/version-2/example-fraud.bayesdec", tmp_path))
    typed = replace(old, observation={"score": 0.7771, "amount": 137.91}, data=None if is_detached else old.data)
    text = text_of(page_of(typed))
    assert "amount = 100" in text and not re.search(r"0\.7771|137\.9|100\.0+%", text)


def test_no_figure_has_a_point_for_a_row():
    contents = contents_of(studied("bill", is_limited=False))
    (picture,) = [each for each in report_of(contents).sections[0].parts if isinstance(each, Picture)]

    def has_points(figure):
        return any(isinstance(each, Scatter) for each in charts(contents.general, figure)["per-case"].marks)

    assert has_points(Figure(("per-case",))) and not has_points(picture.figure)


def test_a_cut_off_is_short_and_in_use_only_if_the_rule_has_just_that_one():
    assert "in use" not in text_of(page_of(studied("bill", is_limited=False), ["cut-offs"]))
    assert re.search(r" \d\.\d{1,3} (\S+ ){5}(best, )?in use", text_of(page_of(studied(), ["cut-offs"])))


def test_the_summary_ties_the_reject_option_to_its_name_and_a_baseline_to_the_limits():
    assert "Undecided The reject option, “reject”. Its loss is 0.4." in summary_of(page_of(examples()["credit"], []))
    assert "Limits aside, the best single action" in summary_of(page_of(studied(), []))


def test_validations_come_before_the_cut_offs_and_steps_need_a_case():
    def names(scenario):
        return list(map(section_name, contents_of(scenario).chosen))

    order = names(replace(study(), sections=[{"vs": [{"column": "bill"}]}]))
    assert order[:4] == ["rule", "limits", "performance", "section-1"] and order[-1] == "cut-offs"
    typed = on_a_line(normal(0), normal(2))
    assert "steps" not in names(typed) and "steps" in names(replace(typed, observation={"x": 1}))
    assert names(examples()["coin"]) == ["learning", "steps"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("rules", "no section is called “rules”"), ("minimax", "no section “minimax” .*could break the limits")],
)
def test_a_wrong_name_is_refused_with_the_right_ones(name, message):
    with pytest.raises(bd.ScenarioError, match=f"{message}.*choose from rule, limits, .*default, all"):
        contents_of(studied(), [name])


def test_what_if_counts_every_input_that_can_change_the_decision():
    scenario = on_a_line(normal(0), normal(2), normal(4), observation={"x": 0.9})
    flips = [each for each in bd.evaluate(scenario, what_if=True).to_dict()["flips"] if each["below"] or each["above"]]
    text = text_of(page_of(scenario, ["sensitivity"]))
    assert f"{len(flips)} inputs can change it" in text


@pytest.mark.slow
@pytest.mark.parametrize("name", examples())
def test_no_sentence_sends_the_reader_to_the_window(name):
    scenario = examples()[name]
    # Results take seconds on rows or in a plane, so of those examples only their own words are read.
    is_slow = scenario.data is not None or (scenario.learning is None and analysis_with_data(scenario).axis is None)
    if is_slow:
        text = " ".join([".", *notes_for_pages(scenario), *as_text(input_blocks(scenario)).split()])
    else:
        text = text_of(page_of(scenario, ["all"]))
    assert_gives_no_orders(text)


def test_nor_does_one_on_data_with_limits():
    assert_gives_no_orders(text_of(page_of(studied())))


def assert_gives_no_orders(text):
    orders = "Try|Open|Choose|Switch|Slide|Raise|Lower|Change|Type|Ask|Tick|Set|Refit|Widen|Enter"
    assert not re.findall(rf"(?:[.:] (?:{orders}):? (?!“)|▸ [A-Z]|(?i:\b(?:press|drag|click|sweep)\b)).{{0,40}}", text)
    assert not re.findall(r"\b(?:in|under|In|Under) (?:Evaluate|What if|Learn|Show)\b|the window|on the right\b", text)


@pytest.mark.gui
def test_the_command_and_python_take_sections(command, tmp_path):
    bd.save(study(), file := tmp_path / "s.bayesdec")
    assert command("report", file, "--sections", "methods,inputs", "-o", tmp_path / "a.html")[0] == 0
    bd.report(bd.load(file), tmp_path / "b.html", sections=["inputs", "methods"])
    for page in ((tmp_path / name).read_text("utf-8") for name in ("a.html", "b.html")):
        assert re.findall('href="#(.*?)"', page) == re.findall('<section id="(.*?)"', page) == ["inputs", "methods"]
        assert re.search("Left out: The rule in detail; Limits;", page)
    code, _, error = command("report", file, "--sections", "method", "-o", tmp_path / "c.html")
    assert code and "--sections" in error and not (tmp_path / "c.html").exists()


@pytest.mark.gui
def test_a_pdf_has_its_summary_on_the_first_page_and_links_to_the_others(tmp_path):
    bd.report(study(), path := tmp_path / "r.pdf", sections=["arithmetic", "cut-offs", "methods"])
    content = path.read_bytes()
    pages = re.findall(rb"\d+ 0 R", re.search(rb"/Kids\s*\[(.*?)\]", content, re.S)[1])
    targets = sorted(pages.index(each) + 1 for each in re.findall(rb"/GoTo /D \[(\d+ 0 R)", content))
    assert len(targets) == 3 and targets[0] == 2 and b"/URI" not in content
    assert content[int(re.search(rb"startxref\s+(\d+)", content)[1]) :].startswith(b"xref")
