"""What each feature is called and how much it counts."""

from dataclasses import dataclass

from segment.schemas.lines import MEASURE


@dataclass(frozen=True)
class Kind:
    block: str
    weight: float  # the spread of this kind's leading direction after balancing
    label: str  # {} stands for the category, payment method or column
    theme: str  # names a component that this feature leads
    log: bool = False
    least_spread: float = 0.0  # keeps a rare habit's tiny spread from making everyone who has it odd


# Spend, then discount use, then the rest: the order in which habits carry over from one period to the next.
# Unequal weights also give K-means one best cut through a cloud instead of many equally good ones.
KINDS = {
    "spend": Kind("value", 1.3, "Spend", "Spending intensity", log=True),
    "visits": Kind("value", 0.45, "Visits", "Visit frequency", log=True),
    "basket": Kind("value", 0.3, "Basket value", "Basket size", log=True),
    "recency": Kind("value", 0.3, "Days since last visit", "Time away", log=True),
    "discount_rate": Kind("price", 0.85, "Discount rate", "Price sensitivity", least_spread=0.05),
    "discounted": Kind("price", 0.45, "Share of lines discounted", "Price sensitivity", least_spread=0.12),
    "price_level": Kind("price", 0.25, "Price level", "Premium taste", least_spread=0.2),
    "cross": Kind("price", 0.35, "Discount × {}", "Offers paid by {}", least_spread=0.08),
    "payment": Kind("price", 0.35, "Paid by {}", "Paying by {}", least_spread=0.15),
    "time_sin": Kind("time", 0.35, "Time of day: 06:00 against 18:00", "{} shopping (around {})", least_spread=0.25),
    "time_cos": Kind("time", 0.35, "Time of day: 00:00 against 12:00", "{} shopping (around {})", least_spread=0.25),
    "small_hours": Kind("time", 0.1, "Share bought from 01:00 to 05:00", "Night activity", least_spread=0.1),
    "weekday_sin": Kind("time", 0.15, "Weekday: Wednesday against Saturday", "{} shopping", least_spread=0.25),
    "weekday_cos": Kind("time", 0.15, "Weekday: Monday against Thursday", "{} shopping", least_spread=0.25),
    "category": Kind("categories", 0.55, "Category: {}", "Taste for {}", least_spread=0.14),
    "rhythm": Kind("rhythm", 0.55, "Rhythm: {}", "A {} rhythm", least_spread=0.2),
    "measure": Kind("measures", 1.0, "{}", "High {}"),
    "coded": Kind("measures", 0.4, "{}", "High {}"),  # a table's column with a handful of values, such as yes or no
}


# Where discount use is mostly chance, or unknown, the weights give way to these: little else foretells more than RFM.
RFM_WEIGHTS = {"spend": 1.1, "visits": 1.1, "recency": 0.6, "discount_rate": 0.35, "discounted": 0.2}


@dataclass(frozen=True)
class Feature:
    kind: str
    value: str = ""
    log: bool = False

    @property
    def label(self) -> str:
        return KINDS[self.kind].label.format(self.value)

    @property
    def block(self) -> str:
        return KINDS[self.kind].block

    @property
    def group(self) -> str:
        """Features that are balanced together. A ready table's columns each stand alone."""
        return MEASURE + self.value if self.block == "measures" else self.kind
