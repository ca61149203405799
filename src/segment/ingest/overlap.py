"""Sales that stand in more than one table. A line counts as often as the one table that has it most often."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from segment.ingest.account import Account
from segment.ingest.cells import trimmed
from segment.ingest.convert import Batch

REPEATED = "already in another file"
KEYS_AT_ONCE = 16_000_000
KEY_LABELS = ("customer", "transaction", "product", "category", "store")


def sale_keys(batch: Batch) -> pl.DataFrame:
    """Each row's day and a hash of what it says, whatever the file's format."""
    labels, numbers = batch.fields.labels, batch.fields.numbers
    values = {"quantity": batch.money.quantity, "amount": batch.money.amount}
    values |= {name: column for name, column in numbers.items() if name in ("day", "minute") or ":" in name}
    columns = {name: trimmed(labels[name]) for name in KEY_LABELS if name in labels}
    columns |= {name: pl.Series(np.round(each, 4) + 0.0) for name, each in sorted(values.items()) if each is not None}
    day = pl.Series(numbers.get("day", np.zeros(len(batch.raw)))).cast(pl.UInt16, strict=False)
    return pl.DataFrame({"day": day, "key": pl.DataFrame(columns).hash_rows()})


def find_repeats(accounts: list[Account], exact: list[bool]) -> dict[int, pl.DataFrame]:
    """For each table by its position, the `key` and `count` of the lines that earlier ones hold too.

    A table is `exact` if it has receipt numbers or clock times, so that its lines are not equal by chance.
    """
    suspects = _sharing_days(accounts)
    rounds = sum(accounts[index].rows_read for index in suspects) // KEYS_AT_ONCE + 1
    found = [repeats for turn in range(rounds) for repeats in _repeats(accounts, suspects, turn, rounds)]
    if not found:
        return {}
    tables = pl.concat(found).sort("key").partition_by("table", as_dict=True)
    repeats = {index: lines if exact[index] else _telling(lines, accounts, index) for (index,), lines in tables.items()}
    return {index: lines.select("key", "count") for index, lines in repeats.items() if len(lines)}


class Repeats:
    """Marks the first `count` rows that have each key."""

    def __init__(self, repeats: pl.DataFrame) -> None:
        self._keys, self._left = repeats["key"].to_numpy(), repeats["count"].to_numpy().astype(np.int64)

    def among(self, keys: pl.Series, keep: np.ndarray) -> np.ndarray:
        places = np.minimum(np.searchsorted(self._keys, keys.to_numpy()), len(self._keys) - 1)
        rows = np.flatnonzero(keep & (self._keys[places] == keys.to_numpy()))
        places = places[rows]
        earlier = pl.DataFrame({"place": places}).select(pl.int_range(pl.len()).over("place")).to_series().to_numpy()
        marked = np.zeros(len(keys), bool)
        marked[rows] = earlier < self._left[places]
        np.subtract.at(self._left, places, 1)
        return marked


def _sharing_days(accounts: list[Account]) -> list[int]:
    tables = np.zeros(2**16, int)
    days = [list(account.rows_by_day) or [0] for account in accounts]
    for each in days:
        tables[each] += 1
    return [index for index, each in enumerate(days) if tables[each].max() > 1]


def _repeats(accounts: list[Account], suspects: list[int], turn: int, rounds: int) -> Iterator[pl.DataFrame]:
    def frames() -> Iterator[pl.DataFrame]:
        for index in suspects:
            for frame in accounts[index].keys.frames():
                yield frame.filter(pl.col("key") % rounds == turn).with_columns(table=index)

    keys = np.concatenate([np.zeros(0, np.uint64), *(frame["key"].to_numpy() for frame in frames())])
    keys.sort()
    twice = pl.Series(keys[1:][keys[1:] == keys[:-1]]).implode()
    if len(twice[0]):
        lines = pl.concat(frames()).filter(pl.col("key").is_in(twice)).group_by("table", "day", "key").len()
        before = pl.col("len").cum_max().shift().over("key", order_by="table")
        lines = lines.with_columns(before=before, source=pl.col("table").min().over("key")).drop_nulls("before")
        yield lines.select("table", "day", "key", "source", count=pl.min_horizontal("len", "before"))


def _telling(lines: pl.DataFrame, accounts: list[Account], index: int) -> pl.DataFrame:
    """A true overlap repeats much of a day."""

    def rows(table: int, day: int) -> int:
        return accounts[table].rows_by_day[day] if day else accounts[table].rows_read

    shared = lines.group_by("source", "day").agg(pl.col("count").sum())
    telling = [2 * count >= min(rows(source, day), rows(index, day)) for source, day, count in shared.rows()]
    return lines.join(shared.filter(telling), on=["source", "day"], how="semi", maintain_order="left")
