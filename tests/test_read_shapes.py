"""The shapes that ticket systems export, columns chosen by their contents, and ties."""

import bz2
import datetime
import json
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from ppm_nb.core.errors import PPMError, PPMWarning
from ppm_nb.reading.read import as_log, callers_ids, read_log
from ppm_nb.reading.table import ACTIVITY, CASE, LIFECYCLE, START, TIME, read_options

pytestmark = pytest.mark.filterwarnings("error")
STEPS = ["New", "Working", "Waiting", "Closed"]


def history(cases=40):
    """A status history with today's values beside it, in order of time."""
    rng, rows = np.random.default_rng(0), []
    for case in range(cases):
        steps = STEPS[: rng.integers(2, 5)]
        minutes = case * 1500 + rng.integers(60, 3000, len(steps)).cumsum()
        times = pd.Timestamp("2024-05-01") + pd.to_timedelta(minutes, "min")
        fixed = {"today": steps[-1], "first": times[0], "last": times[-1]}
        fixed |= {"caller": f"u{rng.integers(25)}", "priority": f"P{case % 3}"}
        for before, step, time in zip([None, *steps], steps, times, strict=False):
            row = {"id": f"T-{case:03}", "from": before, "to": step, "time": time}
            rows.append(row | fixed | {"who": f"u{rng.integers(5)}"})
    table = pd.DataFrame(rows).sort_values("time", ignore_index=True)
    return table.assign(serial=table.index + 1000)


def tickets():
    """The same cases with a row for each."""
    events = history()
    table = events.groupby("id")[["today", "first", "last", "caller", "priority"]].first()
    table["solved"] = table["last"].where(table["today"] == "Closed")
    table["promised"] = table["first"] + pd.to_timedelta(
        table["priority"].str[1].astype(int) + 1, "D"
    )
    return table.reset_index()


def export(table, **headers):
    return table[list(headers)].rename(columns=headers).astype("str")


def events_of(log):
    return list(zip(log[CASE], log[ACTIVITY], log[TIME].dt.tz_convert(None), strict=True))


def true_events():
    return list(history().sort_values(["id", "time"])[["id", "to", "time"]].itertuples(False, None))


@pytest.mark.parametrize(
    "headers",
    [
        "id=key from=from_status to=to_status time=when today=status first=created last=updated",
        "caller=caller_id id=number to=incident_state first=opened_at time=sys_updated_on",
        "serial=id id=ticket_id from=old_status to=new_status time=created_at who=author_id",
        "serial=Id id=ParentId from=OldValue to=NewValue time=CreatedDate who=CreatedById",
        "serial=id id=work_item_id to=state time=changed first=created last=closed",
        "id=SR_Number time=Change_Date+Time to=Status who=Owner priority=Impact",
        "id=Issue_key today=Status from=From to=To first=Created time=Transition_date",
        "id=OpportunityId to=StageName time=SystemModstamp first=Timestamp priority=Application",
        "serial=id id=ticket_id to=state time=change_time who=queue",
        "id=Ticket who=Action from=From_status to=To_status time=Timestamp",
        "id=Case today=Activity to=Phase time=Date",
    ],
)
def test_histories_need_no_options(headers):
    warnings.filterwarnings("ignore", "Column .* was taken as")
    table = export(history(), **dict(pair.split("=") for pair in headers.split()))
    assert events_of(read_log(table)) == true_events()


def test_columns_are_found_with_no_help_from_their_names():
    names = {
        "priority": "a",
        "id": "b",
        "from": "c",
        "to": "d",
        "first": "e",
        "time": "f",
        "today": "g",
    }
    with pytest.warns(PPMWarning, match="was taken as"):
        assert events_of(read_log(export(history(), **names))) == true_events()


@pytest.mark.parametrize(
    ("headers", "question"),
    [
        ({"id": "case", "to": "status", "who": "stage", "time": "when"}, '"status", "stage"'),
        ({"priority": "priority", "who": "city", "to": "activity", "time": "time"}, "case="),
        ({"id": "case", "today": "status", "time": "when"}, "activity="),
        ({"id": "case", "to": "activity", "first": "created"}, "timestamp="),
    ],
)
def test_a_question_in_place_of_a_guess(headers, question):
    with pytest.raises(PPMError, match=question):
        read_log(export(history(), **headers))


