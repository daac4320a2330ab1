"""Time formats, the order of day and month, zones and clock changes."""

import pandas as pd
import pytest

from ppm_nb.core.errors import PPMError, PPMWarning
from ppm_nb.reading.read import read_log
from ppm_nb.reading.table import START, TIME, cut_log, event_days

pytestmark = pytest.mark.filterwarnings("error")


def log_of(*times, **options):
    return read_log(pd.DataFrame({"case": "a", "activity": "Go", "time": list(times)}), **options)


def utc(*times, **options):
    return [str(time) for time in log_of(*times, **options)[TIME].dt.tz_convert(None)]


@pytest.mark.parametrize(
    "text",
    """2024-05-20T15:04:00.000Z|2024/5/20 15:04|2024.05.20 15.04.00
    |2024-05-20-15.04.00.000000|2024-05-20 15:04:00,000|20/05/2024 15:04
    |5/20/2024 3:04 PM|5/20/24, 3:04:00\u202fpm|20.5.24 15:04
    |20. 5. 2024 15:04|05-20-2024 03:04 p.m.|20-May-2024 15:04
    |20-MAY-24 03.04.00.000000 PM|20/May/24 3:04 PM|20MAY2024:15:04:00
    |May 20, 2024 3:04 PM|Monday, May 20th, 2024 at 3:04pm
    |20. Mai 2024, 15:04 Uhr|20 mai 2024 à 15h04|20 de mayo de 2024 15:04
    |2024-May-20 15:04|Mon May 20 17:04:00 CEST 2024
    |Mon, 20 May 2024 11:04:00 -0400|20/May/2024:17:04:00 +0200
    |Mon May 20 2024 17:04:00 GMT+0200 (Central European Summer Time)
    |2024-05-20T17:04+02:00[Europe/Paris]|2024-05-20 20:34:00+05:30
    |2024-05-20 17:04:00+02|2024-05-20 15:04:00 UTC|2024-05-20 08:04 PDT
    |15:04 20/05/2024|2024-05-20 10:04-05|20240520T150400Z|20240520150400
    |202405201504|20240520 1504|2024年5月20日 15:04|1716217440|1716217440.0
    |1716217440000|1716217440000000|1716217440000000000|1.71621744e9
    |45432.6277777778|45432,62778|'2024-05-20 15:04
    |2024_05_20_15_04_00|2024:05:20 15:04:00|20/05/2024 @ 15:04
    |2024-05-20 15-04-00|May 20 2024  3:04PM|Mon May 20 15:04:00 2024
    |2024-05-20/15:04:00
    |2024-05-20 15:04:00.0000000
    |mar. 20 mai 2024 15:04""".replace("\n    ", "").split("|"),
)
def test_one_moment_in_many_formats(text):
    assert utc(text, f" {text} ") == ["2024-05-20 15:04:00"] * 2


@pytest.mark.parametrize(
    "value", [1716163200, 1716163200000, 1716163200.0, 45432, 45432.0, 20240520]
)
def test_numbers_in_a_frame(value):
    assert utc(value) == ["2024-05-20 00:00:00"]


def test_counts_that_look_like_dates_or_stand_beside_them():
    assert utc("2024000000", "2024000001", "2024052009")[2] == str(
        pd.Timestamp(2024052009, unit="s")
    )
    assert utc("45432.5", "21/05/2024 09:00") == ["2024-05-20 12:00:00", "2024-05-21 09:00:00"]


def test_noon_and_midnight():
    times = "5/20/2024 12 AM", "5/20/2024 12:30 PM", "5/20/2024 24:00"
    assert utc(*times) == ["2024-05-20 00:00:00", "2024-05-20 12:30:00", "2024-05-21 00:00:00"]


def test_the_last_of_many_rows_decides_the_order():
    assert utc(*["01/02/2024"] * 20_000, "13/02/2024")[0] == "2024-02-01 00:00:00"
    assert utc(*["01/02/2024"] * 20_000, "01/13/2024")[0] == "2024-01-02 00:00:00"


@pytest.mark.parametrize(
    "times", [("01/02/2024",), ("1.2.24", "3.4.24"), ("01-02-24", "01-03-24"), ("01/02/2024", "?")]
)
def test_ambiguous_dates_are_a_question(times):
    with pytest.raises(PPMError, match="dayfirst=True or dayfirst=False"):
        utc(*times)


def test_dayfirst():
    assert utc("01/02/2024", dayfirst=True) == ["2024-02-01 00:00:00"]
    assert (
        utc("01/02/2024", dayfirst=False)
        == utc("2024-01-02", dayfirst=True)
        == ["2024-01-02 00:00:00"]
    )
    assert utc("02/02/2024") == ["2024-02-02 00:00:00"]
    with pytest.raises(PPMError, match=r"does not fit dayfirst=True.*01/13/2024"):
        utc("01/02/2024", "01/03/2024", "01/13/2024", dayfirst=True)
    with pytest.raises(PPMError, match="dayfirst="):
        utc("01/02/2024", dayfirst="no")


def test_both_orders_in_one_column():
    times = "13/01/2024", "14/01/2024", "01/15/2024"
    with pytest.raises(PPMError, match=r"mixes.*13/01/2024.*01/15/2024"):
        utc(*times)
    with pytest.warns(PPMWarning, match="01/15/2024"):
        assert len(utc(*times, dayfirst=True)) == 2


