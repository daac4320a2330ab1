"""Time due moments against pandas, the backlog as the log grows, and a whole report."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import holidays
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.forecast.backlog import forecast_backlog
from ppm_nb.forecast.sla import sla_standing
from ppm_nb.logs.datasets import dataset_path
from ppm_nb.logs.survival import case_starts
from ppm_nb.reading.table import ACTIVITY, ENDS, TIME

WORKING_DAYS = 250  # In the year that each simulated log spans


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def due_by_pandas(log):
    days_off = list(holidays.country_holidays("NL", years=[2024, 2025]))
    promise = pd.offsets.CustomBusinessHour(24, holidays=days_off)
    return [start + promise for start in case_starts(log).dt.tz_localize(None)]


def main():
    sla = ppm.SLA("3bd", calendar=ppm.Calendar(holidays="NL"))
    rows = []
    for cases in (20_000, 200_000):
        per_day = cases // WORKING_DAYS
        log = ppm.simulate_desk(cases, per_day=per_day, agents={"All": per_day})
        log[ENDS] = log[ACTIVITY] == "Closed"
        now = log[TIME].max()
        rival = seconds(due_by_pandas, log) if cases == 20_000 else None
        rows.append(("Due moments", cases, seconds(sla_standing, log, sla, now), rival))
        rows.append(("Backlog", cases, seconds(forecast_backlog, log, now), None))
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("ppm-nb"), "report", dataset_path("helpdesk")]
        command += ["--deadline", "30bd", "--out", Path(folder) / "report.html"]
        rows.append(("Helpdesk's report", 4580, seconds(subprocess.check_call, command), None))
    table = pd.DataFrame(rows, columns=["task", "cases", "seconds", "pandas_seconds"])
    write("desk_speed", table.sort_values("task", kind="stable"))


if __name__ == "__main__":
    main()
