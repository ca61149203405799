"""What a flow returns: the few facts that a terminal or the Prefect UI shows. Aggregates only."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segment.errors import SegmentError

if TYPE_CHECKING:
    from segment.result import Result

NUMBERS = (("sales_share", "Of sales", ".0%"), ("spend_mean", "Spend", ",.2f"), ("visits_mean", "Visits", ",.1f"))
MARKUP = re.compile(r"[\\`*_\[\]<>|&~#]")


@dataclass(frozen=True)
class Outcome:
    folder: Path
    summary: dict[str, Any]  # as in summary.json
    table: list[list[str]]  # a header, then a row per segment
    notes: list[str]
    mlflow_link: str | None

    @property
    def headline(self) -> str:
        summary = self.summary
        money = "" if summary["amount_used"] is None else f", {summary['amount_used']:,.2f} in sales"
        period = ", {} to {}".format(*summary["period"]) if summary["period"] else ""
        return f"{summary['customers']:,} customers{money}{period}. {summary['k']} segments ({summary['verdict']})."

    @property
    def rows(self) -> str:
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in self.summary["rows_set_aside"].items())
        used = f"Used {self.summary['rows_used']:,} of {self.summary['rows_read']:,} rows."
        return f"{used} Set aside, in rejected.csv: {reasons}." if reasons else used


class Incomplete(SegmentError):
    """The result folder was written, but MLflow or the database table was not."""

    outcome: Outcome


def summary_of(result: Result, run_id: str | None) -> dict[str, Any]:
    return result.summary() | {"mlflow_run_id": run_id}


def outcome_of(result: Result, folder: Path, run_id: str | None, link: str | None, notes: list[str]) -> Outcome:
    return Outcome(folder, summary_of(result, run_id), _table(result), [*result.notes, *_news(result), *notes], link)


def overview(outcome: Outcome) -> str:
    """The headline and the table, in Markdown."""
    header, *rows = ("| " + " | ".join(map(_as_text, row)) + " |" for row in outcome.table)
    return "\n".join([outcome.headline, "", header, "| --- " * len(outcome.table[0]) + "|", *rows])


def markdown(outcome: Outcome, faults: list[str]) -> str:
    notes = "\n".join(f"- {_as_text(note)}" for note in [*faults, outcome.rows, *outcome.notes])
    link = outcome.mlflow_link and f"[Open the run in MLflow]({outcome.mlflow_link})"
    return "\n\n".join(filter(None, [overview(outcome), link, notes, _as_text(f"Results: {outcome.folder}")]))


def _news(result: Result) -> Iterator[str]:
    if result.moved_share is not None:
        yield f"{result.moved_share:.1%} of the customers seen before have changed segment; see movement.csv."
    if result.drift and not result.drift.flagged:
        yield "No drift was found: keep the model."


def _table(result: Result) -> list[list[str]]:
    rows = [
        {
            "Id": str(profile.id),
            "Segment": profile.name,
            "Customers": f"{profile.customers:,}",
            "Share": f"{profile.customer_share:.0%}",
            **{title: format(profile.numbers[key], form) for key, title, form in NUMBERS if key in profile.numbers},
            **({"Usual time": profile.usual_time} if profile.usual_time else {}),
        }
        for profile in result.profiles
    ]
    header = max((list(row) for row in rows), key=len)
    return [header, *([row.get(title, "") for title in header] for row in rows)]


def _as_text(text: str) -> str:
    """Names come from the data, and must not become links, images or table cells."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
