"""The customers of a result, read from its folder or from a fitted Segmenter."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from segment.errors import InputError
from segment.spreadsheet import unguarded

if TYPE_CHECKING:
    from segment.segmenter import Segmenter

FILES = ("segments.parquet", "customers.parquet", "components.csv", "affinities.csv", "summary.json")


@dataclass(frozen=True)
class CustomerBase:
    segments: pl.DataFrame
    history: pl.DataFrame  # spend, visits and bundle_categories, row for row with `segments`
    components: dict[int, str]  # the kept ones, by number
    bundles: list[tuple[str, str]]
    period: tuple[date, date] | None

    @classmethod
    def of(cls, result: str | Path | Segmenter) -> CustomerBase:
        if isinstance(result, str | Path):
            return cls._read(Path(result).expanduser())
        fitted, tables = result.result_, result.result_.tables()
        components, bundles = (pl.from_pandas(tables[name]) for name in ("components", "affinities"))
        return cls._from_tables(fitted.segments, fitted.spend, components, bundles, fitted.summary())

    @classmethod
    def _read(cls, folder: Path) -> CustomerBase:
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            cause = f"it has no {missing[0]}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder} is not a result: {cause}. Name the --out folder of `segment run`.")
        try:
            segments, history = (pl.read_parquet(folder / name, glob=False) for name in FILES[:2])
            components, bundles = (pl.read_csv(folder / name, infer_schema=False, glob=False) for name in FILES[2:4])
            summary = json.loads((folder / "summary.json").read_bytes())
            components, bundles = (table.select(unguarded(pl.all())) for table in (components, bundles))
            return cls._from_tables(segments, history, components, bundles, summary)
        except OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError:
            raise InputError(f"The result in {folder} is damaged or unreadable. Run `segment run` again.") from None

    @classmethod
    def _from_tables(
        cls,
        segments: pl.DataFrame,
        history: pl.DataFrame,
        components: pl.DataFrame,
        bundles: pl.DataFrame,
        summary: dict[str, Any],
    ) -> CustomerBase:
        if not segments["customer_id"].equals(history["customer_id"]):
            raise ValueError("segments and customers are not from one run")
        period = summary["period"]
        return cls(
            segments,
            history.select("spend", "visits", "bundle_categories"),
            {number: name for number, name in enumerate(components["name"], 1) if name in segments.columns},
            bundles.select("category_a", "category_b").rows(),
            (date.fromisoformat(period[0]), date.fromisoformat(period[1])) if period else None,
        )
