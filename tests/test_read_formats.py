"""Dialects, workbooks, XES, archives, damaged files and limits."""

import bz2
import csv
import datetime
import gzip
import io
import lzma
import random
import warnings
import zipfile
from xml.sax.saxutils import quoteattr

import openpyxl
import pandas as pd
import pytest

from ppm_nb.core.errors import PPMError, PPMWarning
from ppm_nb.core.output import write_table
from ppm_nb.reading import limits
from ppm_nb.reading.read import read_log
from ppm_nb.reading.table import ACTIVITY, CASE, ENDS, TIME

pytestmark = pytest.mark.filterwarnings("error")
CSV = b"case,activity,time\na,Open,2024-05-20\na,Close,2024-05-21\n"
EVENT = (
    '<event><string key="concept:name" value="Go"/>'
    '<date key="time:timestamp" value="2024-05-20T09:00:00Z"/></event>'
)
NAME = '<string key="concept:name" value="a"/>'
IDS = [
    "007",
    "7",
    "NA",
    "null",
    "1.0",
    "1e3",
    "a,b;c",
    'say "hi"',
    "<b>&amp;",
    "Müller",
    "it's",
    "TRUE",
    "#1",
    "C:\\x",
]
ACTIVITIES = ["Prüfung", "Créé à l'été", "two\nlines", "1", "None", "a|b\tc", "Close"]
FORMATS = [
    "%Y-%m-%dT%H:%M:%S",
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%y %I:%M:%S %p",
    "%d-%b-%Y %H:%M:%S",
    "%Y%m%d%H%M%S",
]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(tmp_path / "log", **options)

    return read


def zipped(*contents):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"folder/{number}.csv", content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def random_rows(rng):
    start = datetime.datetime(2024, 1, 25)
    times = [
        start,
        *(start + datetime.timedelta(seconds=second) for second in rng.sample(range(1, 10**7), 24)),
    ]
    return [
        (rng.choice(IDS), rng.choice(ACTIVITIES), time, rng.randrange(10**6) + 0.25)
        for time in times
    ]


def as_csv(rows, rng):
    layout, decimal, order = rng.choice(FORMATS), rng.choice(".,"), rng.sample(range(4), 4)
    header = [
        rng.choice([str.upper, str.lower, " {} ".format])(name)
        for name in ("Case ID", "Activity", "Time", "Cost")
    ]
    cells = [
        [case, step, time.strftime(layout), str(cost).replace(".", decimal)]
        for case, step, time, cost in rows
    ]
    lines = [[line[at] for at in order] for line in (header, *cells)]
    lines.insert(rng.randrange(1, len(lines)), rng.choice([[], [""] * 4]))
    lines = rng.choice([[], [["Tickets, May; 2024"], []], [["Report", "", "", ""]]]) + lines
    quoting = (
        csv.QUOTE_ALL
        if (end := rng.choice(["\n", "\r\n", "\r"])) == "\r"
        else rng.choice([0, csv.QUOTE_ALL])
    )
    writer = csv.writer(
        text := io.StringIO(), delimiter=rng.choice(",;\t|"), lineterminator=end, quoting=quoting
    )
    writer.writerows(lines)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def as_xes(rows, rng):
    def attribute(kind, key, value):
        pair = rng.sample([f"key={quoteattr(key)}", f"value = {quoteattr(str(value))}"], 2)
        return f"<{kind} {pair[0]}\n{pair[1]}" + rng.choice(
            ["/>", " />", f"></{kind}>", f">{NAME}</{kind}>"]
        )

    text = ""
    for name in dict.fromkeys(row[0] for row in rows):
        parts = [
            f"<event>{attribute('string', 'concept:name', step)}<!-- <event> -->"
            f"{attribute('float', 'Cost', cost)}"
            f"{attribute('date', 'time:timestamp', time.isoformat() + '.000+00:00')}</event>"
            for case, step, time, cost in rows
            if case == name
        ]
        parts.insert(
            rng.choice([0, len(parts)]),
            attribute(rng.choice(["string", "int", "id"]), "concept:name", name),
        )
        text += f"<trace>{''.join(parts)}</trace>\r\n"
    encoding = rng.choice(["UTF-8", "UTF-16", "ISO-8859-1"])
    declaration = f'<?xml version="1.0" encoding="{encoding}"?>'
    return f"{declaration}<log><global>{NAME}</global>{text}</log>".encode(encoding)


def as_workbook(rows, rng):
    title = rng.choice([[], [["Tickets"], []]])
    return workbook(
        notes=[["Read me"]], events=[*title, ["Case", "Activity", "Timestamp", "Cost"], *rows]
    )


