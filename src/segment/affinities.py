"""Bundles: pairs of categories that the same customers buy, beyond what heavy shopping explains."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import betaincinv

from segment.features.vocabulary import POOLED

MAX_PAIRS = 15  # their categories fit the bits of a uint32
MAX_PAIRS_OF_A_CATEGORY = 3  # or one aisle would fill the list
MIN_LIFT = 1.2
MIN_CUSTOMERS, MIN_SHARE = 8, 0.001
FALSE_ALARM = 0.05  # bounds the chance that a shop without links shows any pair; whole counts keep it far lower
RANKING_DOUBT = 0.001  # a stricter bound would put weak links between big categories first
SCREENED_CUSTOMERS = 20_000
BLOCK_ROWS = 8_192
BAND_EDGES = np.unique(np.round(2 * 1.1 ** np.arange(100)))  # of breadth: single values at first, then 10% apart


@dataclass(frozen=True)
class Bands:
    """Customers grouped by how many categories they buy. The first band, under two, can hold no pair."""

    sizes: np.ndarray
    buyers: np.ndarray  # bands by categories

    def expected(self, a: np.ndarray, b: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Buyers of both, if categories were unrelated within each band."""
        expected = np.zeros(len(a))
        for band in np.flatnonzero(self.sizes[1:]) + 1:
            share = self.buyers[band] / self.sizes[band]
            # At a given breadth, buying one category leaves less room for another (Hájek 1964).
            crowding = np.minimum((1 - share[a]) * (1 - share[b]) / spread[band], 1 / BAND_EDGES[band - 1])
            expected += self.sizes[band] * share[a] * share[b] * (1 - crowding)
        return expected

    def spread(self) -> np.ndarray:
        shares = self.buyers / np.maximum(self.sizes, 1)[:, None]
        return np.where(self.sizes > 0, (shares * (1 - shares)).sum(axis=1).clip(1e-9), np.inf)


