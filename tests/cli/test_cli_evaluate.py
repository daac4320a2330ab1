"""The evaluate command."""

import pytest


def test_evaluate(run, table_of):
    table = table_of(run("evaluate log.csv --end Close"))
    assert table["predictor"].tolist() == ["model", "median", "median by last activity"]
    assert (table["mae"] > 0).all()


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("evaluate log.csv --end Close --train-share 0.001", "--train-share"),
        ("evaluate log.csv --end Close --loss other", "mae_etd"),
    ],
)
def test_a_mistake_is_one_message_before_any_training(refused, command, words):
    refused(command, words)
