"""The simulator, the marks of finished cases, and their inference."""

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.logs.endings import fit_silence
from ppm_nb.logs.finished import case_status
from ppm_nb.logs.moves import Moves
from ppm_nb.logs.simulate import TRUE_WAITS
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, TIME, cut_log


@pytest.fixture(scope="module")
def log():
    return ppm.simulate_log()


def test_the_simulated_log_is_canonical_and_seeded(log):
    pd.testing.assert_frame_equal(ppm.read_log(log), log)
    assert log.equals(ppm.simulate_log()) and not log.equals(ppm.simulate_log(seed=1))
    assert ppm.simulate_log(1)[CASE].nunique() == 1
    with pytest.raises(ppm.PPMError, match="n_cases"):
        ppm.simulate_log(0)


def test_simulated_waits_have_their_true_means():
    log = ppm.simulate_log(20_000)
    early = log[log.groupby(CASE)[TIME].transform("first") < "2024-08-01"]
    for (source, target), modes in TRUE_WAITS.items():
        waits = ppm.transition_times(early, source, target)
        assert abs(waits.mean() - sum(mode.weight * mode.mean for mode in modes)) < 4 * waits.sem()


def test_open_cases_mark_the_last_event_of_the_others(log):
    marked = ppm.mark_finished(log, open_cases=["R0001"])
    assert marked[ENDS].equals(~log[CASE].duplicated(keep="last") & (log[CASE] != "R0001"))
    assert ppm.mark_finished(log, open_cases=[])[ENDS].sum() == 2000
    assert ENDS not in log
    earlier = ppm.mark_finished(log, open_cases=[], as_of="2024-06-01")
    assert earlier[ENDS].equals(
        earlier[ACTIVITY] == "Close"
    )  # A case that ends later is open at that date.
    with pytest.warns(ppm.PPMWarning, match="'R1'"):
        ppm.mark_finished(log, open_cases=["R0001", "R1"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"end_activities": ["close"]}, "Did you mean 'Close'"),
        ({"end_activities": []}, "empty"),
        ({"open_cases": [1, 2]}, "R0001"),
        ({"end_activities": "Close", "open_cases": []}, "not both"),
    ],
)
def test_wrong_options_are_refused(log, options, words):
    with pytest.raises(ppm.PPMError, match=words):
        ppm.mark_finished(log, **options)


@pytest.mark.parametrize(
    ("n_cases", "seed"), [(30, 0), (100, 1), (300, 2), (2000, 3), (2000, 4), (20_000, 5)]
)
def test_a_clean_end_activity_is_found(n_cases, seed):
    log = ppm.simulate_log(n_cases, seed)
    with pytest.warns(ppm.PPMWarning, match="'Close'"):
        marked = case_status(log).log
    assert marked[ENDS].equals(log[ACTIVITY] == "Close")


def test_inference_reads_nothing_after_as_of(log):
    with pytest.warns(ppm.PPMWarning):
        whole, cut = (
            ppm.mark_finished(one, as_of="2024-06-01")
            for one in (log, log[log[TIME] < "2024-06-02"])
        )
    pd.testing.assert_frame_equal(whole.reset_index(drop=True), cut.reset_index(drop=True))


def test_endings_apply_to_a_later_export_with_changes(log):
    stopping = log[(log[ACTIVITY] != "Close") | (log["product"] != "Printer")]
    endings = fit_silence(Moves(*cut_log(stopping, "2024-09-01")))
    assert set(endings.end_activities) >= {"Close", "Resolve"}
    last, today = stopping.groupby(CASE).last(), log[TIME].max()
    done = (last[ACTIVITY] == "Close") | (
        last[ACTIVITY].isin(["Resolve", "Reject"]) & (last["product"] == "Printer")
    )
    assert np.mean((endings.p_moves(Moves(stopping, today)) < 0.5) == done) > 0.998
    changed = stopping[[CASE, ACTIVITY, TIME]].replace({"Test": "Never seen"})
    chances = endings.p_moves(Moves(changed, today))
    assert ((chances >= 0) & (chances <= 1)).all()


def test_a_log_that_cannot_tell_asks(log):
    with pytest.raises(ppm.PPMError, match=r"likeliest end activities are '.*end_activities="):
        ppm.mark_finished(ppm.simulate_log(20_000), as_of="2024-01-04")
    with pytest.raises(ppm.PPMError, match="cannot tell"):
        ppm.mark_finished(log.drop_duplicates(CASE))


@pytest.mark.parametrize("name", ["helpdesk", "bpic2020_domestic", "bpic2012"])
def test_open_cases_of_public_logs_are_found(shared_logs, name):
    log = ppm.load_dataset(name)
    known, as_of = cut_log(log, log.drop_duplicates(CASE)[TIME].quantile(0.6))
    truth = known[CASE].drop_duplicates().isin(log[CASE][log[TIME] > as_of]).to_numpy()
    with pytest.warns(ppm.PPMWarning, match="Inferred"):
        called = case_status(known, as_of=as_of).is_open
    assert truth[called].mean() > 0.85 and called[truth].mean() > 0.85
