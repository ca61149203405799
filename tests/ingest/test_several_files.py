"""Folders and globs, overlapping files, parts summed elsewhere, and the cache."""

import pickle

import polars as pl
import pytest

from segment.config import load_settings
from segment.errors import InputError
from segment.ingest import cache, read, summing
from segment.ingest.tables import blocks
from tests.ingest.till import LINES, PLAIN, export, reading, spend, state, total


def elsewhere(function, items):
    """A map whose work and results cross a process boundary, as far as pickling goes."""
    return (
        pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(each)))))
        for each in items
    )


def test_folders_and_globs(write, text, tmp_path):
    whole = state(reading(write(export(), "whole.txt")).sums)
    write(export(lines=LINES[:100]), "in/a.csv")
    write(export(PLAIN.replace("customer_id", "Kunde"), LINES[100:], ";"), "in/b.csv")
    write("product,price\nTea,3\n", "in/products.csv")
    write("", "in/c.csv")
    write("junk", "in/~$a.csv")
    for source in (tmp_path / "in", str(tmp_path / "in/*.csv"), [tmp_path / "in/a.csv", tmp_path / "in"]):
        assert state(reading(source).sums) == whole
    with pytest.raises(InputError, match=r"products\.csv cannot be added"):
        reading([tmp_path / "in/a.csv", tmp_path / "in/products.csv"])
    with pytest.raises(InputError, match="No file matches"):
        reading(str(tmp_path / "*.xls"))


def test_sales_without_customers_are_not_dropped_quietly(write, tmp_path):
    write(export(), "a.csv")
    write(export(PLAIN.replace("customer_id", "who")), "b.csv")
    with pytest.raises(InputError, match=r"b\.csv cannot be added to a\.csv, because it has no customer column"):
        reading(tmp_path)


@pytest.mark.parametrize("layout", [PLAIN, "customer=customer, date=date, category=category, amount=net"])
def test_a_sale_in_two_files_counts_once(write, tmp_path, layout):
    lines = [*LINES[:120], LINES[119], *LINES[120:]]  # a second unit, printed as a line of its own
    write(export(layout, lines[:150]), "a.csv")
    write(export(layout, lines[100:]), "b.csv")
    pl.read_csv(export(layout, lines[110:200]).encode(), try_parse_dates=True).write_parquet(tmp_path / "c.parquet")
    ledger = reading(tmp_path).ledger
    assert (ledger.amount_used, ledger.rows_set_aside) == (total(lines=lines), {"already in another file": 140})


def test_equal_lines_of_two_shops_are_no_overlap(write, tmp_path):
    for shop in "ab":
        write(
            "customer,date,amount\nX,2024-01-01,1\n" + "".join(f"{shop}{n},2024-01-01,1\n" for n in range(5)),
            f"{shop}.csv",
        )
    assert reading(tmp_path).ledger.amount_used == 12


def test_one_file_settles_its_siblings_dates(write, tmp_path):
    write("customer,date,amount\nA,04/03/2024,1\n", "a.csv")
    write("customer,date,amount\nA,04/25/2024,1\n", "b.csv")
    assert reading(tmp_path).ledger.summary()["period"] == ["2024-04-03", "2024-04-25"]


