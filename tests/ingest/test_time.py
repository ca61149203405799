from datetime import date

import pandas as pd
import pytest

from segment.errors import InputError
from tests.ingest.till import LINES, export, reading


def moments(result):
    """Each customer's day and hour."""
    hours = (
        result.sums.tallies["hour"].counts.toarray().argmax(axis=1).tolist()
        if "minute" in result.sums.columns
        else None
    )
    days = [date.fromordinal(719_163 + day).isoformat() for day in result.sums.visit_days.indices.tolist()]
    return days if hours is None else list(zip(days, hours, strict=True))


def table(*cells, header="date"):
    return f"customer\t{header}\tamount\n" + "".join(f"C{n:02}\t{cell}\t1\n" for n, cell in enumerate(cells))


EVENINGS = [
    "2024-04-25 20:30:00",
    "2024-04-25T20:30:00.123Z",
    "2024/4/25 20:30",
    "25/04/2024 20:30",
    "25.04.24 20:30 Uhr",
    "25-Apr-2024 8:30 PM",
    "April 25, 2024 at 8:30pm",
    "Thu, 25 Apr 2024 20:30:00 +0200",
    "Thu Apr 25 20:30:00 UTC 2024",
    "2024年4月25日 下午8:30",
    "25 avril 2024 20h30",
    "25 de abril de 2024, 8:30 p. m.",
    "20240425203000",
    "20240425T203000",
    "45407.854166667",
    "1714077000",
    "1714077000000",
    "2024-04-25 20:30:00 -0700",
    "2024-04-25 08:30:00 PM",
    "25APR2024:20:30:00",
    "2024-04-25-20.30.00",
    "20:30 25/04/2024",
    "25th April 2024 8pm",
]


@pytest.mark.parametrize("cell", EVENINGS)
def test_spellings(text, cell):
    assert moments(text(table(cell))) == [("2024-04-25", 20)]


def test_spellings_mixed_in_one_column(text):
    assert moments(text(table(*EVENINGS))) == [("2024-04-25", 20)] * len(EVENINGS)


def test_day_and_month_are_decided_per_column(text):
    assert moments(text(table("03/04/2024", "25/04/2024"))) == ["2024-04-03", "2024-04-25"]
    assert moments(text(table("03/04/2024", "04/25/2024"))) == ["2024-03-04", "2024-04-25"]
    assert moments(text(table("03.04.2024"))) == ["2024-04-03"]
    with pytest.raises(InputError, match="--set date_order=day_first"):
        text(table("03/04/2024", "05/04/2024"))
    with pytest.raises(InputError, match="mixes day-first and month-first"):
        text(table("03/04/2024", "25/04/2024", "04/25/2024"))
    assert moments(text(table("03/04/2024"), date_order="month_first")) == ["2024-03-04"]


def test_two_digit_years_first(text):
    cells = [f"24/04/{day:02}" for day in range(1, 20)]
    assert moments(text(table(*cells)))[-1] == "2024-04-19"


def test_dates_that_a_spreadsheet_half_converted(text):
    """Under the wrong locale, days up to 12 became dates with day and month swapped; the rest stayed text."""
    days = [line["moment"] for line in LINES]
    cells = [f"{day:%d/%m/%Y}" if day.day > 12 else f"{day:%Y-%d-%m} 00:00:00" for day in days]
    assert sorted(moments(text(table(*cells)))) == [line["date"] for line in LINES]


@pytest.mark.parametrize(
    "clock", ["20:30", "8:30:15 PM", "2030", "203015", "0.854167", "20", "1899-12-31 20:30:00", "20.30", "20h30"]
)
def test_a_separate_time(text, clock):
    assert moments(text(table(f"2024-04-25\t{clock}", header="date\ttime"))) == [("2024-04-25", 20)]


def test_offsets_keep_the_local_time(text):
    cells = ["2024-01-10 20:30:00-05:00", "2024-07-10 20:30:00-04:00"]
    evenings = [("2024-01-10", 20), ("2024-07-10", 20)]
    assert moments(text(table(*cells))) == evenings
    stamps = pd.to_datetime(cells, utc=True).tz_convert("America/New_York")
    assert moments(reading(pd.DataFrame({"customer": ["A", "B"], "time": stamps, "amount": 1}))) == evenings


def test_timezone_converts_utc(text):
    rows = table("2024-01-11T01:30:00Z", "2024-07-11 00:30:00")
    assert moments(text(rows, timezone="America/New_York")) == [("2024-01-10", 20), ("2024-07-10", 20)]
    assert moments(text(table("2024-01-11"), timezone="America/New_York")) == ["2024-01-11"]


def test_hours_that_suggest_the_wrong_zone(text):
    def warned(hours):
        lines = [line | {"stamp": line["moment"] + pd.Timedelta(hours=hours)} for line in LINES]
        return any("timezone=" in note for note in text(export(lines=lines)).ledger.notes)

    assert (warned(0), warned(-8)) == (False, True)


def test_midnight_is_no_time_of_day(text):
    assert moments(text(table("2024-01-10 00:00:00", "2024-01-11 00:00:00"))) == ["2024-01-10", "2024-01-11"]


def test_placeholder_dates_are_set_aside(text):
    ledger = text(
        table("2024-01-10", "0000-00-00", "1900-01-01", "9999-12-31", "2024-02-30", "2024-01-11"),
        max_unreadable_share=1,
    ).ledger
    assert ledger.rows_set_aside == {"unreadable date": 4}
