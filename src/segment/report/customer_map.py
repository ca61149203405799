"""A map of customers, counted into cells so that no dot stands for a known person."""

import warnings
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import combinations, product
from math import hypot

import numpy as np

from segment.config import Settings
from segment.errors import InputError
from segment.model.features import sample_rows
from segment.model.space import one_thread
from segment.result import Result

WIDTH, HEIGHT, MARGIN, MARK = 600, 440, 16, 28
FEWEST = 20
SAMPLES = {"pca": 30_000, "tsne": 2_000, "umap": 2_000}
AXES_TRIED = 5
ROW_HEIGHT = 3**0.5 / 2  # of hexagonal cells, in cell widths


@dataclass(frozen=True)
class CustomerMap:
    method: str
    axes: list[str]  # none where directions mean nothing, one where segments are the rows
    customers: int
    dots: dict[int, list[tuple[float, float, float]]]  # by segment id: x, y, radius
    marks: dict[int, tuple[float, float]]  # where each segment's number goes, as shares of width and height
    size: tuple[int, int] = (WIDTH, HEIGHT)


def require_map(settings: Settings) -> None:
    if settings.report.map == "umap" and find_spec("umap") is None:
        raise InputError(
            "`report.map: umap` needs the umap extra. Run `pip install umap-learn`, or choose tsne or pca."
        )


def customer_map(result: Result) -> CustomerMap | None:
    settings, names = result.settings, result.model.kept_names
    require_map(settings)
    if len(result.segments) < FEWEST:
        return None
    method = settings.report.map if len(names) > 1 else "pca"
    sample = result.segments[sample_rows(len(result.segments), SAMPLES[method], settings.seed)]
    scores = sample.select(names).to_numpy()
    ids, labels = np.unique(sample["segment"].to_numpy(), return_inverse=True)
    if not np.ptp(scores, axis=0).any():
        return None
    if method != "pca":
        axes, points = [], _scaled(_embedded(scores, method, settings.seed), 0)
    elif len(names) == 1:
        axes, points = names, np.column_stack([_scaled(scores, 0.003), 1 - (labels + 0.5) / len(ids)])
    else:
        scaled = _scaled(scores[:, :AXES_TRIED], 0.003)
        pair = max(combinations(range(scaled.shape[1]), 2), key=lambda pair: _purity(scaled[:, pair], labels))
        axes, points = [names[n] for n in pair], scaled[:, pair]
    places = MARGIN + np.column_stack([points[:, 0], 1 - points[:, 1]]) * (WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN)
    middles = _apart([np.median(places[labels == n], axis=0) for n in range(len(ids))])
    marks = {int(id_): (x / WIDTH, y / HEIGHT) for id_, (x, y) in zip(ids, middles, strict=True)}
    return CustomerMap(method, axes, len(sample), _dots(places, labels, ids), marks)


def _embedded(scores: np.ndarray, method: str, seed: int) -> np.ndarray:
    neighbours = min(30, len(scores) // 4)
    with one_thread(), warnings.catch_warnings(action="ignore", category=FutureWarning):
        if method == "umap":
            from umap import UMAP

            return UMAP(neighbours, min_dist=0.6, init="pca", random_state=seed, n_jobs=1).fit_transform(scores)
        from sklearn.manifold import TSNE

        return TSNE(perplexity=neighbours, max_iter=500, random_state=seed).fit_transform(scores)


def _scaled(scores: np.ndarray, tail: float) -> np.ndarray:
    """From 0 to 1. The furthest few stand on the edge, or they would squeeze everyone else together."""
    low, high = np.quantile(scores, (tail, 1 - tail), axis=0)
    return np.divide(scores - low, high - low, out=np.full(scores.shape, 0.5), where=high > low).clip(0, 1)


def _purity(points: np.ndarray, labels: np.ndarray) -> int:
    """How many customers share a coarse cell mostly with their own segment."""
    return int(_counts((points * 11).round(), labels)[1].max(axis=1).sum())


def _counts(cells: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (column, row) cells in use, and their customers by segment."""
    k = labels.max() + 1
    used, position = np.unique((cells[:, 0] * HEIGHT + cells[:, 1]).astype(int), return_inverse=True)
    counts = np.bincount(position * k + labels, minlength=len(used) * k).reshape(-1, k)
    return np.column_stack(np.divmod(used, HEIGHT)), counts


def _apart(middles: list[np.ndarray]) -> list[np.ndarray]:
    """Move each mark to the nearest place where it hides no earlier one."""
    steps = np.array(sorted(product(range(-6, 7), repeat=2), key=lambda step: hypot(*step))) * MARK / 2
    placed = [middles[0]]
    for middle in middles[1:]:
        tried = (middle + steps).clip(MARGIN, (WIDTH - MARGIN, HEIGHT - MARGIN))
        room = np.linalg.norm(tried[:, None] - np.array(placed), axis=2).min(axis=1)
        placed.append(tried[room.clip(max=MARK).argmax()])
    return placed


def _dots(places: np.ndarray, labels: np.ndarray, ids: np.ndarray) -> dict[int, list[tuple[float, float, float]]]:
    step = float(np.clip(700 / np.sqrt(len(places)), 9, 16))
    rows = (places[:, 1] / (step * ROW_HEIGHT)).round()
    cells, counts = _counts(np.column_stack([(places[:, 0] / step - rows % 2 / 2).round(), rows]), labels)
    totals = counts.sum(axis=1)
    radii = 0.52 * step * np.sqrt(totals / max(4, np.quantile(totals, 0.93))).clip(0.16, 1)
    dots = np.column_stack([(cells[:, 0] + cells[:, 1] % 2 / 2) * step, cells[:, 1] * step * ROW_HEIGHT, radii])
    return {int(id_): dots[counts.argmax(axis=1) == n].round(1).tolist() for n, id_ in enumerate(ids)}
