"""Files of format 2 keep giving the answers that they gave."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm

FOLDER = Path(__file__).parent / "format2"
EVENTS = FOLDER / "events.csv"
SLA = ppm.SLA("4bd", pause=["On hold"], calendar="Mon-Fri 09:00-17:00")
DAYS = np.linspace(0.1, 10, 12)
ANSWERS = {
    "forecaster": lambda model: model.forecast(EVENTS, deadline=SLA)[
        ["remaining_days", "remaining_low", "remaining_high", "p_late"]
    ],
    "lstm": lambda model: model.predict(EVENTS),
    "durations_fit": lambda model: model.cdf(DAYS),
    "process": lambda model: model.summary().select_dtypes("number"),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_stored_model_gives_its_stored_answers(name):
    found = pd.DataFrame(ANSWERS[name](ppm.load(FOLDER / f"{name}.ppm")))
    np.testing.assert_allclose(found, pd.read_csv(FOLDER / f"{name}.csv"), rtol=1e-3, atol=1e-3)
