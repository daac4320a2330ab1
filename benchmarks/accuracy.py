"""Remaining-time error of the defaults under the three protocols, beside the rivals.

Each model, log and seed is stored under runs/accuracy as it ends, so a stopped run resumes; delete
that folder after changing a model. The argument is the number of seeds, by default 3.
"""

import sys
import warnings
from itertools import product
from pathlib import Path

import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.core.files import atomic_path
from ppm_nb.remaining.comparison import PUBLIC_LOGS
from ppm_nb.remaining.published import PUBLISHED

STORE = Path(__file__).parents[1] / "runs" / "accuracy"
# The paper's network under its own protocol is the experiment in settings.ini.
RIVALS = {
    "pgtnet": ["RemainingTimeLSTM", "LightGBM"],
    "riess2021": ["RemainingTimeLSTM", "LightGBM"],
    "weytjens": ["RemainingTimeLSTM", "LightGBM", "Riess LSTM"],
}


def runs_of(protocol, log, rival, seed):
    """One model's run, with the baselines' rows."""
    file = STORE / f"{protocol}-{log}-{rival}-{seed}.csv"
    if not file.exists():
        runs = ppm.compare_models(None, log, protocol, [seed], [rival], jobs=1).runs
        with atomic_path(file) as scratch:
            runs.to_csv(scratch, index=False)
    return pd.read_csv(file, dtype={"seed": "Int64"}).assign(protocol=protocol)


def tasks(seeds):
    for seed, protocol in product(range(seeds), RIVALS):
        for log, rival in product(PUBLISHED.get(protocol, PUBLIC_LOGS), RIVALS[protocol]):
            if seed == 0 or rival != "LightGBM":  # With its defaults, its seed hardly matters.
                yield protocol, log, rival, seed


if __name__ == "__main__":
    warnings.simplefilter("ignore", ppm.PPMWarning)
    STORE.mkdir(parents=True, exist_ok=True)
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    runs = pd.concat([runs_of(*task) for task in tasks(seeds)])
    write("accuracy", runs.drop_duplicates(["protocol", "log", "model", "seed"]))
