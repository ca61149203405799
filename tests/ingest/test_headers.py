"""Exports with other people's headers give the right roles and totals with no options."""

from pathlib import Path

import pytest

from tests.ingest.till import CUSTOMERS, PERIOD, columns_of, export, total

CASES = [
    line.split(": ", 2)
    for line in Path(__file__).with_name("headers.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]
FIELDS = {
    "customer": "customer name email",
    "transaction": "order",
    "timestamp": "stamp date dmy mdy dots us ymd",
    "unit_price": "price net_price",
    "amount": "net gross",
    "discount": "rate percent saved minus_saved",
    "product": "product sku",
}
ROLE_OF = {field: role for role, fields in FIELDS.items() for field in fields.split()}


@pytest.mark.parametrize(("money", "layout"), [case[1:] for case in CASES], ids=[case[0] for case in CASES])
def test_roles_and_totals(text, money, layout):
    ledger = text(export(layout.replace("!", ""))).ledger
    marked = {field[:-1]: header for header, field in columns_of(layout).items() if field.endswith("!")}
    wanted = {ROLE_OF.get(field, field): header for field, header in marked.items()}
    assert {role: ledger.columns.get(role) for role in wanted} == wanted
    assert ledger.amount_used == pytest.approx(total(money), abs=0.3), (ledger.columns, ledger.notes)
    assert (ledger.customers, ledger.summary()["period"], ledger.rows_set_aside) == (CUSTOMERS, PERIOD, {})
