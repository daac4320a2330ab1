"""The recurrence against the equations, and its gradient against finite differences."""

import numpy as np
import pytest
import torch

from ppm_nb.neural.lstm import LSTM, _Pass, _Recurrence, pack
from ppm_nb.neural.products import cpu_has_bfloat16
from ppm_nb.neural.settings import Settings


def arguments(lengths, peephole, dropout):
    torch.manual_seed(sum(lengths))
    lengths = np.array(lengths)
    packing = pack(np.cumsum(lengths) - lengths, lengths)
    x, entry, weight, peep = (
        torch.randn(shape, dtype=torch.float64, requires_grad=True)
        for shape in [(lengths.sum(), 2), (2, 12), (3, 12), (3, 3)]
    )
    mask = 2.0 * (torch.rand(len(lengths), 3, dtype=torch.float64) > 0.5) if dropout else None
    return packing, (
        x,
        entry,
        weight,
        peep if peephole else None,
        _Pass(packing.sizes, mask, False),
    )


@pytest.mark.parametrize("dropout", [False, True])
@pytest.mark.parametrize("peephole", [False, True])
@pytest.mark.parametrize("lengths", [[1], [1, 1], [4], [2, 5, 1, 5, 3]])
def test_gradient(lengths, peephole, dropout):
    *tensors, run = arguments(lengths, peephole, dropout)[1]
    assert torch.autograd.gradcheck(
        lambda *inputs: _Recurrence.apply(*inputs, run), tensors, fast_mode=True
    )


def test_equations_one_to_five_with_one_mask_per_trace():
    packing, inputs = arguments([2, 5, 1, 4], peephole=True, dropout=True)
    (x, entry, weight, peep, (_, mask, _)), states = inputs, _Recurrence.apply(*inputs)
    for trace in range(4):
        h = c = torch.zeros(3, dtype=torch.float64)
        for place in np.flatnonzero(packing.trace == trace):
            i, f, g, o = (x[place] @ entry + (mask[trace] * h) @ weight).chunk(4)
            c = torch.sigmoid(f + peep[1] * c) * c + torch.sigmoid(i + peep[0] * c) * torch.tanh(g)
            h = torch.sigmoid(o + peep[2] * c) * torch.tanh(c)
            assert torch.allclose(states[place], h)


def test_dropout_acts_only_in_training_and_only_on_the_recurrence():
    torch.manual_seed(0)
    layer, x = LSTM(2, Settings(cells=16, dropout=0.5), np.random.default_rng(0)), torch.randn(6, 2)
    trained, plain = layer(x, [3, 3]), layer.eval()(x, [3, 3])
    assert torch.equal(trained[:3], plain[:3])
    assert not torch.allclose(trained[3:], plain[3:])
    assert torch.equal(plain, layer(x, [3, 3]))


@pytest.mark.skipif(not cpu_has_bfloat16(), reason="this CPU has no bfloat16 instructions")
def test_bfloat16_moves_training_a_little_and_predictions_not_at_all():
    sizes = [150, 101, 33, 2]
    x = torch.randn(sum(sizes), 30, generator=torch.Generator().manual_seed(0))

    def results(bfloat16):
        layer = LSTM(30, Settings(cells=200, bfloat16=bfloat16), np.random.default_rng(0))
        states = layer(x, sizes)
        gradients = torch.autograd.grad(states.square().sum(), list(layer.parameters()))
        return layer.eval()(x, sizes), states, *gradients

    (predicted, *rounded), (expected, *exact) = results(True), results(False)
    assert torch.equal(predicted, expected)
    for ours, theirs in zip(rounded, exact, strict=True):
        assert 0 < (ours - theirs).norm() / theirs.norm() < 0.01
