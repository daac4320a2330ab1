"""Remaining-time error under the two published protocols: the defaults over three seeds, beside an untuned LightGBM."""

import time
import warnings

import lightgbm
import numpy as np
import pandas as pd
from report import write

import ppm_nb as ppm
from ppm_nb.core.parallel import run_all
from ppm_nb.remaining.targets import scored_prefixes

PROTOCOLS = {
    "riess2021": ("case", "mae", ["helpdesk", "sepsis", "traffic_fines", "hospital_billing"]),
    "pgtnet": (
        "prefix",
        "mae_per_prefix",
        [
            "helpdesk",
            "sepsis",
            "traffic_fines",
            "hospital_billing",
            "bpic2012",
            "bpic2020_domestic",
            "bpic2020_international",
        ],
    ),
}


def boosted(benchmark, features):
    """LightGBM's defaults with an L1 loss, on the inputs that the LSTM sees."""

    def table(log):
        codes, numbers = features.encode(log)
        return np.hstack([codes, numbers]), list(range(codes.shape[1]))

    prefixes, (inputs, categories) = scored_prefixes(benchmark.train), table(benchmark.train)
    data = lightgbm.Dataset(
        inputs[prefixes.index], prefixes.remaining, categorical_feature=categories
    )
    model = lightgbm.train({"objective": "l1", "verbose": -1}, data)
    return pd.Series(model.predict(table(benchmark.test)[0]).clip(min=0), benchmark.test.index)


def measure(protocol, name):
    warnings.simplefilter("ignore", ppm.PPMWarning)
    weighting, score, _ = PROTOCOLS[protocol]
    benchmark, errors, seconds = ppm.load_benchmark(name, protocol), [], []
    for seed in range(3):
        started = time.process_time()
        model = ppm.RemainingTimeLSTM(weighting=weighting, seed=seed).fit(benchmark.train)
        seconds.append(time.process_time() - started)
        errors.append(getattr(benchmark.evaluate(model), score))
    rivals = benchmark.evaluate(boosted(benchmark, model.features)).summary()[score]
    row = {
        "protocol": protocol,
        "log": name,
        "error": np.mean(errors),
        "lowest": min(errors),
        "highest": max(errors),
    }
    row |= dict(zip(["lightgbm", "median", "median_by_activity"], rivals, strict=True))
    return row | {"cpu_seconds": np.mean(seconds)}


if __name__ == "__main__":
    tasks = [(protocol, name) for protocol, (*_, names) in PROTOCOLS.items() for name in names]
    rows = sorted(
        run_all(measure, tasks, label="Logs"),
        key=lambda row: tasks.index((row["protocol"], row["log"])),
    )
    write("accuracy", pd.DataFrame(rows))
