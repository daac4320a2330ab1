"""Awkward inputs and other tools' exports; columns, bad rows, attributes and DataFrames."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from ppm_nb.core.errors import PPMError, PPMWarning
from ppm_nb.durations.times import activity_times
from ppm_nb.reading.read import as_log, read_log
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, LIFECYCLE, START, TIME

pytestmark = pytest.mark.filterwarnings("error")
INPUTS = Path(__file__).parent / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def read(tmp_path):
    def read(*lines, **options):
        (tmp_path / "log.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return read_log(tmp_path / "log.csv", **options)

    return read


@pytest.mark.parametrize("name", EXPECTED)
def test_awkward_input(name):
    expected = EXPECTED[name]
    if "error" in expected:
        with pytest.raises(PPMError, match="(?i)" + expected["error"]):
            read_log(INPUTS / name)
    elif "mentions" in expected:
        with pytest.raises((PPMWarning, PPMError), match=expected["mentions"]):
            read_log(INPUTS / name)
    else:
        log = read_log(INPUTS / name)
        events = [
            (case, activity, pd.Timestamp(time, tz="UTC"))
            for case, activity, time in expected["events"]
        ]
        assert list(log[[CASE, ACTIVITY, TIME]].itertuples(index=False, name=None)) == sorted(
            events, key=lambda e: e[0]
        )
        for column, values in expected.get("columns", {}).items():
            assert log[column].tolist() == values
        for activity, hours in expected.get("activity_hours", {}).items():
            assert (24 * activity_times(log, activity)).tolist() == pytest.approx(hours)


@pytest.mark.parametrize(
    ("name", "cases", "events", "first", "last"),
    [
        ("nitro.xes", 6, 42, "2010-12-30 10:02", "2011-01-24 13:56"),
        ("pm4py.csv", 6, 42, "2010-12-30 10:02", "2011-01-24 13:56"),
        ("pm4py.parquet", 6, 42, "2010-12-30 11:02", "2011-01-24 14:56"),
        ("prom.xes.gz", 1104, 11855, "1970-01-01 05:36", "1970-01-24 08:16"),
        ("prom.csv", 45, 500, "2013-11-09 09:21:03", "2015-05-09 10:52:02"),
        ("disco.csv", 27, 500, "2012-01-16 01:04", "2012-03-30 19:47"),
        ("disco-old-mac.csv", 266, 500, "2010-03-02 11:07", "2010-04-25 16:34"),
        ("german-semicolons.csv", 118, 464, "2017-01-02 06:10", "2017-03-31 09:17"),
        ("celonis-style.csv", 111, 1000, "2018-01-20 10:44", "2018-08-14 15:41"),
        ("apromore.xes", 2, 80, "2012-01-16 20:01", "2012-02-16 14:00"),
        ("apromore.xlsx", 2, 3, "2019-09-23 15:13:05.132", "2019-09-23 15:13:05.133"),
        ("bupar.csv", 500, 5442, "2017-01-02 11:41:53", "2018-05-05 07:16:02"),
    ],
)
def test_other_tools_exports(shared_inputs, name, cases, events, first, last):
    options = {"case": "patient", "activity": "handling"} if name == "bupar.csv" else {}
    log = read_log(shared_inputs / "exports" / name, **options)
    assert (log[CASE].nunique(), len(log)) == (cases, events)
    assert (log[TIME].min(), log[TIME].max()) == (
        pd.Timestamp(first, tz="UTC"),
        pd.Timestamp(last, tz="UTC"),
    )
    assert log.columns.is_unique
    pd.testing.assert_frame_equal(read_log(log), log)


def test_unknown_columns_are_listed_with_the_options(read):
    lines = (
        "handling;patient;registration_type;time",
        "X-ray;1;start;2024-05-20 09:00",
        "X-ray;1;complete;2024-05-20 10:00",
    )
    with pytest.raises(PPMError, match=r'"handling", "patient".*case= and activity='):
        read(*lines)
    assert read(*lines, case="Patient", activity="handling")[LIFECYCLE].tolist() == [
        "start",
        "complete",
    ]
    with pytest.raises(PPMError, match='case="client" is not one of'):
        read(*lines, case="client")
    with pytest.raises(PPMError, match="two roles"):
        read(*lines, case="patient", activity="patient")


def test_an_unknown_header_is_found_under_a_title(read):
    with pytest.raises(PPMError, match='are "Job", "Stage", "When", "Cost"'):
        read("Jobs, 2024", "", "Job;Stage;When;Cost", *['a;"Go; on";20.05.2024;0,5'] * 3)


def test_repeated_headers(read):
    log = read("case,activity,time,time,x,x", "a,Open,2024-05-20,2024-05-20,1,2")
    assert (log["x"][0], log["x.1"][0]) == (1, 2)
    lines = "case,activity,time,time", "a,Open,2024-05-20,2024-05-21"
    with pytest.raises(PPMError, match="timestamp="):
        read(*lines)
    assert read(*lines, timestamp="time.1")[TIME][0].day == 21


def test_a_standard_name_without_its_role_is_kept_under_another(read):
    log = read("case,concept:name,team,time", "a,Open,North,2024-05-20", activity="team")
    assert (log[ACTIVITY][0], log["concept:name.1"][0]) == ("North", "Open")


def test_dates_that_describe_the_case_are_not_event_times(read):
    rows = [
        f"{case},Step,2024-05-0{case},2024-05-2{case},2024-05-1{day}"
        for case in "123"
        for day in "45"
    ]
    log = read("case,activity,Start date,End date,Date", *rows)
    assert START not in log and set(log[TIME].dt.day) == {14, 15}


def test_start_alone_is_the_timestamp(read):
    assert list(read("case,activity,Start time", "a,Open,2024-05-20").columns) == [
        CASE,
        ACTIVITY,
        TIME,
    ]


def test_a_choice_with_no_hint_is_announced(read):
    rows = [
        f"z{case},{step},2024-05-1{case + day}"
        for case in range(4)
        for day, step in enumerate("AB")
    ]
    with pytest.warns(PPMWarning) as caught:
        log = read("Zaak,Stap,Moment", *rows)
    assert [str(warning.message).split('"')[1] for warning in caught] == ["Zaak", "Stap", "Moment"]
    assert log[ACTIVITY].tolist() == ["A", "B"] * 4


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",Close,2024-05-22", r"1 row with no case id: row 5\."),
        ("b, ,2024-05-22", r'no activity: row 5 \(case "b"\)'),
        ("b,Close,", "no time.*row 5"),
        ("b,Close,NULL", "no time.*row 5"),
        ("b,Close,2024-02-30", "unreadable.*row 5.*2024-02-30"),
        ("b,Close,2024-05-22 25:00", "unreadable"),
        ("b,Close,0000-00-00 00:00:00", "unreadable"),
        ("case,activity,time", "unreadable"),
        *(
            (f"b,Close,{date}", "placeholder.*row 5")
            for date in ("0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01")
        ),
        *(
            (f"b,Close,{date}", "placeholder")
            for date in ("1969-12-31 19:00", "2999-12-31", "9999-12-31 23:59:59")
        ),
    ],
)
@pytest.mark.parametrize("timezone", [None, "America/New_York"])
def test_bad_rows_are_named_and_left_out(read, row, message, timezone):
    with pytest.warns(PPMWarning, match=message):
        log = read(
            "case,activity,time",
            "a,Open,2024-05-20",
            "",
            "a,Close,2024-05-21",
            row,
            timezone=timezone,
        )
    assert log[CASE].tolist() == ["a", "a"]


def test_placeholders_may_outnumber_real_dates(read):
    with pytest.warns(PPMWarning, match="7 rows with a placeholder"):
        assert (
            len(read("case,activity,time", "a,Open,2024-05-20", *["a,Close,1970-01-01"] * 7)) == 1
        )


@pytest.mark.parametrize("start", ["2024-05-21 09:00", "soon", "1900-01-01", "9999-12-31"])
def test_a_bad_start_is_cleared(read, start):
    with pytest.warns(PPMWarning, match='Cleared the start of 1 row.*case "b"'):
        log = read(
            "case,activity,start,end",
            "a,Go,2024-05-20 08:00,2024-05-20 09:00",
            f"b,Go,{start},2024-05-20 09:00",
        )
    assert log[START].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b,Go,2042-05-20", "years away.*row 12"),
        ("1.23457E+11,Go,2024-05-20", "rounded"),
    ],
)
def test_doubtful_rows_are_kept_and_named(read, row, message):
    with pytest.warns(PPMWarning, match=message):
        assert len(read("case,activity,time", *["a,Go,2024-05-20"] * 10, row)) == 11


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2"], [1, -2]),
        (["1.25E7", "3E2", "4"], [1.25e7, 300, 4]),
        (["1.5", "1e-05", ""], [1.5, 1e-5, None]),
        (["1,200.75", "3", "N/A"], [1200.75, 3, None]),
        (["1.200,75", "12,5-"], [1200.75, -12.5]),
        (["1 200,75 €", "−3 €"], [1200.75, -3]),
        (["$1,200.00", "-$5.00", "($7.50)"], [1200, -5, -7.5]),
        (["1'200.5", "0.125"], [1200.5, 0.125]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["１２.５", "#DIV/0!", "1\xa0200"], [12.5, None, 1200]),
        ([" North ", "South"], ["North", "South"]),
        (["12.5%", "3%"], [12.5, 3]),
        (["TRUE", "false", ""], [True, False, None]),
        (["2024-06-01", "9999-12-31"], [pd.Timestamp("2024-06-01", tz="UTC"), None]),
        (["03/06/2024"], [pd.Timestamp("2024-06-03", tz="UTC")]),
        *(
            (cells, cells)
            for cells in (["007", "12"], ["NA", "EU"], ["12345678901234567890"], ["1E5", "2E3"])
        ),
        *(
            (cells, cells)
            for cells in (["5 €", "5 $"], ["1.2.3"], ["1,5", "1.5"], ["inf"], ["10.1.2.3"], ["NA"])
        ),
    ],
)
def test_attribute_types(read, cells, values):
    column = read("case\tactivity\ttime\tx", *(f"a\tGo\t20/05/2024\t{cell}" for cell in cells))["x"]
    assert [None if pd.isna(value) else value for value in column] == values


def test_day_numbers_are_dates_only_under_a_dates_name(read):
    log = read("case,activity,time,Closed at,Billed", "a,Go,2024-05-20,45432.5,45432.5")
    assert log.iloc[0, 3:].tolist() == [pd.Timestamp("2024-05-20 12:00Z"), 45432.5]


def test_a_number_that_fits_both_marks(read):
    assert read("case;activity;time;x;y", "a;Go;2024-05-20;1.234;0,5")["x"][0] == 1234
    assert read("case;activity;time;x;y", "a;Go;2024-05-20;1.234;0.5")["x"][0] == 1.234
    assert read_log(frame().assign(x=1.234, y="0,5").astype(object))["x"][0] == 1.234
    with pytest.warns(PPMWarning, match="1.234 could have.*read as 1234"):
        read("case;activity;time;x", "a;Go;2024-05-20;1.234")
    with pytest.warns(PPMWarning, match="1,234 could have"):
        assert read("case;activity;time;x", "a;Go;2024-05-20;1,234")["x"][0] == 1.234


def test_an_attribute_of_ambiguous_dates_stays_text(read):
    with pytest.warns(PPMWarning, match="kept as text.*dayfirst"):
        assert (
            read("case,activity,time,due", "a,Go,2024-05-20,03/06/2024")["due"][0] == "03/06/2024"
        )


def test_identifiers_among_the_attributes_stay_text(read):
    log = read("case,activity,time,org:resource,Customer ID,paid", "a,Go,2024-05-20,561,15,20")
    assert log.iloc[0, 3:].tolist() == ["561", "15", 20]


def test_end_marks_must_be_flags(read):
    assert read("case,activity,time,ends_case", "a,Go,2024-05-20,", "a,Go,2024-05-21,1")[
        ENDS
    ].tolist() == [False, True]
    with pytest.raises(PPMError, match="row 2"):
        read("case,activity,time,ends_case", "a,Go,2024-05-20,maybe")


def frame():
    times = pd.to_datetime(["2024-05-21", "2024-05-20", "2024-05-20", "2024-05-20"])
    return pd.DataFrame(
        {"case": [7.0, 7.0, 10.0, 7.0], "activity": [3, 2, 9, 1], "time": times}, index=list("wxxz")
    )


def test_as_log_gives_positions_and_leaves_its_source_alone():
    source = frame()
    log = as_log(source)
    assert list(log.index) == [2, 1, 3, 0]
    assert (log[CASE].tolist(), log[ACTIVITY].tolist()) == (
        ["10", "7", "7", "7"],
        ["9", "2", "1", "3"],
    )
    pd.testing.assert_frame_equal(source, frame())
    assert list(as_log(log).index) == [0, 1, 2, 3]
    assert list(as_log(log.iloc[[3, 1, 2, 0]]).index) == [3, 1, 2, 0]


def test_as_log_checks_a_frame_that_looks_canonical():
    log = read_log(frame())
    log.loc[1, TIME] = pd.Timestamp("1970-01-01", tz="UTC")
    with pytest.warns(PPMWarning, match="placeholder"):
        assert list(as_log(log).index) == [0, 2, 3]


@pytest.mark.parametrize(
    "change",
    [
        lambda source: source.astype(object),
        lambda source: source.astype("category"),
        lambda source: source.convert_dtypes(),
        lambda source: source.convert_dtypes(dtype_backend="pyarrow"),
        lambda source: source.assign(time=source["time"].dt.date),
        lambda source: source.assign(time=source["time"].dt.tz_localize("UTC").dt.as_unit("ns")),
        lambda source: source.set_index(["case", "time"]),
        lambda source: source.to_dict("records"),
        lambda source: pa.Table.from_pandas(source, preserve_index=False),
    ],
)
def test_any_kind_of_frame(change):
    pd.testing.assert_frame_equal(read_log(change(frame())), read_log(frame()))


def test_typed_dates_among_the_attributes_get_the_zone():
    log = read_log(frame().assign(due=pd.Timestamp("2024-06-01")), timezone="Asia/Tokyo")
    assert log["due"][0] == pd.Timestamp("2024-06-01", tz="Asia/Tokyo")


def test_loose_python_values_become_typed():
    source = frame().assign(
        flag=[True, np.nan, False, None], items=[[1], [2], None, []], ends_case=[True, None, 1, 0]
    )
    log = read_log(source)
    assert (log["flag"].dtype, log["items"].dtype, log[ENDS].tolist()) == (
        "boolean",
        "str",
        [True, False, False, True],
    )


@pytest.mark.parametrize(
    "source", [None, 5, b"case,activity", [1, 2], [], pd.DataFrame(), frame().iloc[:0], ""]
)
def test_what_is_not_a_log(source):
    with pytest.raises(PPMError):
        read_log(source)


def test_pm4py_gives_the_same_log(shared_inputs):
    path = shared_inputs / "exports" / "apromore.xes"
    with warnings.catch_warnings(action="ignore"):
        pm4py = pytest.importorskip("pm4py")
        objects = pm4py.read_xes(str(path), variant="iterparse", return_legacy_log_object=True)
        sources = (
            objects,
            pm4py.convert_to_event_stream(objects),
            pm4py.convert_to_dataframe(objects),
        )
    ours = read_log(path, timezone="UTC")
    for source in sources:
        theirs = read_log(source, timezone="UTC")
        assert set(theirs.columns) == set(ours.columns)
        pd.testing.assert_frame_equal(theirs.iloc[:, :4], ours.iloc[:, :4])
