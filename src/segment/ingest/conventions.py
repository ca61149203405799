"""Decide how a file's dates and numbers are meant: by the settings, its own cells, its siblings', then a model's."""

from dataclasses import dataclass, field

from segment.config import Settings
from segment.ingest.evidence import Conventions, Evidence, findings
from segment.ingest.fields import CELLS, NUMBERS
from segment.ingest.money import AMOUNTS, RATES
from segment.ingest.plan import Plan
from segment.ingest.tables import Table
from segment.ingest.vocabulary import concepts
from segment.schemas.lines import MEASURE

DEFAULTS = {"date_order": "day_first", "dotted_order": "day_first", "clock": True, "clock_form": "fraction"}
DEFAULTS |= {"price_per": "unit", "discount_unit": "rate", "orders": False, "swapped": False}
ORDERS = ("day_first", "month_first")
SWAP_ROWS = 20
ENOUGH = 200  # rows with which a file speaks for itself


@dataclass
class Decision:
    conventions: Conventions = field(default_factory=dict)
    binding: set[str] = field(default_factory=set)  # those that change this file's result
    doubts: list[str] = field(default_factory=list)  # each ends the run, once all the evidence is in

    def set(self, key: str, value: object, binding: object = True) -> None:
        if value is not None:
            self.conventions[key] = value
            self.binding |= {key} if binding else set()

    def allows(self, assumed: Conventions) -> bool:
        """Whether reading under `assumed` gave the same as reading under this decision would."""
        return all(assumed.get(key, DEFAULTS.get(key, "point")) == self.conventions[key] for key in self.binding)


@dataclass
class Judge:
    plan: Plan
    settings: Settings
    hints: Conventions
    siblings: Evidence  # of all files
    family: Evidence  # of the files with the same headers

    def decide(self, own: Evidence, table: Table) -> Decision:
        decision, roles = Decision(), self.plan.roles
        if "timestamp" in roles:
            self._dates(own, decision)
            self._clock(own, decision)
        subjects = {role: roles[role] for role in NUMBERS if role in roles}
        if self.plan.spread:
            is_wide = self.plan.layout == "wide"
            subjects |= {CELLS: "categories"} if is_wide else {MEASURE + name: name for name in self.plan.spread}
        marks = [_marks(each, list(subjects)) for each in (own, self.family, self.siblings)]
        for subject, header in subjects.items():
            self._decimal(
                subject, header, own, decision, marks, "point" if table.typed_numbers else None, table.separator
            )
        if "unit_price" in roles:
            decision.set("price_per", self.settings.price_per or self._price_per())
        if "discount" in roles:
            self._discount(own, decision)
        by_order = (
            roles.keys() & {"order_net", "order_discount", "refund"}
            or max(findings(self.family, "orders").values(), default=0) > 0
        )
        decision.set("orders", bool("transaction" in roles and by_order))
        return decision

    def _dates(self, own: Evidence, decision: Decision) -> None:
        header = self.plan.roles["timestamp"]
        if own["iso|early"]:  # a spreadsheet of another country took 03/04 for 4 March, and left 25/04 as text
            proofs = sum(self.family[f"{style}|{order}"] for style in ("slashes", "dots") for order in ORDERS)
            others = self.family["iso|late"] + self.family["slashes|doubt"] + self.family["dots|doubt"]
            decision.set("swapped", min(self.family["iso|early"], proofs) >= SWAP_ROWS and not others)
        if self.settings.date_order == "year_first" or (self.plan.year_first and not self.settings.date_order):
            decision.set("date_order", "year_first")
            return
        for key, style in (("date_order", "slashes"), ("dotted_order", "dots")):
            seen = findings(own, style)
            shown = _orders(own, style) or _orders(self.family, style) or _orders(self.siblings, style)
            order = self.settings.date_order or (shown[0] if len(shown) == 1 else None)
            if not order and not shown:
                order = self.hints.get(key, "day_first" if style == "dots" and seen else None)
            decision.set(key, order, seen)
            if seen and not order:
                cause = "mixes day-first and month-first dates" if shown else "has only dates such as 03/04/2024"
                decision.doubts.append(
                    f"{header!r} {cause}, so nothing shows which is the day and which the month. "
                    "Add --set date_order=day_first or --set date_order=month_first."
                )

    def _clock(self, own: Evidence, decision: Decision) -> None:
        """Dates saved with a time of 00:00, or all with one other time, have no time of day."""
        evidence = own if own["rows|"] >= ENOUGH else self.family
        minutes = findings(evidence, "minute").keys()
        few = evidence["rows|"] < ENOUGH
        decision.set(
            "clock", bool(minutes) and (len(minutes) > 1 or (few and self.hints.get("clock", "0" not in minutes)))
        )
        if "time" in self.plan.roles:
            forms = [form for form in ("hhmmss", "hhmm", "hours") if self.family[f"clock|{form}"]]
            hinted = self.hints.get("clock_form") if few else None
            decision.set("clock_form", hinted or next(iter(forms), None))

    def _decimal(
        self,
        subject: str,
        header: str,
        own: Evidence,
        decision: Decision,
        marks: list[list[str]],
        usual: str | None,
        separator: str,
    ) -> None:
        key, seen = f"decimal:{subject}", findings(self.family, subject)
        in_doubt = own[f"{subject}|doubt."] + own[f"{subject}|doubt,"]
        shown = _marks(own, [subject]) or marks[0] or _marks(self.family, [subject]) or marks[1] or marks[2]
        mark = self.settings.decimal or (shown[0] if len(shown) == 1 else None)
        if not mark and not shown:
            mark = self.hints.get(key) or usual or _by_thousands(seen, separator)
        # A column that mixes both marks is bound to one even where the sampled cells held no 1.234.
        decision.set(key, mark, in_doubt or own[f"{subject}|{'comma' if mark == 'point' else 'point'}"])
        if in_doubt and not mark:
            example = "1.234" if "doubt." in seen else "1,234"
            cause = "it has decimal points and decimal commas" if shown else "no other number shows the decimal mark"
            decision.doubts.append(
                f"numbers such as {example} in {header!r} may be decimals or thousands, and {cause}. "
                "Add --set decimal=point or --set decimal=comma."
            )

    def _price_per(self) -> str:
        if self.plan.price_is_total:
            return "line"
        xx, xy, yy, n = (self.family[f"prices|{name}"] / 1000 for name in ("xx", "xy", "yy", "n"))
        if xx > 0 and n >= 3:
            slope = xy / xx
            error = (max(yy - slope * xy, 0) / (n - 1) / xx) ** 0.5
            if slope > 0.6 and slope > 3.5 * error:
                return "line"
            if slope + 3.5 * error < 1:
                return "unit"
        return self.hints.get("price_per", "unit")

    def _discount(self, own: Evidence, decision: Decision) -> None:
        header = self.plan.roles["discount"]
        evidence = own if own["discounts|given"] >= ENOUGH else self.family
        seen = findings(evidence, "discounts")
        unit = self.settings.discount_unit or _plain_unit(seen, concepts(header))
        if not unit and seen.get("given", 0) < ENOUGH and _is_possible(hint := self.hints.get("discount_unit"), seen):
            unit = hint
        unit = unit or _likely_unit(seen, header)
        if not unit and "unit_price" in self.plan.roles and "amount" not in self.plan.roles:
            decision.doubts.append(
                f"{header!r} may hold percentages or amounts of money, and the totals depend on it. "
                "Add --set discount_unit=percent or --set discount_unit=amount."
            )
        decision.set("discount_unit", unit or "flag")  # beside a stated amount, only a discount's depth is unknown


