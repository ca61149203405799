"""Every row is used or set aside with a reason, and the money adds up."""

import csv
import random
from datetime import date

import numpy as np
import pandera.errors
import polars as pl
import pytest

from segment.errors import InputError
from segment.schemas.lines import Lines
from segment.schemas.validation import validated
from tests.ingest.till import LINES, export, reading, spend, state, total

DIRTY = """customer,order,date,quantity,price,status,note
A,1,2024-01-01,2,5.00,paid,
A,2,2024-01-02,two,5.00,paid,=1+1
B,3,2024-01-03,5,1.00,paid,
,4,2024-01-04,1,7.00,paid,
B,5,2024-01-05,1,9.00,Cancelled,
B,6,2024-03-05,1,11.00,paid,
"""


def rejected(ledger, tmp_path):
    ledger.write_rejected(tmp_path / "rejected.out")
    with (tmp_path / "rejected.out").open(encoding="utf-8", newline="") as file:
        return sorted(csv.DictReader(file), key=lambda row: int(row["row"]))


def test_rows_and_money_reconcile(text, tmp_path):
    ledger = text(DIRTY, as_of="2024-01-31").ledger
    assert (ledger.rows_read, ledger.rows_used, ledger.amount_used) == (6, 2, 15)
    assert ledger.amount_set_aside == {
        "unreadable quantity": 0,
        "no customer": 7,
        "cancelled": 9,
        "after the as-of date": 11,
    }
    rows = rejected(ledger, tmp_path)
    assert [(row["file"], row["row"], row["reason"]) for row in rows] == [
        ("sales.csv", "3", "unreadable quantity"),
        ("sales.csv", "5", "no customer"),
        ("sales.csv", "6", "cancelled"),
        ("sales.csv", "7", "after the as-of date"),
    ]
    assert (rows[0]["quantity"], rows[0]["note"]) == ("two", "'=1+1")


def test_row_numbers_count_titles_and_empty_rows(text, tmp_path):
    ledger = text("Sales\n\ncustomer,amount,reason\nA,1,\n\nB,x,why\nC,2,\n").ledger
    assert rejected(ledger, tmp_path) == [
        {
            "file": "sales.csv",
            "row": "6",
            "reason": "unreadable amount",
            "customer": "B",
            "amount": "x",
            "reason (6)": "why",
        }
    ]


def test_a_row_with_too_many_cells_is_set_aside(text, tmp_path):
    ledger = text("customer,item,amount\nA,Tea,1\nA,Nails 2,5,7\nB,Tea,2\n").ledger
    assert (ledger.amount_used, rejected(ledger, tmp_path)[0]["extra cells"]) == (3, "7")


def test_too_many_unreadable_rows_stop_the_run(text):
    lines = [line | {"stamp": "soon"} if line["row"] % 5 == 0 else line for line in LINES]
    with pytest.raises(
        InputError, match=r"row 6, have no readable date in 'timestamp' \(it holds 'soon'\).*max_unreadable_share"
    ):
        text(export(lines=lines))
    assert text(export(lines=lines), max_unreadable_share=0.5).ledger.rows_set_aside == {
        "unreadable date": len(LINES) // 5
    }


def test_returns_are_netted(text):
    assert spend(text("customer,amount\nA,100\nA,-100\nB,-30\nC,50\n")) == {"A": 0, "B": -30, "C": 50}


def test_lines_are_not_baskets(text):
    rows = "A,1,2024-01-01,10\nA,1,2024-01-01,20\nA,1,2024-01-01,30\nA,2,2024-01-01,40\n"
    assert text("customer,order,date,amount\n" + rows).sums.visits.tolist() == [2]
    unnumbered = text("customer,x,date,amount\n" + rows)
    assert unnumbered.sums.visits.tolist() == [1]
    assert any("count as one visit" in note for note in unnumbered.ledger.notes)


def test_as_of_and_window(text):
    rows = "customer,date,amount\nA,2024-01-01,10\nA,2024-01-21 23:59,20\nA,2024-02-05,500\n"
    result = text(rows, as_of="2024-01-31")
    assert (spend(result), result.sums.visits[0], result.ledger.as_of) == ({"A": 30}, 2, date(2024, 1, 31))
    assert text(rows).ledger.as_of == date(2024, 2, 5)
    assert spend(text(rows, as_of="2024-01-21", window_days=20)) == {"A": 20}
    assert spend(text(rows, window_days=16)) == {"A": 520}
    assert text(rows, window_days=15).ledger.rows_set_aside == {"before the window": 2}
    with pytest.raises(InputError, match="from 2024-01-01 to 2024-02-05, and --as-of is 2023-01-01"):
        text(rows, as_of="2023-01-01")


