"""Who is in an audience. Every choice that is given narrows it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from segment.campaign.base import CustomerBase
from segment.errors import InputError

Choice = int | str


@dataclass(frozen=True)
class Selection:
    base: CustomerBase
    rows: pl.Series
    words: tuple[str, ...] = ()
    offers: pl.Series | None = None  # for every customer of the base

    @classmethod
    def everyone(cls, base: CustomerBase) -> Self:
        return cls(base, pl.int_range(len(base.segments), eager=True))

    def in_segments(self, wanted: Sequence[Choice]) -> Self:
        names = dict(self.base.segments.select("segment", "segment_name").unique("segment").sort("segment").rows())
        numbers = sorted({_choose(each, names, "segment") for each in wanted})
        words = " or ".join(f"segment {number} ({names[number]})" for number in numbers)
        return self._where(self.base.segments["segment"].is_in(numbers), words)

    def prospects_of(self, bundle: Choice, offer: str | None) -> Self:
        """Customers who buy one category of the bundle and not the other, which is their offer."""
        names = {number: " + ".join(pair) for number, pair in enumerate(self.base.bundles, 1)}
        turned = {number: " + ".join(pair[::-1]) for number, pair in enumerate(self.base.bundles, 1)}
        pair = self.base.bundles[_choose(bundle, names, "bundle", turned) - 1]
        has_a, has_b = (self.base.history["bundle_categories"].list.contains(name).fill_null(False) for name in pair)
        offers = pl.Series(pair).gather(has_a.cast(pl.UInt8))
        if offer is None:
            chosen = self._where(has_a != has_b, f"buyers of {pair[0]} or {pair[1]} but not both")
        else:
            new = _choose(offer, dict(enumerate(pair, 1)), "category of the bundle") - 1
            chosen = self._where(
                (has_a != has_b) & (offers == pair[new]), f"buyers of {pair[1 - new]} without {pair[new]}"
            )
        return replace(chosen, offers=offers)

    def top_of(self, component: Choice, share: float, lowest: bool) -> Self:
        if not 0 < share <= 1:
            raise InputError(f"--top is a share between 0 and 1, such as 0.2, not {share:g}.")
        name = self.base.components[_choose(component, self.base.components, "component")]
        ranks = self.base.segments[name].gather(self.rows).rank("min", descending=not lowest)  # ties stay together
        words = f"the {'lowest' if lowest else 'top'} {share * 100:.4g}% on {name}"
        return replace(self, rows=self.rows.filter(ranks <= round(share * len(ranks))), words=(*self.words, words))

    def _where(self, mask: pl.Series, words: str) -> Self:
        return replace(self, rows=self.rows.filter(mask.gather(self.rows)), words=(*self.words, words))


def _choose(wanted: Choice, names: dict[int, str], kind: str, aliases: dict[int, str] | None = None) -> int:
    """The number of the entry that has this number or this name."""
    if not names:
        raise InputError(f"This result has no {kind}s.")
    known = {_key(name): number for each in (aliases or {}, names) for number, name in each.items()}
    known = {str(number): number for number in names} | known  # a category may be named with a number
    if _key(wanted) not in known:
        listed = "".join(f"\n  {number}  {name}" for number, name in names.items())
        raise InputError(f"There is no {kind} {str(wanted)!r}. Give one of these numbers or names:{listed}")
    return known[_key(wanted)]


def _key(name: Choice) -> str:
    return "".join(str(name).split()).casefold()
