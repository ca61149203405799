"""What a campaign added, from its list and the sales that followed."""

from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from segment.campaign import later_sales, list_file
from segment.campaign.audience import Audience
from segment.campaign.holdout import MIN_GROUP
from segment.errors import InputError

if TYPE_CHECKING:
    from segment.config import Settings
    from segment.ingest import Source

FEW_BUYERS = 10


@dataclass(frozen=True)
class Group:
    customers: int
    buyers: int
    mean: float  # over all its customers, buyers or not
    past_mean: float | None


@dataclass(frozen=True)
class Lift:
    """`lift`, `low` and `high` are shares: 0.1 is a tenth more. `extra` is the target group's whole gain.

    Where the holdout bought none of what is measured, `lift` and `high` are infinite.
    """

    lift: float
    low: float
    high: float
    confidence: float
    extra: float
    extra_low: float
    extra_high: float
    measure: str
    adjusted_for: str | None  # past spend or past visits
    target: Group
    holdout: Group
    period: tuple[date, date] | None
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        """What `segment lift --json` prints."""
        unbounded = {name: None for name in ("lift", "high") if np.isinf(getattr(self, name))}
        return asdict(self) | unbounded | {"period": self.period and [day.isoformat() for day in self.period]}


def measure_lift(
    audience: Audience | str | Path,
    sales: "Source",  # noqa: UP037 (inspect.signature would look these names up)
    *,
    start: date | str | None = None,
    category: str | None = None,
    confidence: float = 0.95,
    settings: "Settings | None" = None,  # noqa: UP037
) -> Lift:
    """Compare a list's two groups on `sales`: files or a frame, read as `segment run` reads them."""
    # Imported here, so that making a list does not wait for the readers and SciPy.
    from segment.campaign.estimate import estimate_lift
    from segment.config import load_settings

    if not 0.5 <= confidence < 1:
        raise InputError(f"The confidence is a share from 0.5 to under 1, such as 0.95, not {confidence:g}.")
    listed = _read(audience)
    notes = _notes_on(listed)
    reading = later_sales.read_since(sales, settings or load_settings(), _day(start), listed.as_of, notes)
    if unread := sum(count for reason, count in reading.ledger.rows_set_aside.items() if "unreadable" in reason):
        notes.append(f"Unreadable rows of the sales are left out: {unread:,}. `segment check` says more.")
    measure, values = later_sales.outcome(reading.sums, category)
    places = later_sales.find_customers(listed.ids, reading.sums.customers, notes)
    if (places < 0).all():
        raise InputError(
            f"No customer on the list is in the sales. The list has ids such as {listed.ids[0]!r}, and the sales' "
            f"column {reading.ledger.columns.get('customer')!r} has {reading.sums.customers[0]!r}. "
            "If that is the wrong column, add --column customer=HEADER."
        )
    later = np.append(values, 0.0)[places]
    past = np.zeros(len(later)) if listed.past is None else listed.past
    checked_by_date = reading.ledger.period and (listed.as_of or start)
    if not checked_by_date and np.ptp(past) and np.allclose(later, past, atol=0.006):
        raise InputError("These are the sales that the list was made from. Give the sales that followed.")
    target, holdout = (_group(name, listed, later, places >= 0, notes) for name in list_file.GROUPS)
    if not (target.buyers or holdout.buyers):
        raise InputError(f"Nobody on the list has any {measure} in these sales. Count sales for longer.")
    estimate = estimate_lift(later, past, listed.held, confidence)
    extra, least, most = (_extra(each, target, holdout) for each in estimate)
    adjusted, period = listed.past_measure and f"past {listed.past_measure}", reading.ledger.period
    return Lift(*estimate, confidence, extra, least, most, measure, adjusted, target, holdout, period, notes)


def _extra(lift: float, target: Group, holdout: Group) -> float:
    """What the target group bought, less what it would have bought at this lift."""
    return target.customers * (target.mean * (1 - 1 / (1 + lift)) if target.mean else holdout.mean * lift)


def _read(audience: Audience | str | Path) -> list_file.CampaignList:
    from segment.ingest import read_table

    if isinstance(audience, Audience):
        return list_file.parse(audience.rows.cast(pl.String))
    return list_file.parse(read_table(audience, ["customer_id", "group"]))


def _day(start: date | str | None) -> date | None:
    try:
        return None if start is None else date.fromisoformat(str(start)[:10])
    except ValueError:
        raise InputError(f"--start takes a date as YYYY-MM-DD, not {start!r}.") from None


def _notes_on(listed: list_file.CampaignList) -> list[str]:
    if min(held := listed.held.sum(), len(listed.held) - held) < MIN_GROUP:
        raise InputError(
            f"The list has {len(listed.held) - held:,} targeted and {held:,} held-out customers. "
            f"Lift needs the whole list, with at least {MIN_GROUP} in each group."
        )
    notes = []
    if listed.past is None:
        notes.append("The list has no past_spend column, so the lift is not adjusted and its interval is wider.")
    if listed.written not in (None, len(listed.ids)):
        notes.append(
            f"The list was written with {listed.written:,} customers and now has {len(listed.ids):,}. "
            "Unless both groups were changed by the same rule, the lift is biased."
        )
    return notes


def _group(name: str, listed: list_file.CampaignList, later: np.ndarray, seen: np.ndarray, notes: list[str]) -> Group:
    members = listed.held == (name == "holdout")
    buyers, mean = int((later[members] > 0).sum()), float(later[members].mean())
    if not seen[members].any():
        raise InputError(
            f"None of the {name} group's {members.sum():,} customers is in these sales. "
            "Check that the export covers both groups, or count sales for longer."
        )
    if mean <= 0 and later[members].any():
        raise InputError(f"The {name} group's returns cancel its purchases, so there is no lift to give as a share.")
    if buyers < FEW_BUYERS:
        notes.append(f"Only {buyers} in the {name} group bought, so the interval is rough. Count sales for longer.")
    return Group(int(members.sum()), buyers, mean, None if listed.past is None else float(listed.past[members].mean()))
