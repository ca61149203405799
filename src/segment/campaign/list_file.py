"""The campaign list as a file, which may come back from a spreadsheet."""

import io
import re
import tempfile
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from segment.errors import InputError
from segment.spreadsheet import write_csv

GROUPS = ("target", "holdout")
HELD_OUT = {"target": False, "treatment": False, "holdout": True, "control": True}
HEADER = re.compile(rb"customer_id,group,(offer,)?past_\w+,list\n")
STAMP = re.compile(r"(\d+) customers(?: as of (\d{4}-\d\d-\d\d))?")


@dataclass(frozen=True)
class CampaignList:
    ids: pl.Series
    held: np.ndarray
    past: np.ndarray | None
    past_measure: str | None  # spend or visits
    as_of: date | None  # the last day of the sales that the list was made from
    written: int | None  # how many customers it had then


def stamp(customers: int, as_of: date | None) -> str:
    """Words, since a spreadsheet would rewrite a bare date in its own order of day and month."""
    return f"{customers} customers" + (f" as of {as_of}" if as_of else "")


def write(rows: pl.DataFrame, path: Path, force: bool) -> None:
    if path.suffix.lower() != ".csv":
        raise InputError(f"The list is a CSV file, so its name must end in .csv: {path}")
    text = io.BytesIO()
    write_csv(rows, text)
    try:
        if path.exists():
            if (old := path.read_bytes()) == text.getvalue():
                return
            if not HEADER.match(old):
                raise InputError(f"{path} exists and is not a list as Segment writes them. Choose another --out.")
            if not force:
                raise InputError(
                    f"{path} holds a different list, and its campaign cannot be measured without it. "
                    "Choose another --out, or add --force if it was never sent."
                )
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".segment-") as folder:
            draft = Path(folder, path.name)
            draft.touch(0o600)
            draft.write_bytes(text.getvalue())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another --out.") from None


def parse(cells: pl.DataFrame) -> CampaignList:
    """From the text of a list, which has `customer_id` and `group` at least."""
    cells = cells.rename(lambda header: "_".join(header.casefold().split()))
    spellings = cells["group"].drop_nulls().unique()
    words = spellings.str.to_lowercase().str.replace_all("[ _-]", "")
    repeated_headers = spellings.filter(words == "group").to_list()
    cells = cells.filter(~pl.col("group").is_in(repeated_headers).fill_null(False))
    member = "list" if "list" in cells.columns else "customer_id"  # a row of totals has neither this nor a group
    cells = cells.filter(pl.col(member).is_not_null() | pl.col("group").is_not_null())
    if cells["customer_id"].has_nulls():
        raise InputError("A row of the list has a group and no customer_id.")
    _refuse_rounded(cells["customer_id"])
    held = cells["group"].replace_strict(spellings, [*map(HELD_OUT.get, words)], default=None, return_dtype=pl.Boolean)
    if held.has_nulls():
        customer, group = cells.filter(held.is_null()).select("customer_id", "group").row(0)
        raise InputError(f"The list's row {customer!r} has the group {group or ''!r}. It must be target or holdout.")
    cells = cells.with_columns(group=held).sort("customer_id", maintain_order=True)
    again = pl.col("customer_id").eq_missing(pl.col("customer_id").shift())
    if len(twice := cells.filter(again & (pl.col("group") != pl.col("group").shift()))["customer_id"]):
        raise InputError(f"Customer {twice[0]!r} is in both the target group and the holdout of the list.")
    cells = cells.filter(~again)
    measure = next((name for name in ("spend", "visits") if f"past_{name}" in cells.columns), None)
    past = _amounts(cells, f"past_{measure}") if measure else None
    return CampaignList(cells["customer_id"], cells["group"].to_numpy(), past, measure, *_origin(cells))


def _refuse_rounded(ids: pl.Series) -> None:
    """A spreadsheet keeps 15 digits of what it takes for a number, and may save even fewer."""
    long = ids.filter(ids.str.contains(r"^[1-9]\d{15,}$"))
    cut = long if len(long) >= 10 and long.str.contains(r"^\d{15}0+$").all() else long.clear()
    if len(spoilt := pl.concat([ids.filter(ids.str.contains(r"^\d([.,]\d+)?[Ee]\+\d+$")), cut])):
        raise InputError(
            f"A spreadsheet has rounded ids in the list, such as {spoilt[0]}. Use the file as `segment audience` "
            "wrote it; the same command on the same result writes it again."
        )


def _amounts(cells: pl.DataFrame, column: str) -> np.ndarray:
    """They were written with two decimals at most, so a mark before three digits can only part thousands."""
    if cells[column].str.contains(r"^-?[0-9]+(\.[0-9]{1,2})?$").all(ignore_nulls=False):
        return cells[column].cast(pl.Float64).to_numpy()
    plain = (
        cells[column]
        .str.replace_all(r"[\s'’\p{Sc}]|\b[A-Z]{3}\b", "")
        .str.replace(r"^\((.*)\)$|^(.+)-$|^−(.*)$", "-${1}${2}${3}")
        .str.replace(r"^-$", "0")
        .str.replace_all(r"[.,](\d{3})\b", "${1}")
        .str.replace(",", ".")
    )
    amounts = plain.cast(pl.Float64, strict=False)
    if (unread := ~amounts.is_finite().fill_null(False)).any():
        customer, cell = cells.filter(unread).select("customer_id", column).row(0)
        raise InputError(f"The list's row {customer!r} has {cell or ''!r} as {column}, which is not a number.")
    return amounts.to_numpy()


def _origin(cells: pl.DataFrame) -> tuple[date | None, int | None]:
    stamps = cells["list"].drop_nulls().unique().to_list() if "list" in cells.columns else []
    found = [match for each in stamps if (match := STAMP.fullmatch(each.lower()))]
    if len(found) > 1:
        raise InputError("The file joins several lists, whose holdouts may differ in share. Measure each on its own.")
    if not found:
        return None, None
    try:
        return date.fromisoformat(found[0][2]) if found[0][2] else None, int(found[0][1])
    except ValueError:
        raise InputError(f"The list's column `list` has no valid date: {found[0][0]!r}.") from None
