"""Read the input under the conventions that a sample suggests, and again only where the whole says otherwise."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from segment.config import Settings
from segment.errors import InputError
from segment.ingest.account import Account
from segment.ingest.balance import draw_up
from segment.ingest.conventions import Decision, Judge
from segment.ingest.convert import Converter
from segment.ingest.dates import to_day
from segment.ingest.evidence import Conventions, pooled
from segment.ingest.families import Family, open_families
from segment.ingest.ledger import Ledger
from segment.ingest.overlap import find_repeats
from segment.ingest.summing import Mapper, Summing
from segment.ingest.tables.frames import Frame
from segment.ingest.task import ALL_DAYS, Task
from segment.sums import Sums, fold_spellings

Source = Any | str | Path | Sequence[str | Path]
REVISIONS = 3  # a decimal mark can change the discounts' unit, and a date order what counts as one order


@dataclass(frozen=True)
class Reading:
    sums: Sums
    ledger: Ledger


def read(
    source: Source,
    settings: Settings,
    *,
    keep_sample: bool = True,
    hints: dict[str, Any] | None = None,
    mapper: Mapper | None = None,
    cache: str | Path | None = None,
) -> Reading:
    """Sum paths, globs or a frame per customer; None reads the settings' `inputs` or `sql`.

    `hints` are an earlier ledger's `conventions`, which settle what these rows leave open. `mapper` is a `map` that
    may run in other processes. `cache` is a folder that keeps each file's sums for the next call.
    """
    families, notes = open_families(source, settings, hints or {})
    is_local = any(family.tables[0].path is None for family in families)  # a frame, a query's rows or a join
    cache, mapper = (None, None) if is_local else (cache, mapper)
    summing = _cache(Path(cache), keep_sample, mapper) if cache else Summing(keep_sample, mapper)
    # A window that moves every night would make every cached file look new.
    window = ALL_DAYS if cache or not settings.as_of else _window(settings, to_day(settings.as_of))
    keyed = bool(cache) or sum(len(family.tables) for family in families) > 1
    tasks = [
        Task(table, family.plan, assumed, settings.timezone, settings.currency, window, keyed)
        for family, assumed in zip(families, map(_assumed, families), strict=True)
        for table in family.tables
    ]
    accounts = summing.accounts(tasks)
    for turn in range(REVISIONS + 1):
        decisions = _decisions(families, accounts)
        revised = [
            task if decision.allows(task.conventions) else replace(task, conventions=decision.conventions)
            for task, decision in zip(tasks, decisions, strict=True)
        ]
        if revised == tasks or turn == REVISIONS:
            break
        tasks, accounts = revised, summing.accounts(revised)
    for task, decision in zip(tasks, decisions, strict=True):
        if decision.doubts:
            raise InputError("\n".join(f"In {task.table.name}, {doubt}" for doubt in decision.doubts))
    if (narrowed := _narrowed(tasks, accounts, settings)) != tasks:
        tasks, accounts = narrowed, summing.accounts(narrowed)
    sums = fold_spellings(summing.sums())
    return Reading(sums, draw_up(tasks, accounts, decisions, sums, settings, notes))


def _cache(folder: Path, keep_sample: bool, mapper: Mapper | None) -> Summing:
    from segment.ingest.cache import Cache

    return Cache(folder, keep_sample, mapper)


def _assumed(family: Family) -> Conventions:
    settings = family.settings
    if family.known_plan:
        return {key: value for key, value in family.hints.items() if key != "plan"}
    converter = Converter(Frame(family.sample.frame, family.name), family.plan, {}, settings.timezone, None)
    for _ in converter.batches():
        pass
    seen = converter.evidence
    return Judge(family.plan, settings, family.hints, seen, seen).decide(seen, family.tables[0]).conventions


def _decisions(families: list[Family], accounts: list[Account]) -> list[Decision]:
    remaining = (account.evidence for account in accounts)
    own = [[next(remaining, Counter()) for _ in family.tables] for family in families]
    shared = [pooled(each) for each in own]
    decisions: list[Decision] = []
    for family, evidence, together in zip(families, own, shared, strict=True):
        judge = Judge(family.plan, family.settings, family.hints, pooled(shared), together)
        decisions += map(judge.decide, evidence, family.tables, strict=True)
    return decisions


def _window(settings: Settings, last: int) -> tuple[int, int]:
    return last + 1 - settings.window_days if settings.window_days else ALL_DAYS[0], last


def _narrowed(tasks: list[Task], accounts: list[Account], settings: Settings) -> list[Task]:
    """The tasks without the days outside the window and the sales that earlier tables hold."""
    tasks = list(tasks)
    if len(tasks) > 1:
        exact = [
            "transaction" in task.plan.roles or task.plan.layout == "table" or bool(task.conventions.get("clock"))
            for task in tasks
        ]
        for index, repeats in find_repeats(accounts, exact).items():
            tasks[index] = replace(tasks[index], repeats=repeats)
    spans = {index: account.span for index, account in enumerate(accounts) if account.span}
    if spans:
        start, end = _window(settings, to_day(settings.as_of) if settings.as_of else max(s[1] for s in spans.values()))
        for index, (first, last) in spans.items():
            if tasks[index].window == ALL_DAYS and (first < start or last > end):
                # Cut to the table's own days, so that it stays the same while the window moves on.
                window = min(max(start, first), last + 1), max(min(end, last), first - 1)
                tasks[index] = replace(tasks[index], window=window)
    return tasks
