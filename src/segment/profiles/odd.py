"""Say what makes each odd customer odd."""

import numpy as np
import polars as pl

from segment.features.catalog import Feature
from segment.model.space import Placement
from segment.reduction.oddness import ODD

CIRCULAR = {"time": "Unusual time of day", "weekday": "Unusual weekday"}


def odd_customers(segments: pl.DataFrame, placement: Placement, features: list[Feature]) -> pl.DataFrame:
    """A row per odd customer, oddest first. `oddness` is in spreads from what the kept components expect."""
    wordings = pl.Series([_wording(feature, high) for feature in features for high in (False, True)])
    spreads = np.abs(placement.odd_spreads)
    codes = 2 * placement.odd_features + (placement.odd_spreads > 0)
    reasons = pl.DataFrame(
        {
            f"reason_{n + 1}": wordings.gather(codes[:, n]).scatter(np.flatnonzero(spreads[:, n] < ODD / 2), None)
            for n in range(codes.shape[1])
        }
    )
    rows = segments.select("customer_id", "segment")[placement.odd_rows]
    return rows.with_columns(
        oddness=pl.Series(spreads[:, 0].round(1)),
        main_reason=reasons.to_series(),
        reasons=reasons.select(pl.concat_list(pl.all()).list.unique(maintain_order=True).list.join("; ")).to_series(),
    ).sort("oddness", descending=True, maintain_order=True)


def _wording(feature: Feature, high: bool) -> str:
    if feature.kind.endswith(("_sin", "_cos")):
        return CIRCULAR[feature.kind[:-4]]
    return f"{feature.label} (very {'high' if high else 'low'})"
