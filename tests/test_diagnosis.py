"""Clocks, rules, bottlenecks, findings, selected exports and what-ifs, against planted truths."""

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.process.causes import PARTS
from ppm_nb.reading.table import ACTIVITY, CASE, LIFECYCLE, START, TIME

OFFICE = ppm.Calendar("Mon-Fri 09:00-17:00")
MONDAY = 19_723  # 1 January 2024, in days since 1970
CLOCK = OFFICE.clock(pd.DataFrame({TIME: [pd.Timestamp("2024-01-01 09:00", tz="UTC")]}))
N = 1500


def as_times(days):
    return pd.to_datetime(np.round(np.asarray(days) * 86_400).astype("int64"), unit="s", utc=True)


def make_log(moments, **attributes):
    """A case for each position in the arrays of moments, which are keyed by activity."""
    tables = [
        pd.DataFrame(
            {CASE: np.arange(len(days)), ACTIVITY: name, TIME: as_times(days), **attributes}
        )
        for name, days in moments.items()
    ]
    return ppm.read_log(pd.concat(tables, ignore_index=True))


def arrivals(rng, count=N):
    """A year's arrivals in office hours."""
    return CLOCK.moment(np.sort(rng.uniform(0, 260 / 3, count)))


def work(start, hours):
    return CLOCK.after(start, np.asarray(hours) / 24)


def first_come_first_served(start, hours):
    free, ends = 0.0, []
    for ready, spell in zip(CLOCK.worked(start), hours / 24, strict=True):
        ends.append(free := max(free, ready) + spell)
    return CLOCK.moment(np.array(ends))


def next_run(start, period, phase):
    return np.ceil((start - phase) / period) * period + phase


def month_ends(start):
    runs = (pd.date_range("2024-01-01", periods=20, freq="MS") - pd.Timestamp(0)).days + 24.25
    return runs.to_numpy()[np.searchsorted(runs, start)]


def step(end_of, seed=0):
    rng = np.random.default_rng(seed)
    start = arrivals(rng)
    return make_log({"A": start, "B": end_of(start, rng)})


RULES = {
    "take 5 days, almost exactly": lambda t, rng: t + 5,
    "take 7 days, almost exactly": lambda t, rng: t + 7 + rng.uniform(0, 1 / 24, N),
    "take 4 hours, almost exactly": lambda t, rng: t + 1 / 6,
    "take 3 working days, almost exactly": lambda t, rng: work(t, 24),
    "wait 30 days, then about": lambda t, rng: work(t + 30, rng.exponential(3, N)),
    "are released on Thursdays at 14:00": lambda t, rng: next_run(t, 7, 14 / 24),
    "are released monthly, on day 25 at 06:00": lambda t, rng: month_ends(t),
    "days, then are released every": lambda t, rng: next_run(t + 5, 1, 2 / 24),
}
NO_RULES = {
    "work": lambda t, rng: work(t, rng.gamma(4, 0.5, N)),
    "steady work": lambda t, rng: work(t, rng.lognormal(np.log(6), 0.3, N)),
    "hold": lambda t, rng: work(t, rng.lognormal(np.log(20), 0.6, N)),
    "hold at any hour": lambda t, rng: t + rng.gamma(3, 1.5, N),
    "queue": lambda t, rng: first_come_first_served(t, rng.exponential(1.3, N)),
    "standing backlog": lambda t, rng: first_come_first_served(
        t, rng.exponential(1.39, N) + 150 * (np.arange(N) == 0)
    ),
}


@pytest.mark.parametrize("words", RULES)
def test_a_rule_is_named_and_takes_the_blame(words):
    process = ppm.fit_process(step(RULES[words]), ["B"], only=[], calendar=OFFICE)
    assert process.summary()["fixed_share"][0] >= 0.9
    assert words in process.mixture("A", "B").describe().splitlines()[0]


@pytest.mark.parametrize("calendar", [None, "24/7"])
@pytest.mark.parametrize("kind", NO_RULES)
def test_nights_and_queues_are_no_rules(kind, calendar):
    for seed in range(3):
        row = ppm.bottlenecks(step(NO_RULES[kind], seed), None, ["B"], calendar).iloc[0]
        assert row["rule_days"] <= 0.2 * row["mean_days"]


