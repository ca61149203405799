"""Tell a stale or half-delivered export from a good one, before it replaces good assignments."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from segment.errors import InputError

if TYPE_CHECKING:
    from segment.ingest import Ledger

LEAST_OF_KNOWN_ROWS = 0.9  # days already seen may lose a few rows to late cancellations
LEAST_OF_SPAN = 0.75
LEAST_OF_CUSTOMERS = 0.7
LEAST_OF_USUAL_ROWS = 0.6  # of the quietest of the same weekdays before
ENOUGH_ROWS = 100  # below this, a quiet day is chance
WEEKS_COMPARED = 8


@dataclass(frozen=True)
class Delivery:
    """The outline of an export."""

    customers: int
    rows_by_day: dict[date, int]
    fingerprint: str

    @classmethod
    def of(cls, ledger: Ledger) -> Delivery:
        return cls(ledger.customers, dict(ledger.rows_by_day), ledger.fingerprint)

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Delivery:
        days = {date.fromisoformat(day): rows for day, rows in plain["rows_by_day"].items()}
        return cls(plain["customers"], days, plain["fingerprint"])

    def plain(self) -> dict[str, Any]:
        days = {day.isoformat(): rows for day, rows in self.rows_by_day.items()}
        return {"customers": self.customers, "rows_by_day": days, "fingerprint": self.fingerprint}

    @property
    def first(self) -> date:
        return min(self.rows_by_day)

    @property
    def last(self) -> date:
        return max(self.rows_by_day)

    @property
    def span(self) -> int:
        return (self.last - self.first).days + 1 if self.rows_by_day else 0


def check_delivery(now: Delivery, before: Delivery, window_days: int | None, chosen_date: bool) -> None:
    """Raise unless `now` can follow `before`. With a `chosen_date`, the user asked for another period."""
    faults = [_lost_rows(now, before)]
    if not chosen_date:
        faults = [_stale(now, before), *faults, _shorter(now, before, window_days), _thin_end(now, before)]
        if not window_days or window_days >= before.span:
            faults.append(_lost_customers(now, before))
    if fault := next(filter(None, faults), None):
        raise InputError(
            f"{fault} The assignments in place were kept. "
            "If the export is right, pass --force to `segment score` or `segment serve --once`."
        )


def _stale(now: Delivery, before: Delivery) -> str | None:
    if now.span and before.span and now.last < before.last:
        return f"The export is stale: it ends on {now.last}, and the last one reached {before.last}."
    return None


def _lost_rows(now: Delivery, before: Delivery) -> str | None:
    if not now.span:
        return None
    known = {day: rows for day, rows in before.rows_by_day.items() if now.first <= day <= now.last}
    had, has = sum(known.values()), sum(min(rows, now.rows_by_day.get(day, 0)) for day, rows in known.items())
    if has < LEAST_OF_KNOWN_ROWS * had:
        return f"The export looks half-delivered: days that had {had:,} rows in the last one have only {has:,}."
    return None


def _shorter(now: Delivery, before: Delivery, window_days: int | None) -> str | None:
    if now.span < LEAST_OF_SPAN * min(before.span, window_days or before.span):
        return f"The export looks half-delivered: it covers {now.span} days, and the last one covered {before.span}."
    return None


def _lost_customers(now: Delivery, before: Delivery) -> str | None:
    if now.customers < LEAST_OF_CUSTOMERS * before.customers:
        return f"The export looks half-delivered: it has {now.customers:,} customers, down from {before.customers:,}."
    return None


def _thin_end(now: Delivery, before: Delivery) -> str | None:
    """Compare the new days with the quietest of the same weekdays before, so holidays and closing days pass."""
    if not (now.span and before.span):
        return None
    new_days = [before.last + timedelta(step + 1) for step in range((now.last - before.last).days)]
    recent = [before.last - timedelta(step) for step in range(min(7 * WEEKS_COMPARED, before.span))]
    quietest = [
        min((before.rows_by_day.get(day, 0) for day in recent if day.weekday() == weekday), default=0)
        for weekday in range(7)
    ]
    new_days = [day for day in new_days if day >= now.first]
    usual, has = sum(quietest[day.weekday()] for day in new_days), sum(now.rows_by_day.get(day, 0) for day in new_days)
    if len(new_days) > 2 and usual >= ENOUGH_ROWS and has < LEAST_OF_USUAL_ROWS * usual:
        return f"The export looks half-delivered: the days after {before.last} have {has:,} rows; {usual:,} is usual."
    return None
