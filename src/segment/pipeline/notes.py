"""What the user should know of a fit or a scoring."""

from collections.abc import Iterator, Sequence

from segment.config import Settings
from segment.features.featurizer import FeatureTable
from segment.lineage import Lineage
from segment.model import Model

LISTED = 5
GIANT, MANY = 0.2, 50  # one customer's share of sales that is remarkable among this many
LEFT_OUT = {
    "amount": "spend, basket and price level",
    "discount": "discount features",
    "payment": "payment features",
    "day": "recency and weekday",
    "minute": "time of day",
    "category": "category features",
}
LACKING = {
    "amount": "amounts or prices",
    "discount": "discounts",
    "saved": "the size of each discount",
    "payment": "payment methods",
    "day": "dates",
    "minute": "times of day",
    "category": "categories",
    "transaction": "transaction ids",
}


def fit_notes(model: Model, table: FeatureTable, settings: Settings, lineage: Lineage | None) -> Iterator[str]:
    space, columns = model.space, table.habits.sums.columns
    if not table.habits.from_table:
        for column in (column for column in LEFT_OUT if column not in columns):
            yield f"The export has no {LACKING[column]}. Left out: {LEFT_OUT[column]}."
    if space.featurizer.categories.pooled:
        yield f"The {len(space.featurizer.categories.names)} most widely bought categories count; others are pooled."
    constant = [
        each.label for each, same in zip(space.featurizer.features, space.scaler.constant_, strict=True) if same
    ]
    if constant:
        yield f"Constant for all customers, and so without effect: {listed(constant)}."
    if space.pca.ill_conditioned_ and table.habits.from_table:  # shares of payments always add up to one
        yield "Some features repeat others (the covariance is ill-conditioned), so the components were found by SVD."
    spend = table.habits.values.get("spend")
    if spend is not None and len(spend) >= MANY and 0 < GIANT * spend.sum() < spend.max():
        yield (
            f"One customer has {spend.max() / spend.sum():.0%} of all sales, and weighs on their segment's totals and "
            "means. If that id stands for customers without a card, add --set no_customer=ID."
        )
    if settings.k and len(model.segments) < settings.k:
        yield f"The customers are too alike for {settings.k} segments; they make {len(model.segments)}."
    if lineage:
        yield f"Matched to this shop's earlier model: {lineage.kept_share:.0%} of customers keep their id."
        yield from (change.detail for change in lineage.changes)


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:LISTED]) + (f" and {len(names) - LISTED:,} more" if len(names) > LISTED else "")
