"""Durations from a log, and the process model."""

import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.logs.simulate import TRUE_WAITS
from ppm_nb.process.routing import share_out
from ppm_nb.reading.table import ACTIVITY, CASE, LIFECYCLE, START, TIME

FORMAT1 = Path(__file__).parent / "format1"
LONG = [("Resolve", "Close"), ("Order part", "Repair")]


def make_log(**cases):
    """Each case is text such as "A:0 B:2", of activities and days."""
    events = [(case, *event.split(":")) for case, text in cases.items() for event in text.split()]
    log = pd.DataFrame(events, columns=[CASE, ACTIVITY, TIME])
    return log.assign(
        **{
            TIME: pd.Timestamp("2024-01-01", tz="UTC")
            + pd.to_timedelta(log[TIME].astype(float), "D")
        }
    )


@pytest.fixture(scope="module")
def log():
    return ppm.simulate_log()


@pytest.fixture(scope="module")
def process(log):
    return ppm.fit_process(log, ["Close"], only=LONG, jobs=2)


def test_transitions_stay_within_a_case():
    log = make_log(a="A:0 C:1 A:2 B:5 A:6", b="B:7 A:8 A:10")
    assert ppm.transition_times(log, "A", "B").to_dict() == {"a": 3}
    assert ppm.transition_times(log, "A", "B", eventually=True).tolist() == [5, 3]
    assert ppm.transition_times(log, "A", "A", eventually=True).tolist() == [2, 4, 2]
    with pytest.raises(ppm.PPMError, match="eventually=True"):
        ppm.transition_times(log, "C", "B")
    with pytest.raises(ppm.PPMError, match="no activity 'D'"):
        ppm.transition_times(log, "A", "D")


def test_calendar_days_cross_a_clock_change():
    dates = pd.to_datetime(["2024-03-01", "2024-04-30", "2024-10-01", "2024-11-30"]).tz_localize(
        "Europe/Rome"
    )
    log = pd.DataFrame({CASE: list("aabb"), ACTIVITY: list("ABAB"), TIME: dates})
    assert ppm.transition_times(log, "A", "B").tolist() == [60, 60]


def test_lifecycle_events():
    log = make_log(a="A:0 A:1 A:2 A:4 B:5 B:7", b="A:0 A:1 A:3 A:3.5", c="A:9")
    stages = "start start complete complete start complete start ate_abort start complete complete"
    log[LIFECYCLE] = stages.upper().split()
    assert ppm.activity_times(log, "A").tolist() == [2, 3, 0.5]
    assert ppm.transition_times(log, "A", "B").tolist() == [3]
    with pytest.warns(ppm.PPMWarning, match="stall"):
        assert ppm.fit_process(log, ["B"]).mixture("A", "B").mean() > 2.9


def test_activity_times_need_a_start():
    log = make_log(a="A:1 A:2 A:3")
    with pytest.raises(ppm.PPMError, match="start="):
        ppm.activity_times(log, "A")
    log[START] = log[TIME] - pd.to_timedelta([6, None, 0], "h")
    assert ppm.activity_times(log, "A").tolist() == [0.25, 0]


def test_starts_that_repeat_the_time_are_no_starts():
    log = make_log(a="A:0 A:2").assign(**{LIFECYCLE: ["start", "complete"]})
    assert ppm.activity_times(log.assign(**{START: log[TIME]}), "A").tolist() == [2]
    with pytest.raises(ppm.PPMError, match="no start"):
        ppm.activity_times(log.assign(**{START: log[TIME]}).drop(columns=LIFECYCLE), "A")


def test_instances_pair_and_a_withdrawal_completes_nothing():
    log = make_log(a="A:0 A:1 A:2 A:7 B:8 C:10")
    log[LIFECYCLE] = ["start", "start", "complete", "complete", "withdraw", "complete"]
    log["concept:instance"] = ["first", "second", "second", "first", None, None]
    assert ppm.activity_times(log, "A").tolist() == [1, 7]
    assert ppm.transition_times(log, "A", "C").tolist() == [3]


def test_a_calendar_gives_working_days():
    log = make_log(a="A:4.625 B:7.5")  # From Friday 15:00 to Monday 12:00
    days = ppm.transition_times(log, "A", "B", calendar="Mon-Fri 09:00-17:00")
    assert days.tolist() == pytest.approx([5 / 8])


