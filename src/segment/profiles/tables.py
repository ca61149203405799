"""Profiles, components and loadings as the tables that users get."""

from typing import Any

import numpy as np
import pandas as pd

from segment.model import Model
from segment.profiles.profile import Profile, Share

LEADING = 4


def profile_table(profiles: list[Profile]) -> pd.DataFrame:
    return pd.DataFrame([profile_row(profile) for profile in profiles])


def component_table(model: Model) -> pd.DataFrame:
    pca, features = model.space.pca, model.space.featurizer.features
    leading = np.argsort(-np.abs(pca.loadings_.T).round(9), axis=1, kind="stable")[:, :LEADING]
    return pd.DataFrame(
        {
            "component": np.arange(1, len(pca.kept_) + 1),
            "name": model.component_names,
            "variance": pca.eigenvalues_.round(6),
            "variance_share": pca.shares_.round(4),
            "cumulative_share": pca.shares_.cumsum().round(4),
            "kept": pca.kept_,
            "reason": pca.reasons_,
            "leading_features": [
                "; ".join(f"{features[n].label} ({loadings[n]:+.2f})" for n in best)
                for loadings, best in zip(pca.loadings_.T, leading, strict=True)
            ],
        }
    )


def loading_table(model: Model) -> pd.DataFrame:
    pca = model.space.pca
    table = pd.DataFrame(pca.loadings_[:, pca.kept_].round(4) + 0.0, columns=model.kept_names)
    table.insert(0, "feature", [feature.label for feature in model.space.featurizer.features])
    return table


def profile_row(profile: Profile) -> dict[str, Any]:
    row = {
        "segment": profile.id,
        "segment_name": profile.name,
        "customers": profile.customers,
        "customer_share": round(profile.customer_share, 4),
        **{
            name: round(value, 4 if name.endswith(("share", "rate")) else 2) + 0.0
            for name, value in profile.numbers.items()
        },
        **{f"typical {name}": value for name, value in profile.measures.items()},
        "usual_time": profile.usual_time,
        "main_hours": profile.main_hours,
        "payments": _shares(profile.payments),
        "stores": _shares(profile.stores[:3]),
    }
    return {name: value for name, value in row.items() if value not in (None, "")} | {
        "buys_more": _indexes(profile.over),
        "buys_less": _indexes(profile.under),
        "what_sets_it_apart": "; ".join(profile.traits),
        "stability": profile.stability,
        "confidence": profile.confidence,
    }


def _shares(shares: list[Share]) -> str:
    return "; ".join(f"{each.name}: {each.share:.0%}" for each in shares)


def _indexes(shares: list[Share]) -> str:
    return "; ".join(
        f"{each.name} ({each.index:.{1 + (each.index < 0.1)}f}×, {each.buyers:,} buyers)" for each in shares
    )
