"""On simulated desks: are rules, findings and what-ifs right? Each is run with 10 seeds."""

import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.reading.table import ACTIVITY, CASE, TIME

SEEDS = range(10)
ENDS = ["Closed"]
DESKS = {"72% busy": 5, "90% busy": 4}  # Agents in each of three equal teams
CHANGES = {
    "Close after 1 day": (("Resolved", "Closed"), {"delay": 1}, {"close_after": 1}),
    "Halve approvals": (("Approval", "Assigned"), {"scale": 0.5}, {"approval_days": 1}),
    "Halve holds": (("On hold", "Reply received"), {"scale": 0.5}, {"hold_days": 1.5}),
}


def with_slow_october(log: pd.DataFrame) -> pd.DataFrame:
    """The log with about four days added to one team's queue in October."""
    chosen = (log[ACTIVITY] == "Assigned") & (log["Team"] == "A") & (log[TIME].dt.month == 10)
    extra = chosen * np.random.default_rng(0).gamma(4, 1, len(log))
    shift = pd.to_timedelta(extra.groupby(log[CASE]).cumsum() - extra, "D").dt.round("s")
    return log.assign(**{TIME: log[TIME] + shift})


def diagnose(agents: int, seed: int) -> dict[str, float]:
    """One desk's shares of rule, and whether a change is reported without and with one."""
    log = ppm.simulate_desk(seed=seed, agents=dict.fromkeys("ABC", agents))
    table = ppm.bottlenecks(log, end_activities=ENDS).set_index("activity")
    rule = table["rule_days"] / table["mean_days"]
    planted = ppm.bottlenecks(with_slow_october(log), end_activities=ENDS).attrs["findings"]
    return {
        "timer": rule["Resolved"],
        "others": rule.drop("Resolved").max(),
        "false_change": any("against" not in text for text in table.attrs["findings"]),
        "found": any("Team is A," in text and "October" in text for text in planted),
    }


def outcome(seed: int, **change: float) -> np.ndarray:
    """A desk's true mean case time, and its share closed within a week."""
    times = ppm.simulate_desk(seed=seed, complete=True, **change).groupby(CASE)[TIME]
    days = (times.max() - times.min()) / pd.Timedelta(days=1)
    return np.array([days.mean(), (days <= 7).mean()])


def what_ifs(seed: int) -> pd.DataFrame:
    """Each change's predicted effect, beside that of running the desk again."""
    process, rows = ppm.fit_process(ppm.simulate_desk(seed=seed), ENDS, only=[]), {}
    as_it_is = outcome(seed)
    for name, (step, asked, planted) in CHANGES.items():
        answer = process.what_if(*step, **asked, deadline="7d").table.loc["change"]
        rows[name] = [*answer[["mean_days", "on_time"]], *outcome(seed, **planted) - as_it_is]
    return pd.DataFrame(rows, ["days", "on_time", "true_days", "true_on_time"]).T


if __name__ == "__main__":
    desks = {
        name: pd.DataFrame([diagnose(agents, seed) for seed in SEEDS]).agg(
            {"timer": "min", "others": "max", "false_change": "sum", "found": "sum"}
        )
        for name, agents in DESKS.items()
    }
    write("diagnosis_desks", pd.DataFrame(desks).T.reset_index(names="desk"))
    runs = pd.concat(map(what_ifs, SEEDS))
    runs["worst_days_error"] = (runs["days"] - runs["true_days"]).abs()
    summary = runs.groupby(level=0).agg(dict.fromkeys(runs, "mean") | {"worst_days_error": "max"})
    write("diagnosis_what_if", summary.reset_index(names="change"))