def test_the_morning_rush_is_no_run():
    rng = np.random.default_rng(0)
    start = MONDAY + rng.uniform(0, 300, N)
    log = make_log({"A": start, "B": work(start, rng.exponential(0.2, N))})
    row = ppm.bottlenecks(log, end_activities=["B"], calendar=OFFICE).iloc[0]
    assert row["rule"] == "" and row["closed_days"] > 0.95 * row["mean_days"]


def test_a_weekly_run_in_a_log_of_dates():
    log = step(RULES["are released on Thursdays at 14:00"])
    row = ppm.bottlenecks(log.assign(**{TIME: log[TIME].dt.floor("D")}), None, ["B"]).iloc[0]
    assert row["rule"] == "100% are released on Thursdays"


@pytest.mark.parametrize(("kind", "clock"), [("hold", "working"), ("hold at any hour", "elapsed")])
def test_the_likelihood_chooses_the_clock(kind, clock):
    log = step(NO_RULES[kind])
    process = ppm.fit_process(log, ["B"], jobs=1, calendar=OFFICE)
    row, mixture = process.summary().iloc[0], process.mixture("A", "B")
    own = ppm.transition_times(log, "A", "B", calendar=mixture.calendar)
    assert row["clock"] == clock and f"In {clock} time" in process.describe()
    assert len(mixture.weights) <= 2 and mixture.mean() == pytest.approx(own.mean(), rel=0.03)
    assert row["mean_days"] == pytest.approx(ppm.transition_times(log, "A", "B").mean())
    assert row["closed_share"] == pytest.approx(0.76 * (clock == "working"), abs=0.02)


def test_all_hours_give_elapsed_mixtures():
    process = ppm.fit_process(step(NO_RULES["hold"]), ["B"], only=[], calendar="24/7")
    assert process.mixture("A", "B").unit == "days"


@pytest.fixture(scope="module")
def desk():
    return ppm.simulate_desk()


@pytest.fixture(scope="module")
def process(desk):
    return ppm.fit_process(desk, ["Closed"], only=[])


def test_the_desk_has_one_rule(desk, process):
    table = ppm.bottlenecks(desk, end_activities=["Closed"])
    assert set(table["activity"]) == set(desk[ACTIVITY]) - {"Closed"}
    assert table["activity"][table["rule_days"] > 0].tolist() == ["Resolved"]
    np.testing.assert_allclose(table[PARTS].sum(axis=1), table["mean_days"])
    assert table["share"].sum() == pytest.approx(1) and table["work_days"].sum() == 0
    assert table["open"].sum() == (desk.groupby(CASE)[ACTIVITY].last() != "Closed").sum()
    assert "41% rules" in repr(table) and "41% rules" in process.describe()


@pytest.mark.parametrize("lifecycle", [False, True])
def test_work_is_told_from_waiting(lifecycle):
    rng = np.random.default_rng(0)
    start = MONDAY + rng.uniform(0, 300, N)
    begins = start + 0.1 + rng.exponential(4.7, N)
    log = make_log({"A": start + 0.1, "B": begins + 0.2})
    log[START] = log[TIME] - pd.to_timedelta(np.where(log[ACTIVITY] == "A", 0.1, 0.2), "D")
    if lifecycle:
        starts = log.assign(**{TIME: log[START], LIFECYCLE: "start"})
        log = pd.concat([starts, log.assign(**{LIFECYCLE: "complete"})]).drop(columns=START)
    table = ppm.bottlenecks(log, end_activities=["B"]).set_index("activity")
    assert table["work_days"].to_dict() == pytest.approx({"A": 0.1, "B": 0.2}, abs=1e-4)
    assert table.loc["A", "waiting_days"] == pytest.approx((begins - start - 0.1).mean(), abs=1e-4)
    process = ppm.fit_process(log, ["B"], only=[])
    assert process.lead_days == pytest.approx(0.1, abs=1e-4)
    assert "94% waiting and 6% work" in process.describe()


def test_open_waits_count_in_each_group():
    rng = np.random.default_rng(0)
    start, team = MONDAY + rng.uniform(0, 60, 8000), rng.choice(["Quick", "Slow"], 8000)
    end = start + rng.gamma(2, np.where(team == "Slow", 6, 2))
    log = make_log({"A": start, "B": end}, Team=team)
    table = ppm.bottlenecks(log, "Team", ["B"], as_of="2024-03-01").set_index("Team")
    assert table["mean_days"].to_dict() == pytest.approx({"Quick": 4, "Slow": 12}, rel=0.04)


