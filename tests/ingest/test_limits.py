import gzip

import openpyxl
import polars as pl
import pytest

from segment.errors import InputError
from segment.sums.accumulator import MAX_NAMES
from tests.ingest.till import reading


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: "customer," + ",".join(f"c{n}" for n in range(6000)) + "\nA" + ",1" * 6000, "5,000 columns"),
        (lambda: "customer,amount,note\nA,1," + "x" * 200_000, "100,000 bytes in one cell"),
        (lambda: "customer,amount\nA," + "1" * 30_000_000, "bytes in one row"),
        (lambda: gzip.compress(b"customer,amount\n" + b"A,1,              \n" * 2**16) * 200, "250 times its size"),
    ],
    ids=["columns", "cell", "row", "unpacked"],
)
def test_limits_on_files(text, content, message):
    with pytest.raises(InputError, match=message):
        text(content())


def test_limit_on_categories():
    names = pl.int_range(MAX_NAMES + 1, eager=True)
    with pytest.raises(InputError, match="500,000 categories"):
        reading(pl.DataFrame({"customer": names % 50, "product": names}))


def test_a_stray_cell_in_a_sheets_far_corner(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["customer", "amount"])
    book.active["XFD1000000"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="cells on a sheet"):
        reading(tmp_path / "book.xlsx")
