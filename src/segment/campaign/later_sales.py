"""What the customers on a list bought after it was made."""

from datetime import date, timedelta
from difflib import get_close_matches
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from segment.errors import InputError

if TYPE_CHECKING:
    from segment.config import Settings
    from segment.ingest import Reading, Source
    from segment.sums import Sums


def read_since(sales: Source, settings: Settings, start: date | None, listed: date | None, notes: list[str]) -> Reading:
    """The sales from `start`, or else from the day after the list's last."""
    from segment.ingest import read

    if start and listed and start <= listed:
        raise InputError(f"The list was made from sales up to {listed}, so its campaign cannot start on {start}.")
    first = start or (listed + timedelta(1) if listed else None)
    reading = read(sales, settings.model_copy(update={"window_days": None}), keep_sample=False)
    period = reading.ledger.period
    if not period and start:
        raise InputError("--start needs dates in the sales. Name their column with --column timestamp=HEADER.")
    if not period or not first:
        notes.append(f"The {'list has' if period else 'sales have'} no dates, so all sales count as the campaign's.")
        return reading
    if period[1] < first:
        reason = f"the campaign starts on {start}" if start else f"the list was made from sales up to {listed}"
        cut = f" Later rows are set aside by the as-of date {settings.as_of}." if settings.as_of else ""
        raise InputError(f"The sales end on {period[1]}, and {reason}. Give the sales that followed.{cut}")
    if period[0] >= first:
        return reading
    notes.append(f"Sales before {first} precede the campaign and are left out.")
    window = {"as_of": period[1], "window_days": (period[1] - first).days + 1}
    return read(sales, settings.model_copy(update=window), keep_sample=False)


def outcome(sums: Sums, category: str | None) -> tuple[str, np.ndarray]:
    """The name of what is measured, and its value for each customer in the sales."""
    from segment.schemas.lines import MEASURE
    from segment.sums import name_key

    if any(column.startswith(MEASURE) for column in sums.columns):
        raise InputError(
            "The sales were read as a table of numbers about customers. "
            "To measure one of its columns, add --set layout=lines --column amount=HEADER."
        )
    if category is None:
        return ("spend", sums.real("amount")) if "amount" in sums.columns else ("visits", sums.visits)
    if "category" not in sums.tallies:
        raise InputError("--category needs categories in the sales. Name their column with --column category=HEADER.")
    tally = sums.tallies["category"]
    found = (name_key(tally.names) == name_key(pl.Series([category]))[0]).arg_true().to_numpy()
    if not len(found):
        hint = "".join(f" Did you mean {name!r}?" for name in get_close_matches(category, tally.names.to_list(), 1))
        raise InputError(f"Nobody bought {category!r} in these sales.{hint}")
    return f"purchases of {tally.names[int(found[0])]}", tally.counts[:, found].sum(axis=1)


def find_customers(listed: pl.Series, buyers: pl.Series, notes: list[str]) -> np.ndarray:
    """Each listed customer's place among the buyers, or -1."""
    if any(listed.str.contains(zeros).any() != buyers.str.contains(zeros).any() for zeros in (r"^0\d+$", r"^\d+\.0$")):
        bare = [ids.str.replace(r"^0*(\d+)(\.0)?$", "${1}") for ids in (listed, buyers)]
        if all(ids.is_unique().all() for ids in bare):
            exact, places = _places(listed, buyers), _places(*bare)
            if (places != exact).any():
                notes.append("Ids were matched as numbers, since the files differ in leading zeros or a final .0.")
            return places
    return _places(listed, buyers)


def _places(listed: pl.Series, buyers: pl.Series) -> np.ndarray:
    known = buyers.to_frame("id").with_row_index("place")
    places = listed.to_frame("id").join(known, on="id", how="left", maintain_order="left")["place"]
    return places.cast(pl.Int64).fill_null(-1).to_numpy()
