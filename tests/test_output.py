"""Users' text stays text in every table that is written."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ppm_nb.core.errors import PPMError
from ppm_nb.core.output import printable, write_table

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1"]
HARMLESS = [
    "-5",
    "+1.5e3",
    "-",
    "007",
    "<b>",
    "{=1+1}",
    "<r>x</r>",
    "https://example.org",
    "a\n=1",
    "'quoted",
    "Müller",
]


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_csv_changes_only_what_would_be_a_formula(tmp_path, dtype):
    texts = [*FORMULAS, *HARMLESS, "a\r=1"]
    frame = pd.DataFrame({"=case": pd.Series(texts, dtype=dtype), "days": -1.5})
    write_table(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=case", "days"]
    assert rows == [["'" * (text in FORMULAS) + text, "-1.5"] for text in texts]
    assert frame["=case"].tolist() == texts


@pytest.mark.parametrize("zone", ["UTC", "Europe/Amsterdam", "America/St_Johns"])
@pytest.mark.parametrize("rows", [slice(None), slice(1), slice(1, 2), slice(0)])
def test_csv_spells_times_as_pandas_does(tmp_path, zone, rows):
    moments = [
        "2024-01-01",
        None,
        "2024-07-01 10:20:30.25",
        "2024-10-27 00:30",
        "2024-10-27 01:30",
        "1900-01-01",
    ]
    times = pd.to_datetime(moments, format="ISO8601", utc=True).as_unit("us").tz_convert(zone)
    table = pd.DataFrame({"time": times, "n": 1}, index=[5, 5, 3, 2, 1, 0]).iloc[rows]
    write_table(table, tmp_path / "times.csv")
    assert (tmp_path / "times.csv").read_text() == table.to_csv(index=False, lineterminator="\n")


def test_a_workbook_holds_text_as_text(tmp_path):
    texts = FORMULAS[:5] + HARMLESS
    write_table(pd.DataFrame({"=case": texts}), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (t, "s", None) for t in ["=case", *texts]
    ]


def test_a_workbook_keeps_types_and_the_local_clock(tmp_path):
    values = [pd.Timestamp("2024-05-20 09:00", tz="Asia/Tokyo"), True, 1.5, np.nan, np.inf]
    write_table(pd.DataFrame([values], columns=list("abcde")), tmp_path / "out.XLSX")
    row = [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.XLSX").active[2]]
    assert row == [pd.Timestamp("2024-05-20 09:00"), True, 1.5, None, "inf"]


def test_parquet_is_unchanged(tmp_path):
    frame = pd.DataFrame({"case": FORMULAS})
    frame.attrs["as_of"] = pd.Timestamp("2024-05-20")
    write_table(frame, tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet").equals(frame)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(PPMError, match="more text"):
        write_table(pd.DataFrame({"case": ["x" * 40_000]}), path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["out.json", "absent/out.csv"])
def test_a_bad_path_is_refused(tmp_path, name):
    with pytest.raises(PPMError, match="Cannot write"):
        write_table(pd.DataFrame({"case": ["a"]}), tmp_path / name)


def test_control_characters_are_spelt_out():
    assert printable("\x1b[2Jä\r\n") == "\\x1b[2Jä\\r\n"


def test_csv_is_marked_for_excel_only_where_it_has_accents(tmp_path):
    for name, content in (("Zoë", b"\xef\xbb\xbfcase\nZo\xc3\xab\n"), ("Zoe", b"case\nZoe\n")):
        write_table(pd.DataFrame({"case": [name]}), tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes() == content


def test_a_workbook_has_filters_a_frozen_header_and_a_summary(tmp_path):
    due = pd.Timestamp("2024-05-20 23:59:59.999")
    table = pd.DataFrame({"case": ["a", "b"], "p_late": [0.9, 0.25], "due": due})
    write_table(table, tmp_path / "out.xlsx", ["=Two cases", "One\nlate"])
    cases, summary = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (cases.auto_filter.ref, cases.freeze_panes) == ("A1:C3", "A2")
    assert (cases["B2"].value, cases["B2"].number_format) == (0.9, "0%")
    assert cases["C2"].value == due.floor("s")
    assert [cell.value for cell in summary["A"]] == ["=Two cases", "One", "late"]
    assert summary["A1"].data_type == "s"