def test_year_day_month_is_refused():
    with pytest.raises(PPMError, match="day before the month"):
        utc("2024-01-05", "2024-02-05", "2024-03-05", "2024-13-05", "2024-14-05")


def test_dates_that_a_spreadsheet_half_converted():
    with pytest.raises(PPMError, match="swapped"):
        utc("2024-03-05", "2024-07-05", "2024-11-05", "13/05/2024", "20/05/2024")
    assert len(utc("2024-05-03", "2024-05-07", "2024-05-11", "13/05/2024", "20/05/2024")) == 5


@pytest.mark.parametrize("mark", "-/.")
def test_a_short_year_first(mark):
    times = [time.replace("-", mark) for time in ("24-05-02", "24-05-11", "24-05-30")]
    with pytest.warns(PPMWarning, match="year first"):
        assert utc(*times)[0] == "2024-05-02 00:00:00"
    assert utc(*times, dayfirst=True)[0] == "2002-05-24 00:00:00"


def test_start_and_end_share_their_order():
    frame = pd.DataFrame(
        {"case": ["a"], "activity": "Go", "start": "03/04/2024", "end": "13/04/2024"}
    )
    assert read_log(frame)[START][0].month == 4
    with pytest.raises(PPMError, match="one month-first"):
        read_log(frame.assign(start="04/13/2024"))


@pytest.mark.parametrize(
    "columns",
    [
        {"Date": "20.05.2024", "Time": "15:04"},
        {"Event date": pd.Timestamp("2024-05-20"), "Event time": "3:04 PM"},
        {"EventTime": "150400", "EventDate": "20240520"},
        {"Date": 20240520, "Time": 150400},
        {"Timestamp": "2024-05-20", "Time": "15:04"},
        {
            "Start date": "2024-05-20",
            "Start time": "09:00",
            "End date": "2024-05-20",
            "End time": "15:04",
        },
        {"Datum": "20.05.2024", "Uhrzeit": "15:04:00"},
    ],
)
def test_date_and_time_in_two_columns(columns):
    log = read_log(pd.DataFrame({"case": ["a"], "activity": "Go"} | columns))
    assert log[TIME][0] == pd.Timestamp("2024-05-20 15:04Z") and set(log.columns[3:]) <= {START}


@pytest.mark.parametrize(
    "text", ["15:04", "13:05.1", "17", "2024", "May 2024", "1.71622E+12", "2024-05-20 15:04 IST"]
)
def test_what_is_not_a_time(text):
    with pytest.raises(PPMError, match='"time"'):
        utc(text)


def test_the_zone_comes_from_the_offsets():
    fines = log_of("2024-03-30T00:00:00+01:00", "2024-04-01T00:00:00+02:00")
    assert event_days(fines)[1] - event_days(fines)[0] == 2
    assert cut_log(fines, "2024-04-01")[1] == fines[TIME][1]
    assert log_of("2024-01-10T09:00-05:00", "2024-07-10T09:00-04:00")[TIME].dt.hour.tolist() == [
        9,
        9,
    ]
    assert log_of("2024-01-10T09:00+10:30", "2024-07-10T09:00+09:30")[TIME].dt.hour.tolist() == [
        9,
        9,
    ]
    assert log_of("2024-01-10T09:00+05:30")[TIME][0].hour == 9
    assert str(log_of("2024-01-10T09:00+05:00", "2024-01-10T09:00Z")[TIME].dt.tz) == "UTC"


def test_timezone_places_bare_times_and_converts_others():
    assert utc("2024-07-01 12:00", timezone="europe/berlin") == utc(
        "2024-07-01 12:00", timezone="+02:00"
    )
    assert utc("2024-07-01 12:00", timezone="Europe/Berlin") == ["2024-07-01 10:00:00"]
    assert utc("2024-07-01 12:00Z", timezone="Asia/Tokyo") == utc(1719835200, timezone="Asia/Tokyo")
    with pytest.raises(PPMError, match="timezone="):
        utc("2024-07-01", timezone="Mars/Olympus")


def test_times_with_and_without_offsets():
    with pytest.warns(PPMWarning, match="1 have no offset"):
        assert utc("2024-07-01 12:00+02:00", "2024-07-01 13:00")[1] == "2024-07-01 11:00:00"


def test_clock_changes():
    with pytest.warns(PPMWarning, match="clock change"):
        autumn = utc(
            "2024-10-27 02:40", "2024-10-27 02:10", "2024-10-27 02:50", timezone="Europe/Berlin"
        )
        spring = utc("2024-03-31 02:30", timezone="Europe/Berlin")
    assert [time[11:16] for time in autumn + spring] == ["00:40", "01:10", "01:50", "01:00"]


@pytest.mark.parametrize(
    "names",
    [
        "January February March April May June July August September October November December",
        "Jänner Februar März April Mai Juni Juli August Sept. Okt. Nov. Dez.",
        "janv. févr. mars avril mai juin juil. août sept. oct. nov. déc.",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "jan feb mrt apr mei jun jul aug sep okt nov dec",
        "gen feb mar apr mag giu lug ago set ott nov dic",
        "jan fev mar abr mai jun jul ago set out nov dez",
    ],
)
def test_month_names(names):
    log = log_of(*(f"3 {name} 2024" for name in names.split()))
    assert log[TIME].dt.month.tolist() == list(range(1, 13))


def test_a_fraction_of_a_second_is_exact():
    assert utc("2024-05-20 23:59:59.999999") == ["2024-05-20 23:59:59.999999"]
