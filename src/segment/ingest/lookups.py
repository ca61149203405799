"""Exports from a database come as several tables: lines, orders, customers and products. Join what the lines lack."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from segment.ingest.cells import trimmed
from segment.ingest.roles import Sample, detect_roles
from segment.ingest.tables import Table
from segment.ingest.tables.joined import Lookup
from segment.ingest.vocabulary import concepts, header_key, ranks

# What a table that has one row per order, product or customer can say about a line. Never an order's money.
OFFERS = {
    "transaction": ("customer", "timestamp", "time", "payment", "store", "status", "cancelled", "currency"),
    "product": ("category", "unit_price", "product"),
    "category": ("category",),
    "customer": ("customer",),
}
LOOKUP_BYTES = 2**30


@dataclass
class Candidate:
    name: str
    tables: list[Table]
    sample: Sample

    @cached_property
    def roles(self) -> dict[str, str]:
        return detect_roles(self.sample, {})


def find_lookup(lines: Candidate, other: Candidate, named: Collection[str | None]) -> Lookup | None:
    """How `other` adds to `lines`, if it has one row for each of their orders, products or customers."""
    if sum(table.size for table in other.tables) > LOOKUP_BYTES:
        return None
    for role in OFFERS:
        for own, key in _shared_keys(lines, other, role):
            ids = other.sample[key].filled
            wanted = [header for header in _wanted(lines, other, role, named) if not _is_filled(lines, header)]
            is_key = ids.n_unique() == len(ids) or (role == "category" and "customer" not in other.roles)
            if wanted and is_key and (rows := _rows(other, key, wanted)) is not None:
                found = lines.sample[own].filled.is_in(rows[key].implode())
                if found.sum() > len(found) / 2:
                    return Lookup(own, rows[key], rows.drop(key), " ".join(each.fingerprint() for each in other.tables))
    return None


def _is_filled(lines: Candidate, header: str | None) -> bool:
    return header in lines.sample.headers and not lines.sample[header].filled.is_empty()


def _shared_keys(lines: Candidate, other: Candidate, role: str) -> list[tuple[str, str]]:
    own = sorted((header for header in lines.sample.headers if role in ranks(header)), key=lambda h: ranks(h)[role])
    return [
        (header, key)
        for header in own
        for key in other.sample.headers
        if header_key(key) == header_key(header)
        or (header_key(key) == "id" and concepts(header) - {"id"} <= concepts(other.name))
    ]


def _wanted(lines: Candidate, other: Candidate, role: str, named: Collection[str | None]) -> list[str]:
    def is_lacking(offer: str) -> bool:
        if role == "customer":  # where `customer_id` is new for every order
            return "unique" in concepts(other.roles[offer])
        if offer == role:  # its name in place of its number
            return "id" in concepts(lines.roles.get(role, "")) - concepts(other.roles[offer])
        return not any(
            _is_filled(lines, lines.roles.get(each)) for each in [offer, *["amount"] * (offer == "unit_price")]
        )

    offered = {other.roles[offer] for offer in OFFERS[role] if offer in other.roles and is_lacking(offer)}
    return [header for header in other.sample.headers if header in offered or header in named]


def _rows(other: Candidate, key: str, wanted: list[str]) -> pl.DataFrame | None:
    batches = (batch for table in other.tables for batch in table.frames())
    rows = pl.concat(
        pl.DataFrame([trimmed(batch[name]) for name in dict.fromkeys([key, *wanted])]) for batch in batches
    )
    rows = rows.drop_nulls(key).unique()
    return rows if rows[key].n_unique() == len(rows) and rows.width > 1 else None
