"""A random table, written in a random dialect, reads back as the same lines."""

import csv
import io
from datetime import date, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ingest.till import reading

LETTERS = "abcXYZ019éß"
inner = st.text(LETTERS + " ,;|\t\n\"'&/", max_size=8)
names = st.builds(
    lambda first, middle, last: f"k{first}{middle}{last}", st.integers(0, 9), inner, st.sampled_from(LETTERS)
)
moments = st.datetimes(datetime(2001, 1, 1), datetime(2030, 1, 1))
rows = st.tuples(
    st.one_of(names, st.text("0179", min_size=1, max_size=20)), moments, names, st.integers(-(10**8), 10**8)
)
STAMPS = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S+05:30",
    "%d/%m/%Y %H:%M",
    "%m/%d/%Y %I:%M %p",
    "%d.%m.%Y %H:%M",
    "%d %b %y %H:%M",
]
dialects = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "line_end": st.sampled_from(["\n", "\r\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "marks": st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ","), ("'", ".")]),
        "negative": st.sampled_from(["-{}", "({})", "{}-"]),
        "currency": st.sampled_from(["{}", "${}", "{} €"]),
        "stamp": st.sampled_from(STAMPS),
        "order": st.permutations(range(4)),
        "title": st.booleans(),
    }
)


def written(table, dialect):
    def money(cents):
        digits = f"{abs(cents) / 100:,.2f}".translate(dict(zip(b",.", dialect["marks"], strict=True)))
        return (dialect["negative"] if cents < 0 else "{}").format(dialect["currency"].format(digits))

    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=dialect["separator"], quoting=dialect["quoting"], lineterminator=dialect["line_end"]
    )
    writer.writerows([["Sales report"], []] if dialect["title"] else [])
    cells = [(who, when.strftime(dialect["stamp"]), what, money(cents)) for who, when, what, cents in table]
    writer.writerows(
        [row[n] for n in dialect["order"]] for row in [("Customer ID", "Date", "Category", "Amount"), *cells]
    )
    return text.getvalue().encode(dialect["encoding"])


@settings(max_examples=60)
@given(st.lists(rows, max_size=12), dialects)
def test_round_trip(tmp_path_factory, table, dialect):
    table = [*table, ("k", datetime(2024, 4, 25, 20, 30), "Tea", 150)]  # settles the order of day and month
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    path.write_bytes(written(table, dialect))
    result = reading(path, encoding="cp1252" if dialect["encoding"] == "cp1252" else None)
    assert result.ledger.rows_used == len(table)
    wanted = {
        (who, (when.date() - date(1970, 1, 1)).days, when.hour * 60 + when.minute, what, cents / 100)
        for who, when, what, cents in table
    }
    assert set(result.sums.sample.lines().select("customer", "day", "minute", "category", "amount").rows()) == wanted
