"""However a table is saved, it gives the same sums."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest

from segment.errors import InputError
from segment.ingest import read_table
from segment.ingest.tables import blocks
from tests.ingest.till import LINES, PLAIN, columns_of, export, reading, state, total

CLEAN = export()
HEADER, *ROWS = CLEAN.splitlines()
CELLS = [row.split(",") for row in CLEAN.splitlines()]
RECORDS = [{header: line[field] for header, field in columns_of(PLAIN).items()} for line in LINES]


def joined(*rows):
    return "\n".join(rows) + "\n"


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


FORMS = {
    "semicolons": export(separator=";", money=lambda value: f"{value:.2f}".replace(".", ",")),
    "tabs": export(separator="\t"),
    "pipes": export(separator="|"),
    "sep line": "sep=;\n" + export(separator=";"),
    "aligned": joined(*("".join(cell.ljust(22) for cell in row) for row in CELLS)),
    "spaces, not lined up": joined(
        *(" " + "  ".join(cell.replace(" ", "T") for cell in row).replace("  ", " ", 2) for row in CELLS)
    ),
    "right-aligned": joined(*("".join(cell.rjust(22) for cell in row) for row in CELLS)),
    "markdown": joined(*("| " + " | ".join(row) + " |" for row in [CELLS[0], ["---"] * 8, *CELLS[1:]])),
    "all quoted": joined(*(",".join(f'"{cell}"' for cell in row) for row in CELLS)),
    "each row in quotes": joined(*(f'"{row}"' for row in [HEADER, *ROWS])),
    "ids as formulas": joined(HEADER, *(f'="{row[:4]}"{row[4:]}' for row in ROWS)),
    "spaces after commas": CLEAN.replace(",", ", "),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing commas below the header": joined(HEADER, *(f"{row},," for row in ROWS)),
    "index column": joined(f",{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))),
    "row names without a header": joined(HEADER, *(f"{n},{row}" for n, row in enumerate(ROWS, 1))),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "titles": "Sales by customer,,,,,,,\nFrom:,2024-03-01,To:,2024-05-29\n\n" + CLEAN,
    "totals": joined(HEADER, *ROWS[:9], "Subtotal,,,,9,,99.00,", ",,,,,,,", *ROWS[9:], f",,,Total,500,,{total()},"),
    "bare total": joined(HEADER, *ROWS, f",,,,,,{total()},"),
    "footer": joined(HEADER, *ROWS, "", "(234 rows affected)", "Printed 2024-06-01 by admin", "\x1a"),
    "repeated headers": joined(HEADER, *ROWS[:50], HEADER, *ROWS[50:]),
    "inch marks": joined(f"{HEADER},note", *(f'{row},7" frame' for row in ROWS[:5]), *ROWS[5:]),
    "line breaks in cells": joined(f"note,{HEADER}", *(f'"a,\n""b""",{row}' for row in ROWS)),
    "backslash escapes": joined(f"note,{HEADER}", *(f'"a \\"b\\", c",{row}' for row in ROWS)),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": export(separator="\t").encode("utf-16"),
    "some rows in quotes": joined(HEADER, *(f'"{row}"' for row in ROWS[:9]), *ROWS[9:]),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode(), 1),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(sales_csv=CLEAN, readme_txt="Exported for you.\nAsk Bo."),
    "json lines": joined("// March", *map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=1),
    "wrapped json": json.dumps({"orders": RECORDS}),
}


@pytest.fixture(scope="module")
def clean():
    return state(reading(pl.read_csv(CLEAN.encode())).sums)


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(text, clean, form):
    result = text(FORMS[form])
    assert (result.ledger.rows_read, result.ledger.rows_used, result.ledger.amount_used) == (
        len(LINES),
        len(LINES),
        total(),
    )
    assert state(result.sums) == clean


@pytest.mark.parametrize("form", ["line breaks in cells", "crlf", "cr", "utf-16", "totals", "json lines", "inch marks"])
def test_rows_that_straddle_blocks(text, clean, form, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 3001)
    assert state(text(FORMS[form]).sums) == clean


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Crème brûlée “€”"),
        ("gbk", "休闲食品和饮料"),
        ("big5", "休閒食品與飲料"),
        ("shift_jis", "お菓子と飲み物"),
        ("cp1251", "Молочные продукты"),
    ],
)
def test_legacy_encodings(write, encoding, name):
    path = write(CLEAN.replace("Tea", name), encoding=encoding)
    assert name in reading(path).sums.tallies["category"].names
    with pytest.raises(InputError, match="--encoding"):
        reading(path, encoding="utf-8")


