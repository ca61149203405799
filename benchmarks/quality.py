"""How good the segments are, on real lines and on shops with planted segments.

python benchmarks/quality.py [real] [planted] [replay]
"""

import sys
from collections.abc import Callable
from datetime import date
from importlib.resources import files

import numpy as np
import pandas as pd
import polars as pl
from journey import journey
from shops import SHOPS, Shop
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

from segment import Segmenter, pipeline
from segment.config import load_settings
from segment.ingest import read
from segment.lineage import Earlier

ARTICLE = str(files("segment") / "configs" / "article.yaml")
Method = Callable[[pl.DataFrame], pl.DataFrame]  # lines → customer_id, segment
WHEN = pl.col("timestamp")


def ours(config: str | None = None) -> Method:
    return lambda lines: Segmenter(5, config).fit(lines).result_.segments.select("customer_id", "segment")


def rfm(lines: pl.DataFrame) -> pl.DataFrame:
    away = (lines["timestamp"].max() - WHEN.max()).dt.total_days()
    table = lines.group_by("customer_id").agg(away=away, visits=pl.n_unique("transaction_id"), spend=pl.sum("amount"))
    table = table.sort("customer_id")
    found = KMeans(5, n_init=10, random_state=0).fit(scale(np.log1p(table.drop("customer_id").to_numpy().clip(0))))
    return table.select("customer_id", segment=pl.Series(found.labels_))


def foresight(segments: pl.DataFrame, later: pl.DataFrame) -> float:
    """The mean adjusted R² of later spend, discount rate, time of day and category mix."""
    later = later.join(segments, "customer_id").with_columns(pl.col("category").fill_null(""))
    turn = (WHEN.dt.hour() + WHEN.dt.minute() / 60) * np.pi / 12
    paid, saved = pl.sum("amount"), pl.sum("discount_amount")
    habits = later.group_by("customer_id").agg(
        pl.first("segment"),
        spend=paid.clip(0).log1p(),
        rate=(saved / (saved + paid)).fill_nan(0),
        x=turn.cos().mean(),
        y=turn.sin().mean(),
    )
    table = habits.to_pandas().set_index("customer_id")
    bought = later.group_by("customer_id", "category").len().to_pandas().set_index(["customer_id", "category"])
    bought = bought["len"].unstack(fill_value=0).loc[table.index]
    figures = []
    for values in (table[["spend"]], table[["rate"]], table[["x", "y"]], bought.div(bought.sum(axis=1), axis=0) ** 0.5):
        groups = values.groupby(table["segment"])
        inside = groups.var().mul(groups.size() - 1, axis=0).sum().sum() / (len(values) - groups.ngroups)
        figures.append(1 - inside / values.var().sum())
    return float(np.mean(figures))


def repeat(method: Method, lines: pl.DataFrame, draws: int = 5) -> float:
    """The agreement of two fits on the third of the customers that they share."""
    agreement = []
    for seed in range(draws):
        third = pl.col("customer_id").hash(seed) % 3
        both = method(lines.filter(third != 0)).join(method(lines.filter(third != 1)), "customer_id")
        agreement.append(adjusted_rand_score(both["segment"], both["segment_right"]))
    return float(np.mean(agreement))


def real() -> pd.DataFrame:
    year, rows = journey(), {}
    cases = {
        "The year": year,
        "January to June": year.filter(date(2017, 7, 1) > WHEN),
        "May to December": year.filter(date(2017, 5, 1) <= WHEN),
        "Half the households": year.filter(pl.col("customer_id").cast(int) % 2 == 1),
    }
    for case, lines in cases.items():
        early = WHEN.min() + (WHEN.max() - WHEN.min()) / 2 > WHEN
        past, later = lines.filter(early), lines.filter(~early)
        methods = {"Segment": ours(), "RFM": rfm, "Recipe": ours(ARTICLE)}
        rows[case] = {
            name: f"{foresight(each(past), later):.3f} / {repeat(each, past):.2f}" for name, each in methods.items()
        }
    return pd.DataFrame(rows).T.rename_axis("foresight / repeat")


def planted() -> pd.DataFrame:
    rows = {}
    for name, traits in SHOPS.items():
        for k in (3, 5, 7):
            lines, truth = Shop(k, seed=50 + k, **traits).make()
            kinds = truth.sort("customer_id")["planted"].to_numpy()
            found, recipe = (Segmenter(k, config).fit(lines).segments_["segment"] for config in (None, ARTICLE))
            table = pipeline.build_features(read(lines, settings := load_settings()), settings).table
            informed = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.02)
            floor = cross_val_predict(informed, scale(table.matrix(slice(None))), kinds)
            errors = [1 - adjusted_rand_score(kinds, labels) for labels in (found, recipe, floor)]
            rows[name, k] = [*errors, len(Segmenter().fit(lines).profiles_)]
    table = pd.DataFrame.from_dict(rows, "index", columns=["Segment", "Recipe", "Told the truth", "k chosen"])
    return pd.concat([table, table.iloc[:, :3].mean().to_frame("mean").T]).round(3)


def replay() -> pd.DataFrame:
    """Refit on six months, moved on a month at a time. Before each refit, score with the model in use."""
    year, settings, rows, before = journey(), load_settings(), {}, None
    for month in range(6, 13):
        lines = year.filter(WHEN.dt.month().is_between(month - 5, month))
        reading = read(lines, settings)
        clusters = pipeline.cluster(pipeline.reduce(pipeline.build_features(reading, settings), settings), settings)
        earlier = [Earlier(before.model, before.segments, 0)] if before else []
        result = pipeline.describe(reading, clusters, settings, earlier)
        if before:
            changed = lines.with_columns(pl.col("discount_amount") + 0.1 * pl.col("amount"))
            same, other = (pipeline.score(each, before.model, settings) for each in (reading, read(changed, settings)))
            rows[month] = [round(result.lineage.kept_share, 2), same.drift.flagged, other.drift.flagged]
        before = result
    return pd.DataFrame.from_dict(rows, "index", columns=["keep their id", "flag, as it was", "flag, deeper discounts"])


if __name__ == "__main__":
    parts = {"real": real, "planted": planted, "replay": replay}
    for part in sys.argv[1:] or parts:
        print(parts[part]().to_string(), end="\n\n", flush=True)
