"""One training epoch under `riess2021`, beside the paper's way: a padded row per prefix, on torch's fused LSTM.

Both sides have 200 cells, float32, the same inputs and embeddings, Adam, and batches of 2,048 prefixes. Padded batches
all have one shape, so the padded epoch is timed on one (the best of several tries) and scaled to the whole.
"""

import time

import numpy as np
import pandas as pd
import torch
from report import write

import ppm_nb as ppm
from ppm_nb.logs.attributes import screen_attributes
from ppm_nb.neural.features import fit_features
from ppm_nb.neural.training import Trainer, seeded
from ppm_nb.remaining.regression import Examples, Regressor, fit_anchors
from ppm_nb.remaining.targets import scored_prefixes


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def padded(encoded, sizes, prefixes):
    embedding, lstm, output = (
        torch.nn.Embedding(sizes[0], 24, 0),
        torch.nn.LSTM(24 + sizes[1], 200),
        torch.nn.Linear(200, 1),
    )
    optimizer = torch.optim.Adam(
        torch.nn.ModuleList([embedding, lstm, output]).parameters(), 0.01, fused=True
    )
    sample, back = prefixes.sample(2048, random_state=0), np.arange(prefixes.step.max())[::-1, None]
    rows, real = (
        np.maximum(sample.index.to_numpy() - back, 0),
        (back < sample.step.to_numpy())[..., None],
    )
    codes, numbers = (torch.from_numpy(part[rows] * real) for part in encoded)
    target = torch.tensor(sample.remaining.to_numpy(), dtype=torch.float32)

    def step():
        optimizer.zero_grad()
        states = lstm(torch.cat([embedding(codes).sum(2), numbers], 2))[0]
        (output(states[-1])[:, 0] - target).abs().mean().backward()
        optimizer.step()

    return seconds(step, 3 if len(back) > 50 else 6) * len(prefixes) / 2048


def packed(log, encoded, sizes, prefixes, **options):
    settings = ppm.RemainingTimeLSTM.paper(**options).settings
    examples = Examples(
        log, prefixes, encoded, fit_anchors(log, prefixes, settings).lookup(log), "mae", "case"
    )
    trainer, cases = Trainer(Regressor(sizes, settings), settings), prefixes.case.unique()
    with seeded(0) as rng:
        return seconds(
            lambda: trainer.epoch(
                lambda network: examples.losses(network, rng.permutation(cases), 2048)
            ),
            3 if len(log) > 50_000 else 6,
        )


def measure(name):
    log = ppm.load_benchmark(name).train
    features = fit_features(log, screen_attributes(log)[0])
    data = features.encode(log), features.sizes, scored_prefixes(log)
    row = {
        "log": name,
        "prefixes": len(data[2]),
        "padded": padded(*data),
        "packed": packed(log, *data, dropout=0),
    }
    row |= {"with_dropout": packed(log, *data), "with_peepholes": packed(log, *data, peephole=True)}
    return row | {"times_faster": row["padded"] / row["packed"], "threads": torch.get_num_threads()}


if __name__ == "__main__":
    write(
        "epochs",
        pd.DataFrame(
            [measure(name) for name in ("sepsis", "helpdesk", "traffic_fines", "hospital_billing")]
        ),
    )
