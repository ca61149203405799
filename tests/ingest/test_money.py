import numpy as np
import pytest

from segment.errors import InputError
from segment.ingest.numbers import parse_number
from tests.ingest.till import LINES, export, spend, total

BASE = "Customer=customer, Date=date, Product=product, Qty=quantity"


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1.234,50 €", 1234.5),
        ("$1,234.50", 1234.5),
        ("1 234,5", 1234.5),
        ("CHF 1'234.50", 1234.5),
        ("₹1,23,456.00", 123456),
        ("($12.00)", -12),
        ("-$12", -12),
        ("$-12", -12),
        ("12,00-", -12),
        ("−12", -12),
        ("12.00 CR", -12),
        ("１２．５", 12.5),
        ("Rs.100", 100),
        ("12,-", 12),
        ("1.2E+3", 1200),
        ("R$ 5,90", 5.9),
        ("¥1,234,567", 1234567),
        ("$ -", 0),
        (".5", 0.5),
        ("two", np.inf),
        ("1.2.3", np.inf),
        ("12 apples", np.inf),
        ("#REF!", np.inf),
        ("2024-01-01", np.inf),
        ("1e99", np.inf),
        ("5k", np.inf),
    ],
)
def test_numbers_as_people_write_them(cell, value):
    assert parse_number(cell).value == value


def test_the_decimal_mark_is_decided_per_column(text):
    assert text("customer;amount\nA;219,582\nB;2,5\n").ledger.amount_used == 222.08
    assert text("customer;amount\nA;1.200\nB;2,5\n").ledger.amount_used == 1202.5
    assert text('customer,amount\nA,"1,200"\nB,980\n').ledger.amount_used == 2180
    with pytest.raises(InputError, match="--set decimal=point"):
        text("customer;amount\nA;1.200\nB;2.500\n")
    assert text("customer;amount\nA;1.200\nB;2.500\n", decimal="comma").ledger.amount_used == 3700


def test_one_late_cell_settles_the_decimal_mark(text):
    rows = ["customer;amount", *(f"C{n % 50};1.500" for n in range(130_000))]
    rows[100_011] = "C1;0,25"
    assert text("\n".join(rows)).ledger.amount_used == 129_999 * 1500 + 0.25


@pytest.mark.parametrize("field", ["rate", "percent", "saved", "minus_saved"])
def test_a_discounts_unit_shows_in_its_values(text, field):
    header = "Discount" if field != "percent" else "Discount %"
    alone = text(export(f"{BASE}, Price=price, {header}={field}"))
    beside_amount = text(export(f"{BASE}, Price=price, Discount={field}, Total=net"))
    for result in (alone, beside_amount):
        assert result.ledger.amount_used == pytest.approx(total(), abs=0.3)
        assert result.sums.real("saved").sum() == pytest.approx(total("saved"), abs=0.3)


def test_whole_discounts_that_could_be_either(text):
    rows = "customer,price,discount\nA,100,10\nB,200,5\n"
    with pytest.raises(InputError, match="discount_unit=percent"):
        text(rows)
    assert text(rows, discount_unit="amount").ledger.amount_used == 285
    assert text("customer,price,discount\nA,100,10%\nB,200,$5\nC,50,\n").ledger.amount_used == 335


def test_bare_percentages_that_exceed_the_price(text):
    assert text(export(f"{BASE}, Price=price, Discount=percent")).ledger.amount_used == pytest.approx(total(), abs=0.3)


@pytest.mark.parametrize(
    ("on", "off"), [("Yes", "No"), ("是", "否"), ("1", "0"), ("TRUE", "FALSE"), ("SPRING10", ""), ("BOGO", "None")]
)
def test_flags_and_promotions_take_no_money_off(text, on, off):
    lines = [line | {"rate": on if line["rate"] else off} for line in LINES]
    result = text(export(f"{BASE}, Price=price, Discount=rate", lines))
    assert result.ledger.amount_used == total("gross")
    assert result.sums.totals["discounted"].sum() == sum(bool(line["rate"]) for line in LINES)


@pytest.mark.parametrize(
    "paid",
    [
        lambda rate: 1 - rate,
        lambda rate: f"{10 - 10 * rate:g}折" if rate else "",
        lambda rate: 10 - 10 * rate,
        lambda rate: round(100 - 100 * rate),
    ],
)
def test_chinese_discounts_are_the_share_paid(text, paid):
    lines = [line | {"rate": paid(line["rate"])} for line in LINES]
    assert text(
        export("会员=customer, 数量=quantity, 单价=price, 折扣=rate", lines)
    ).ledger.amount_used == pytest.approx(total(), abs=0.3)


def test_a_price_per_line_shows_in_its_values(text):
    assert text(export(f"{BASE}, Price=gross")).ledger.amount_used == total("gross")
    assert text(export(f"{BASE}, Price=price")).ledger.amount_used == total("gross")
    assert text(export(f"{BASE}, Price=price"), price_per="line").ledger.amount_used == total("price")


@pytest.mark.parametrize(
    "row",
    [
        "-2,5,-10,Sale",
        "-2,5,10,Sale",
        "2,-5,-10,Sale",
        "-2,-5,-10,Sale",
        "2,5,(10.00),Sale",
        "2,5,10,Return",
        "-2,5,-10,Refund",
    ],
)
def test_returns_in_any_convention(text, row):
    assert spend(text(f"customer,qty,unit price,total,type\nA,3,5,15,Sale\nA,{row}\n")) == {"A": 5}


def test_currencies_are_never_added_up(text):
    for rows in ("customer,amount\nA,€5\nB,£7\nA,€1\n", "customer,amount,currency\nA,5,EUR\nB,7,gbp\nA,1,eur\n"):
        with pytest.raises(InputError, match=r"2 in EUR, 1 in GBP.*--set currency=EUR"):
            text(rows)
        ledger = text(rows, currency="EUR").ledger
        assert (ledger.amount_used, ledger.currency, ledger.rows_set_aside) == (6, "EUR", {"other currency": 1})
    assert text("customer,amount\nA,$5\nB,7 USD\n").ledger.currency == "USD"


@pytest.mark.parametrize(
    ("cells", "each"), [(['"¥1,200"'], 1200), (["1.125", "1.125", "5"], 7.25), (["1.200", "980"], 2180)]
)
def test_three_digits_after_a_mark(text, cells, each):
    assert text("customer,amount\n" + "".join(f"A,{cell}\n" for cell in cells * 40)).ledger.amount_used == 40 * each


def test_credit_notes_without_a_sign(text):
    rows = "".join(f"{536365 + n},A,5,2\n" for n in range(10)) + "C536379,A,1,2\n"
    assert text("InvoiceNo,CustomerID,Quantity,UnitPrice\n" + rows).ledger.amount_used == 98


def test_a_second_discount_is_pointed_out(text):
    notes = text("customer,price,discount amount,coupon discount\nA,10,1.25,0\nA,10,0,2.25\n").ledger.notes
    assert any("and not 'coupon discount'" in note for note in notes)


def test_a_sale_that_came_back_is_not_a_return(text):
    rows = "customer,amount,{}\nA,10,{}\nA,4,{}\n"
    assert text(rows.format("Retoure", "Nein", "Ja")).ledger.amount_used == 10
    assert text(rows.format("refunded", "not refunded", "refunded")).ledger.amount_used == 10
    assert text(rows.format("is_return", "no", "yes")).ledger.amount_used == 6


def test_a_price_whose_header_says_that_the_discount_is_off(text):
    assert text("customer,qty,discount amount,post discount price\nA,2,1.5,9\n").ledger.amount_used == 18
