"""A batch of cells as typed fields, one column per role."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from segment.ingest import vocabulary
from segment.ingest.cells import each_distinct, text, trimmed
from segment.ingest.evidence import Conventions, Evidence
from segment.ingest.moments import Moments, read_clock, read_moments, to_zone
from segment.ingest.numbers import Numbers, read_numbers
from segment.ingest.plan import Plan
from segment.ingest.tables import ROW
from segment.ingest.vocabulary import plain
from segment.schemas.lines import MEASURE

LABELS = ("transaction", "category", "product", "payment", "store", "status", "kind", "currency")
NUMBERS = ("quantity", "unit_price", "amount", "discount", "refund", "order_net", "order_discount")
FOLDED = ("category", "product", "payment")  # the sums join their spellings
CELLS = "cells"


@dataclass
class Fields:
    """Numbers, days and minutes are floats: NaN is a blank and infinity an unreadable cell."""

    labels: dict[str, pl.Series]
    numbers: dict[str, np.ndarray]
    cells: pl.DataFrame | None = None  # in the wide layout: ROW, category, weight

    def filter(self, keep: np.ndarray) -> Fields:
        mask = pl.Series(keep)
        labels = {name: column.filter(mask) for name, column in self.labels.items()}
        return Fields(labels, {name: values[keep] for name, values in self.numbers.items()}, self.cells)


def read_fields(
    raw: pl.DataFrame, plan: Plan, conventions: Conventions, zone: str | None, evidence: Evidence
) -> Fields:
    roles = plan.roles
    labels = {role: trimmed(raw[roles[role]], role not in FOLDED) for role in ("customer", *LABELS) if role in roles}
    nobody = labels["customer"].is_in([*vocabulary.NO_CUSTOMER, *plan.no_customer])
    if nobody.any():
        labels["customer"] = labels["customer"].set(nobody, None)
    if "cancelled" in roles:
        labels["cancelled"] = trimmed(raw[roles["cancelled"]])
    fields = Fields(labels, {})
    if "timestamp" in roles:
        fields.numbers |= _times(raw, plan, conventions, zone, evidence)
    columns = {role: roles[role] for role in NUMBERS if role in roles}
    columns |= {MEASURE + name: header for header, name in plan.spread.items() if plan.layout == "table"}
    for role, header in columns.items():
        numbers = read_numbers(raw[header], role, conventions.get(f"decimal:{role}", "point"), evidence)
        _add(fields, role, numbers)
    if "discount" in roles:
        _read_promotions(raw[roles["discount"]], fields, evidence)
    if plan.layout == "wide":
        _read_category_cells(raw, plan, fields, conventions, evidence)
    return fields


def is_set(cell: str) -> bool:
    """Whether a flag, a promotion's name or a date of cancellation says anything."""
    return plain(cell) not in vocabulary.NO and plain(cell) not in vocabulary.BLANK


def matches(column: pl.Series, pattern: str) -> np.ndarray:
    def says(cell: str) -> bool:
        words = plain(cell).replace("_", " ")
        return bool(re.search(pattern, words)) and not re.search(vocabulary.PARTLY, words)

    return each_distinct(column, says, pl.Boolean).fill_null(False).to_numpy()


def _add(fields: Fields, role: str, numbers: Numbers) -> None:
    fields.numbers[role] = numbers.values
    if numbers.units is None:
        return
    if role == "discount":
        fields.labels["discount_sign"] = numbers.units
    elif not role.startswith(MEASURE):
        fields.numbers[role] = np.where((numbers.units == "%").fill_null(False).to_numpy(), np.inf, numbers.values)
        fields.labels["sign"] = numbers.units.fill_null(fields.labels.get("sign", numbers.units))


def _times(
    raw: pl.DataFrame, plan: Plan, conventions: Conventions, zone: str | None, evidence: Evidence
) -> dict[str, np.ndarray]:
    roles = plan.roles
    column = raw[roles["timestamp"]]
    if "year" in roles:
        column = text(raw[roles["year"]]) + "-" + text(raw[roles["month"]]) + "-" + text(column)
    moments = read_moments(column, conventions, evidence)
    if "time" in roles:
        moments = Moments(moments.day, *read_clock(raw[roles["time"]], conventions, evidence)[1:])
    earliest, latest = np.fmin.reduce(moments.minute, initial=1440), np.fmax.reduce(moments.minute, initial=-1)
    for minute in {earliest, latest} - {1440, -1}:
        evidence[f"minute|{minute:.0f}"] += len(raw)
    evidence["zone|utc"] += int((moments.offset == 0).sum())
    evidence["rows|"] += len(raw)
    if not conventions.get("clock", True):
        return {"day": moments.day}
    if zone:
        to_zone(moments, zone)
    return {"day": moments.day, "minute": moments.minute}


def _read_promotions(column: pl.Series, fields: Fields, evidence: Evidence) -> None:
    """Words among discounts: "none" is no discount, and in a column of flags or names any other word is one."""
    values = fields.numbers["discount"]
    worded = np.flatnonzero(np.isinf(values))
    if len(worded):
        words = text(column.gather(worded))
        said = each_distinct(words, is_set, pl.Boolean).to_numpy()
        evidence["discounts|names"] += any(plain(word) not in vocabulary.YES for word in words.filter(said).unique())
        evidence["discounts|words"] += int(said.sum())
        evidence["discounts|noes"] += int((~said).sum())
        values[worded] = np.where(said, np.inf, 0)


def _read_category_cells(
    raw: pl.DataFrame, plan: Plan, fields: Fields, conventions: Conventions, evidence: Evidence
) -> None:
    filled = [
        pl.select(
            position=(where := raw[header].is_not_null().arg_true()),
            category=pl.lit(name),
            cell=text(raw[header].gather(where))
            if raw[header].dtype != pl.Boolean
            else raw[header].gather(where).cast(pl.Int8).cast(pl.String),
        )
        for header, name in plan.spread.items()
    ]
    cells = pl.concat(filled).rechunk()
    typed = all(raw[header].dtype != pl.String for header in plan.spread if raw[header].null_count() < len(raw))
    column = cells["cell"].cast(pl.Float64, strict=False) if typed else cells["cell"]
    weights, units = read_numbers(column, CELLS, conventions.get(f"decimal:{CELLS}", "point"), evidence)
    ticks = np.flatnonzero(np.isinf(weights))
    if len(ticks) and plan.cells_hold in ("weight", "quantity"):
        weights[ticks] = each_distinct(cells["cell"].gather(ticks), is_set, pl.Boolean).to_numpy()
    weights[np.isnan(weights)] = 0
    positions = cells["position"].to_numpy()
    fields.numbers[CELLS if plan.cells_hold == "weight" else plan.cells_hold] = np.bincount(
        positions, weights, len(raw)
    ).astype(float)
    if units is not None:
        fields.labels["sign"] = pl.repeat(None, len(raw), dtype=pl.String, eager=True).scatter(positions, units)
    long = pl.DataFrame({ROW: raw[ROW].gather(positions), "category": cells["category"], "weight": np.abs(weights)})
    fields.cells = long.filter(pl.col("weight") > 0)