@pytest.mark.parametrize(
    "headers",
    [
        "id=Issue_key today=Status first=Created last=Updated solved=Resolved promised=Due_Date",
        "caller=Requester_id id=Id solved=Solved_at first=Created_at last=Assignee_updated_at",
        "id=Unique_Key first=Created_Date solved=Closed_Date promised=DueDate today=Status",
        "id=Nummer last=Bijgewerkt promised=Uiterlijk first=Gemeld solved=Opgelost",
        "id=Ticket first=Start_date solved=End_date today=State",
    ],
)
def test_a_row_for_each_case(headers):
    names, table = dict(pair.split("=") for pair in headers.split()), tickets()
    log = read_log(export(table, **names))
    expected = [
        (row["id"], names[name], row[name])
        for _, row in table.iterrows()
        for name in ("first", "solved")
        if pd.notna(row[name])
    ]
    assert events_of(log) == expected
    assert read_options(log)["timestamp"] == [names["first"], names["solved"]]
    assert names["solved"] not in log


def test_a_list_of_tasks_has_titles_and_not_steps():
    table = export(tickets(), id="Id", first="Start date", solved="Completed")
    log = read_log(table.assign(Task="Mend " + table["Id"]))
    assert set(log[ACTIVITY]) == {"Start date", "Completed"}


def test_milestones_on_one_day_keep_their_order_and_can_be_named():
    days = {"closed": ["2024-05-20", "2024-05-25"], "opened": ["2024-05-20", "2024-05-21"]}
    table = pd.DataFrame({"id": [1, 2], **days, "updated": "2024-06-01"})
    assert read_log(table)[ACTIVITY].tolist() == ["opened", "closed"] * 2
    named = read_log(table, timestamp=["opened", "updated"])
    assert named[ACTIVITY].tolist() == ["opened", "updated"] * 2
    with pytest.raises(PPMError, match="milestones"):
        read_log(table, activity="closed", timestamp=["opened", "updated"])


def test_other_fields_of_a_history_become_attributes():
    table = pd.DataFrame(
        {
            "documentkey": "a",
            "fieldname": ["state", "owner", "state", "owner", "state"],
            "oldvalue": [None, None, "New", "Ann", "Working"],
            "newvalue": ["New", "Ann", "Working", "Bo", "Closed"],
            "sys_created_on": pd.date_range("2024-05-01", periods=5),
        }
    )
    with pytest.warns(PPMWarning, match='other than "state" became attributes: 2'):
        log = read_log(table, case="documentkey")
    assert log[ACTIVITY].tolist() == ["New", "Working", "Closed"]
    assert log["owner"].fillna("").tolist() == ["", "Ann", "Bo"]
    no_status = table.replace({"state": "team"})
    assert read_log(no_status, case="documentkey")[ACTIVITY].tolist() == list(
        no_status["fieldname"]
    )


def xes(*attributes, header=""):
    event = (
        '<string key="concept:name" value="Done"/><date key="time:timestamp" value="2024-05-20"/>'
    )
    events = "".join(f"<event>{event}{one}</event>" for one in attributes)
    return f'<log>{header}<trace><string key="concept:name" value="a"/>{events}</trace></log>'


def test_a_status_with_a_sub_status(tmp_path):
    header = """<classifier name="Both" keys="concept:name 'sub status'"/>"""
    (path := tmp_path / "log.xes").write_text(
        xes('<string key="sub status" value="Fixed"/>', "", header=header)
    )
    assert read_log(path)[ACTIVITY].tolist() == ["Done", "Done"]
    for activity in ("Both", ["concept:name", "sub status"]):
        assert read_log(path, activity=activity)[ACTIVITY].tolist() == ["Done+Fixed", "Done"]
    with pytest.raises(PPMError, match="Both"):
        read_log(path, activity="Neither")


@pytest.mark.parametrize(
    ("kind", "key", "text", "value"),
    [
        ("string", "district", "1012", "1012"),
        ("string", "AMOUNT_REQ", "2000", 2000),
        ("float", "x", "1.25E7", 1.25e7),
        ("float", "x", "32.8", 32.8),
        ("float", "x", "1E5", 1e5),
        ("int", "part no", "12", 12),
        ("int", "org:resource", "12", "12"),
        ("boolean", "x", "1", True),
        ("date", "x", "2024-06-01T00:00:00Z", pd.Timestamp("2024-06-01", tz="UTC")),
    ],
)
def test_xes_types_are_as_declared(tmp_path, kind, key, text, value):
    (path := tmp_path / "log.xes").write_text(xes(f'<{kind} key="{key}" value="{text}"/>'))
    found = read_log(path)[key].tolist()[0]
    assert (found, type(found)) == (value, type(value))


