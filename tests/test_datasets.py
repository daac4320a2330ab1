"""The public logs, their download, the split by time and the two protocols."""

import dataclasses
import functools
import hashlib
import http.server
import threading

import pandas as pd
import pooch
import pytest

from ppm_nb.core.errors import PPMError
from ppm_nb.logs import datasets, protocols
from ppm_nb.logs.datasets import DATASETS, load_dataset
from ppm_nb.logs.split import split_log
from ppm_nb.reading.read import read_log
from ppm_nb.reading.table import CASE, ENDS, TIME, dates_only

CSV = b"case,activity,time\na,Open,2024-05-20\n"


@pytest.mark.parametrize(
    ("name", "cases", "events", "riess_cases", "pgtnet_prefixes"),
    [
        ("sepsis", 1050, 15_214, (733, 233), 2519),
        ("helpdesk", 4580, 21_348, (3090, 1272), 2579),
        ("traffic_fines", 150_370, 561_470, (84_986, 40_829), 46_101),
        ("hospital_billing", 100_000, 451_359, (38_544, 25_101), 37_985),
        ("bpic2012", 13_087, 262_200, None, 42_587),
        ("bpic2020_domestic", 10_500, 56_437, None, 7500),
        ("bpic2020_international", 6449, 72_151, None, 12_583),
        ("production", 225, 4543, None, None),
    ],
)
def test_published_counts(
    shared_logs, monkeypatch, name, cases, events, riess_cases, pgtnet_prefixes
):
    monkeypatch.setattr(protocols, "load_dataset", load := functools.cache(load_dataset))
    log = load(name)
    assert (log[CASE].nunique(), len(log), dates_only(log)) == (
        cases,
        events,
        name == "traffic_fines",
    )
    if riess_cases:
        train, test, scored = protocols.protocol_split(name, "riess2021")
        assert (
            (train[CASE].nunique(), test[CASE].nunique())
            == (train[ENDS].sum(), test[ENDS].sum())
            == riess_cases
        )
        assert (scored == ~test[ENDS]).all()
        assert not [column for column in train if "Variant" in column or column == "isClosed"]
    if pgtnet_prefixes:
        assert protocols.protocol_split(name, "pgtnet")[2].sum() == pgtnet_prefixes


def test_a_file_read_directly_has_its_local_clock(shared_logs):
    direct, named = read_log(shared_logs / "sepsis.xes.gz"), load_dataset("sepsis")
    assert direct[TIME].dt.tz_localize(None).equals(named[TIME].dt.tz_localize(None))


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """A folder served on the loopback address in place of the real archive."""
    (served := tmp_path / "served").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        entry = dataclasses.replace(
            DATASETS["helpdesk"], address="log", md5=hashlib.md5(CSV).hexdigest()
        )
        monkeypatch.setitem(DATASETS, "helpdesk", entry)
        monkeypatch.setattr(datasets, "ARCHIVE", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("PPM_NB_DATA", raising=False)
        yield served
        server.shutdown()


def test_a_log_is_downloaded_once(archive):
    (archive / "log").write_bytes(CSV)
    assert len(load_dataset("helpdesk")) == 1
    (archive / "log").unlink()
    assert len(load_dataset("helpdesk")) == 1


@pytest.mark.parametrize(("content", "reason"), [(None, "HTTPError"), (CSV[:-5], "checksum")])
def test_a_failed_download_says_where_to_get_the_file(archive, tmp_path, content, reason):
    if content:
        (archive / "log").write_bytes(content)
    with pytest.raises(PPMError, match=rf"{reason}.*doi\.org/10\.4121.*cache.helpdesk\.csv"):
        load_dataset("helpdesk")
    assert not list((tmp_path / "cache").iterdir())


def test_names_that_cannot_be_loaded(archive):
    with pytest.raises(PPMError, match="no direct download"):
        load_dataset("production")
    with pytest.raises(PPMError, match="sepsis, helpdesk"):
        load_dataset("*")
    with pytest.raises(PPMError, match="pgtnet"):
        protocols.protocol_split("helpdesk", "other")


@pytest.mark.parametrize("unit", ["D", "min"])
def test_split_drops_straddling_cases(unit):
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta([0, 59, 50, 70, 60, 99], unit)
    log = pd.DataFrame({"case": list("aabbcc"), "activity": "Go", "time": times})
    assert [part[CASE].tolist() for part in split_log(log)] == [["a", "a"], ["c", "c"]]
    for share, message in [(0.1, "larger"), (0.9, "smaller"), (60, "between")]:
        with pytest.raises(PPMError, match=message):
            split_log(log, share)