def teams_log(seed, october=1.0, network=1.0):
    rng = np.random.default_rng(seed)
    start, team = arrivals(rng, 3000), rng.choice(["Apps", "Desk", "Network"], 3000)
    weekly = rng.lognormal(-0.02, 0.2, 60)[((start - MONDAY) // 7).astype(int)]
    factor = np.where((team == "Apps") & (as_times(start).month == 10), october, 1)
    factor = factor * np.where(team == "Network", network, 1)
    taken = work(start, rng.exponential(8 * weekly * factor))
    noise = rng.choice(list("abcdef"), 3000)
    return make_log({"Queued": start, "Taken": taken, "Closed": taken + 3}, Team=team, Noise=noise)


def findings(log, by=None):
    return ppm.bottlenecks(log, by, ["Closed"]).attrs["findings"]


@pytest.mark.parametrize("by", [None, "Team", "month"])
def test_a_planted_change_is_pointed_out(by):
    [found] = findings(teams_log(0, october=4), by)
    assert found.startswith("Where Team is Apps, 'Queued' rose") and "in October 2024." in found


def test_a_planted_difference_is_pointed_out():
    [found] = findings(teams_log(0, network=2))
    assert found.startswith("'Queued' takes") and "Team is Network" in found


def test_a_log_with_nothing_to_find_is_quiet_and_its_intervals_hold():
    held = []
    for seed in range(5):
        log = teams_log(seed)
        table = ppm.bottlenecks(log, "Team", ["Closed"], level=0.8)
        queued = table[table["activity"] == "Queued"]
        held += list((queued["mean_low"] < 1.4) & (queued["mean_high"] > 1.4))
        assert findings(log) == table.attrs["findings"] == []
        assert (queued["mean_high"] < 1.5 * queued["mean_low"]).all()
    assert np.mean(held) >= 0.6


def test_groups_by_period_and_by_a_value_that_comes_later(desk):
    desk = desk.assign(Team=desk["Team"].where(desk[ACTIVITY] != "New"))
    table = ppm.bottlenecks(desk, ["Team", "quarter"], ["Closed"])
    assert set(table["quarter"]) == {"2024-Q1", "2024-Q2", "2024-Q3", "2024-Q4"}
    assert table.query("activity == 'New' and Team != '(missing)'")["count"].sum() > 3990
    weeks = pd.to_datetime(ppm.bottlenecks(desk, "week", ["Closed"])["week"])
    assert (weeks.dt.day_of_week == 0).all()
    labels = ppm.plot_bottlenecks(table).get_yticklabels()
    assert labels[0].get_text() == ", ".join(table.iloc[0, :3])


@pytest.mark.parametrize(
    ("options", "words"),
    [({"by": "team"}, "Did you mean 'Team'"), ({"by": "Id"}, "limit"), ({"level": 90}, "level")],
)
def test_bad_questions_are_explained(desk, options, words):
    with pytest.raises(ppm.PPMError, match=words):
        ppm.bottlenecks(desk.assign(Id=desk[CASE]), end_activities=["Closed"], **options)


@pytest.mark.parametrize(
    "export", ["whole", "events since", "closed only", "open since", "closed in a period"]
)
def test_a_selected_export_gives_the_true_case_time(export):
    rng = np.random.default_rng(0)
    moments = MONDAY + np.cumsum([rng.uniform(0, 600, 9000), *rng.gamma(2, 10, (3, 9000))], axis=0)
    log = make_log(dict(zip("ABCD", moments, strict=True)))
    day = (log[TIME] - as_times([MONDAY])[0]).dt.days
    start, end = (day.groupby(log[CASE]).transform(which) for which in ("min", "max"))
    kept = {
        "whole": day < 600,
        "events since": day.between(420, 599),
        "closed only": (start >= 420) & (end < 600),
        "open since": (end >= 540) & (day < 600),
        "closed in a period": end.between(480, 599),
    }[export]
    process = ppm.fit_process(log[kept], ["D"], only=[])
    assert process.summary()["days_per_case"].sum() == pytest.approx(60, rel=0.04)
    assert (len(process.assumptions) > 2) == (export not in ("whole", "closed in a period"))


def outcome(deadline, **change):
    times = ppm.simulate_desk(complete=True, **change).groupby(CASE)[TIME]
    days = (times.max() - times.min()) / pd.Timedelta(days=1)
    return np.array([days.mean(), (days <= deadline).mean()])


@pytest.mark.parametrize(
    ("pair", "asked", "planted"),
    [
        (("Resolved", "Closed"), {"delay": 1}, {"close_after": 1}),
        (("Approval", "Assigned"), {"scale": 2}, {"approval_days": 4}),
        (("On hold", "Reply received"), {"scale": 0.5}, {"hold_days": 1.5}),
    ],
)
def test_what_if_matches_the_desk_run_again(process, pair, asked, planted):
    change = process.what_if(*pair, **asked, deadline="7d").table.loc["change"]
    days, on_time = outcome(7, **planted) - outcome(7)
    assert change["mean_days"] == pytest.approx(days, rel=0.1)
    assert change["on_time"] == pytest.approx(on_time, abs=0.03)


def test_a_shorter_time_out_cuts_off_the_slow_replies():
    replies = np.random.default_rng(1).exponential(8, N)
    process = ppm.fit_process(step(lambda t, rng: t + np.minimum(replies, 10)), ["B"], only=[])
    after = process.what_if("A", "B", delay=4).table.loc["what if", "mean_days"]
    assert after == pytest.approx(np.minimum(replies, 4).mean(), rel=0.02)


def test_a_batch_run_absorbs_a_small_gain():
    rng = np.random.default_rng(0)
    start = next_run(arrivals(rng), 7, 4.4)  # Mondays
    checked = start + rng.uniform(0, 2, N)
    log = make_log({"A": start, "B": checked, "C": next_run(checked, 7, 14 / 24)})
    process = ppm.fit_process(log, ["C"], only=[], calendar="24/7")
    assert process.what_if("A", "B", scale=0.5).table.loc["change", "mean_days"] > -0.1
    assert process.what_if("B", "C", delay=0).table.loc["what if", "mean_days"] < 1.1


def test_what_if_deadlines_count_working_time_and_pauses(process):
    def on_time(deadline):
        return process.what_if("New", "Assigned", scale=1, deadline=deadline).table["on_time"]

    assert on_time("5d")["now"] < on_time("5bd")["now"] - 0.1
    paused = on_time(ppm.SLA("2d", pause=["Resolved", "On hold", "Approval"]))
    assert paused["now"] > 0.5 and paused["change"] == 0 and on_time("2d")["now"] == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "either"),
        ({"delay": 1, "scale": 1}, "either"),
        ({"scale": -1}, "0 or more"),
        ({"scale": 1, "was": 2}, "leave it out"),
        ({"delay": 1, "was": 2}, "scale="),
        ({"scale": 1, "deadline": ppm.SLA({"P1": "1d"}, by="Priority")}, "one duration"),
        ({"scale": 1, "deadline": "8bh"}, "which hours"),
    ],
)
def test_bad_what_ifs_are_explained(process, options, words):
    with pytest.raises(ppm.PPMError, match=words):
        process.what_if("Assigned", "In progress", **options)