def test_categories_stay_whole_and_spellings_join(text):
    names = ["Home & Garden", "Home Office", "酒", "3", "home  office ", "Home Office"]
    tally = text("customer,category\n" + "".join(f"A,{name}\n" for name in names)).sums.tallies["category"]
    assert dict(zip(tally.names, tally.counts.toarray()[0], strict=True)) == {
        "3": 1,
        "Home & Garden": 1,
        "Home Office": 3,
        "酒": 1,
    }


def test_ids_stay_as_given(text):
    ids = ["007", "7", "7.0", "0", "1e3", "12345678901234567890123", "ab", "AB", "=x", "NA"]
    assert spend(text("customer,amount\n" + "".join(f"{each},1\n" for each in ids))) == dict.fromkeys(ids, 1)
    assert spend(text("email,amount\na@x.io,1\nA@X.io ,2\na@x.io,4\n")) == {"a@x.io": 7}


def test_order_of_rows_leaves_no_trace(text):
    mixed = random.Random(1).sample(LINES, len(LINES))
    assert (
        state(text(export()).sums)
        == state(text(export(lines=LINES[::-1])).sums)
        == state(text(export(lines=mixed)).sums)
    )


def test_fingerprint_follows_content_not_name(write):
    prints = [
        reading(write(export(lines=LINES[n:]), name)).ledger.fingerprint for n, name in [(0, "a"), (0, "b"), (1, "a")]
    ]
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("customer,amount\n", "no rows below"),
        ("Invoice ID,Customer type,Total\n1,Member,5\n2,Normal,6\n", "no customer column.*--column customer="),
        ("customer,amount\n,5\n,6\n", "names a customer"),
        ("customer,colour\nA,red\nB,blue\n", "nothing to tell customers apart"),
        ("17,2024-01-01,5\n18,2024-01-02,6\n", "add a row of column names"),
        (bytes(range(256)) * 20, r"sales\.csv"),
        ("<html><body>Sign in</body></html>", "not a table"),
    ],
)
def test_unusable_files_are_refused(text, content, message):
    with pytest.raises(InputError, match=message):
        text(content)


def test_named_columns_win(text):
    assert (
        text(export("a=customer, b=net, Total=gross"), columns={"customer": "a", "amount": "B"}).ledger.amount_used
        == total()
    )
    assert "payment" not in text(export(), columns={"payment": None}).ledger.columns
    with pytest.raises(InputError, match="Did you mean 'customer_id'"):
        text(export(), columns={"customer": "custmer_id"})


@pytest.mark.parametrize(
    "bad",
    [{"discount": [1.5]}, {"discount": [np.nan]}, {"customer": pl.Series([None], dtype=pl.String)}, {"discount": [1]}],
)
def test_the_schema_stops_bad_lines_after_good_ones(bad):
    validated(pl.DataFrame({"customer": ["A", "B"], "discount": [0.0, 1.0]}))
    with pytest.raises(pandera.errors.SchemaError):
        validated(pl.DataFrame({"customer": ["A"], "discount": [0.5]} | bad))


def test_the_schema_holds_only_ranges():
    """`validated` relies on it."""
    schema = Lines.to_schema()
    assert not schema.checks and not any(column.unique for column in schema.columns.values())
    assert all(
        check.name.startswith(("less_than", "greater_than")) for c in schema.columns.values() for check in c.checks
    )


@pytest.mark.parametrize(
    ("changed", "warning"),
    [
        (lambda line: {"customer": f"6.2{line['customer'][2:]}E+15"}, "rounded ids"),
        (lambda line: {"customer": "1"} if line["row"] % 3 == 0 else {}, "33% of the rows"),
        (lambda line: {"net": -line["net"]}, "returns outweigh"),
    ],
)
def test_what_looks_wrong_is_pointed_out(text, changed, warning):
    assert not text(export()).ledger.notes
    assert warning in " ".join(text(export(lines=[line | changed(line) for line in LINES])).ledger.notes)


def test_a_refusal_lists_the_headers_and_no_row(text):
    with pytest.raises(InputError, match="Its columns are: wer, wo, a, b, c"):
        text("wer,wo,a,b,c\nAnn Sales Manager,Store 5,1,2,3\n")


def test_the_tills_walk_in_customer(text):
    content = export(lines=LINES + [line | {"customer": "0", "order": "1"} for line in LINES] * 2)
    assert text(content).ledger.rows_set_aside == {"no customer": 2 * len(LINES)}
    assert text(content, no_customer=[]).ledger.rows_set_aside == {}
    assert "7001" not in spend(text(content, no_customer=7001))


def test_empty_amounts_are_not_unreadable(text):
    assert text("customer,amount\n" + "A,1\nB,2\nC,\n" * 10).ledger.rows_set_aside == {"no amount": 10}
    with pytest.raises(InputError, match="20 of 30 rows have no money"):
        text("customer,amount\n" + "A,1\nB,\nC,\n" * 10)
