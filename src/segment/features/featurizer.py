"""The fitted recipe that turns habits into features, so that a customer scores the same alone as in a batch."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import skew

from segment.config import Settings
from segment.errors import InputError
from segment.features.catalog import KINDS, Feature
from segment.features.counting import column_totals
from segment.features.exposure import Exposure
from segment.features.habits import Habits, ratio
from segment.features.spectrum import RHYTHMS, VisitSpectrum
from segment.features.vocabulary import Vocabulary
from segment.schemas.lines import MEASURE
from segment.sums import Sums
from segment.sums.sums import UNIT

MAX_PAYMENTS = 8
FEW_VALUES = 5
SMOOTHED = ("discount_rate", "discounted")
NEEDS = {  # the line columns that a block is made from, where the export has them
    "value": ("amount", "day", "transaction"),
    "price": ("amount", "discount", "payment", "category"),
    "time": ("day", "minute"),
    "categories": ("category",),
    "rhythm": ("day",),
}


@dataclass(frozen=True)
class Featurizer:
    features: list[Feature]
    needs: list[str]  # line columns
    categories: Vocabulary
    payments: Vocabulary
    idf: np.ndarray
    usual_log_price: np.ndarray  # of each category, then of lines without a known one; empty without prices
    usual: dict[str, float]  # stands in where a habit is unknown, and steadies thin customers' discount use
    smoothing: float  # in visits
    damp_counts: bool
    exposure: Exposure | None

    @classmethod
    def fit(cls, habits: Habits, settings: Settings, days: int | None) -> Featurizer:
        sums, nothing = habits.sums, Vocabulary([], np.zeros(0, np.uint32))
        tallies, most = sums.tallies, settings.features.max_categories
        categories, lines, buyers = nothing, np.zeros(0), np.zeros(0)
        if tally := tallies.get("category"):
            (lines,), (buyers,) = column_totals(tally.counts)
            categories = Vocabulary.fit(tally, most, buyers)
            if len(categories.names) < len(buyers):
                buyers = column_totals(categories.counts(tally, len(sums)))[1][0]
        payments = Vocabulary.fit(tallies["payment"], MAX_PAYMENTS) if "payment" in tallies else nothing
        features = _offered(habits, categories, payments, settings)
        if not features:
            raise InputError(
                "There is nothing to tell customers apart by: the export needs amounts, dates or categories, "
                "and their feature blocks must be on. `segment check` shows which columns were recognised."
            )
        needs = {column for feature in features for column in NEEDS.get(feature.block, ())} & sums.columns
        needs |= {"saved"} if any(feature.kind == "discount_rate" for feature in features) else set()
        return cls(
            features=features,
            needs=sorted(needs | {MEASURE + feature.value for feature in features if feature.block == "measures"}),
            categories=categories,
            payments=payments,
            idf=np.log((1 + len(sums)) / (1 + buyers)) + 1,
            usual_log_price=_usual_log_price(sums, categories, lines),
            usual={name: _usual(name, values) for name, values in habits.values.items()},
            smoothing=0.0,
            damp_counts=settings.scaling.log,
            exposure=Exposure.fit(sums.visits, days) if days else None,
        )

    def table(self, habits: Habits, days: int | None = None) -> FeatureTable:
        """`days` is the period that the export covers, where that is known."""
        sums = habits.sums
        categories = self.categories.counts(sums.tallies.get("category"), len(sums))
        if len(self.usual_log_price):
            elsewhere = self.usual_log_price[-1]
            usual = categories @ (self.usual_log_price[:-1] - elsewhere) + sums.totals["purchases"] * elsewhere
            level = ratio(sums.real("log_price") - usual, sums.totals["purchases"])
            habits = replace(habits, values=habits.values | {"price_level": level})
        values = dict(habits.values)
        if self.exposure and "visits" in values:
            factor = self.exposure.factor(habits, days)
            values |= {name: values[name] * factor for name in ("spend", "visits") if name in values}
        payments = {name: self.payments.counts(sums.tallies.get(name), len(sums)) for name in PAYMENT_TALLIES.values()}
        return FeatureTable(self, habits, values, categories, payments)


PAYMENT_TALLIES = {"payment": "payment", "cross": "payment_discount"}


@dataclass(frozen=True)
class FeatureTable:
    """Features for any rows on request, since the whole dense matrix may not fit in memory."""

    featurizer: Featurizer
    habits: Habits
    values: dict[str, np.ndarray]
    categories: csr_array
    payments: dict[str, csr_array]

    def __len__(self) -> int:
        return len(self.habits.sums)

    def matrix(self, rows: np.ndarray | slice) -> np.ndarray:
        groups = dict.fromkeys(feature.group for feature in self.featurizer.features)
        # Column by column in memory, which is how every later step runs through it.
        return np.vstack([self._group(group, rows).T for group in groups]).T

    def _group(self, group: str, rows: np.ndarray | slice) -> np.ndarray:
        sums = self.habits.sums
        if group == "category":
            return self._tf_idf(self.categories[rows])
        if group == "rhythm":
            return VisitSpectrum().fit_transform(sums.visit_days[rows])
        if group in PAYMENT_TALLIES:
            purchases = np.maximum(sums.totals["purchases"][rows], 1) * (UNIT if group == "cross" else 1)
            return self.payments[PAYMENT_TALLIES[group]][rows].toarray() / purchases[:, None]
        usual, values = self.featurizer.usual.get(group, 0.0), self.values[group][rows]
        values = np.where(np.isnan(values), usual, values)
        if group in SMOOTHED and self.featurizer.smoothing:
            evidence = self.habits.evidence[rows]
            values = usual + (values - usual) * evidence / (evidence + self.featurizer.smoothing)
        return values

    def _tf_idf(self, counts: csr_array) -> np.ndarray:
        weights = np.log1p(counts.data) if self.featurizer.damp_counts else counts.data
        weights = weights * self.featurizer.idf[counts.indices]
        dense = np.zeros(counts.shape, order="F")
        dense[np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr)), counts.indices] = weights
        dense *= 1 / np.sqrt(np.einsum("ij,ij->i", dense, dense)).clip(1e-12)[:, None]
        return dense


def _offered(habits: Habits, categories: Vocabulary, payments: Vocabulary, settings: Settings) -> list[Feature]:
    """Every feature that the export can give and the settings ask for."""
    log, columns = settings.scaling.log, habits.sums.columns
    if habits.from_table:
        label = MEASURE + settings.reduction.label_column if settings.reduction.truncation == "f1" else None
        measures = sorted(name for name in habits.values if name != label)
        return [_measure(name, habits.values[name], log) for name in measures]
    values = {kind: [""] for kind in habits.values}
    values["price_level"] = [""] * _shows_prices(habits.sums)
    values["payment"] = payments.columns if len(payments.columns) > 1 else []
    values["cross"] = values["payment"] if "discount" in columns else []
    values["category"] = categories.columns
    values["rhythm"] = list(RHYTHMS) if "day" in columns else []
    return [
        Feature(name, value, log and kind.log)
        for name, kind in KINDS.items()
        for value in values.get(name, [])
        if getattr(settings.features, kind.block)
    ]


def _measure(name: str, values: np.ndarray, log: bool) -> Feature:
    if len(np.unique(values[~np.isnan(values)])) <= FEW_VALUES:
        return Feature("coded", name[len(MEASURE) :])
    return Feature("measure", name[len(MEASURE) :], log and _skewed(values))


def _shows_prices(sums: Sums) -> bool:
    """Whether a line's money is an item's price, and not a whole order's."""
    itemised = "category" in sums.columns and sums.totals["purchases"].sum() > 1.2 * len(sums.visit_keys)
    return "amount" in sums.columns and bool("quantity" in sums.columns or itemised)


def _skewed(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known) and known.min() >= 0 and known.std() > 1e-6 * known.max() and skew(known) > 2)


def _usual(name: str, values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    if not len(known):
        return 0.0
    # Someone who only returned goods has not been seen buying at all.
    return float(known.max() if name == "recency" else np.median(known) if name.startswith(MEASURE) else known.mean())


def _usual_log_price(sums: Sums, categories: Vocabulary, category_lines: np.ndarray) -> np.ndarray:
    width = len(categories.columns)
    if not _shows_prices(sums):
        return np.zeros(0)
    total, lines = np.zeros(width + 1), np.zeros(width + 1)
    if tally := sums.tallies.get("category"):
        positions = categories.positions(tally.names)
        np.add.at(total, positions, sums.category_log_price)
        np.add.at(lines, positions, category_lines)
    total[-1], lines[-1] = sums.totals["log_price"].sum(), sums.totals["purchases"].sum()
    return total / UNIT / np.maximum(lines, 1)
