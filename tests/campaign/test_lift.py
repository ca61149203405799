import csv
import inspect
import json
import re
from datetime import date

import openpyxl
import polars as pl
import pytest
from scipy.stats import binomtest

from segment import InputError
from segment.campaign import make_audience, measure_lift
from segment.config import load_settings

EVERYONE = [1, 2, 3]


@pytest.fixture
def audience(result):
    return make_audience(result(), segment=EVERYONE)


def saved(rows, folder, **options):
    rows.write_csv(folder / "list.csv", **options)
    return folder / "list.csv"


def test_the_command_gives_the_planted_lift(audience, sales_of, cli, tmp_path):
    audience.save(tmp_path / "list.csv")
    sales_of(audience).write_csv(tmp_path / "july.csv")
    status, output, _ = cli("lift", tmp_path / "list.csv", tmp_path / "july.csv")
    assert status == 0
    assert "Lift in spend: +25.0%" in output
    assert "The campaign worked" in output
    figures = json.loads(cli("lift", tmp_path / "list.csv", tmp_path / "july.csv", "--json")[1])
    assert figures["extra"] == pytest.approx(audience.group("target").sum() * 0.025, rel=0.001)
    assert figures["period"] == ["2025-07-10", "2025-07-10"]
    assert cli("lift", tmp_path / "missing.csv", tmp_path / "july.csv")[0] == 2


def test_those_who_bought_nothing_count_as_zero_and_strangers_not_at_all(audience, sales_of):
    bought = (audience.rows["group"] == "target") | (pl.int_range(1200, eager=True) % 2 == 0)
    sales = sales_of(audience, 0).filter(bought)
    strangers = sales.with_columns(pl.col("customer_id") + "x")
    lift = measure_lift(audience, pl.concat([sales, strangers]))
    assert (lift.holdout.customers, lift.holdout.buyers) == (240, bought.sum() - 960)
    assert lift.holdout.mean * 240 + lift.target.mean * 960 == pytest.approx(sales["amount"].sum())
    assert 0 < lift.low < 1 < lift.high


def test_only_sales_after_the_list_or_the_start_count(audience, sales_of):
    days = {date(2025, 6, 30): 9, date(2025, 7, 1): 0, date(2025, 7, 2): 0.5}
    sales = pl.concat(sales_of(audience, lift, day) for day, lift in days.items())
    lift = measure_lift(audience, sales)
    assert lift.lift == pytest.approx(0.25, abs=0.001)
    assert lift.notes == ["Sales before 2025-07-01 precede the campaign and are left out."]
    assert measure_lift(audience, sales, start="2025-07-02").lift == pytest.approx(0.5, abs=0.001)


def test_sales_that_cannot_measure_the_list_are_refused(audience, sales_of):
    sales = sales_of(audience)
    for message, wrong, options in [
        ("end on 2025-06-30", sales_of(audience, day=date(2025, 6, 30)), {}),
        ("that the list was made from", audience.rows.select("customer_id", amount="past_spend"), {}),
        ("cannot start on", sales, {"start": "2025-06-30"}),
        ("YYYY-MM-DD", sales, {"start": "1/7/2025"}),
        ("needs dates", sales.drop("date"), {"start": "2025-07-01"}),
        ("No customer on the list", sales.with_columns(pl.col("customer_id") + "x"), {}),
        ("holdout group's 240", sales.filter(audience.rows["group"] == "target"), {}),
        ("Did you mean 'Tea'", sales, {"category": "Teas"}),
        ("such as 0.95", sales, {"confidence": 95}),
    ]:
        with pytest.raises(InputError, match=message):
            measure_lift(audience, wrong, **options)


def test_a_category_or_visits_can_be_measured(audience, sales_of):
    sales = sales_of(audience)
    again = sales_of(audience, day=date(2025, 7, 11)).filter(audience.rows["group"] == "target")
    lift = measure_lift(
        audience, pl.concat([sales, again, again.with_columns(category=pl.lit("Milk"))]), category="tea"
    )
    assert (lift.measure, lift.lift) == ("purchases of Tea", pytest.approx(1))
    lift = measure_lift(audience, pl.concat([sales, again]).drop("amount"))
    assert (lift.measure, lift.lift) == ("visits", pytest.approx(1))


def test_odd_ids_survive_the_file_and_none_is_a_formula(result, sales_of, tmp_path):
    odd = ["=1+1", "'=1+1", "+4915112", "-7", "@x", "007", "7", "a,b", 'q"r', "张三", "O'Neil", "'x", "1e5", "9" * 22]
    audience = make_audience(result(odd + [f"C{n}" for n in range(60)]), segment=EVERYONE)
    audience.save(tmp_path / "list.csv")
    cells = [cell for row in csv.reader((tmp_path / "list.csv").read_text("utf-8").splitlines()) for cell in row]
    assert [cell for cell in cells if cell[0] in "=+-@"] == ["-7"]
    lift = measure_lift(tmp_path / "list.csv", sales_of(audience))
    assert lift.target.buyers + lift.holdout.buyers == 74
    assert lift == measure_lift(audience, sales_of(audience))