def test_a_table_of_cases(tmp_path):
    events = export(history(), id="case", to="activity", time="time", who="team")
    cases = export(tickets(), priority="team", id="ref").assign(cost="1,5")
    cases.to_csv(path := tmp_path / "cases.csv", sep=";", index=False)
    log = read_log(events, cases=path)
    assert events_of(log) == true_events() and set(log["cost"]) == {1.5}
    assert log["case:team"].tolist() == [f"P{int(case[2:]) % 3}" for case in log[CASE]]
    with pytest.warns(PPMWarning, match='1 of the cases have no row.*"T-000"'):
        assert len(read_log(events, cases=cases[1:])) == len(log)
    with pytest.warns(PPMWarning, match="have no events"):
        read_log(events[events["case"] != "T-001"], cases=cases)
    with pytest.raises(PPMError, match='different rows for case "T-000"'):
        read_log(events, cases=pd.concat([cases, cases[:1].assign(team="P9")]))
    with pytest.raises(PPMError, match="holds the log's ids"):
        read_log(events, cases=cases.drop(columns="ref"))


@pytest.mark.parametrize("end", [None, "NULL", "9999-12-31 00:00"])
def test_a_running_step_stands_at_its_start(end):
    times = {"start": ["2024-05-20 09:00", "2024-05-21 09:00"], "end": ["2024-05-20 11:00", end]}
    log = read_log(pd.DataFrame({"case": "a", "activity": ["Strip", "Paint"], **times}))
    assert log[TIME].dt.hour.tolist() == [11, 9]
    assert log[LIFECYCLE].tolist() == ["complete", "start"]
    assert log[START].isna().tolist() == [False, True]
    pd.testing.assert_frame_equal(read_log(log), log)


@pytest.mark.parametrize(
    "columns",
    [
        {"Posting date": "20.05.2024", "User": "x", "Entered at": "15:04:00"},
        {"Klockslag": "15:04", "Datum": "2024-05-20"},
        {"Due date": "2024-06-01", "Date": "2024-05-20", "Hour": "3:04 pm", "Duration": "01:30"},
        {"UDATE": "20240520", "UTIME": "150400"},
        {"Date": "2024-05-20", "Time": "1504"},
        {"Date": "2024-05-20", "Uhrzeit": "15.04"},
        {"Date": "45432", "Time": "0.627777778"},
        {"Timestamp": "2024-05-20 15:04", "Due": "2024-06-01", "x": "a", "Talk": "01:30"},
        {"Date": "2024-05-20", "Processing time": "01:30", "Logged": "15:04"},
    ],
)
def test_a_time_of_day_under_any_name(columns):
    warnings.filterwarnings("ignore", "Column .* was taken as")
    log = read_log(pd.DataFrame({"case": ["a"], "activity": "Go"} | columns))
    assert log[TIME][0] == pd.Timestamp("2024-05-20 15:04Z")


def tied():
    table = history().assign(time=lambda table: table["time"].dt.floor("2D"))
    return table.rename(columns={"id": "case", "to": "activity"})


@pytest.mark.parametrize(
    "arrange",
    [
        lambda table: table.drop(columns="serial"),
        lambda table: table.drop(columns="serial")[::-1],
        lambda table: table.assign(serial=table.index[::-1])[::-1],
        lambda table: table.drop(columns="serial").sort_values(
            "time", ascending=False, kind="stable"
        ),
        lambda table: table.sample(frac=1, random_state=0),
        lambda table: table.assign(serial=0, SORTING=table["activity"].map(STEPS.index))[::-1],
    ],
)
def test_ties_end_at_the_last_step(arrange):
    log = read_log(arrange(tied()))
    assert log[ACTIVITY].tolist() == [step for _, step, _ in true_events()]


def test_cases_that_last_a_day_show_the_direction_between_them():
    rows = [(day, step, f"2024-05-2{day}") for day in range(3) for step in ("Open", "Close")]
    log = read_log(pd.DataFrame(rows[::-1], columns=["case", "activity", "date"]))
    assert log[ACTIVITY].tolist() == ["Open", "Close"] * 3


def test_a_reversed_log_is_put_back():
    log = read_log(tied())
    pd.testing.assert_frame_equal(as_log(log[::-1]).reset_index(drop=True), log)


def test_padding_and_spellings_of_an_accent_do_not_split_a_case():
    names = {"case": ["7 ", "\xa07", "7"], "activity": ["Créé", "Cre\u0301e\u0301 ", " Créé"]}
    log = read_log(pd.DataFrame(names).assign(time="2024-05-20"))
    assert (set(log[CASE]), set(log[ACTIVITY])) == ({"7"}, {"Créé"})
    assert set(as_log(log.assign(**{CASE: "7 "}))[CASE]) == {"7"}


