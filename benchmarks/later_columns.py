"""How often the attribute screen is wrong, on each side, in live exports with planted columns.

Each column has a name that says nothing, so only its values can give it away. The exports are the
simulated repair service and service desk, at three sizes, with 20 seeds each.
"""

import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.logs.attributes import screen_attributes
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, TIME

SIZES = (500, 2000, 8000)
SEEDS = range(20)
PROCESSES = {  # The simulator, its end, a milestone before that, and its slow kind
    "repairs": (ppm.simulate_log, "Close", "Resolve", ("product", "Printer")),
    "desk": (ppm.simulate_desk, "Closed", "Resolved", ("Category", "Rebuild")),
}


def planted_columns(log, milestone, slow_kind, rng):
    """A value for each case, of the columns written later and of the fair ones."""
    cases = log.groupby(CASE)
    n = cases.ngroups
    start = cases[TIME].first()
    finished = cases[ENDS].last()
    reached = (log[ACTIVITY] == milestone).groupby(log[CASE]).any()
    days_so_far = (cases[TIME].last() - start).dt.total_seconds() / 86_400
    code = pd.Series(rng.choice(list("ABCDE"), n), start.index)
    is_slow = cases[slow_kind[0]].first() == slow_kind[1]
    recency = start.rank(pct=True)
    later = {
        "status flag": finished,
        "code, blank while open": code.where(finished),
        "code, also blank for a fifth of finished cases": code.where(
            finished & (rng.random(n) < 0.8)
        ),
        "code, set at a milestone": code.where(reached),
        "group, overwritten at the end": code.where(~finished | (rng.random(n) < 0.3), "Archive"),
        "count that grows with events": pd.Series(rng.poisson(2 * cases.size()), start.index),
        "count that grows with time": pd.Series(rng.poisson(days_so_far), start.index),
    }
    fair = {
        "noise": code,
        "slow kind": is_slow,
        "due date": start + pd.to_timedelta(np.where(is_slow, 30, 10), "D"),
        "optional field, mostly blank for slow cases": code.where(
            rng.random(n) > 0.1 + 0.7 * is_slow
        ),
        "new product": code.where((recency < 0.9) | (rng.random(n) < 0.6), "New"),
        "new product that is slow": code.where((recency < 0.85) | ~is_slow, "New"),
        "slow product that grows": code.where((rng.random(n) > recency**4) | ~is_slow, "New"),
        "price that rises": pd.Series(rng.lognormal(recency + 0.5 * is_slow, 0.5), start.index),
    }
    return later, fair


def trial(process, size, seed):
    """For each planted column, whether the screen was wrong about it."""
    simulate, end, milestone, slow_kind = PROCESSES[process]
    log = ppm.mark_finished(simulate(size, seed), end_activities=[end])
    later, fair = planted_columns(log, milestone, slow_kind, np.random.default_rng([seed, size]))
    columns = later | fair
    aliases = {name: f"x{number}" for number, name in enumerate(columns)}
    planted = {aliases[name]: log[CASE].map(values) for name, values in columns.items()}
    left_out = screen_attributes(log[[CASE, ACTIVITY, TIME, ENDS]].assign(**planted))[1]
    return [
        {
            "truth": "written later" if name in later else "fair",
            "column": name,
            "cases": size,
            "wrong": (aliases[name] in left_out) != (name in later),
        }
        for name in columns
    ]


if __name__ == "__main__":
    runs = [(process, size, seed) for process in PROCESSES for size in SIZES for seed in SEEDS]
    trials = pd.DataFrame([row for run in runs for row in trial(*run)])
    shares = trials.groupby(["truth", "column", "cases"], sort=False)["wrong"].mean()
    write("later_columns", shares.reset_index())
