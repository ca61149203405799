"""Carry out reading tasks: in this process, or in parts wherever a `map` sends them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from segment.ingest.account import Account
from segment.ingest.ahead import THREADED_BYTES, ahead, two_at_a_time
from segment.ingest.task import Task
from segment.schemas.validation import validated
from segment.sums import Accumulator, Sums, sum_lines

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
PART_BYTES = 128 * 2**20
LEAST_ROWS = 80_000


class Summing:
    """`accounts` may be called again with revised tasks; `sums` are those of the last call."""

    def __init__(self, keep_sample: bool, mapper: Mapper | None) -> None:
        self.keep_sample, self.mapper = keep_sample, mapper

    def accounts(self, tasks: list[Task]) -> list[Account]:
        self._accumulator = Accumulator(self.keep_sample)
        if self.mapper:
            return [self._added(*each) for each in summed_apart(tasks, self.keep_sample, self.mapper)]
        accounts = [Account(task.table.fingerprint()) for task in tasks]
        batches = _joined(chain.from_iterable(map(Task.lines, tasks, accounts, strict=True)))
        for lines in ahead(batches, sum(task.table.size for task in tasks)):
            self._accumulator.add_lines(validated(lines))
        return accounts

    def sums(self) -> Sums:
        return self._accumulator.finish()

    def _added(self, account: Account, parts: Iterable[Sums]) -> Account:
        for sums in parts:
            self._accumulator.add_sums(sums)
        return account


def summed_apart(
    tasks: list[Task], keep_sample: bool, mapper: Mapper | None
) -> Iterator[tuple[Account, Iterator[Sums]]]:
    """Each task's account and the sums of its parts. The account is complete once those have been taken."""
    parts = [task.table.split(PART_BYTES) if mapper and task.can_split else [task.table] for task in tasks]
    work = [replace(task, table=table) for task, tables in zip(tasks, parts, strict=True) for table in tables]
    results = iter((mapper or _local_map(tasks))(partial(_sum_part, keep_sample), work))

    def sums_of(count: int, account: Account) -> Iterator[Sums]:
        for _ in range(count):
            part, sums = next(results)
            account.extend(part)
            yield sums

    for task, tables in zip(tasks, parts, strict=True):
        account = Account(task.table.fingerprint())
        yield account, sums_of(len(tables), account)


def _local_map(tasks: list[Task]) -> Mapper:
    """A large table keeps the cores busy by itself; small files are read side by side."""
    return two_at_a_time if all(task.table.size < THREADED_BYTES for task in tasks) else map


def _sum_part(keep_sample: bool, task: Task) -> tuple[Account, Sums]:
    account = Account()
    return account, sum_lines(map(validated, _joined(task.lines(account))), keep_sample)


def _joined(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small batches put together, since validating and adding have a fixed cost each time."""
    waiting: list[pl.DataFrame] = []
    for lines in batches:
        if waiting and lines.columns != waiting[0].columns:
            yield pl.concat(waiting, rechunk=True)
            waiting = []
        waiting.append(lines)
        if sum(map(len, waiting)) >= LEAST_ROWS:
            yield pl.concat(waiting, rechunk=len(waiting) > 1)
            waiting = []
    if waiting:
        yield pl.concat(waiting, rechunk=True)