def test_parquet_folders_and_int96_dates(tmp_path):
    table = export(history(), id="case", to="activity", priority="priority")
    table = table.assign(time=history()["time"], until=datetime.datetime(9999, 12, 31))
    options = {"partition_cols": ["priority"], "use_deprecated_int96_timestamps": True}
    pq.write_to_dataset(pa.Table.from_pandas(table), tmp_path, **options)
    (tmp_path / "_SUCCESS").touch()
    log = read_log(tmp_path)
    assert events_of(log) == true_events() and log["priority"].nunique() == 3
    assert set(log["until"].dt.year) == {9999}


def test_a_1904_workbook_with_a_hidden_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.epoch, book.active.sheet_state = CALENDAR_MAC_1904, "hidden"
    for sheet, case in ((book.active, "stale"), (book.create_sheet(), "shown")):
        sheet.append(["case", "activity", "time"])
        sheet.append([case, "Go", 43970.5])
    book.active = 1
    book.save(path := tmp_path / "log.xlsx")
    assert events_of(read_log(path)) == [("shown", "Go", pd.Timestamp("2024-05-20 12:00"))]


@pytest.mark.parametrize(
    "content",
    [
        bz2.compress(b"case,activity,time\na,Done,2024-05-20\n", 1),
        b"-" * 30
        + b"\n|case|activity|time      |\n|"
        + b"-" * 24
        + b"|\n|a   |Done    |2024-05-20|\n",
        ('\n<?xml version = "1.0" encoding = "ISO-8859-1" ?><!-- é -->' + xes("")).encode(
            "latin-1"
        ),
        ('<?xml version="1.0" encoding="Shift_JIS"?><!-- 表 -->' + xes("")).encode("sjis"),
        ("<!DOCTYPE log [<!ENTITY d 'Done'>]>" + xes("").replace("Done", "&d;")).encode(),
    ],
)
def test_legal_files_are_read_whatever_their_name(tmp_path, content):
    (path := tmp_path / "log.gz").write_bytes(content)
    assert events_of(read_log(path)) == [("a", "Done", pd.Timestamp("2024-05-20"))]


@pytest.mark.parametrize(
    "text",
    [
        '<log><global scope="log"/><events><event/></events><objects/></log>',
        "<log><object-types/><event-types/></log>",
        '{"ocel:global-log": {}}',
        '{"objectTypes": []}',
    ],
)
def test_object_centric_logs_are_named(tmp_path, text):
    (path := tmp_path / "log").write_text(text)
    with pytest.raises(PPMError, match=r"OCEL.*pm4py"):
        read_log(path)


def test_tomorrows_export_is_read_as_todays_was():
    today = export(history(), id="Job", to="Stage", who="Phase")
    today["When"] = history()["time"].dt.strftime("%d/%m/%Y %H:%M")
    log = read_log(today, case="Job", activity="Stage", timestamp="When", timezone="+02:00")
    remembered = json.loads(json.dumps(read_options(read_log(log))))
    pd.testing.assert_frame_equal(as_log(today[:1], remembered), log[:1])
    renamed = today.set_axis(["case", "activity", "Phase", "time"], axis=1)
    pd.testing.assert_frame_equal(as_log(renamed[:1], remembered), log[:1])


def test_tomorrows_list_may_have_no_finished_case():
    table = export(tickets(), id="id", first="opened", solved="solved")
    waiting = table[table["solved"].isna()]
    assert len(as_log(waiting, read_options(read_log(table)))) == len(waiting)


@pytest.mark.parametrize("dtype", ["int32", "Int64", "float64", "category", "object", "str"])
@pytest.mark.parametrize("name", ["Ticket ID", CASE])
def test_ids_come_back_in_the_callers_type(dtype, name):
    ids = pd.Series([10, 7, 10]).astype(dtype)
    source = pd.DataFrame({name: ids, "activity": list("aab"), "time": "2024-05-20"})
    result = pd.DataFrame({name: callers_ids(["7", "10"], source, as_log(source))})
    assert result[name].dtype == ids.dtype
    assert result.merge(source)["activity"].tolist() == ["a", "a", "b"]


@pytest.mark.parametrize(
    ("name", "cases", "events", "activity", "timestamp"),
    [
        ("servicenow.csv.gz", 20_769, 119_998, "incident_state", "sys_updated_at"),
        ("avro_transitions.csv.gz", 2_166, 6_260, "to_status", "when"),
        ("avro_issues.csv.gz", 2_166, 2 * 2_166 - 651, None, ["created", "resolutiondate"]),
        ("bpic2013_incidents.xes.gz", 7_554, 65_533, ACTIVITY, TIME),
    ],
)
def test_real_ticket_exports(shared_logs, name, cases, events, activity, timestamp):
    log = read_log(shared_logs / name)
    assert (log[CASE].nunique(), len(log)) == (cases, events)
    assert (read_options(log).get("activity"), read_options(log)["timestamp"]) == (
        activity,
        timestamp,
    )