def unusual(conventions: Conventions) -> Conventions:
    return {key: value for key, value in conventions.items() if value != DEFAULTS.get(key, "point")}


def _orders(evidence: Evidence, style: str) -> list[str]:
    """The orders that cells prove, a stray typing error apart."""
    counts = {order: evidence[f"{style}|{order}"] for order in ORDERS}
    return [order for order, count in counts.items() if count > max(counts.values()) / 200]


def _marks(evidence: Evidence, subjects: list[str]) -> list[str]:
    counts = {mark: sum(evidence[f"{subject}|{mark}"] for subject in subjects) for mark in ("point", "comma")}
    return [mark for mark, count in counts.items() if count > max(counts.values()) / 20]


def _by_thousands(seen: dict[str, int], separator: str) -> str | None:
    """For marks that always have three digits after them. Beside 980, 1.200 is thousands; beside 2, it is not."""
    points, commas, hundreds = seen.get("doubt.", 0), seen.get("doubt,", 0), seen.get("hundreds", 0)
    if bool(points) == bool(commas):
        return None
    beside_hundreds = hundreds > seen.get("", 0)
    if beside_hundreds and points + commas >= 30:
        return "comma" if points else "point"
    return "point" if separator == "," and not (points and beside_hundreds) else None


def _plain_unit(seen: dict[str, int], words: frozenset[str]) -> str | None:
    """A discount's unit where the other columns, its words or its header prove it."""
    given = seen.get("given", 0)
    if seen.get("words", 0) > given + seen.get("signed", 0) or (
        seen.get("noes") and not given and not seen.get("signed")
    ):
        return "name" if seen.get("names") else "flag"
    fits = {unit: seen.get(f"fits {unit}", 0) for unit in (*RATES, *AMOUNTS, "nothing")}
    best, second = sorted(fits, key=lambda unit: -fits[unit])[:2]
    clear = fits[best] > fits[second] or {best, second} == set(AMOUNTS)
    if clear and best != "nothing" and fits[best] > 0.6 * seen.get("compared", 0):
        return best
    if words & {"flag", "id", "name", "type"} or not words & {"discount", "amount", "percent", "rate"}:
        return "flag" if given == seen.get("one", 0) else "name"
    return None


def _is_possible(unit: str | None, seen: dict[str, int]) -> bool:
    ruled_out = {"rate": "over 1", "paid_share": "over 1", "percent": "over 100"}.get(unit or "", "")
    return unit is not None and not seen.get(ruled_out)


def _likely_unit(seen: dict[str, int], header: str) -> str | None:
    words, given = concepts(header), seen.get("given", 0)
    share = {
        name: seen.get(name, 0) / max(given, 1)
        for name in ("one", "over 1", "over 100", "whole", "round", "under half", "over price", "round share")
    }
    if "amount" in words and not words & {"percent", "rate"}:
        return "amount"
    if not given:
        return "rate"
    if share["over 1"] <= 0.01 and seen.get("over 1", 0) <= given // 50:
        if share["one"] == 1:
            return "flag"
        is_paid = share["under half"] < 0.1 and ("折" in header or (share["one"] > 0.2 and not seen.get("zero")))
        return "paid_share" if is_paid else "rate"
    if "折" in header and not seen.get("zero") and not share["over 100"]:  # full price is 10 or 100
        for unit, full in (("paid_tenths", "ten"), ("paid_percent", "hundred")):
            if seen.get(full, 0) > given / 5 and (full == "hundred" or not seen.get("over 10")):
                return unit
    if words & {"percent", "rate"}:
        return "percent"
    if share["over 100"] > 0.005 or (share["round share"] > 0.9 and share["round"] < 0.9):
        return "amount"
    if share["over price"] > 0.02:
        return "percent"
    return "amount" if share["whole"] < 0.5 and share["round"] < 0.9 else None