def test_a_queue_has_no_delay_to_remove(process):
    with pytest.warns(ppm.PPMWarning, match="no rule.*scale="):
        answer = process.what_if("Assigned", "In progress", delay=0)
    assert (answer.table.loc["change"] == 0).all()


def test_a_saved_model_keeps_its_clocks_and_rules(desk, process, tmp_path):
    ppm.save(process, tmp_path / "process.ppm")
    loaded = ppm.load(tmp_path / "process.ppm")
    assert loaded.describe() == process.describe()
    assert loaded.next_steps(desk).equals(process.next_steps(desk))
    first, second = (one.what_if("New", "Assigned", scale=0).table for one in (loaded, process))
    assert first.equals(second)


def test_a_weekend_does_not_make_a_wait_look_long(process):
    friday = make_log({"New": [MONDAY + 4 + 15.9 / 24]})
    friday[TIME] = friday[TIME].dt.tz_convert("Europe/Amsterdam")
    assert (process.next_steps(friday, "2024-01-08 09:00")["p_this_long"] > 0.8).all()


@pytest.mark.parametrize(
    ("name", "pair", "words"),
    [
        ("helpdesk", ("Resolve ticket", "Closed"), "take 15 days, almost exactly"),
        ("servicenow", ("Resolved", "Closed"), "take 5 days, almost exactly"),
    ],
)
def test_known_rules_of_real_logs_come_first(shared_logs, name, pair, words):
    log = ppm.load_dataset(name) if name == "helpdesk" else shared_logs / "servicenow.csv.gz"
    process = ppm.fit_process(log, ["Closed"], only=[])
    assert words in process.describe().split("Rules\n")[1].splitlines()[0]
    assert words in process.mixture(*pair).describe().splitlines()[0]
