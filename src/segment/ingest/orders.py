"""Fields that an export gives once per order: its status, payment, total or refund."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from segment.ingest import vocabulary
from segment.ingest.cells import trimmed
from segment.ingest.evidence import Evidence
from segment.ingest.fields import Fields
from segment.ingest.plan import Plan
from segment.sums.cells import run_starts

SHARED = ("customer", "day", "minute", "store", "payment", "status", "kind", "currency", "cancelled")
MONEY = ("order_net", "order_discount", "refund")
PARTIAL_ORDERS = 2_000_000


def carry_down(batches: Iterable[pl.DataFrame], plan: Plan) -> Iterator[pl.DataFrame]:
    """Fill rows that name only an item from the order above them, as where a sheet's cells were merged."""
    roles, above = plan.roles, None
    for batch in batches:
        rows = batch if above is None else pl.concat([above, batch], how="vertical_relaxed")
        item = trimmed(rows[roles.get("product") or roles["category"]])
        blank = [
            trimmed(rows[roles[role]]).is_null() for role in ("transaction", "customer", "timestamp") if role in roles
        ]
        is_head = ~np.all(blank, axis=0)
        continues = ~is_head & ~item.str.to_lowercase().str.contains(vocabulary.TOTAL).fill_null(True).to_numpy()
        positions = np.arange(len(rows))
        heads = np.maximum.accumulate(np.where(is_head, positions, 0))
        filled = rows.with_columns(pl.col(plan.carried_down).gather(np.where(continues, heads, positions)))
        yield filled.tail(len(batch))
        above = rows.slice(int(heads[-1]), 1) if len(rows) else above


def notice_gaps(fields: Fields, plan: Plan, evidence: Evidence) -> None:
    """For each field, count the orders that have it on only some lines, less those that have it on several."""
    if "transaction" not in fields.labels:
        return
    keys = None
    for name in SHARED[:-1]:
        if name in fields.labels and fields.labels[name].null_count():
            blank = fields.labels[name].is_null().to_numpy()
        elif name == "day" and name in fields.numbers:
            blank = np.isnan(fields.numbers[name])
        else:
            continue
        if blank.any():
            keys = _keys(fields, plan) if keys is None else keys
            filled, empty = keys.filter(~blank).drop_nulls(), keys.filter(blank).unique()
            if partial := int(empty.is_in(filled.implode()).sum()):
                evidence[f"orders|{name}"] += partial - filled.filter(filled.is_duplicated()).n_unique()


class Orders:
    """A row per order of one file, from a pass of its own, so that the order of its lines does not matter."""

    def __init__(self, batches: Iterable[tuple[Fields, np.ndarray]], plan: Plan) -> None:
        """Each batch comes with its lines' money before the order's own discount and refund."""
        self._plan = plan
        parts: list[pl.DataFrame] = []
        for fields, money in batches:
            parts.append(_grouped(self._lines(fields, money)))
            if sum(map(len, parts[1:])) > max(PARTIAL_ORDERS, len(parts[0])):
                parts = [_grouped(pl.concat(parts))]
        self._shared: list[str] = []
        if parts:
            self._table = _grouped(pl.concat(parts)).sort("key").rechunk()
            self._keys, self._shared = self._table["key"].to_numpy(), self._written_once()
            unused = (set(SHARED) - set(self._shared)) | {f"{name} count" for name in SHARED}
            self._table = self._table.drop(unused, strict=False)

    def fill(self, fields: Fields) -> None:
        """Fill the gaps, and add `order_money` and `order_lines`."""
        keys = _keys(fields, self._plan)
        starts = run_starts(hashes := keys.fill_null(0).to_numpy())
        places = np.repeat(np.searchsorted(self._keys, hashes[starts]), np.diff(starts, append=len(keys)))
        found = self._table.select(pl.all().gather(pl.Series(places).set(keys.is_null(), None)))
        for name in self._shared:
            if name in fields.labels:
                fields.labels[name] = fields.labels[name].fill_null(found[name])
            else:
                fields.numbers[name] = np.where(
                    np.isnan(fields.numbers[name]), found[name].to_numpy(), fields.numbers[name]
                )
        for name in set(MONEY) & fields.numbers.keys():
            repeated = found[name] == found[f"{name} most"]
            whole = found[name].zip_with(repeated, found[f"{name} sum"]).to_numpy()
            fields.numbers[name] = np.where(found["lines"].is_null().to_numpy(), fields.numbers[name], whole)
        fields.numbers["order_money"] = found["money sum"].to_numpy()
        fields.numbers["order_lines"] = found["lines"].cast(pl.Float64).to_numpy()

    def _lines(self, fields: Fields, money: np.ndarray) -> pl.DataFrame:
        shared = [name for name in SHARED if name not in self._plan.order_key]
        columns = {name: fields.labels[name] for name in shared if name in fields.labels}
        columns |= {n: pl.Series(fields.numbers[n], nan_to_null=True) for n in (*shared, *MONEY) if n in fields.numbers}
        frame = pl.DataFrame(
            {"key": _keys(fields, self._plan), "money sum": np.where(np.isfinite(money), money, 0), **columns}
        )
        return frame.drop_nulls("key").with_columns(
            *(pl.col(name).is_not_null().cast(pl.UInt32).alias(f"{name} count") for name in columns if name in SHARED),
            *(pl.col(name).alias(f"{name} {what}") for name in columns if name in MONEY for what in ("most", "sum")),
            lines=pl.lit(1, pl.UInt32),
        )

    def _written_once(self) -> list[str]:
        table, several = self._table, self._table.filter(pl.col("lines") > 1)
        counts = {name: several[f"{name} count"] for name in SHARED if name in table.columns}
        once = [name for name, count in counts.items() if (count == 1).sum() > (count > 1).sum()]
        # A mark that few orders have, such as "void", is about its own line unless other fields are written once.
        usual = [name for name in once if name != "cancelled" and table[name].null_count() <= len(table) / 2]
        return once if usual else [name for name in once if name not in ("status", "kind", "cancelled")]


def _grouped(frame: pl.DataFrame) -> pl.DataFrame:
    added = [name for name in frame.columns if name == "lines" or name.endswith((" sum", " count"))]
    most = [name for name in frame.columns if name.endswith(" most")]
    return frame.group_by("key").agg(pl.col(added).sum(), pl.col(most).max(), pl.exclude("key", *added, *most).min())


def _keys(fields: Fields, plan: Plan) -> pl.Series:
    transaction = fields.labels["transaction"]
    parts = {name: fields.labels.get(name, fields.numbers.get(name)) for name in plan.order_key}
    keys = pl.DataFrame({"transaction": transaction, **parts}).hash_rows()
    return keys.set(transaction.is_null(), None) if transaction.null_count() else keys
