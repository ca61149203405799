# ruff: noqa: E501
"""Exports with fields per order, a column per category, or a row per customer."""

import pytest

from segment.errors import InputError
from tests.ingest.till import CATEGORIES, CUSTOMERS, LINES, export, spend, total

SHOPIFY = """Name,Email,Financial Status,Paid at,Currency,Subtotal,Shipping,Taxes,Total,Discount Code,Discount Amount,Created at,\
Lineitem quantity,Lineitem name,Lineitem price,Lineitem compare at price,Billing Name,Notes,Cancelled at,Payment Method,\
Refunded Amount,Vendor,Id,Lineitem discount
#1001,ann@x.io,paid,2024-01-12 10:00:00 -0700,USD,45.00,5.00,3.00,53.00,TEN,5.00,2024-01-10 20:30:00 -0700,2,Tea,10.00,12.00,Ann,"two
lines",,Shop Cash + Shopify Payments,0.00,Acme,51,2.00
#1001,ann@x.io,,,,,,,,,,2024-01-10 20:30:00 -0700,1,Pot,30.00,,,,,,,Acme,,3.00
#1002,Ann@X.io,partially_refunded,,USD,20.00,5.00,0.00,25.00,,0.00,2024-01-15 09:00:00 -0700,2,Tea,10.00,,Ann,,,PayPal,10.00,Acme,52,0.00
#1003,bo@x.io,refunded,,USD,40.00,5.00,0.00,45.00,,0.00,2024-01-16 09:00:00 -0700,1,Pot,30.00,,Bo,,,PayPal,45.00,Acme,53,0.00
#1003,bo@x.io,,,,,,,,,,2024-01-16 09:00:00 -0700,1,Tea,10.00,,,,,,,Acme,,0.00
#1004,cy@x.io,paid,,USD,40.00,0.00,0.00,40.00,,0.00,2024-01-17 09:00:00 -0700,1,Pot,30.00,,Cy,,2024-01-18 09:00:00 -0700,PayPal,0.00,Acme,54,0.00
#1004,cy@x.io,,,,,,,,,,2024-01-17 09:00:00 -0700,1,Tea,10.00,,,,,,,Acme,,0.00
#1005,,paid,,USD,10.00,0.00,0.00,10.00,,0.00,2024-01-18 09:00:00 -0700,1,Tea,10.00,,,,,Cash,0.00,Acme,55,0.00
"""
SQUARE = """Date,Time,Time Zone,Category,Item,Qty,Gross Sales,Discounts,Net Sales,Tax,Transaction ID,Event Type,Location,Customer ID
01/25/24,20:30:00,Pacific Time (US & Canada),Drinks,Tea,2.0,"$1,010.00",-$10.00,"$1,000.00",$80.00,t1,Payment,Main,A
01/26/24,09:00:00,Pacific Time (US & Canada),Drinks,Tea,-1.0,-$505.00,$5.00,-$500.00,-$40.00,t2,Refund,Main,A
01/26/24,10:00:00,Pacific Time (US & Canada),None,Custom Amount,1.0,$4.00,$0.00,$4.00,$0.00,t3,Payment,Main,
"""


def test_shopify(text):
    result = text(SHOPIFY)
    assert spend(result) == {"ann@x.io": 55, "bo@x.io": 0}
    assert result.ledger.rows_set_aside == {"cancelled": 2, "no customer": 1}
    assert (result.sums.visits[0], result.sums.real("saved")[0], result.ledger.currency) == (2, 5, "USD")
    assert result.sums.tallies["payment"].counts.sum(axis=1)[0] == 3


def test_square(text):
    result = text(SQUARE)
    assert (spend(result), result.sums.real("saved")[0], result.ledger.rows_set_aside) == (
        {"A": 500},
        10,
        {"no customer": 1},
    )


@pytest.mark.parametrize("step", [1, -1])
def test_order_fields_on_the_first_line_only(text, step):
    rows = ["A,1,10,voided,card", "A,1,20,,", "A,2,5,paid,cash"][::step]
    assert spend(text("\n".join(["customer,order,amount,status,payment", *rows]))) == {"A": 5}


def test_one_voided_line_leaves_its_order(text):
    assert spend(text("customer,order,amount,status\nA,1,10,void\nA,1,20,\nA,2,5,\nA,3,1,\n")) == {"A": 26}


@pytest.mark.parametrize("blanked", [["customer", "stamp", "payment"], ["order", "customer", "stamp", "payment"]])
def test_merged_cells(text, blanked):
    lines = [line | dict.fromkeys(blanked, "") if line["position"] > 1 else line for line in LINES]
    assert spend(text(export(lines=lines))) == spend(text(export()))


