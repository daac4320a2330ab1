"""The report, read and used in a real browser."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import ppm_nb as ppm
from ppm_nb.reading.table import ACTIVITY, CASE, TIME
from ppm_nb.report.cases import case_columns
from ppm_nb.report.contents import Questions, gather
from ppm_nb.report.page import render

pytestmark = pytest.mark.filterwarnings("ignore::ppm_nb.PPMWarning")
ENDINGS = ["Resolved", "Closed"]
SLA = ppm.SLA({"P1": "4bh", "P2": "2bd", "P3": "4bd"}, "Priority", ["On hold"], ppm.Calendar())
MARKUP = '</script><img src=x onerror="document.title=1">{{ 7 * 7 }}&amp;<!--'


@pytest.fixture(scope="module")
def log():
    return ppm.simulate_desk(1200, per_day=19)


@pytest.fixture(scope="module")
def contents(log):
    questions = Questions(SLA, None, None, "Team", 28, 0.8, "Desk")
    with pytest.MonkeyPatch.context() as patch:  # One date is quicker than five.
        patch.setattr("ppm_nb.report.contents.backtest", partial(ppm.backtest, dates="2024-03-04"))
        return gather(log, {}, ppm.Forecaster(ENDINGS), questions, progress=False)


@pytest.fixture
def no_backtest(monkeypatch):
    """Refuse the backtest, saying where the log that it was given ends."""

    def refuse(log, *args, **options):
        raise ppm.PPMError(f"The log ends on {log[TIME].max()}.")

    monkeypatch.setattr("ppm_nb.report.contents.backtest", refuse)


@pytest.fixture
def view(browser, tmp_path):
    """Open a page, and check afterwards that it raised no error and fetched nothing."""
    faults, pages = [], []

    def view(html, width=1280, **options):
        (path := tmp_path / "view.html").write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 720}, offline=True, **options)
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield view
    for page in pages:
        page.close()
    assert not faults


def cells(page, name):
    return page.locator(f'#list td[data-name="{name}"]').all_text_contents()


def is_too_wide(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize("width", [1280, 1000, 390])
def test_the_first_screen_has_the_counts_and_the_verdict(contents, view, width):
    page, table = view(render(contents), width), contents.forecast
    at_risk = (table["p_late"] >= 0.5) & ~table["overdue"]
    counts = [len(table), table["overdue"].sum(), at_risk.sum()]
    assert min(counts) > 0
    assert page.locator(".tile b").all_text_contents() == list(map(str, counts))
    verdict = page.locator(".verdict").bounding_box()
    assert verdict["y"] + verdict["height"] < 720
    assert cells(page, "Case")[0] == table["case"][table["p_late"][at_risk].idxmax()]
    assert not is_too_wide(page)


def test_every_part_is_there(contents, view):
    page = view(render(contents))
    assert f"{contents.backlog['closed'].iloc[-1]:.0f}" in page.inner_text("#backlog table")
    assert contents.bottlenecks["activity"][0] in page.locator(".step").first.inner_text()
    assumed = page.inner_text("#assumed")
    assert all(
        words in assumed for words in ("4 working hours for P1", "Europe/Amsterdam", "Resolved")
    )
    assert any(cells(page, "Why"))


def many_cases(contents):
    rng = np.random.default_rng(0)
    table = contents.forecast.sample(15_000, replace=True, random_state=0, ignore_index=True)
    table = table.assign(case=[f"C{n:05}" for n in table.index], Amount=rng.permutation(15_000))
    table["Customer"] = [f"Firm {n}" for n in rng.integers(2000, size=15_000)]
    return replace(
        contents, forecast=table, attributes=[*contents.attributes, "Amount", "Customer"]
    )


def test_fifteen_thousand_cases_sort_and_filter(contents, view):
    contents = many_cases(contents)
    page, table = view(html := render(contents)), contents.forecast
    assert len(html) < 3e6 and page.locator("#list tbody tr").count() == 20

    def listed():
        return int(re.search(r"of ([\d,]+)", page.inner_text("#count"))[1].replace(",", ""))

    page.click("th >> text=Days open")
    page.click("th >> text=Days open")
    assert cells(page, "Days open")[0] == f"{table['elapsed_days'].max():.0f}"
    page.get_by_label("Team", exact=True).select_option("West")
    page.click("text=More filters")
    page.get_by_label("Amount from").fill("900")
    page.get_by_label("Customer", exact=True).fill("firm 1")
    chosen = table[(table["Team"] == "West") & (table["Amount"] >= 900)]
    chosen = chosen[chosen["Customer"].str.contains("Firm 1")]
    assert listed() == len(chosen)
    page.click(".tile >> text=overdue")
    assert listed() == chosen["overdue"].sum()
    page.click("#more")
    assert len(cells(page, "Case")) == 120
    page.get_by_label("Search", exact=True).fill(wanted := cells(page, "Case")[-1])
    assert cells(page, "Case") == [wanted]


def test_it_prints_within_the_sheet_and_reads_without_scripts(contents, view):
    page = view(render(many_cases(contents)), width=688)  # A4, less its margins
    page.emulate_media(media="print")
    assert not is_too_wide(page) and not page.is_visible("#filters")
    assert 3 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 10
    html = render(contents)
    assert cells(view(html, java_script_enabled=False), "Case") == cells(view(html), "Case")


def test_users_text_stays_text(log, view, tmp_path, no_backtest):
    awkward = log[log[TIME] < "2024-01-25"].rename(columns={"Team": MARKUP})
    awkward[CASE] = MARKUP + "x" * 80 + awkward[CASE]
    awkward[ACTIVITY] = MARKUP + awkward[ACTIVITY]
    awkward["Category"] = MARKUP + awkward["Category"]
    ends = [MARKUP + "Closed"]
    options = {"end_activities": ends, "by": MARKUP, "title": MARKUP, "progress": False}
    path = ppm.write_report(awkward, tmp_path / "report.html", "5bd", **options)
    page = view(path.read_text(encoding="utf-8"))
    assert len(cells(page, "Case")) == 20
    assert page.title() == MARKUP and page.locator("img").count() == 0
    assert all(text.startswith(MARKUP) for text in cells(page, "Case") + cells(page, "Last step"))
    assert MARKUP in page.inner_text("#bottlenecks") and MARKUP in page.inner_text("#assumed")
    assert "could not be checked" in page.inner_text(".verdict")
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 720})
        assert not is_too_wide(page)


def test_a_report_with_no_deadline_or_no_open_case(contents, view):
    table = contents.forecast.drop(columns=["due", "days_to_deadline", "overdue", "p_late"])
    page = view(render(replace(contents, forecast=table)))
    assert "No deadline was given" in page.inner_text("header")
    assert cells(page, "Case")[0] == table["case"][table["remaining_days"].idxmax()]
    page = view(render(replace(contents, forecast=contents.forecast.iloc[:0])))
    assert "No case is open" in page.inner_text("#cases")


def test_nothing_after_as_of_is_read(log, no_backtest):
    as_of = pd.Timestamp("2024-01-20", tz="Europe/Amsterdam")
    questions = Questions("5bd", as_of, None, None, 14, 0.8, "Desk")
    whole, cut = (
        gather(events, {}, ppm.Forecaster(ENDINGS), questions, progress=False)
        for events in (log, log[log[TIME] <= as_of])
    )
    assert whole.trust == cut.trust
    for part in ("forecast", "backlog", "bottlenecks"):
        pd.testing.assert_frame_equal(getattr(whole, part), getattr(cut, part))


def test_a_log_that_stops_early_is_flagged_on_the_first_screen(log, view, no_backtest):
    questions = Questions(None, "2024-02-05", None, None, 14, 0.8, "Desk")
    stale = gather(log[log[TIME] < "2024-01-25"], {}, ppm.Forecaster(ENDINGS), questions, False)
    assert "may be incomplete" in view(render(stale)).inner_text("header")


def test_a_range_that_runs_into_another_year_gives_both_years(contents):
    table = contents.forecast.head(1).assign(remaining_low=0.0, remaining_high=1000.0)
    columns = {one["name"]: one["texts"] for one in case_columns(table, [], contents.as_of)}
    assert re.search(r"2024 to .*2026$", columns["Likely end"][0])