@pytest.mark.parametrize(
    "money",
    [
        lambda value: f"{value:g}" if value < 1000 else str(value),
        lambda value: f"{value:,.2f}".translate(str.maketrans(",.", ".,")) + " €",
        lambda value: f"${value:,.2f}",
        lambda value: f"{value:,.2f}".translate(str.maketrans(",.", "\xa0,")),
    ],
)
def test_a_list_saved_again_by_a_spreadsheet_gives_the_same_lift(audience, sales_of, tmp_path, money):
    rows = audience.rows.sort("group", "past_spend").select(
        pl.col("group").str.to_titlecase().alias("Group"),
        pl.col("customer_id").alias("Customer ID"),
        pl.col("past_spend").map_elements(money, pl.String).alias("Past spend"),
        "list",
    )
    path = saved(rows, tmp_path, separator=";", include_bom=True, line_terminator="\r\n")
    assert measure_lift(path, sales_of(audience)) == measure_lift(audience, sales_of(audience))


def test_a_workbook_that_lost_the_leading_zeros_still_matches(result, sales_of, tmp_path):
    audience = make_audience(result([f"{n:03}" for n in range(1, 301)]), segment=EVERYONE)
    book = openpyxl.Workbook()
    for row in [audience.rows.columns, *audience.rows.cast({"customer_id": pl.Int64}).rows()]:
        book.active.append(row)
    book.save(tmp_path / "list.xlsx")
    lift = measure_lift(tmp_path / "list.xlsx", sales_of(audience))
    assert (lift.target.buyers, lift.lift) == (240, pytest.approx(0.25, abs=0.001))
    assert "leading zeros" in lift.notes[0]


def changed(column, value):
    return lambda rows: pl.concat([rows.head(1).with_columns(pl.lit(value, pl.String).alias(column)), rows.slice(1)])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (changed("customer_id", "6,22202E+18"), "rounded ids"),
        (
            lambda rows: rows.with_columns(customer_id="62220212345" + pl.col("customer_id").str.slice(1) + "000"),
            "rounded",
        ),
        (changed("customer_id", None), "no customer_id"),
        (changed("group", "sent"), "must be target or holdout"),
        (changed("past_spend", "lots"), "'lots' as past_spend"),
        (changed("list", "7 customers as of 2025-01-01"), "several lists"),
        (lambda rows: pl.concat([rows, rows.with_columns(group=pl.lit("target"))]), "in both"),
        (lambda rows: rows.filter(group="target"), "the whole list"),
        (lambda rows: rows.clear(), "the whole list"),
        (lambda rows: rows.drop("group"), "no column 'group'"),
    ],
)
def test_a_spoilt_list_is_refused(audience, sales_of, tmp_path, spoil, message):
    with pytest.raises(InputError, match=re.escape(message)):
        measure_lift(saved(spoil(audience.rows.cast(pl.String)), tmp_path), sales_of(audience))


@pytest.mark.parametrize(
    ("edit", "note"),
    [
        (lambda rows: rows.slice(50), "written with 1,200 customers and now has 1,150"),
        (lambda rows: rows.select("customer_id", "group"), "not adjusted"),
    ],
)
def test_an_edited_list_is_measured_with_a_warning(audience, sales_of, tmp_path, edit, note):
    lift = measure_lift(saved(edit(audience.rows), tmp_path), sales_of(audience))
    assert lift.low < 0.25 < lift.high
    assert note in lift.notes[0]


def test_unreadable_sales_are_reported(audience, sales_of):
    sales = changed("amount", "ten")(sales_of(audience).cast(pl.String))
    assert "left out: 1." in measure_lift(audience, sales).notes[0]


def test_ids_with_a_point_and_a_row_of_totals_change_nothing(result, sales_of, tmp_path):
    audience = make_audience(result([str(n) for n in range(100, 400)]), segment=EVERYONE)
    rows = audience.rows.with_columns(pl.col("customer_id") + ".0")
    total = rows.select(pl.col("past_spend").sum(), customer_id=pl.lit("Total"))
    lift = measure_lift(saved(pl.concat([rows, total], how="diagonal"), tmp_path), sales_of(audience))
    assert (lift.target.buyers, lift.holdout.buyers, lift.lift) == (240, 60, pytest.approx(0.25, abs=0.001))


def test_a_category_that_only_one_group_bought_has_an_exact_bound(audience, sales_of):
    def toys(group):
        buyers = (pl.col("customer_id") < "C0050") & (audience.rows["group"] == group)
        sales = sales_of(audience).with_columns(category=pl.when(buyers).then(pl.lit("Toys")).otherwise("category"))
        return measure_lift(audience, sales, category="Toys")

    gain, loss = toys("target"), toys("holdout")
    least = binomtest(gain.target.buyers, gain.target.buyers).proportion_ci().low
    assert gain.low == pytest.approx(least / (1 - least) / 4 - 1)
    assert (gain.summary()["lift"], gain.extra) == (None, pytest.approx(gain.target.buyers))
    assert (loss.lift, loss.extra) == (-1, pytest.approx(-4 * loss.holdout.buyers))
    assert loss.high < 0


def test_a_table_of_customers_needs_its_column_named(audience, sales_of):
    table = sales_of(audience).select(
        "customer_id", q3="amount", age=pl.int_range(1200) % 50, score=pl.col("amount") % 1
    )
    with pytest.raises(InputError, match="--set layout=lines --column amount=HEADER"):
        measure_lift(audience, table)
    settings = load_settings(overrides={"layout": "lines", "columns": {"amount": "q3"}})
    assert measure_lift(audience, table, settings=settings).lift == pytest.approx(0.25, abs=0.001)


def test_the_documented_functions_show_their_signatures():
    assert "result" in inspect.signature(make_audience).parameters
    assert "sales" in inspect.signature(measure_lift).parameters
