"""Each customer's habits in business units: the raw material of features, profiles and names."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from segment.schemas.lines import LAST_DAY, MEASURE
from segment.sums import Sums

EPOCH = date(1970, 1, 1)
WEEKDAYS = (np.arange(LAST_DAY + 1) + 3) % 7  # Monday is 0
WEEK = np.array([np.sin(WEEKDAYS * 2 * np.pi / 7), np.cos(WEEKDAYS * 2 * np.pi / 7), WEEKDAYS >= 5], np.float32)
SMALL_HOURS = np.isin(np.arange(24), (1, 2, 3, 4)).astype(np.int32)


@dataclass(frozen=True)
class Habits:
    """`values` has an array for each habit that the export can show. NaN means unknown for that customer."""

    sums: Sums
    values: dict[str, np.ndarray]
    days_known: np.ndarray | None  # from the first visit to the as-of date

    @classmethod
    def of(cls, sums: Sums, as_of: date | None) -> Habits:
        measures = {name: total for name, total in sums.totals.items() if name.startswith(MEASURE)}
        if measures:
            return cls(sums, measures, None)
        values, days_known = _money(sums) | _clock(sums), None
        if sums.columns & {"day", "transaction"}:
            values["visits"] = sums.visits.astype(float)
            if "spend" in values:
                values["basket"] = values["spend"] / np.maximum(sums.visits, 1)
        if "day" in sums.columns and as_of and len(sums.visit_keys):
            days, today, came = sums.visit_days, (as_of - EPOCH).days, sums.visits > 0
            values["recency"] = np.where(came, today - days.indices[days.indptr[1:] - 1], np.nan)
            days_known = np.where(came, today + 1 - days.indices[np.minimum(days.indptr[:-1], days.nnz - 1)], 1)
            for name, wave in zip(("weekday_sin", "weekday_cos", "weekend"), WEEK, strict=True):
                values[name] = ratio(days @ wave, sums.visits)
        elif "day" in sums.columns:
            values |= dict.fromkeys(("recency", "weekday_sin", "weekday_cos", "weekend"), np.full(len(sums), np.nan))
        return cls(sums, values, days_known)

    @property
    def from_table(self) -> bool:
        return any(name.startswith(MEASURE) for name in self.values)

    @cached_property
    def evidence(self) -> np.ndarray:
        """How many separate occasions show a customer's habits. A ready table is taken at its word."""
        if self.from_table:
            return np.full(len(self.sums), 1e6)
        return self.values.get("visits", self.sums.totals["purchases"])

    @cached_property
    def trust(self) -> np.ndarray:
        """From a half for one occasion towards 1 for many."""
        evidence = np.maximum(self.evidence, 1)
        return evidence / (evidence + 1)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)


def _money(sums: Sums) -> dict[str, np.ndarray]:
    values, purchases = {}, sums.totals["purchases"]
    if "amount" in sums.columns:
        values["spend"] = sums.real("amount")
    if "discount" in sums.columns:
        values["discounted"] = ratio(sums.totals["discounted"], purchases)
        if {"saved", "amount"} <= sums.columns:  # a flag or a promotion's name does not say how deep
            shelf = sums.totals["amount"] + sums.totals["returned"] + sums.totals["saved"]
            values["discount_rate"] = ratio(sums.totals["saved"], shelf)
    return values


def _clock(sums: Sums) -> dict[str, np.ndarray]:
    if "minute" not in sums.columns:
        return {}
    timed = sums.totals["timed"]
    return {
        "time_sin": ratio(sums.real("sin"), timed),
        "time_cos": ratio(sums.real("cos"), timed),
        "small_hours": ratio(sums.tallies["hour"].counts @ SMALL_HOURS, timed),
    }
