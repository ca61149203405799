"""Put right the money columns that headers suggested, by how their values relate to one another."""

import re
from itertools import permutations

import numpy as np
import polars as pl

from segment.ingest.roles import Column, Sample, shelf_values
from segment.ingest.vocabulary import AFTER_DISCOUNT, concepts, plain

NOT_TAKINGS = {
    "cost",
    "profit",
    "tax",
    "shipping",
    "fee",
    "discount",
    "refund",
    "id",
    "date",
    "measure",
    "percent",
    "rate",
    "lifetime",
    "personal",
}
TELLING_ROWS = 8
SEARCHED_COLUMNS = 12


def checked_money(sample: Sample, roles: dict[str, str], given: dict[str, str | None]) -> dict[str, str]:
    """`roles` after each test in turn. What the user has `given` stays."""
    roles = dict(roles)
    if given.keys() & {"amount", "unit_price"}:
        return roles
    with np.errstate(all="ignore"):
        if "quantity" not in given:
            _quantity_called_amount(sample, roles)
        _price_called_amount(sample, roles)
        _product_of_two(sample, roles, given)
        _amount_after_discount(sample, roles)
    return roles


def is_net_price(sample: Sample, roles: dict[str, str]) -> bool:
    """Whether the discount is already off the price, going by a list price or the product's undiscounted lines."""
    if not roles.keys() >= {"unit_price", "discount"} or "amount" in roles:
        return False
    if re.search(AFTER_DISCOUNT, plain(roles["unit_price"]).replace("_", " ")):
        return True
    price, off = (np.abs(sample[roles[role]].numbers) for role in ("unit_price", "discount"))
    listed = [column.numbers for column in _free(sample, roles)]
    if "product" in roles:
        full = pl.Series(np.where(off > 0, np.nan, price), nan_to_null=True)
        lines = pl.DataFrame({"item": sample[roles["product"]].cells, "price": full})
        listed.append(lines.select(pl.col("price").median().over("item")).to_series().to_numpy())
    with np.errstate(all="ignore"):
        units = np.abs(sample[roles["quantity"]].numbers) if "quantity" in roles else 1
        return any(_is_less_discount(price, gross, off, units) for gross in listed)


def is_before_discount(sample: Sample, roles: dict[str, str]) -> bool:
    """Whether some total is the amount less the discount, plus any delivery and tax."""
    amount, off = sample[roles["amount"]].numbers, np.abs(sample[roles["discount"]].numbers)
    added = [
        h
        for h in sorted(sample.headers)
        if concepts(h) & {"shipping", "tax"} and not concepts(h) & {"discount", "total"}
    ]
    extras = [np.nan_to_num(sample[header].numbers, posinf=0) for header in added if sample[header].is_numeric]
    totals = [each.numbers for each in _free(sample, roles) if "total" in each.concepts]
    with np.errstate(all="ignore"):
        return any(
            _agree(total, amount - off + extra, off > 0.01 * amount, 0.3, 3)
            for total in totals
            for extra in [*extras, sum(extras)]
        )


def _quantity_called_amount(sample: Sample, roles: dict[str, str]) -> None:
    """ "Amount" as many languages use it."""
    if "quantity" in roles or not roles.keys() >= {"amount", "unit_price"} or concepts(roles["amount"]) != {"amount"}:
        return
    amount, prices = sample[roles["amount"]], sample[roles["unit_price"]].numbers
    if _is_count(amount) and (np.abs(amount.numbers - prices) < 0.51).mean() < 0.2:
        roles["quantity"] = roles.pop("amount")


def _price_called_amount(sample: Sample, roles: dict[str, str]) -> None:
    """An amount that stays the same for one product, however many are bought, is its price."""
    if not roles.keys() >= {"amount", "quantity"} or "unit_price" in roles:
        return
    amount, units = sample[roles["amount"]].numbers, np.abs(sample[roles["quantity"]].numbers)
    totals = [each for each in _free(sample, roles) if _agree(each.numbers, amount * units, units > 1, 0.55)]
    if totals:
        roles["unit_price"], roles["amount"] = roles["amount"], totals[0].header
    elif "product" in roles and not concepts(roles["amount"]) & {"total", "subtotal"}:
        lines = pl.DataFrame({"item": sample[roles["product"]].cells, "units": units, "amount": np.abs(amount)})
        items = lines.drop_nulls().drop_nans().group_by("item").agg(pl.all().n_unique()).filter(pl.col("units") > 1)
        if len(items) >= TELLING_ROWS and (items["amount"] == 1).sum() > 0.9 * len(items):
            roles["unit_price"] = roles.pop("amount")


def _product_of_two(sample: Sample, roles: dict[str, str], given: dict[str, str | None]) -> None:
    """Where headers name at most one kind of money, look for count × price = amount among the other columns."""
    if (
        "amount" in roles
        or roles.keys() >= {"quantity", "unit_price"}
        or ("quantity" in given and not given["quantity"])
    ):
        return
    free = _free(sample, roles)
    counts = [sample[roles["quantity"]]] if "quantity" in roles else [each for each in free if _is_count(each)]
    price = [sample[roles["unit_price"]]] if "unit_price" in roles else []
    for count in counts:
        for unit, whole in permutations([*price, *(each for each in free if each is not count)], 2):
            fits = _agree(whole.numbers, count.numbers * unit.numbers, np.abs(count.numbers) > 1, 0.55)
            if fits and unit.distinct > 3 and (not price or price[0] in (unit, whole)):
                roles |= {"quantity": count.header, "unit_price": unit.header, "amount": whole.header}
                return


def _amount_after_discount(sample: Sample, roles: dict[str, str]) -> None:
    """If another column is this amount less the discount, that one is the money paid."""
    if not roles.keys() >= {"amount", "discount"} or concepts(roles["amount"]) & {"net", "paid"}:
        return
    amount, off = sample[roles["amount"]].numbers, np.abs(sample[roles["discount"]].numbers)
    if "unit_price" in roles and not _agree(amount, shelf_values(sample, roles), off > 0):
        return
    for other in _free(sample, roles):
        if _is_less_discount(other.numbers, amount, off):
            roles["amount"] = other.header
            return


def _is_less_discount(net: np.ndarray, gross: np.ndarray, off: np.ndarray, units: np.ndarray | int = 1) -> bool:
    readings = (gross - off, gross - off / units, gross * (1 - off), gross * (1 - off / 100))
    return any(_agree(net, each, (off > 0) & (np.abs(each - gross) > 0.05 + 0.002 * gross), 0.6) for each in readings)


def _free(sample: Sample, roles: dict[str, str]) -> list[Column]:
    """Columns of numbers that have no role and might be takings."""
    headers = [
        each for each in sorted(sample.headers) if each not in roles.values() and not concepts(each) & NOT_TAKINGS
    ]
    headers.sort(key=lambda header: not concepts(header) & {"total", "net", "amount", "revenue"})
    return [sample[header] for header in headers[: 3 * SEARCHED_COLUMNS] if sample[header].is_numeric][
        :SEARCHED_COLUMNS
    ]


def _is_count(column: Column) -> bool:
    return column.is_whole and np.nanmedian(np.abs(column.numbers)) <= 12


def _agree(one: np.ndarray, other: np.ndarray, rows: np.ndarray, share: float = 0.9, least: int = TELLING_ROWS) -> bool:
    rows = rows & np.isfinite(one + other) & (other != 0)
    close = np.abs(np.abs(one) - np.abs(other))[rows] < 0.011 + 0.001 * np.abs(other[rows])
    return bool(len(close) >= least and close.mean() >= share)
