"""Which cases are open in trackers' exports, told and untold."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from trackers import DAYS, FIRST_DAY, events_of, tracker, truly_open

import ppm_nb as ppm
from ppm_nb.logs.finished import case_status
from ppm_nb.logs.names import status_meaning
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, TIME

pytestmark = pytest.mark.filterwarnings("ignore::ppm_nb.PPMWarning")
HERE = Path(__file__).parent
JIRA = ["To Do", "In Progress", "Code Review"], ["Done", "Won't Do"]
DESK = ["Open", "Work", "Check"], ["Close", "Cancel"]
CODES = ["S1", "S2", "S3"], ["S8", "S9"]
VOCABULARIES = [
    JIRA,
    (["Neu", "In Bearbeitung", "Wartet auf Kunde"], ["Erledigt", "Storniert"]),
    (["Backlog", "In Progress", "In Review"], ["Live", "Binned"]),
    (["Intake", "Design", "Build"], ["Closed", "Binned"]),
]


def called_open(source, **options):
    status = case_status(source, **options)
    last = status.log.drop_duplicates(CASE, keep="last")
    assert np.array_equal(~last[ENDS], status.is_open)
    return set(last[CASE][status.is_open])


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("CLOSED_COMPLETE", "closed"),
        ("ticketResolved", "closed"),
        ("Gelöst", "closed"),
        ("Closed - awaiting nothing", "closed"),
        ("Won\u2019t Fix", "dropped"),
        ("Ready to close", "working"),
        ("Not resolved", "working"),
        ("Re-opened", "reopened"),
        ("Send fine", "unknown"),
        ("Enclosed form", "unknown"),
    ],
)
def test_names(name, meaning):
    assert status_meaning(name) == meaning


@pytest.mark.parametrize("names", VOCABULARIES, ids=lambda names: names[0][0])
@pytest.mark.parametrize("options", [{}, {"stall": 0.12}, {"follow_up": "Survey sent"}], ids=str)
def test_a_tracker_needs_no_options(names, options):
    table = tracker(*names, **options)
    assert called_open(events_of(table)) == truly_open(table) != set()


@pytest.mark.parametrize("names", [JIRA, CODES])
def test_an_export_of_closed_cases_has_none_open(names):
    table = tracker(*names, cases=1500)
    selected = table[table["closed"] > FIRST_DAY + pd.Timedelta(days=DAYS - 60)]
    assert called_open(events_of(selected)) == set()


def test_resolved_is_an_end_only_where_cases_stay_there():
    table = tracker(["Open", "In Progress", "Resolved"], ["Closed"], cases=600)
    assert called_open(events_of(table)) == truly_open(table)
    never_closed = (table["activity"] == "Closed") & (table["case"].str[-1] < "3")
    last = table[~never_closed].groupby("case")["activity"].last()
    at_work = set(last.index[last.isin(["Open", "In Progress"])])
    assert called_open(events_of(table[~never_closed])) == at_work


def test_a_kind_that_always_stops_early_is_no_backlog():
    log = ppm.simulate_log()
    log = log[(log["product"] != "Printer") | ~log[ACTIVITY].isin(["Resolve", "Close"])]
    last = log.groupby(CASE).last().loc[sorted(called_open(log))]
    assert len(last) > 50 and (log[TIME].max() - last[TIME]).max().days < 40


def test_split_evidence_asks_with_the_count_of_each_choice():
    table = tracker(*CODES, stall=0.12)
    backlog = rf"a backlog, {len(truly_open(table))} cases are open"
    with pytest.raises(ppm.PPMError, match=rf"{backlog}.*\[\"S8\", \"S9\"\].*stopped, \d+ are"):
        case_status(events_of(table))


COLUMNS = {
    "Status": lambda table: np.where(table["finished"], "Closed", "Open"),
    "resolved_at": lambda table: table["closed"],
    "Closed on": lambda table: table["closed"].dt.strftime("%Y-%m-%d"),
    "is_closed": lambda table: table["finished"],
    "active": lambda table: (~table["over"]).astype(int),
    "Resolution": lambda table: np.where(table["finished"], "Fixed", "Unresolved"),
    "sub_status": lambda table: np.where(table["over"], "Closed", "Open"),
}


@pytest.mark.parametrize("column", COLUMNS)
def test_a_column_decides_where_the_activities_cannot(column):
    table = tracker(*CODES, stall=0.12)
    mail = np.random.default_rng(0).choice(["Mail in", "Mail out", "Note"], len(table))
    export = events_of(table).assign(**{column: COLUMNS[column](table)})
    assert called_open(export) == truly_open(table)
    export["activity"] = mail
    assert called_open(export) == truly_open(table)
    date = FIRST_DAY + pd.Timedelta(days=500)
    earlier = called_open(export, as_of=date)
    then = table[table["timestamp"] <= date].groupby("case")["over"].last()
    assert earlier >= set(then.index[~then])
    assert not earlier & set(table["case"][table["closed"] < date - pd.Timedelta(days=1)])
    with pytest.raises(ppm.PPMError, match=f'column "{column}", which this export lacks'):
        case_status(export.drop(columns=column), rule=case_status(export).rule)


def test_a_status_column_outranks_an_activity_at_which_most_cases_end():
    table = tracker(CODES[0], ["Payment"], cases=1000)
    owes_more = table["case"].isin(table["case"][table["finished"]].unique()[:10])
    is_open = ~table["finished"] | owes_more
    export = events_of(table).assign(status=np.where(is_open, "Open", "Closed"))
    assert called_open(export) == set(table["case"][is_open])


def test_columns_that_the_events_contradict_are_not_believed():
    log = ppm.simulate_log()
    finished = log[CASE].isin(log[CASE][log[ACTIVITY] == "Close"])
    cut = log.assign(status=np.where(finished, "Closed", "Open"))[log[TIME] < "2024-08-01"]
    assert called_open(cut) == called_open(cut, end_activities=["Close"])
    ended = log.assign(closed_on=log.groupby(CASE)[TIME].transform("max"))
    assert called_open(ended) == set(log[CASE][~finished])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("other_end", ["Cancel", "Zed"])
@pytest.mark.parametrize("follow_up", [None, "X9"])
def test_a_left_out_end_is_found_and_a_later_step_reopens_nothing(seed, other_end, follow_up):
    table = tracker(DESK[0], ["Close", other_end], stall=0.05, follow_up=follow_up, seed=seed)
    with pytest.warns(ppm.PPMWarning, match=f"also end with '{other_end}'"):
        assert called_open(events_of(table), end_activities=["Close"]) == truly_open(table)


@pytest.mark.parametrize(("name", "days_ago"), [("CLOSE", 300), ("Zed", 300), ("Zed", 20)])
def test_an_end_that_is_renamed_part_way(name, days_ago):
    table = tracker(DESK[0], ["Close"])
    is_late = table["timestamp"] > FIRST_DAY + pd.Timedelta(days=DAYS - days_ago)
    table.loc[is_late & (table["activity"] == "Close"), "activity"] = name
    assert called_open(events_of(table), end_activities=["Close"]) == truly_open(table)


def test_a_parking_status_is_not_taken_for_an_end():
    table = tracker(DESK[0], ["Close", "On hold"])
    last = table.groupby("case")["activity"].last()
    assert called_open(events_of(table), end_activities="Close") == set(last.index[last != "Close"])


def test_the_end_is_the_first_marked_event_and_going_back_to_work_reopens():
    table = tracker(*DESK, follow_up="Survey sent")
    marked = ppm.mark_finished(events_of(table), end_activities=["Close", "Cancel"])
    assert marked[ENDS].tolist() == table["over"].tolist()


def test_the_order_of_precedence():
    log = ppm.simulate_log(200)
    closed = case_status(log, ["Close"])
    marked = ppm.mark_finished(log, open_cases=["R001"])
    assert called_open(marked) == {"R001"}
    assert called_open(marked, rule=case_status(log).rule) == {"R001"}
    assert called_open(marked, rule=closed.rule) == called_open(closed.log)
    assert called_open(marked, end_activities=["Close"]) == called_open(closed.log)
    assert called_open(marked, end_activities=["Close"], open_cases=["R002"]) == {"R002"}


@pytest.mark.parametrize(("name", "count"), [("stale-backlog", 120), ("closed-only", 0)])
def test_small_exports(name, count):
    assert len(called_open(HERE / "forecasts" / f"{name}.csv")) == count


def test_age_runs_from_the_first_steps_start():
    log = ppm.read_log(HERE / "forecasts" / "first-start.csv")
    table = ppm.Forecaster(["Hand over"]).fit(log).forecast(log).set_index("case")
    ages = (log[TIME].max() - log.groupby(CASE)["start_timestamp"].first()) / pd.Timedelta(days=1)
    assert len(table) == 4 and np.allclose(table["elapsed_days"], ages[table.index])


@pytest.mark.parametrize(
    ("file", "ends", "counts"),
    [
        ("bpic2013_incidents.xes.gz", None, (8, 98)),
        ("avro_transitions.csv.gz", None, (651,)),
        ("avro_issues.csv.gz", None, (651,)),
        ("servicenow.csv.gz", None, (0, 1)),
        ("helpdesk.csv", ["Resolve ticket"], range(11, 16)),
    ],
)
def test_real_exports(shared_logs, file, ends, counts):
    log = ppm.read_log(shared_logs / file)
    assert len(called_open(log, end_activities=ends)) in counts
    assert len(called_open(log[[CASE, ACTIVITY, TIME]], end_activities=ends)) in counts


@pytest.mark.parametrize("model", ["named", "marked", "listed", "named_and_listed", "inferred"])
def test_rules_of_format_1_give_the_answers_they_gave(model):
    folder = HERE / "format1_endings"
    log = ppm.read_log(folder / "events.csv")
    exports = {"plain": log, "marked": ppm.mark_finished(log, open_cases=log[CASE].unique()[-15:])}
    answers = pd.read_csv(folder / "answers.csv")
    forecaster = ppm.load(folder / f"{model}.ppm")
    for name, export in exports.items():
        then = answers[(answers["model"] == model) & (answers["export"] == name)]
        now = forecaster.forecast(export)
        assert now["case"].tolist() == then["case"].tolist()
        assert np.allclose(now["p_open"], then["p_open"])
