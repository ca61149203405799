"""All that one fit or one scoring found."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from segment.backtest import MEAN, Backtest
from segment.config import Settings
from segment.drift import Drift
from segment.ingest import Ledger
from segment.lineage import Check, Lineage, checks
from segment.model import Model
from segment.profiles.profile import Profile
from segment.profiles.tables import component_table, loading_table, profile_table


@dataclass(frozen=True)
class Bundles:
    table: pd.DataFrame
    customers: pl.DataFrame  # as in customers.parquet


@dataclass(frozen=True)
class Result:
    """`segments`, `spend` and `odd_customers` name customers; everything else is aggregate.

    Bundles and the back-test are worked out when first asked for.
    """

    kind: str  # fit or score
    settings: Settings
    ledger: Ledger
    model: Model
    segments: pl.DataFrame
    odd_customers: pl.DataFrame
    profiles: list[Profile]  # in the order of model.segments; a scoring can leave one without customers
    everyone: Profile
    notes: list[str]
    find_bundles: Callable[[], Bundles]
    run_backtest: Callable[[], Backtest | None] = lambda: None
    lineage: Lineage | None = None
    movement: pd.DataFrame | None = None  # from_segment, to_segment, customers, sales
    drift: Drift | None = None
    unseen: dict[str, list[str]] | None = None  # categories and payment methods that the model does not know

    @cached_property
    def bundles(self) -> Bundles:
        return self.find_bundles()

    @cached_property
    def backtest(self) -> Backtest | None:
        return self.run_backtest()

    @property
    def spend(self) -> pl.DataFrame:
        return self.bundles.customers

    @property
    def promotion_checks(self) -> list[Check]:
        return checks(self.model, self.lineage)

    @cached_property
    def flags(self) -> dict[str, int]:
        return {flag: count for flag, count in self.segments["flag"].value_counts().sort("flag").rows() if flag}

    @property
    def odd_reasons(self) -> dict[str, int]:
        """Odd customers by their main reason, commonest first."""
        counts = self.odd_customers["main_reason"].value_counts()
        return dict(counts.sort("count", "main_reason", descending=[True, False]).rows())

    @property
    def moved_share(self) -> float | None:
        """Of the customers who were there before too, those now in another segment."""
        if self.movement is None or (both := self.movement.dropna(subset=["from_segment", "to_segment"])).empty:
            return None
        return float(both["customers"][both["from_segment"] != both["to_segment"]].sum() / both["customers"].sum())

    def tables(self) -> dict[str, pd.DataFrame]:
        """The aggregate CSV files, by name."""
        tables = {
            "profiles": profile_table(self.profiles),
            "components": component_table(self.model),
            "loadings": loading_table(self.model),
            "affinities": self.bundles.table,
            "k_choice": pd.DataFrame(self.model.evidence.k_trials),
        }
        if self.backtest:
            rows = [(measure, *np.round(pair, 4)) for measure, pair in self.backtest.explained.items()]
            tables["backtest"] = pd.DataFrame(rows, columns=["later_behaviour", "segments", "rfm"])
        if self.movement is not None:
            tables["movement"] = self.movement
        if self.drift:
            tables |= {"drift_features": self.drift.features, "drift_components": self.drift.components}
        return tables

    def summary(self) -> dict[str, Any]:
        evidence = self.model.evidence
        summary = self.ledger.summary() | {
            "k": len(self.model.segments),
            "components": len(self.model.kept_names),
            "verdict": evidence.verdict,
            "verdict_reason": evidence.verdict_reason,
            "k_reason": evidence.k_reason,
            "as_of": self.ledger.as_of and self.ledger.as_of.isoformat(),
            "flags": self.flags,
            "notes": self.notes,
        }
        if self.lineage:
            changes = [asdict(change) for change in self.lineage.changes]
            summary["lineage"] = {"kept_share": round(self.lineage.kept_share, 4), "changes": changes}
        if self.unseen is not None:
            summary["unseen"] = self.unseen
        if self.drift:
            summary["drift"] = {name: getattr(self.drift, name) for name in ("flagged", "recommendation", "reasons")}
        return summary

    def metrics(self) -> dict[str, float]:
        ledger, model, drift = self.ledger, self.model, self.drift
        metrics = {
            "customers": ledger.customers,
            "rows_read": ledger.rows_read,
            "rows_used": ledger.rows_used,
            "amount_used": ledger.amount_used,
            "k": len(model.segments),
            "components": len(model.kept_names),
            "variance_kept": model.space.pca.explained_variance_ratio_.sum(),
            "stability": np.mean([segment.stability for segment in model.segments]),
            "null_stability": model.evidence.null_stability,
            "confidence": self.everyone.confidence,
            "smallest_segment_share": min(profile.customer_share for profile in self.profiles),
            "moved_share": self.moved_share,
            "kept_id_share": self.lineage and self.lineage.kept_share,
        }
        metrics |= {f"{flag}_share": count / ledger.customers for flag, count in self.flags.items()}
        metrics |= {f"segment_{profile.id}_share": profile.customer_share for profile in self.profiles}
        if self.backtest:
            metrics["foresight"], metrics["foresight_rfm"] = self.backtest.explained[MEAN]
        if drift:
            metrics |= {f"psi_{block}": psi for block, psi in drift.features.groupby("block")["psi"].max().items()}
            metrics |= {
                "psi_max": drift.features["psi"].max(),
                "psi_segments": drift.segment_psi,
                "congruence_min": drift.components["congruence"].min(),
                "drift_flagged": drift.flagged,
            }
        return {name: float(value) for name, value in metrics.items() if value is not None}
