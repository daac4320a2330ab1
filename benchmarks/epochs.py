"""One training epoch under `riess2021`, beside torch's LSTM on packed traces and on padded rows.

All have 200 cells, the same inputs and embeddings, Adam, and batches of 2,048 prefixes. torch's
packed LSTM runs in the same training loop as ours, in float32 and under bfloat16 autocast. Large
logs are timed on a sample of their cases, and padded rows on one batch; both are scaled up.
"""

import time
from functools import partial

import numpy as np
import pandas as pd
import torch
from report import write
from torch.nn.utils.rnn import PackedSequence

import ppm_nb as ppm
from ppm_nb.logs.attributes import screen_attributes
from ppm_nb.neural.network import EMBEDDING_WIDTH
from ppm_nb.neural.products import cpu_has_bfloat16
from ppm_nb.neural.training import Trainer, best_device
from ppm_nb.remaining.examples import Examples, Objective
from ppm_nb.remaining.recipes import PaperRecipe
from ppm_nb.remaining.targets import scored_prefixes

LOGS = ("sepsis", "helpdesk", "traffic_fines", "hospital_billing")
PAPER = ppm.RemainingTimeLSTM.paper().settings
TIMED_PREFIXES = 20_000
ROUNDS = 6  # The best counts; the first ones also compile kernels.


class TorchLSTM(torch.nn.Module):
    """torch's LSTM on a packed sequence, in the place of ours."""

    def __init__(self, inputs, autocast):
        super().__init__()
        self.lstm = torch.nn.LSTM(inputs, PAPER.cells, device=best_device())
        self.autocast = autocast

    def forward(self, x, sizes):
        with torch.autocast(x.device.type, torch.bfloat16, enabled=self.autocast):
            return self.lstm(PackedSequence(x, torch.tensor(sizes)))[0].data.float()


def packed_epoch(examples, cases, layer=None, **changes):
    """A function that trains for one epoch on the cases, in a new order each time."""
    rng = np.random.default_rng(0)
    settings = ppm.RemainingTimeLSTM.paper(**changes).settings
    network = PaperRecipe(settings).network(examples.sizes, rng)
    network.encoder.lstm = layer or network.encoder.lstm
    trainer = Trainer(network, settings, averaging=False)
    return partial(
        trainer.epoch, lambda _: examples.losses(network, rng.permutation(cases), PAPER.batch_size)
    )


def padded_step(examples, rows_in_batch):
    """A function that takes one step in the paper's way, with a padded row per prefix."""
    categories, numbers = examples.sizes
    embedding = torch.nn.Embedding(categories, EMBEDDING_WIDTH, 0)
    lstm = torch.nn.LSTM(EMBEDDING_WIDTH + numbers, PAPER.cells)
    output = torch.nn.Linear(PAPER.cells, 1)
    modules = torch.nn.ModuleList([embedding, lstm, output]).to(best_device())
    optimizer = torch.optim.Adam(modules.parameters(), PAPER.learning_rate, fused=True)

    tensor = examples.traces.tensor
    sample = examples.prefixes.sample(rows_in_batch, random_state=0)
    back = np.arange(examples.prefixes.step.max())[::-1, None]
    rows = tensor(np.maximum(sample.index.to_numpy() - back, 0))
    is_real = tensor(back < sample.step.to_numpy())[..., None]
    codes = examples.traces.codes[rows] * is_real
    values = examples.traces.numbers[rows] * is_real
    target = tensor(sample.remaining.to_numpy())

    def step():
        optimizer.zero_grad()
        states = lstm(torch.cat([embedding(codes).sum(2), values], 2))[0]
        loss = (output(states[-1])[:, 0] - target).abs().mean()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def best_seconds(works, rounds):
    """Each function's shortest time, taking turns so that all meet the same noise."""
    best = dict.fromkeys(works, np.inf)
    for _ in range(rounds):
        for name, work in works.items():
            started = time.perf_counter()
            work()
            best[name] = min(best[name], time.perf_counter() - started)
    return pd.Series(best)


def examples_of(log):
    recipe = PaperRecipe(PAPER)
    prefixes = scored_prefixes(log)
    features = recipe.features(log, screen_attributes(log)[0])
    objective = Objective(ppm.TemporalLoss("mae"), "case")
    return Examples(log, prefixes, features, recipe.anchors(log, prefixes), objective)


def measure(name):
    examples = examples_of(ppm.load_benchmark(name).train)
    prefixes = len(examples.prefixes)
    sample = examples.cases.sample(frac=min(1, TIMED_PREFIXES / prefixes), random_state=0)
    epoch = partial(packed_epoch, examples, sample.index.to_numpy())
    inputs = EMBEDDING_WIDTH + examples.sizes[1]
    works = {
        "ours": epoch(dropout=0),
        "ours_float32": epoch(dropout=0, bfloat16=False),
        "with_dropout": epoch(),
        "with_peepholes": epoch(peephole=True),
        "torch_packed": epoch(TorchLSTM(inputs, autocast=False)),
    }
    if cpu_has_bfloat16():
        works["torch_autocast"] = epoch(TorchLSTM(inputs, autocast=True))
    seconds = best_seconds(works, ROUNDS) * prefixes / sample.events.sum()
    padded = best_seconds({"padded": padded_step(examples, PAPER.batch_size)}, rounds=2)
    return {
        "log": name,
        "prefixes": prefixes,
        **seconds,
        **padded * prefixes / PAPER.batch_size,
        "threads": torch.get_num_threads(),
        "device": best_device().type,
    }


if __name__ == "__main__":
    write("epochs", pd.DataFrame([measure(name) for name in LOGS]))