def test_receipts_with_rows_for_the_sale_its_lines_and_its_payment(text):
    rows = ["Date,Receipt Number,Line Type,Customer Code,Quantity,Subtotal,Total,Paid,Details,Status"]
    for n in range(30):
        start = f"2024-01-{n + 1:02} 10:00,{n},{{}},C{n % 4}"
        rows += [
            start.format("Sale") + ",3,30,30,,1 X Tea + 2 X Pot,CLOSED",
            start.format("Sale Line") + ",1,10,10,,Tea,",
        ]
        rows += [start.format("Sale Line") + ",2,20,20,,Pot,", start.format("Payment") + ",,,,30,Cash,"]
    assert text("\n".join(rows)).ledger.amount_used == 900


def wide(cell, extra="", header="{}"):
    lines = [line | {name: cell(line) if line["category"] == name else "" for name in CATEGORIES} for line in LINES]
    return export(
        "customer_id=customer, timestamp=stamp, " + extra + ", ".join(f"{header.format(n)}={n}" for n in CATEGORIES),
        lines,
    )


@pytest.mark.parametrize(
    ("content", "money"),
    [
        (wide(lambda line: line["net"], "discount_rate=rate, payment=payment, "), total()),
        (wide(lambda line: 1, "amount=net, "), total()),
        (wide(lambda line: "x", "amount=net, age=age, "), total()),
        (wide(lambda line: line["quantity"], "unit_price=price, "), total("gross")),
        (wide(lambda line: line["quantity"]), None),
        (wide(lambda line: line["product"], "amount=net, "), total()),
    ],
    ids=["money", "ones", "ticks", "quantities and a price", "quantities", "products"],
)
def test_a_column_per_category(text, content, money):
    result = text(content)
    tally = result.sums.tallies["category"]
    assert (result.ledger.amount_used, result.ledger.customers, tally.names.to_list()) == (
        money,
        CUSTOMERS,
        sorted(CATEGORIES),
    )
    assert tally.counts.sum() == len(LINES)


def test_several_categories_in_one_row(text):
    result = text(
        "customer,date,cat_Tea,cat_Jam,cat_Pots,cat_Toys\nA,2024-01-01,5.5,2,0,0\nA,2024-01-02,0,0,30,0\nB,2024-01-02,0,0,0,9\n"
    )
    assert (spend(result), result.sums.tallies["category"].names.to_list()) == (
        {"A": 37.5, "B": 9},
        ["Jam", "Pots", "Tea", "Toys"],
    )


@pytest.mark.parametrize(
    "header",
    [
        "customer_id,recency,frequency,monetary",
        "CUST_ID,BALANCE,PURCHASES,PAYMENTS",
        "CustomerID,Age,Annual Income (k$),Spending Score (1-100)",
        "CustomerID,2010 revenue,number_of_purchases,avg_order_cost",
        "master_id,online orders,order_num_total_ever,value_total_ever",
        "ID,Income,MntWines,NumWebPurchases",
        "Customer,Total Spend,Orders,Items Purchased",
        "会员编号,消费金额,消费次数,最近消费天数",
    ],
)
def test_a_row_per_customer(text, header):
    result = text(
        header + "\n" + "".join(f"{100 + n},{n % 7},{n * 1.5},{'' if n == 3 else n % 5}\n" for n in range(40))
    )
    measures = {name.removeprefix("measure:") for name in result.sums.totals if ":" in name}
    assert (measures, result.ledger.rows_used) == (set(header.split(",")[1:]), 40)


@pytest.mark.parametrize("header", ["spend_{}", "{} amount", "category: {}"])
def test_category_columns_whose_headers_suggest_a_role(text, header):
    result = text(wide(lambda line: line["net"], header=header))
    assert (result.ledger.amount_used, result.sums.tallies["category"].names.to_list()) == (total(), sorted(CATEGORIES))


def test_numbered_category_columns(text):
    content = wide(lambda line: line["quantity"], "unit_price=price, ")
    for number, name in enumerate(CATEGORIES):
        content = content.replace(name, f"品类{number}")
    assert text(content).ledger.amount_used == total("gross")


def test_a_category_that_sounds_like_a_field(text):
    content = (
        wide(lambda line: line["net"], "Shipping=postage, ")
        .replace("Soap", "Shipping supplies")
        .replace("Tea", "Total care")
    )
    assert text(content).ledger.amount_used == total()


def test_category_cells_before_the_discount(text):
    ledger = text(wide(lambda line: line["gross"], "price=price, discount=rate, ")).ledger
    assert ledger.amount_used == pytest.approx(total(), abs=0.3)


def test_a_table_without_ids(text):
    content = "Fresh,Milk,Frozen,,\n1,2,3,,\n,,,,\n4,5,6,,\n"
    with pytest.raises(InputError, match=r"Fresh, Milk, Frozen\..*layout=table"):
        text(content)
    assert text(content, layout="table").sums.customers.to_list() == ["2", "4"]
