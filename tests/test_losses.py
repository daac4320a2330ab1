"""The temporal losses against values worked out by hand."""

from math import e

import pytest
import torch

import ppm_nb as ppm

# A case of three events with errors 4 and 9 (its last event is not scored),
# and a case of two with error 16.
PREDICTION, TARGET = torch.tensor([6.0, 12.0, 99.0, 0.0]), torch.tensor([10.0, 3.0, 0.0, 16.0])
STEP, LENGTH = torch.tensor([1, 2, 3, 1]), torch.tensor([3, 3, 3, 2])
MAE, MTD = ((4 + 9) / 2 + 16) / 2, ((4 + 9 / 2) / 2 + 16) / 2


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (ppm.TemporalLoss("mae"), MAE),
        (ppm.TemporalLoss("mse"), ((16 + 81) / 2 + 256) / 2),
        (ppm.TemporalLoss("mae_etd"), ((4 / e + 9 / e**2) / 2 + 16 / e) / 2),
        (ppm.TemporalLoss("mae_ptd"), ((4 ** (2 / 3) + 9 ** (1 / 3)) / 2 + 4) / 2),
        (ppm.TemporalLoss("mae_mtd"), MTD),
        (ppm.TemporalLoss("mae_mtd", additive=True), MAE + MTD),
        (ppm.TemporalLoss("mae_mtd", rate=2), ((4 + 9 / 4) / 2 + 16) / 2),
        (ppm.TemporalLoss("mae_etd", rate=0), MAE),
        (ppm.TemporalLoss("mae_ptd", rate=0), MAE),
        (ppm.TemporalLoss("mae", weighting="prefix"), (4 + 9 + 16) / 3),
    ],
)
def test_known_values(loss, expected):
    assert loss(PREDICTION, TARGET, STEP, LENGTH).item() == pytest.approx(expected, rel=1e-6)


def test_progressive_loss_has_a_finite_gradient_at_no_error():
    prediction = TARGET.clone().requires_grad_()
    loss = ppm.TemporalLoss("mae_ptd")(prediction, TARGET, STEP, LENGTH)
    loss.backward()
    assert loss == 0
    assert prediction.grad.isfinite().all()


def test_unknown_name_lists_the_losses():
    with pytest.raises(ppm.PPMError, match="mae_mtd"):
        ppm.RemainingTimeLSTM(loss="huber")
