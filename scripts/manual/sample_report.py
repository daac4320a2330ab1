"""The site's sample report: the last step of guides/service_desk.ipynb."""

from pathlib import Path

import ppm_nb as ppm


def write_sample(path: Path) -> None:
    calendar = ppm.Calendar("Mon-Fri 09:00-17:00", holidays="NL")
    durations = {"P1": "8bh", "P2": "3bd", "P3": "5bd"}
    ppm.write_report(
        ppm.simulate_desk(calendar=calendar, per_day=17),
        path,
        ppm.SLA(durations, by="Priority", pause=["On hold"], calendar=calendar),
        end_activities=["Closed"],
        until=["Resolved"],
        as_of="2024-10-21 09:00",
        calendar=calendar,
        by="Team",
        title="Service desk",
        progress=False,
    )