def test_orders_and_their_lines_in_separate_files(write, tmp_path):
    orders = [line for line in LINES if line["position"] == 1]
    whole = reading(
        write(
            export("customer_unique_id=customer, order_id=order, order_date=stamp, category=category, price=gross"),
            "whole.txt",
        )
    )
    write(
        export("order_id=order, customer_id=uuid, order_status=status, order_purchase_timestamp=stamp", orders),
        "in/orders.csv",
    )
    write(
        export("order_id=order, order_item_id=position, product_id=sku, price=gross, freight_value=postage"),
        "in/items.csv",
    )
    write(export("customer_id=uuid, customer_unique_id=customer, customer_city=city", orders), "in/customers.csv")
    write(
        export("product_id=sku, product_category_name=category", {line["sku"]: line for line in LINES}.values()),
        "in/products.csv",
    )
    write(export("order_id=order, payment_value=order_paid", orders), "in/payments.csv")
    assert state(reading(tmp_path / "in").sums) == state(whole.sums)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_parts_summed_elsewhere(write, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(summing, "PART_BYTES", 4000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 2000)
    path = write(export(lines=[line | {"customer": ""} if line["row"] % 70 == 0 else line for line in LINES]))
    if suffix == "parquet":
        pl.read_csv(path).write_parquet(path := tmp_path / "sales.parquet")
    parts = []
    apart = read(
        path, load_settings(), mapper=lambda function, items: elsewhere(function, parts.extend(items) or parts)
    )
    together = reading(path)
    assert len(parts) > 2 and state(apart.sums) == state(together.sums) and apart.ledger == together.ledger
    for name, result in {"apart": apart, "together": together}.items():
        result.ledger.write_rejected(tmp_path / name)
    assert (tmp_path / "apart").read_text() == (tmp_path / "together").read_text()


@pytest.mark.parametrize("window_days", [None, 30])
def test_the_cache_reads_only_what_is_new(write, tmp_path, monkeypatch, window_days):
    monkeypatch.setattr(cache, "LOOSE_FILES", 4)
    monkeypatch.setattr(cache, "LEAVING_FILES", 1)
    settings, weeks = (
        load_settings(None, {"window_days": window_days}),
        sorted({f"{line['moment']:%W}" for line in LINES}),
    )

    def deliver(week, skip=0):
        write(export(lines=[line for line in LINES if f"{line['moment']:%W}" == week][skip:]), f"in/{week}.csv")

    def files_read():
        names = set()

        def watching(function, tasks):
            names.update(task.table.name for task in tasks)
            return map(function, tasks)

        cached, fresh = (
            read(tmp_path / "in", settings, cache=tmp_path / "cache", mapper=watching),
            read(tmp_path / "in", settings),
        )
        assert state(cached.sums) == state(fresh.sums) and cached.ledger == fresh.ledger
        assert cached.sums.sample.lines().sort(pl.all()).equals(fresh.sums.sample.lines().sort(pl.all()))
        return {name[:2] for name in names}

    for week in weeks[3:-1]:
        deliver(week)
    assert files_read() == set(weeks[3:-1])
    assert files_read() == set()
    deliver(weeks[-1])
    assert weeks[-1] in (names := files_read()) and len(names) <= (3 if window_days else 1)
    deliver(weeks[-3], skip=1)
    (tmp_path / f"in/{weeks[3]}.csv").unlink()
    assert files_read() == {weeks[-3]}
    for entry in (tmp_path / "cache").rglob("*.*"):
        entry.write_bytes(entry.read_bytes()[:-50])
    assert files_read() == set(weeks[4:])


def test_hints_read_one_customer_as_in_the_batch(text, write):
    rows = ["A;03/04/2024 00:00;2;1.200;1", "B;25/04/2024 10:30;1;2,5;50"]
    header = "customer;date;qty;price;discount %\n"
    batch = text(header + "\n".join(rows))
    for layout in (header, header.replace("customer", "member")):
        alone = reading(write(layout + rows[0]), hints=batch.ledger.conventions)
        assert spend(alone) == {"A": spend(batch)["A"]} == {"A": 2376}
        assert (alone.ledger.period[0], alone.sums.columns) == (batch.ledger.period[0], batch.sums.columns)


def test_results_beside_the_exports_are_not_read(write, tmp_path):
    write(export())
    write(export(lines=LINES[:5]), "rejected.csv")
    write(export(lines=LINES[:6]), "model/lines.csv")
    write('{"files": ["rejected.csv", "model/lines.csv"]}', ".segment-files.json")
    assert reading(tmp_path).ledger.files == reading(str(tmp_path / "*.csv")).ledger.files == ["sales.csv"]
