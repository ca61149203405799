"""The tables of an input, grouped by their headers, without those that hold no sales."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from segment.config import Settings
from segment.errors import InputError
from segment.ingest.lookups import Candidate, find_lookup
from segment.ingest.plan import Plan, describe_headers, make_plan, remembered
from segment.ingest.roles import Sample, sample_of
from segment.ingest.tables import Table
from segment.ingest.tables.files import Opener, display_names, find_files
from segment.ingest.tables.frames import Frame, to_polars
from segment.ingest.tables.joined import Joined
from segment.ingest.tables.numbered import Numbered
from segment.ingest.vocabulary import RETURN, concepts, plain

SAMPLED_TABLES = 8
RETURNS = re.compile(RETURN)
WHOLE_BYTES = 2**19  # a table this small lies wholly in its sample


@dataclass(eq=False)
class Family:
    """Tables with the same headers, which share one plan."""

    tables: list[Table]
    settings: Settings
    hints: dict[str, Any]

    @property
    def name(self) -> str:
        return self.tables[0].name

    @property
    def headers(self) -> list[str]:
        return self.tables[0].headers

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables)

    @cached_property
    def sample(self) -> Sample:
        tables = self.tables[:: len(self.tables) // SAMPLED_TABLES + 1]
        tables += {max(self.tables, key=lambda table: table.size)} - set(tables)
        is_whole = len(tables) == len(self.tables) and self.size < WHOLE_BYTES
        return sample_of([table.sample() for table in tables], self.headers, is_whole)

    @cached_property
    def known_plan(self) -> Plan | None:
        return remembered(self.hints, self.headers, self.settings)

    @cached_property
    def plan(self) -> Plan:
        layout = self.hints.get("plan", {}).get("layout")
        return self.known_plan or make_plan(self.sample, self.settings, self.name, None if layout == "wide" else layout)


def open_families(source: Any, settings: Settings, hints: dict[str, Any]) -> tuple[list[Family], list[str]]:
    """The families to read, the main one first, and a note on each that is left out."""
    tables, named, notes = _open(source, settings)
    groups: dict[frozenset[str], list[Table]] = {}
    for table in tables:
        groups.setdefault(frozenset(table.headers), []).append(table)
    families = [Family(group, settings, hints) for group in groups.values()]
    for family in [family for family in families if not family.known_plan and not len(family.sample)]:
        families.remove(family)
        notes.append(f"{_names(family)} has no rows below its header.")
    if not families:
        raise InputError(notes[-1])
    families, joins = _joined(families) if len(families) > 1 else (families, [])
    notes += joins
    planned = []
    for family in families:
        try:
            planned.append((_merit(family), family))
        except InputError as fault:  # a column that the user named, which a list of products beside the sales lacks
            if named & set(family.tables) or (family is families[-1] and not planned):
                raise
            notes.append(f"{_names(family)} was left out: {fault}")
    main, *others = (family for _, family in sorted(planned, key=lambda each: each[0], reverse=True))
    is_table = (settings.layout or hints.get("plan", {}).get("layout")) == "table"
    if is_table and len(tables) == 1 and "customer" not in main.plan.roles:
        main = replace(main, tables=[Numbered(tables[0])])
        notes.append("There are no ids, so each customer is known by the number of their row.")
    _check_usable(main)
    kept = [main]
    for family in others:
        cause = _difference(family, main)
        # The other sheets of a workbook, or tables of a database, tell of the same sales in other ways.
        is_companion = joins or any(table.path == family.tables[0].path for table in main.tables)
        if not cause:
            kept.append(family)
        elif (named & set(family.tables) and not joins) or (family.plan.is_sales and not is_companion):
            raise InputError(
                f"{family.name} cannot be added to {main.name}, because {cause}. {describe_headers(family.headers)} "
                "Name only the files that hold sales lines."
            )
        else:
            notes.append(f"{_names(family)} was left out, because {cause}.")
    for family in families if len(tables) > 1 else ():
        fate = "is added like any other, so its money must be negative" if family in kept else "is not netted"
        notes += [
            f"{t.name} seems to list returns, and {fate}." for t in family.tables if RETURNS.search(plain(t.name))
        ]
    return kept, notes


def _joined(families: list[Family]) -> tuple[list[Family], list[str]]:
    """The families, the finest of them with what the others know of its lines, and a note on each join."""
    views = [Candidate(family.name, family.tables, family.sample) for family in families]

    def fineness(index: int) -> tuple[bool, bool, int]:
        roles = views[index].roles.keys()
        is_sale = roles & {"transaction", "timestamp"} and roles & {"amount", "unit_price", "quantity"}
        return bool(is_sale), bool(roles & {"product", "category"}), families[index].size

    finest, notes = max(range(len(families)), key=fineness), []
    main, lines, others = families[finest], views[finest], [n for n in range(len(families)) if n != finest]
    for index in others * 3:  # a customer's row is found through the order's
        if index in others and (lookup := find_lookup(lines, views[index], main.settings.columns.values())):
            main = replace(main, tables=[Joined(table, lookup) for table in main.tables])
            lines = Candidate(main.name, main.tables, main.sample)
            added = ", ".join(map(repr, lookup.rows.columns))
            notes.append(f"{_names(families[index])} adds {added} to each line, by {lookup.key!r}.")
            others.remove(index)
    return [main, *(families[index] for index in others)], notes


def _open(source: Any, settings: Settings) -> tuple[list[Table], set[Table], list[str]]:
    """The tables, those of them that the user named one by one, and notes."""
    if source is None or (isinstance(source, list | tuple) and not source):
        if not settings.inputs:
            return [_query(settings)], set(), []
        source = settings.inputs
    inputs = [source] if isinstance(source, str | Path) else source
    if not isinstance(inputs, Sequence) or not all(isinstance(each, str | Path) for each in inputs):
        frame = Frame(to_polars(source))
        if frame.frame.is_empty():
            raise InputError("The frame is empty.")
        return [frame], set(), []
    files = find_files(inputs)
    opener = Opener(
        settings.encoding, settings.separator, settings.sheet, list(filter(None, settings.columns.values()))
    )
    tables, named, empty = [], set(), []
    for path, name in display_names(files).items():
        found = opener.tables(path, name)
        tables += found
        named |= set(found) if files[path] and len(found) == 1 else set()
        empty += [] if found else [name]
    if not tables:
        raise InputError(f"{empty[0]} is empty." if len(empty) == 1 else f"All {len(empty)} files are empty.")
    return tables, named, [f"{name} is empty." for name in empty[:5]]


def _query(settings: Settings) -> Table:
    if not settings.sql.url and not settings.sql.query:
        raise InputError("Name the export to read: a file, a folder or a glob.")
    if not settings.sql.url or not settings.sql.query:
        raise InputError("Reading from a database needs both sql.url and sql.query.")
    from segment.ingest.tables.sql import Query

    return Query(settings.sql.url.get_secret_value(), settings.sql.query)


def _merit(family: Family) -> tuple[bool, bool, bool, int]:
    plan = family.plan
    return plan.is_sales, "customer" in plan.roles, plan.has_items, family.size


def _check_usable(family: Family) -> None:
    plan, columns = family.plan, describe_headers(family.headers)
    if "customer" not in plan.roles:
        kinds = [header for header in family.headers if concepts(header) & {"customer", "member"}]
        decoy = f" {kinds[0]!r} describes customers but does not tell them apart." if kinds else ""
        raise InputError(
            f"{family.name} has no customer column, and segments need to know whose purchase each row is.{decoy} "
            f"{columns} If one of them identifies the customer, add --column customer=HEADER."
            + " If each row is one customer, add --set layout=table."
            * (not plan.is_sales and not plan.has_items)
        )
    if not (plan.has_money or plan.has_items or plan.spread or plan.roles.keys() - {"customer", "status", "kind"}):
        raise InputError(
            f"{family.name} has nothing to tell customers apart by, such as an amount, a date or a category. "
            f"{columns} Name them with --column amount=HEADER, --column timestamp=HEADER and so on."
        )


def _difference(family: Family, main: Family) -> str | None:
    plan, wanted = family.plan, main.plan
    if wanted.is_sales and not plan.is_sales:
        return "it lists no sales"
    if "customer" not in plan.roles:
        return "it has no customer column"
    if "table" in (plan.layout, wanted.layout) and plan.spread != wanted.spread:
        return "it does not list sales" if plan.layout == "table" else "it has other columns"
    traits = {
        "money": (plan.has_money, wanted.has_money),
        "dates": ("timestamp" in plan.roles, "timestamp" in wanted.roles),
        "products or categories": (plan.has_items, wanted.has_items),
    }
    return next((f"only one of the two has {name}" for name, (one, other) in traits.items() if one != other), None)


def _names(family: Family) -> str:
    return family.name + f" (and {len(family.tables) - 1} like it)" * (len(family.tables) > 1)