def test_activity_times_of_the_awkward_inputs(shared_inputs):
    expected = json.loads((shared_inputs / "expected.json").read_text())
    for name in ("start-and-end.csv", "lifecycle.csv"):
        for activity, hours in expected[name]["activity_hours"].items():
            assert (
                24 * ppm.activity_times(shared_inputs / name, activity)
            ).tolist() == pytest.approx(hours)


def test_open_waits_are_shared_as_aalen_and_johansen_do():
    waits = pd.DataFrame({"days": [1, 2, 2, 3, 4, 5.0], "target": ["B", "C", None, "B", "C", None]})
    samples = share_out(waits.assign(open=waits["target"].isna(), weight=1.0))
    # The first two take 1/6 each; the three that outlast day 2 share the rest, and one stalls.
    assert [samples[name].weights.sum() / 6 for name in "BC"] == pytest.approx([1 / 6 + 2 / 9] * 2)


def test_a_live_log_does_not_look_faster_than_it_is():
    log = ppm.simulate_log(30_000)
    process = ppm.fit_process(log, ["Close"], as_of="2024-03-01", only=LONG, jobs=1)
    for pair in LONG:
        truth = sum(mode.weight * mode.mean for mode in TRUE_WAITS[pair])
        assert ppm.transition_times(log[log[TIME] <= "2024-03-01"], *pair).mean() < 0.9 * truth
        assert process.mixture(*pair).mean() == pytest.approx(truth, rel=0.05)
        assert process.summary().set_index(["source", "target"])["mean_days"][
            pair
        ] == pytest.approx(truth, rel=0.05)


def test_shares_add_up_to_the_mean_duration_of_finished_cases():
    log = make_log(a="A:0 B:1 A:3 B:4 C:10", b="A:0 C:0", c="B:0 C:2 D:50")
    summary = ppm.fit_process(log, ["C"]).summary()
    assert summary["days_per_case"].sum() == pytest.approx((10 + 0 + 2) / 3)
    assert summary["share"].sum() == pytest.approx(1)
    assert "D" not in set(summary["target"])


def test_an_earlier_end_describes_less_and_names_the_cases_that_miss_it(log):
    with pytest.warns(ppm.PPMWarning, match="also end with 'Close'"):
        process = ppm.fit_process(log, ["Resolve"], only=[])
    assert "Resolve" not in set(process.transitions["source"])


def test_a_loop_that_no_case_has_left():
    with pytest.warns(ppm.PPMWarning, match="stall"):
        process = ppm.fit_process(make_log(a="A:0 End:1", b="A:0 X:1 Y:3 X:5"), ["End"])
    assert process.summary()["days_per_case"].sum() == pytest.approx(1)
    assert np.isfinite(process.what_if("A", "End", 3).table).all(axis=None)


def test_what_if_matches_the_truth_and_says_what_it_assumes(process):
    answer = process.what_if("Resolve", "Close", delay=10, was=30)
    assert answer.table.loc["change", "mean_days"] == pytest.approx(-20 * 0.4 * 0.92, rel=0.08)
    assert answer.table.loc["now", "mean_days"] == pytest.approx(
        process.summary()["days_per_case"].sum(), rel=0.02
    )
    assert "rest stays the same" in repr(answer)
    assert process.what_if("Resolve", "Close", 10).table.equals(answer.table)
    for options, words in [
        ({"delay": 10, "was": 15}, "no delay near"),
        ({"delay": -1}, "0 or more"),
    ]:
        with pytest.raises(ppm.PPMError, match=words):
            process.what_if("Resolve", "Close", **options)
    with pytest.raises(ppm.PPMError, match="After 'Test' come"):
        process.what_if("Test", "Close", 1)


def test_next_steps_are_calibrated(process):
    later, as_of = ppm.simulate_log(20_000, seed=1), "2024-09-01"
    steps = process.next_steps(later, as_of)
    happened = later[later[TIME] > as_of].groupby(CASE)[ACTIVITY].first()
    assert set(steps["case"]) == set(happened.index) & set(later[CASE][later[TIME] <= as_of])
    steps["hit"] = steps["next_activity"] == steps["case"].map(happened)
    totals = steps.groupby("next_activity")[["probability", "hit"]].sum()
    assert (abs(totals["probability"] - totals["hit"]) < 4 * totals["probability"] ** 0.5).all()