@pytest.mark.parametrize(("write", "repeats"), [(as_csv, 30), (as_xes, 12), (as_workbook, 3)])
def test_any_dialect_reads_back_equal(read, write, repeats):
    warnings.filterwarnings("ignore", "The text is not Unicode")
    for seed in range(repeats):
        rows = random_rows(rng := random.Random(seed))
        content = write(rows, rng)
        log = read(rng.choice([bytes, gzip.compress, bz2.compress, lzma.compress, zipped])(content))
        found = zip(
            log[CASE], log[ACTIVITY], log[TIME].dt.tz_convert(None), log.iloc[:, 3], strict=True
        )
        assert list(found) == sorted(rows, key=lambda row: (row[0], row[2])), seed


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_a_marked_log_survives_a_round_trip(tmp_path, suffix):
    log = read_log(
        pd.DataFrame(random_rows(random.Random(0)), columns=["case", "activity", "time", "cost"])
    )
    log[ENDS] = log[ACTIVITY] == "Close"
    write_table(log, tmp_path / f"log.{suffix}")
    pd.testing.assert_frame_equal(read_log(tmp_path / f"log.{suffix}"), log)


@pytest.mark.parametrize(
    "content",
    [
        b"sep=,\n" + CSV,
        CSV.replace(b"case", b'"case\nid"').replace(b"time", b'"time\nstamp"'),
        b"# exported by case, activity and time\n\n" + CSV.rstrip(),
        b'Filter: "open\n' + CSV,
        b"\n" * 150 + CSV,
        CSV.replace(b"\n", b",,\n"),
        CSV.replace(b"0\n", b"0,\n").replace(b"1\n", b"1,,,\n"),
        CSV.replace(b",", b", ").replace(b"Open", b'"Open"'),
        CSV.replace(b",", b"  | "),
        CSV.replace(b"\n", b"\r\r\n"),
        b"'case','activity','time'\n'a','Open','2024-05-20'\n'a','Close','2024-05-21'\n",
        b",case,activity,time\n0,a,Open,2024-05-20\n1,a,Close,2024-05-21\n",
    ],
)
def test_untidy_text(read, content):
    pd.testing.assert_frame_equal(read(content), read(CSV))


def test_quotes_inside_values(read):
    with pytest.warns(PPMWarning, match="row 2 seems to swallow"):
        read(CSV.replace(b"Open", b'"Open').replace(b"Close", b'Close"'))
    assert read(CSV.replace(b"Open", b'27" screen'))[ACTIVITY][0] == '27" screen'
    assert read(CSV.replace(b"Open", b'"say \\"a, b\\" now"'))[ACTIVITY][0] == 'say "a, b" now'
    assert read(CSV.replace(b"Open", b'"C:\\temp\\"'))[ACTIVITY][0] == "C:\\temp\\"


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(
            (word, "cp1252")
            for word in ("Größe", "Señal €", "Åtgärd – ok", "Aprovação", "Città", "Søknad", "£5")
        ),
        ("Zgłoszenie zamknięte", "cp1250"),
        ("Заявка закрыта", "cp1251"),
        ("受付完了しました", "cp932"),
    ],
)
def test_code_pages(read, word, encoding):
    content = CSV.replace(b"Open", word.encode(encoding))
    assert read(content, encoding=encoding)[ACTIVITY][0] == word
    assert read(CSV.replace(b"Open", word.encode()))[ACTIVITY][0] == word
    with pytest.raises((PPMWarning, PPMError), match="encoding="):
        read(content)
    if encoding == "cp1252":
        with warnings.catch_warnings(action="ignore"):
            assert read(content)[ACTIVITY][0] == word


def test_workbook_cells(read):
    rows = [
        ["case", "activity", "date", "time"],
        [7, "007", datetime.date(2024, 5, 20), datetime.time(9, 30)],
    ]
    with pytest.warns(PPMWarning, match='"june" also looks like a log'):
        log = read(workbook(may=rows, june=rows))
    assert log.iloc[0].tolist() == ["7", "007", pd.Timestamp("2024-05-20 09:30Z")]


