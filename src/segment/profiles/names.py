"""Name each segment for what is true of most of its members and of few other customers."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from segment.profiles.traits import Trait
from segment.schemas.lines import MEASURE

MOST = 0.5
LEAST_GAP = 0.12  # between a trait's reach inside and outside the segment
LEAST_BUYERS = 5
LOOSE = 0.6
MAINSTREAM = 0.2  # the share of customers from which a segment may be called so
NAMING_GAP = 0.25  # for a name's second trait
SHORTLIST, STATED = 8, 4
WORD_ORDER = (
    "tenure",
    "rhythm",
    "hours",
    "days",
    "spend",
    "price",
    "basket",
    "visits",
    "offers",
    "payment",
    "category",
)
NOUN_OF_TIME = {"night-owl": "night owls"}


@dataclass(frozen=True)
class Finding:
    trait: Trait
    reach: float
    elsewhere: float

    @property
    def merit(self) -> float:
        return (self.reach - self.elsewhere) * self.trait.appeal

    @property
    def sentence(self) -> str:
        return f"{self.reach:.0%} {self.trait.statement} (other customers: {self.elsewhere:.0%})"


@dataclass(frozen=True)
class Name:
    text: str
    keys: list[str]
    merit: float


def findings_by_segment(traits: list[Trait], labels: np.ndarray, k: int) -> list[list[Finding]]:
    """For each segment, the traits of most of its members that set it apart, best first."""
    sizes = np.bincount(labels, minlength=k)
    found: list[list[Finding]] = [[] for _ in range(k)]
    for trait in traits:
        holders = np.bincount(labels[trait.holds], minlength=k)
        reach, elsewhere = holders / sizes.clip(1), (holders.sum() - holders) / (len(labels) - sizes).clip(1)
        enough = holders >= (LEAST_BUYERS if trait.family == "category" else 1)
        for n in np.flatnonzero(enough & (reach > MOST) & (reach - elsewhere >= LEAST_GAP) & (sizes < len(labels))):
            found[n].append(Finding(trait, float(reach[n]), float(elsewhere[n])))
    return [sorted(findings, key=lambda finding: -finding.merit) for findings in found]


def sentences(findings: list[Finding], keys: list[str]) -> list[str]:
    """The evidence for a name, then the next best traits: one of each family."""
    by_family: dict[str, str] = {}
    for finding in sorted(findings, key=lambda finding: finding.trait.key not in keys):
        by_family.setdefault(finding.trait.family, finding.sentence)
    return list(by_family.values())[:STATED]


def name_segments(
    findings: list[list[Finding]], labels: np.ndarray, typed: dict[int, str], before: dict[int, list[str]]
) -> list[Name]:
    """Unique names. `typed` and `before` (the keys of last time's name, kept while still true) go by position."""
    offers = [
        (name, n) for n, found in enumerate(findings) for name in _candidates(found, labels == n, before.get(n, []))
    ]
    names = {n: Name(text, [], 0) for n, text in typed.items()}
    taken = {name.text.casefold() for name in names.values()}
    offers += [
        (Name("Mainstream shoppers", [], 0), n) for n in range(len(findings)) if (labels == n).mean() >= MAINSTREAM
    ]
    offers += [
        (Name(f"Mixed group {number}", [], -1), n)
        for n in range(len(findings))
        for number in range(1, 2 * len(findings))
    ]
    for name, n in sorted(offers, key=lambda offer: -offer[0].merit):
        if n not in names and name.text.casefold() not in taken:
            names[n] = name
            taken.add(name.text.casefold())
    return [names[n] for n in range(len(findings))]


def _candidates(findings: list[Finding], members: np.ndarray, before: list[str]) -> list[Name]:
    shortlist = [finding for n, finding in enumerate(findings) if n < SHORTLIST or finding.trait.key in before]
    names = []
    for chosen in (*combinations(shortlist, 1), *combinations(shortlist, 2)):
        traits = sorted((finding.trait for finding in chosen), key=_place)
        if len(traits) == 2 and (not _go_together(*traits) or chosen[1].reach - chosen[1].elsewhere < NAMING_GAP):
            continue
        if np.logical_and.reduce([trait.holds[members] for trait in traits]).mean() > MOST:
            keys = [trait.key for trait in traits]
            merit = sum(finding.merit * weight for finding, weight in zip(chosen, (1, 0.6), strict=False))
            merit *= LOOSE ** sum(_is_loose(trait, findings) for trait in traits)
            names.append(Name(_worded(traits), keys, merit + 10 * (keys == before)))
    return names


def _is_loose(trait: Trait, findings: list[Finding]) -> bool:
    """Whether a narrower trait of its family is true too, as "low-spend" is beside "modest"."""
    narrower = (found.trait for found in findings if found.trait.family == trait.family and found.trait is not trait)
    return any(other.holds.sum() < trait.holds.sum() and trait.holds[other.holds].all() for other in narrower)


def _place(trait: Trait) -> int:
    return WORD_ORDER.index(trait.family) if trait.family in WORD_ORDER else 0


def _go_together(first: Trait, second: Trait) -> bool:
    if (first.adjective, second.adjective) == ("core", "one-time"):
        return False
    return first.family != second.family and (bool(first.adjective) or first.family.startswith(MEASURE))


def _worded(traits: list[Trait]) -> str:
    *leading, last = traits
    if last.family.startswith(MEASURE):
        words = ", ".join(trait.noun for trait in traits)
    elif not leading and last.adjective in NOUN_OF_TIME:
        words = NOUN_OF_TIME[last.adjective]
    else:
        words = " ".join([*(trait.adjective for trait in leading), last.noun or f"{last.adjective} shoppers"])
    return words[0].upper() + words[1:]
