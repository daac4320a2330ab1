"""What a saved model makes of tomorrow's export."""

import warnings

import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.logs.exports import thins_out
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

LOG = ppm.simulate_log(1000)
IS_OPEN = ~LOG[CASE].isin(LOG[CASE][LOG[ACTIVITY] == "Close"])
IS_NEW = LOG[TIME] > "2024-10-01"


@pytest.fixture(scope="module", params=[["Close"], None], ids=["named", "inferred"])
def model(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "model.ppm"
    with warnings.catch_warnings(action="ignore"):
        ppm.save(ppm.Forecaster(request.param).fit(LOG, as_of="2024-10-01"), path)
    assert b"R0001" not in path.read_bytes()
    return ppm.load(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows",
    [LOG.index, IS_OPEN, LOG.groupby(CASE)[TIME].transform("first") > "2024-12-15"],
    ids=["whole", "open cases alone", "new cases alone"],
)
def test_sound_exports_are_accepted(model, rows):
    assert set(model.forecast(LOG.loc[rows])["case"]) == set(LOG[CASE].loc[rows][IS_OPEN.loc[rows]])


@pytest.mark.parametrize(
    ("export", "words"),
    [
        (LOG[LOG[TIME] > "2024-12-01"], "lost its cases' histories"),
        (LOG.groupby(CASE).tail(1), "lost its cases' histories"),
        (LOG[IS_OPEN].groupby(CASE).tail(2), "lost its cases' histories"),
        (LOG.replace({"Close": "Closed"}), "lacks.*stop at 'Closed'"),
        (LOG.replace({"Close": "Zed"}), "lacks.*stop at 'Zed'"),
        (LOG[LOG[ACTIVITY] != "Close"], "lost the end activity, 'Close'"),
        (LOG[(LOG[ACTIVITY] != "Close") | ~IS_NEW], "lost the end activity, 'Close'"),
    ],
)
def test_exports_that_would_give_a_wrong_list_are_refused(model, export, words):
    with pytest.raises(ppm.PPMError, match=words):
        model.forecast(export)


def test_an_end_renamed_since_training_is_found(model):
    export = LOG.assign(
        **{ACTIVITY: LOG[ACTIVITY].mask(IS_NEW & (LOG[ACTIVITY] == "Close"), "Zed")}
    )
    with pytest.warns(ppm.PPMWarning, match="also end with 'Zed'"):
        assert set(model.forecast(export)["case"]) == set(LOG[CASE][IS_OPEN])


def test_a_list_of_open_cases_needs_no_end(model):
    ids = LOG[CASE][IS_OPEN].unique()
    assert len(model.forecast(LOG[LOG[ACTIVITY] != "Close"], open_cases=ids)) == len(ids)


@pytest.mark.parametrize(
    "change", [{"product": LOG["product"].str.upper()}, {"age_years": LOG["age_years"] * 365}]
)
def test_mostly_new_values_are_warned_of(model, change):
    with pytest.warns(ppm.PPMWarning, match=f'values of "{next(iter(change))}", .* are new'):
        model.forecast(LOG.assign(**change))


def test_a_date_before_the_training_date_is_refused(model):
    with pytest.raises(ppm.PPMError, match="before the model's training date, 2024-10-01"):
        model.forecast(LOG, as_of="2024-09-30")
    assert len(model.forecast(LOG, as_of="2024-10-01"))


def test_a_log_thins_out_only_if_it_does():
    last = LOG[TIME].max()
    assert thins_out(LOG, last) is None and thins_out(LOG.iloc[:1], LOG[TIME].iloc[0]) is None
    assert "number 0, against" in thins_out(LOG, last + pd.Timedelta(days=30))