def test_next_steps_of_odd_cases(process):
    steps = process.next_steps(make_log(a="Register:0", b="Unknown:0", c="Close:900")).set_index(
        "case"
    )
    assert steps.index.tolist() == ["a", "b"] and steps["next_activity"].isna().all()
    assert steps.loc["a", "p_this_long"] < 1e-3 and np.isnan(steps.loc["b", "p_this_long"])
    assert process.next_steps(make_log(c="Register:0 Close:9")).empty


def test_a_log_with_no_finished_case_is_refused(log):
    with pytest.raises(ppm.PPMError, match="finished"):
        ppm.fit_process(log, ["Close"], as_of="2024-01-03")


def test_names_stay_text_in_the_pictures():
    pytest.importorskip("pm4py")
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    names = ["<<b>bold</b>>", 'R&amp;D "x" \\N', "$5 to $_{", "ends: in\\"]
    log = make_log(a="A:0 B:1 C:2 D:4").assign(**{ACTIVITY: names})
    process = ppm.fit_process(log, names[-1:])
    drawn = ElementTree.fromstring(process.draw_map().pipe("svg"))
    assert set(names) <= {node.text for node in drawn.iter("{http://www.w3.org/2000/svg}text")}
    process.plot().figure.canvas.draw()


def test_the_map_has_no_false_dead_end():
    pytest.importorskip("pm4py")
    cases = {f"usual{n}": "A:0 End:1" for n in range(400)}
    cases |= {f"rare{n}": f"A:0 Rare:100 Next{n}:100.001 End:100.002" for n in range(3)}
    source = ppm.fit_process(make_log(**cases), ["End"], only=[]).draw_map().source
    arrows = re.findall(r"^\s*(\S+) -> (\S+)", source, re.MULTILINE)
    tails, heads = map(set, zip(*arrows, strict=True))
    assert "Rare" in source and len(heads - tails) == len(tails - heads) == 1


def test_saving_keeps_every_answer(process, log, tmp_path):
    ppm.save(process, tmp_path / "process.ppm")
    loaded = ppm.load(tmp_path / "process.ppm")
    pd.testing.assert_frame_equal(loaded.summary(), process.summary())
    pd.testing.assert_frame_equal(loaded.next_steps(log), process.next_steps(log))


def test_a_format_1_file_keeps_giving_its_values():
    process, expected = (
        ppm.load(FORMAT1 / "process.ppm"),
        json.loads((FORMAT1 / "process.json").read_text()),
    )
    assert process.summary()["days_per_case"].tolist() == pytest.approx(
        expected["days_per_case"], rel=1e-6
    )
    assert process.summary()["fixed_share"].sum() == pytest.approx(3.72100518)
    assert process.what_if("Resolve", "Close", 10).table.loc["change"].tolist() == pytest.approx(
        [-7.98815132, -5.28443502, -16.50780512]
    )
    steps = process.next_steps(make_log(a="Assess:0", b="Resolve:1"), "2024-01-03")
    assert steps["next_activity"].tolist() == expected["next_activity"]
    assert steps["probability"].tolist() == pytest.approx(expected["probability"], rel=1e-6)


def test_open_waits_of_a_real_log_give_the_mean_that_it_later_shows(shared_logs):
    log = ppm.load_dataset("hospital_billing")
    starts = log.groupby(CASE)[TIME].transform("first")
    as_of = log.drop_duplicates(CASE)[TIME].median()
    later = ppm.transition_times(log[starts <= as_of], "NEW", "FIN").mean()
    with pytest.warns(ppm.PPMWarning, match="stall.*'NEW'"):
        summary = ppm.fit_process(log, ["BILLED", "DELETE"], as_of, only=[]).summary()
    assert ppm.transition_times(log[log[TIME] <= as_of], "NEW", "FIN").mean() < 0.7 * later
    assert summary.set_index(["source", "target"])["mean_days"]["NEW", "FIN"] == pytest.approx(
        later, rel=0.02
    )