def test_a_merged_case_id_holds_for_its_rows(read):
    book = openpyxl.load_workbook(
        io.BytesIO(workbook(log=[line.split(",") for line in CSV.decode().split()]))
    )
    book["log"].merge_cells("A2:A3")
    book.save(buffer := io.BytesIO())
    pd.testing.assert_frame_equal(read(buffer.getvalue()), read(CSV))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (gzip.compress(b""), "empty"),
        (workbook(), "empty"),
        (b"case,activity,time\n", "no events"),
        (b"a,Open,2024-05-20\n", "case="),
        (CSV + b"a,Open, now,2024-05-22\n", "Row 4 has more cells"),
        (CSV + b"a,Open, now, here,2024-05-22\n", "Row 4 has more cells"),
        (CSV.replace(b"Open", b"Open,x,y"), "Row 2 has more cells"),
        (CSV + b'a,"Open,2024-05-22\n', "Row 4 opens a quote"),
        (CSV + b"\0" * 50, "damaged|not a CSV"),
        (random.Random(0).randbytes(2000), "not a CSV|encoding="),
        *(
            (pack(CSV)[:-9], "cut off")
            for pack in (gzip.compress, bz2.compress, lzma.compress, zipped)
        ),
        (gzip.compress(CSV)[:-8] + bytes(8), "damaged"),
        (zipped(CSV, CSV), "2 files"),
        (workbook(events=[["case"]])[:2000], "cut off"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (pd.DataFrame({"a": [1]}).to_parquet()[:-20], "cut off"),
        (b"\n<HTML><body>Sign in</body></HTML>", "web page"),
        (b'{"message": "Not found"}', "not a CSV"),
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
        ("<log/>", "no events"),
        (f"<log><trace>{NAME}{EVENT}</trace>", "cut off"),
        (f"<log><trace>{NAME}{EVENT}</log>", "not sound"),
        (f"<log><trace>{NAME}{EVENT}<trace>{EVENT}</trace></trace></log>", "not sound"),
        (f"<log>{EVENT}</log>", "not sound"),
        (f"<log><trace>{NAME[:-3]}/>{EVENT}</trace></log>", "not sound|cut off"),
        ('<?xml version="1.0"?><WorkflowLog/>', "MXML"),
        ('<!DOCTYPE log [<!ENTITY a "b">]><log/>', "no events"),
        ("<log>" + "<list>" * 1000, "not sound"),
        ('<?xml version="1.0" encoding="unheard-of"?><log/>', "encoding"),
        (f"<log><trace>{NAME}{EVENT}</trace></log>".encode().replace(b"Go", b"\xfc"), "encoding"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_damaged_files_are_errors(read, content, message):
    with pytest.raises(PPMError, match=f"(?s)Cannot read .*log\\. .*({message})"):
        read(content)


def test_missing_file_and_folder(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(PPMError, match=path.name):
            read_log(path)


def test_a_csv_file_that_stops_within_a_row(read):
    with pytest.warns(PPMWarning, match="row 3. It may be cut off"):
        read(b"case,activity,time,cost\na,Open,2024-05-20 10:00,5\na,Close,2024-05-21 10:0")


@pytest.mark.parametrize(
    ("extra", "message", "events"),
    [
        ("<trace/>", "no events.*trace 2", 1),
        (f"<trace>{EVENT}</trace>", "named by position.*trace 2", 2),
        (f"<trace>{NAME}{EVENT}</trace>", "joined.*trace 2", 2),
    ],
)
def test_odd_traces_are_reported(read, extra, message, events):
    with pytest.warns(PPMWarning, match=message):
        assert len(read(f"<log><trace>{NAME}{EVENT}</trace>{extra}</log>")) == events


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("<event/>", "no activity: event 2"),
        (EVENT.replace("05-20", "13-45"), "unreadable.*event 2"),
        (f'<list key="parts"><values>{NAME}</values></list>', "lists"),
    ],
)
def test_odd_events_are_reported(read, extra, message):
    with pytest.warns(PPMWarning, match=message):
        assert len(read(f"<log><trace>{NAME}{EVENT}{extra}</trace></log>")) == 1


def test_xes_with_a_namespace_prefix_and_character_references(read):
    text = f"<log><trace>{NAME}{EVENT}</trace></log>".replace("<", "<x:").replace("<x:/", "</x:")
    text = text.replace("<x:log>", '<x:log xmlns:x="http://www.xes-standard.org/">')
    assert read(text.replace("Go", "&#233;&#x4e2d;>&amp;lt;"))[ACTIVITY][0] == "é中>&lt;"


@pytest.mark.parametrize("write", [as_csv, as_xes, as_workbook])
def test_random_damage_never_gives_a_traceback(read, write):
    warnings.simplefilter("ignore", PPMWarning)
    refused = 0
    for seed in range(25):
        content = bytearray(write(random_rows(rng := random.Random(seed)), rng))
        for _ in range(3):
            at = rng.randrange(len(content))
            content[at : at + rng.randrange(9)] = rng.choice(
                [b"", b'"', b"<", b",", b"\n", b"\xff", b"9"]
            )
        try:
            assert read(bytes(content))[TIME].notna().all()
        except PPMError:
            refused += 1
    assert refused


def test_size_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 2**20)
    for pack in (gzip.compress, zipped):
        with pytest.raises(PPMError, match="500 times"):
            read(pack(CSV + b"\n" * 2**23))
    monkeypatch.setattr(limits, "MAX_BYTES", 50)
    with pytest.raises(PPMError, match="limit of 4 GiB"):
        read(CSV)


def test_count_limits(read):
    frame = pd.DataFrame(
        {"case": "a", "activity": "Go", "time": pd.date_range("2024", periods=100_001, freq="s")}
    )
    assert len(read_log(frame[1:])) == 100_000
    with pytest.raises(PPMError, match='"a" has 100,001 events'):
        read_log(frame)
    with pytest.raises(PPMError, match="10,001 different activities"):
        read_log(frame[:10_001].assign(activity=range(10_001)))
    with pytest.raises(PPMError, match="2,000 columns"):
        read(CSV.replace(b"time", b"time" + b",x" * 2000))
