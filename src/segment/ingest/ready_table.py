"""A ready table, with one row of numbers per customer."""

import re

from segment.errors import InputError
from segment.ingest.roles import Column, Sample
from segment.ingest.tables.header import is_unnamed
from segment.ingest.vocabulary import concepts, plain
from segment.ingest.wide import category_columns

NOT_MEASURES = {"id", "phone", "date", "timestamp", "taxpayer"}


def as_table(sample: Sample, roles: dict[str, str], forced: bool) -> tuple[str, list[str]] | None:
    """The customer and the measures, if each row is a customer and not a sale."""
    # ID, master_id or Name, but not Invoice ID
    ids = [h for h in sorted(sample.headers) if {w for w in concepts(h) if w[0] != "?"} == {"id"} and not is_unnamed(h)]
    bare = [header for header in sorted(sample.headers) if concepts(header) in ({"id"}, {"name"})]
    sole = ids[0] if len(ids) == 1 and not roles.keys() & {"timestamp", "product"} else None
    customer = roles.get("customer") or min(bare, key=lambda header: "id" not in concepts(header), default=sole)
    if customer is None:
        return None
    if not forced:
        money, item = roles.keys() & {"amount", "unit_price"}, roles.keys() & {"category", "product"}
        dated = "timestamp" in roles
        if "transaction" in roles and "id" in concepts(roles["transaction"]):
            return None
        if (
            (dated and (item or "quantity" in roles))
            or (item and money)
            or ("unit_price" in roles and "quantity" in roles)
        ):
            return None
        if sample[customer].filled.n_unique() < 0.95 * len(sample[customer].filled):
            return None
    measures = sorted(header for header in sample.headers if header != customer and _is_measure(sample[header]))
    if forced:
        if not measures:
            raise InputError("layout is table, but no column beside the customer holds numbers.")
        return customer, measures
    own = [header for header in measures if header not in roles.values()]
    is_table = len(measures) >= 2 and len(own) >= 1 + 2 * ("timestamp" in roles)
    if "timestamp" in roles and (roles.keys() & {"amount", "unit_price"} or category_columns(sample, roles, False)):
        is_table = (
            is_table
            and concepts(roles["timestamp"]) <= {"created", "date"}
            and len(own) >= 3
            and "created" in concepts(roles["timestamp"])
        )
    return (customer, measures) if is_table else None


def _is_measure(column: Column) -> bool:
    if (
        is_unnamed(column.header)
        or column.header.startswith("Unnamed")
        or re.search("zip|postal|plz", plain(column.header))
    ):
        return False
    counted = column.concepts & NOT_MEASURES == {"id"} and column.concepts & {"count", "total", "lifetime"}
    return column.is_numeric and (not column.concepts & NOT_MEASURES or bool(counted))
