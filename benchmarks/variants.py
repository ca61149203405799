"""Where each PCA variant beats plain PCA, and what it costs for 100,000 customers.

python benchmarks/variants.py
"""

import resource
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_circles
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from segment.reduction.autoencoder import Autoencoder
from segment.reduction.incremental import IncrementalPCA
from segment.reduction.kernel import KernelPCA
from segment.reduction.robust import RobustPCA

SEEDS = range(5)
METHODS = ("pca", "robust", "kernel", "incremental", "autoencoder")
CUSTOMERS, CATEGORIES = 100_000, 300


def recovery(model: PCA, rows: np.ndarray, kinds: np.ndarray) -> float:
    """Fit on half of the rows, and cluster the scores of the other half."""
    scores = model.fit(rows[::2]).transform(rows[1::2])
    return adjusted_rand_score(kinds[1::2], KMeans(len(set(kinds)), n_init=5, random_state=0).fit_predict(scores))


def corrupted(seed: int) -> list[float]:
    rows, kinds = make_blobs(4000, 40, centers=5, cluster_std=4, random_state=seed)
    rows[np.random.default_rng(seed).random(rows.shape) < 0.02] *= 100
    return [recovery(model, rows, kinds) for model in (PCA(4), RobustPCA(4))]


def rings(seed: int) -> list[float]:
    rows, kinds = make_circles(4000, factor=0.3, noise=0.07, random_state=seed)
    return [recovery(model, rows, kinds) for model in (PCA(2), KernelPCA(2, gamma=4.0))]


def curved(seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    habits = rng.uniform(-2, 2, (6000, 2))
    rows = np.tanh(habits @ rng.normal(size=(2, 30)) + rng.normal(size=30)) + rng.normal(0, 0.05, (6000, 30))
    models = (model.fit(rows[::2]) for model in (PCA(2), Autoencoder(2)))
    new = rows[1::2]
    return [
        np.mean((each.inverse_transform(each.transform(new)) - new) ** 2) / new.var(axis=0).mean() for each in models
    ]


def streamed() -> tuple[list[float], float]:
    """Peak MiB of each, and the largest relative difference between their variances or scores."""
    mixing = np.random.default_rng(0).normal(size=(100, 100))

    def batch(number: int) -> np.ndarray:
        return np.random.default_rng(number).normal(size=(10_000, 100)) @ mixing

    tracemalloc.start()
    ours = IncrementalPCA(10)
    for number in range(100):
        ours.partial_fit(batch(number))
    small = tracemalloc.get_traced_memory()[1]
    rows = np.empty((1_000_000, 100))
    for number, part in enumerate(np.split(rows, 100)):
        part[:] = batch(number)
    full = PCA(10).fit(rows)
    large = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    scores = full.transform(batch(100))
    gaps = (
        ours.explained_variance_ / full.explained_variance_ - 1,
        (ours.transform(batch(100)) - scores) / scores.std(),
    )
    return [large / 2**20, small / 2**20], max(np.abs(gap).max() for gap in gaps)


def write_shop(path: Path) -> None:
    """The demo's shoppers, with each category split at random so that there are enough for the widest table."""
    import polars as pl

    from segment.demo import CATEGORIES as DEMO
    from segment.demo import shop

    lines = shop(20 * CUSTOMERS).filter(pl.col("customer_id").rank("dense") <= CUSTOMERS)
    part = pl.Series(np.random.default_rng(0).integers(0, CATEGORIES // len(DEMO) + 1, len(lines)))
    lines.with_columns(pl.format("{} {}", "category", part).alias("category")).write_parquet(path)


def cost(method: str, path: Path) -> str:
    from segment import Segmenter

    start, cpu = time.perf_counter(), time.process_time()
    model = Segmenter(k=5, reduction={"method": method}).fit(path)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    return (
        f"| `{method}` | {len(model.segments_):,} | {len(model.loadings_)} | {seconds:.1f} | {cpu:.1f} | {peak:,.0f} |"
    )


def alone(job: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def main() -> None:
    print("| Method | Data | Measure | Plain PCA | Variant |\n| --- | --- | --- | ---: | ---: |")
    for method, data, measure, trial in (
        ("robust", "Five groups in 40 features; 2% of cells are 100 times too large", "Recovery", corrupted),
        ("kernel", "Two groups, one in a ring around the other; `gamma=4`", "Recovery", rings),
        ("autoencoder", "30 features that level off along two habits", "Variance lost by 2 components", curved),
    ):
        plain, variant = np.mean([trial(seed) for seed in SEEDS], axis=0)
        print(f"| `{method}` | {data} | {measure} | {plain:.2f} | {variant:.2f} |", flush=True)
    (plain, variant), gap = alone(streamed)
    print(f"| `incremental` | 1,000,000 rows of 100 features, in batches | Peak MiB | {plain:.0f} | {variant:.0f} |")
    print(f"\nIncremental differs from full PCA by at most {gap:.0e} of a variance or score.\n")
    print("| Method | Customers | Features | Seconds | CPU seconds | Peak MiB |\n| --- |" + " ---: |" * 5)
    with tempfile.TemporaryDirectory() as folder:
        alone(write_shop, path := Path(folder, "shop.parquet"))
        for method in METHODS:
            print(alone(cost, method, path), flush=True)


if __name__ == "__main__":
    main()