def test_frames_and_parquet(tmp_path, clean):
    typed = pl.read_csv(CLEAN.encode(), try_parse_dates=True)
    frame = typed.to_pandas()
    typed.with_columns(pl.col("amount").cast(pl.Decimal(10, 2)), pl.col("category").cast(pl.Categorical)).write_parquet(
        tmp_path / "[a].parquet"
    )
    odd = frame.astype({"customer_id": float, "category": "category", "payment": object, "amount": "float32"})
    for source in (
        typed.lazy(),
        frame,
        odd,
        frame.set_index("customer_id"),
        frame.convert_dtypes(),
        tmp_path / "[a].parquet",
    ):
        assert state(reading(source).sums) == clean
    with pytest.raises(InputError, match="not a dict"):
        reading({"customer": [1]})


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbooks(tmp_path, clean):
    header = list(RECORDS[0])
    rows = [[datetime.fromisoformat(v) if k == "timestamp" else v for k, v in record.items()] for record in RECORDS]
    path = workbook(
        tmp_path / "book.xlsx",
        Cover=[["Quarterly figures"]],
        Customers=[
            ["customer_id", "age", "income", "joined"],
            *([7001 + n, 20 + n, 900 * n, "2020-01-01"] for n in range(30)),
        ],
        March=[["Sales"], [], header, *rows[:80], ["Total", None, None, None, None, None, 5]],
        Later=[[None, *row] for row in [header, *rows[80:]]],
        Pivot=[["Month", "Sum of amount"], ["March", 5]],
    )
    result = reading(path)
    assert state(result.sums) == clean
    assert any("[Customers] was left out" in note for note in result.ledger.notes)
    assert reading(path, sheet="march").ledger.rows_used == 80
    with pytest.raises(InputError, match="Its sheets are: Cover"):
        reading(path, sheet="April")


def test_a_workbook_in_a_zip(tmp_path, text, clean):
    pd.DataFrame(RECORDS).to_excel(tmp_path / "a.xlsx", index=False)
    assert state(text(zipped(sales_xlsx=(tmp_path / "a.xlsx").read_bytes())).sums) == clean


def test_nested_json(text):
    orders = [
        {
            "order_id": n,
            "customer": {"id": 5},
            "line_items": [
                {"name": "Tea", "quantity": 2, "price": "1.50"},
                {"name": "Jam", "quantity": 1, "price": "4"},
            ],
        }
        for n in range(3)
    ]
    assert text(joined(*map(json.dumps, orders))).ledger.amount_used == 21


@pytest.mark.parametrize(
    "content", [FORMS["gzip"][:-30], FORMS["zip"][:-30], b"PAR1" + bytes(99), FORMS["json array"][:-9]], ids=range(4)
)
def test_damaged_files_are_refused(text, content):
    with pytest.raises(InputError, match=r"damaged|not valid JSON"):
        text(content)


def test_lists_are_read_as_text(write):
    path = write("Campaign\n\nCustomer No;Group\n007;target\n\n'=x;holdout\n")
    assert read_table(path, ["customer_id", "group"]).rows() == [("007", "target"), ("=x", "holdout")]
    with pytest.raises(InputError, match="no column 'label'"):
        read_table(path, ["label"])


def test_a_customer_called_total(text):
    assert (
        text("customer,amount,*,^a.*$\nTotal Fitness,10\nB,1\nB,2\nB Total,3\nTotal général,13\n").ledger.amount_used
        == 13
    )


def test_pandas_periods():
    frame = pd.DataFrame(
        {"customer": [1, "a"], "date": pd.period_range("2024-01-30", periods=2), "amount": 1, 0: [[1], {}]}
    )
    assert reading(frame).ledger.summary()["period"] == ["2024-01-30", "2024-01-31"]


def test_a_header_that_is_not_lined_up_with_its_rows(text):
    rows = "".join(f" {n % 3:05} 199701{n + 1:02}  {n % 4 + 1}   11.50\r\n" for n in range(20))
    ledger = text(" customer_id  date number_of_cds  dollar_value\r\n" + rows).ledger
    assert (ledger.customers, ledger.amount_used, ledger.summary()["period"]) == (3, 230, ["1997-01-01", "1997-01-20"])
