"""A file as people save it gives what a clean one gives, or a message with the place."""

import os

import polars as pl
import pytest
import xlsxwriter

import bayesdec_gui as bd
from bayesdec_gui.files.readers import roles
from bayesdec_gui.files.readers.formats import open_table
from bayesdec_gui.model.data_spec import TableSpec

ROWS = [("bénin", 0.125), ("bénin", 0.375), ("malin", 0.5), ("malin", 0.75)]
CLEAN = "état,x\n" + "".join(f"{label},{x}\n" for label, x in ROWS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def summary(path, label="état", **reading):
    scenario = bd.fit(path, label, **reading)
    return scenario.classes, [(each.mean, each.sd) for each in scenario.features[0].per_class]


EXPECTED = ("bénin", "malin"), [(0.25, 0.125), (0.625, 0.125)]
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": GERMAN,
    "quoted decimal commas": 'état,x\nbénin,"0,125"\nbénin,"0,375"\nmalin,"0,5"\nmalin,"0,75"',
    "percent": "état;x\nbénin;12,5 %\nbénin;37,5%\nmalin;50%\nmalin;75%",
    "title": "Study, 2024\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,\n"),
    "spaces": CLEAN.replace(",", " ,  ").replace("\n", " \n "),
    "spaces before quotes": 'x, "état"\n' + "".join(f'{x}, "{label}"\n' for label, x in ROWS),
    "letter case": CLEAN.replace("malin,0.5", "MALIN,0.5") + "malin,NA\nmalin,\n",
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "an Excel hint": "sep=;\n" + GERMAN,
    "a title that is a column's name": "État\n" + CLEAN,
    "metadata above the header": "Label:,état\n" + CLEAN,
    "semicolons inside cells": CLEAN.replace("\n", ",p;q\n").replace("p;q", "tags", 1),
    "inches": CLEAN.replace("\n", ',5"\n').replace('5"', "note", 1),
    "a stray quotation mark": CLEAN.replace("\n", ',5" nail\n').replace('5" nail', "note", 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_text(file_of, form):
    assert summary(file_of(FORMS[form])) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(file_of, encoding):
    name = "odd [name].txt" if os.name == "nt" else "odd [name]*.txt"  # Windows allows no star in a name
    assert summary(file_of(GERMAN, name, encoding)) == EXPECTED


def test_no_header(file_of):
    assert summary(file_of(CLEAN.partition("\n")[2]), "1") == EXPECTED


def test_parquet_and_frames(tmp_path):
    frame = pl.DataFrame(ROWS, {"état": pl.Categorical, "x": pl.Float32}, orient="row")
    frame.write_parquet(tmp_path / "d.parquet")
    assert summary(tmp_path / "d.parquet") == summary(frame) == EXPECTED


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Notes")
        sheet = book.add_worksheet("Patients")
        sheet.write(0, 0, "Study")
        for r, row in enumerate([("état", "x"), *ROWS], start=2):
            sheet.write_row(r, 1, row)
    assert summary(tmp_path / "d.xlsx") == EXPECTED


def test_labels_stay_text(file_of):
    text = "y,x\n" + "".join(f"{label},{x}\n" for label in ("01", "1", "1.0", "NA") for x in (1, 2))
    assert set(bd.fit(file_of(text), "y").classes) == {"01", "1", "NA"}


def test_rows_left_out_are_counted(file_of):
    answer = bd.evaluate(bd.fit(file_of(CLEAN + "malin,NA\n,0.3\nbénin,\n"), "état", complete_rows=True))
    assert "Left out: 1 with no “état” and 2 with no “x”" in str(answer)
    assert (answer.to_dict()["data"]["rows"], answer.to_dict()["data"]["left_out"]) == (4, 3)


AMBIGUOUS = "y;x\na;1,250\na;2,250\nb;3,250\nb;5,250\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (AMBIGUOUS, "row 2, column “x”: “1,250” could mean 1250 or 1.250"),
        ("y,x\n\na,1\na,2\nb,~0.5\nb,3", "row 5, column “x”: “~0.5” is not a number"),
        ("y,x\na,1\na,2\nb,0,5\nb,3\nb,4", "row 4 has more than the 2 cells"),
        ('y,x\na,1\n"a,2\nb,5\nb,3\n', "row 3 .*quotation mark"),
        ("y,y,x\na,a,1\nb,b,2", "columns 1 and 2 are all called “y”"),
        ("label,x\na,1\nb,2", "no column is called “y”; row 1 has “label”, “x”"),
        ("y;x\na;980\na;1.250\nb;2.500\nb;3.100", "row 3, column “x”: “1.250” could mean 1250 or 1.250"),
        ("y,x\na,12%\na,15\nb,20%\nb,30%", "row 3, column “x”: “15” lacks the percent sign"),
        ("y,x\n" + "".join(f"a,{i}\nb,~1\nb,~1\n" for i in range(1, 30)), "“~1” is not a number"),
        ("y,x\n", "no rows of data"),
        ("", "no table"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        (b"PAR1 cut short", "cannot be read"),
    ],
)
def test_what_cannot_be_read_is_explained(file_of, content, message):
    with pytest.raises(bd.ScenarioError, match=f"data.csv: .*{message}"):
        bd.fit(file_of(content), "y")


@pytest.mark.parametrize(("mark", "mean"), [(",", 1.75), (".", 1750)])
def test_an_ambiguous_decimal_mark_can_be_stated(file_of, mark, mean):
    assert summary(file_of(AMBIGUOUS), "y", decimal=mark)[1][0][0] == mean


def test_rows_keep_their_numbers_across_batches(file_of, monkeypatch):
    monkeypatch.setattr("bayesdec_gui.files.readers.text._BLOCK", 40)
    text = "y,x,note\n" + 'a,1,"two\nlines"\nb,2,\n' * 30 + "b,oops,\n"
    with pytest.raises(bd.ScenarioError, match="row 62, column “x”"):
        bd.fit(file_of(text), "y", ["x"])


@pytest.mark.parametrize(
    ("text", "expected", "scores"),
    [
        ("id,is_fraud,score\n1,0,0.1\n2,1,0.8\n3,0,0.3\n4,1,0.6", ["unused", "class", "number"], True),
        ("cat,dog,pred,truth\n.1,.9,dog,dog\n.7,.3,cat,cat", ["number", "number", "unused", "class"], True),
        ("species,a,b,sex\nx,1,5,m\nx,2,4,f\ny,3,6,m\ny,4,7,f", ["class", "number", "number", "category"], False),
    ],
)
def test_roles_are_guessed(text, expected, scores):
    assert roles.guess(open_table(TableSpec(text=text))) == (expected, scores)