def find_affinities(
    counts: csr_array, names: list[str], loadings: np.ndarray, seed: int = 0, segments: np.ndarray | None = None
) -> pd.DataFrame:
    """The best pairs, from lines by customer and category and from the categories' loadings.

    `lift` is the buyers of both over the number that equally broad shoppers would give by chance, and `lift_low`,
    which sets the order, is its lower bound. A pair must beat chance after allowing for all the pairs there are.
    `plain_lift` makes no allowance for breadth. `segment`, with `segments`, is the one that holds most buyers of both.
    """
    breadth = np.diff(counts.indptr)
    band = np.searchsorted(BAND_EDGES, np.arange(len(names) + 1), side="right").astype(np.uint8)[breadth]
    doubt = FALSE_ALARM / max(1, len(names) * (len(names) - 1) // 2)
    a, b, spread = _shortlist(counts, band, _proposed(loadings, names), doubt, seed)

    chosen, positions = np.unique([a, b], return_inverse=True)
    first, second = positions.reshape(2, -1)
    order, sizes = np.argsort(band, kind="stable"), np.bincount(band, minlength=len(spread))
    marks = _marks(counts, chosen)[order]
    bought = [(marks & np.uint32(1 << bit)).astype(bool) for bit in range(len(chosen))]
    edges = list(pairwise([0, *np.cumsum(sizes)]))
    buyers = np.array([[np.count_nonzero(each[start:end]) for each in bought] for start, end in edges], dtype=np.int64)
    both = np.array([np.count_nonzero(bought[i] & bought[j]) for i, j in zip(first, second, strict=True)], np.int64)
    expected, totals = Bands(sizes, buyers).expected(first, second, spread), buyers.sum(axis=0)
    rarer = np.minimum(totals[first], totals[second])
    confirmed = _least_lift(both, rarer, expected, doubt, len(band)) > 1
    low = confirmed * _least_lift(both, rarer, expected, max(doubt, RANKING_DOUBT), len(band))

    table = pd.DataFrame(
        {
            "category_a": pd.array([names[n] for n in a], dtype="str"),
            "category_b": pd.array([names[n] for n in b], dtype="str"),
            "lift": (both / expected).round(2),
            "customers": both,
            "a_only": totals[first] - both,
            "b_only": totals[second] - both,
            "lift_low": low.round(2),
            "plain_lift": (both * len(band) / (totals[first] * totals[second])).round(2),
        }
    )
    if segments is not None:
        homes = (segments[order[bought[i] & bought[j]]] for i, j in zip(first, second, strict=True))
        table["segment"] = np.array([np.bincount(home).argmax() for home in homes], dtype=np.int64)
    return table.iloc[_best_first(low)].reset_index(drop=True)


def _proposed(loadings: np.ndarray, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The pairs whose loadings point the same way, which is to say that the components make them correlate."""
    named = np.array([name != POOLED for name in names], dtype=bool)
    a, b = np.nonzero(np.triu(loadings @ loadings.T > 0, 1) & named & named[:, None])
    return a, b


def _shortlist(
    counts: csr_array, band: np.ndarray, pairs: tuple[np.ndarray, np.ndarray], doubt: float, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs that do best among a sample of customers, and each band's spread over all categories."""
    rows = np.flatnonzero(band)
    if len(rows) > SCREENED_CUSTOMERS:
        rows = np.sort(np.random.default_rng(seed).choice(rows, SCREENED_CUSTOMERS, replace=False))
    bought = (counts[rows] > 0).astype(np.float32).toarray()
    members = csr_array(
        (np.ones(len(rows), np.float32), (band[rows], np.arange(len(rows)))), (len(BAND_EDGES), len(rows))
    )
    bands = Bands(members.sum(axis=1, dtype=float), (members @ bought).astype(float))
    a, b = pairs
    both = (bought.T @ bought)[a, b].astype(float)
    a, b, both = (each[both >= MIN_CUSTOMERS] for each in (a, b, both))
    spread, totals = bands.spread(), bands.buyers.sum(axis=0)
    low = _least_lift(both, np.minimum(totals[a], totals[b]), bands.expected(a, b, spread), doubt, len(rows))
    picked: list[int] = []
    uses: Counter[int] = Counter()
    for pair in _best_first(low):
        if len(picked) < MAX_PAIRS and max(uses[a[pair]], uses[b[pair]]) < MAX_PAIRS_OF_A_CATEGORY:
            picked.append(pair)
            uses.update((a[pair], b[pair]))
    return a[picked], b[picked], spread


def _least_lift(both: np.ndarray, rarer: np.ndarray, expected: np.ndarray, doubt: float, customers: int) -> np.ndarray:
    """A binomial lower bound among the rarer category's buyers, or 0 for a pair too weak or too rare to act on."""
    useful = (both >= MIN_LIFT * expected) & (both >= max(MIN_CUSTOMERS, MIN_SHARE * customers))
    low = np.zeros(len(both))
    low[useful] = betaincinv(both[useful], (rarer - both + 1)[useful], doubt) * rarer[useful] / expected[useful]
    return low


def _best_first(least_lift: np.ndarray) -> np.ndarray:
    return np.argsort(-least_lift, kind="stable")[: np.count_nonzero(least_lift > 1)]


def _marks(counts: csr_array, categories: np.ndarray) -> np.ndarray:
    """For each customer, a bit for each of these categories that they bought."""
    bits, marks = np.zeros(counts.shape[1], np.uint32), np.zeros(counts.shape[0], np.uint32)
    bits[categories] = 1 << np.arange(len(categories))
    for start in range(0, len(marks) if len(categories) else 0, BLOCK_ROWS):
        bounds = counts.indptr[start : start + BLOCK_ROWS + 1]
        cells = slice(bounds[0], bounds[-1])
        ones = (counts.data[cells] > 0).astype(np.uint32)
        block = csr_array((ones, counts.indices[cells], bounds - bounds[0]), (len(bounds) - 1, len(bits)))
        marks[start : start + BLOCK_ROWS] = block @ bits
    return marks
