"""A campaign list: who gets the offer, and who is held out to measure it by."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from segment.campaign import list_file
from segment.campaign.base import CustomerBase
from segment.campaign.holdout import draw_holdout
from segment.campaign.power import smallest_lift
from segment.campaign.selection import Choice, Selection
from segment.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from segment.segmenter import Segmenter


@dataclass(frozen=True)
class Audience:
    rows: pl.DataFrame
    description: str
    measure: str  # what the holdout is balanced on: spend, or visits where the export has no money
    smallest_lift: float
    days: int | None  # of later sales, for `smallest_lift`; None is a period like the export's, which has no dates

    @property
    def table(self) -> pd.DataFrame:
        """The list as it is saved."""
        return self.rows.to_pandas()

    def group(self, name: str) -> pl.Series:
        """The past spend of each customer in the group `target` or `holdout`."""
        return self.rows.filter(pl.col("group") == name)[f"past_{self.measure}"]

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write the list as CSV. `force` allows replacing a different list, and never any other file."""
        list_file.write(self.rows, Path(path).expanduser(), force)


def make_audience(
    result: "str | Path | Segmenter",  # noqa: UP037 (inspect.signature would look the name up)
    *,
    segment: Choice | Sequence[Choice] | None = None,
    component: Choice | None = None,
    top: float | None = None,
    lowest: bool = False,
    bundle: Choice | None = None,
    offer: str | None = None,
    holdout: float = 0.2,
    days: int = 28,
    seed: int = 0,
) -> Audience:
    """Choose customers from a result folder or a fitted Segmenter. The options are those of `segment audience`."""
    segments = [] if segment is None else np.atleast_1d(np.asarray(segment, dtype=object)).tolist()
    if component is None and (top is not None or lowest):
        raise InputError("--top and --lowest need --component.")
    if bundle is None and offer is not None:
        raise InputError("--offer needs --bundle.")
    if days < 1 or seed < 0:
        raise InputError("--days must be 1 or more, and --seed 0 or more.")
    base = CustomerBase.of(result)
    chosen = Selection.everyone(base)
    if segments:
        chosen = chosen.in_segments(segments)
    if bundle is not None:
        chosen = chosen.prospects_of(bundle, offer)
    if component is not None:
        chosen = chosen.top_of(component, 0.2 if top is None else top, lowest)
    if not chosen.words:
        raise InputError("Say who the campaign is for, with --segment, --component or --bundle.")
    if chosen.rows.is_empty():
        raise InputError(f"No customer is among {', and '.join(chosen.words)}.")
    return _split(chosen, holdout, days, seed)


def _split(chosen: Selection, share: float, days: int, seed: int) -> Audience:
    base = chosen.base
    measure = "spend" if base.history["spend"].is_finite().any() else "visits"
    past = base.history[measure].gather(chosen.rows).fill_null(0)
    past = past.round(2) if measure == "spend" else past
    visits = base.history["visits"].gather(chosen.rows).fill_null(1).to_numpy()
    amounts = past.cast(pl.Float64).to_numpy()
    held = draw_holdout(amounts, share, seed)
    rows = pl.DataFrame(
        {
            "customer_id": base.segments["customer_id"].gather(chosen.rows),
            "group": pl.Series(list_file.GROUPS).gather(held.astype(np.uint8)),
            **({} if chosen.offers is None else {"offer": chosen.offers.gather(chosen.rows)}),
            f"past_{measure}": past,
        }
    ).with_columns(list=pl.lit(list_file.stamp(len(held), base.period[1] if base.period else None)))
    periods = days / ((base.period[1] - base.period[0]).days + 1) if base.period else 1
    lift = smallest_lift(amounts, visits, held, periods)
    return Audience(rows, ", and ".join(chosen.words), measure, lift, days if base.period else None)
