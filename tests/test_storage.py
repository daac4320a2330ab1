"""Model files: damage is noticed, and files of format 1 keep giving their predictions."""

import pickle
from dataclasses import make_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.core import storage

FORMAT_1 = Path(__file__).parent / "format1"
GOOD = (FORMAT_1 / "lstm.ppm").read_bytes()


def test_format_1_lstm():
    log = ppm.read_log(FORMAT_1 / "events.csv")
    expected = pd.read_csv(FORMAT_1 / "lstm.csv").remaining_days
    np.testing.assert_allclose(
        ppm.load(FORMAT_1 / "lstm.ppm").predict(log), expected, rtol=1e-4, atol=1e-4
    )


def test_format_1_forecaster():
    forecaster, expected = (
        ppm.load(FORMAT_1 / "forecaster.ppm"),
        pd.read_csv(FORMAT_1 / "forecaster.csv"),
    )
    table = forecaster.forecast(FORMAT_1 / "events.csv", deadline="45d")
    assert forecaster.model.networks
    pd.testing.assert_frame_equal(table[expected.columns], expected, rtol=1e-4)


@pytest.mark.parametrize(
    "content", [b"", GOOD[:100], GOOD[:-1], b"case,activity\n", pickle.dumps({"a": 1})], ids=len
)
def test_what_is_not_a_whole_model_is_refused(content, tmp_path):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(ppm.PPMError, match="damaged"):
        ppm.load(tmp_path / "model")


def test_any_changed_byte_is_noticed(tmp_path):
    for place in np.random.default_rng(0).integers(len(GOOD), size=150):
        (tmp_path / "model").write_bytes(
            GOOD[:place] + bytes([GOOD[place] ^ 1]) + GOOD[place + 1 :]
        )
        with pytest.raises(ppm.PPMError):
            ppm.load(tmp_path / "model")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "model").write_bytes(GOOD.replace(b'"ppm_nb_format":"1"', b'"ppm_nb_format":"9"'))
    with pytest.raises(ppm.PPMError, match="newer"):
        ppm.load(tmp_path / "model")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "model").write_bytes(GOOD)
    with pytest.raises(ppm.PPMError, match="cannot be saved"):
        ppm.save({"not": "a model"}, tmp_path / "model")
    with pytest.raises(ppm.PPMError, match="Cannot write"):
        ppm.save(ppm.load(tmp_path / "model"), tmp_path / "absent" / "model")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [GOOD]


def test_a_class_can_be_renamed_and_its_fields_are_checked(monkeypatch):
    monkeypatch.setattr(storage, "_BY_TAG", {})
    monkeypatch.setattr(storage, "_TAGS", {})
    old = storage.storable("Tag")(make_dataclass("Old", ["days"]))
    stored = storage._encode(old(2.5), {})
    renamed = storage.storable("Tag")(make_dataclass("New", ["days"]))
    assert storage._decode(stored, {}) == renamed(2.5)
    changed = storage.storable("Tag")(make_dataclass("New", ["hours"]))
    with pytest.raises(ppm.PPMError, match="'days', 'hours'"):
        storage._decode(stored, {}, version=1)
    storage.storable("Tag", {1: lambda fields: {"hours": 24 * fields["days"]}})(changed)
    assert storage._decode(stored, {}, version=1) == changed(60)


def test_a_format_1_forecaster_can_be_saved_again_and_asked_todays_questions(tmp_path):
    forecaster, events = ppm.load(FORMAT_1 / "forecaster.ppm"), FORMAT_1 / "events.csv"
    ppm.save(forecaster, tmp_path / "model")
    table = forecaster.forecast(events, deadline="30bd")
    pd.testing.assert_frame_equal(
        ppm.load(tmp_path / "model").forecast(events, deadline="30bd"), table
    )
    assert forecaster.explain(events, table.case[0]).forecast.remaining_days == pytest.approx(
        table.remaining_days[0]
    )
    assert "Attributes used" in repr(forecaster)
