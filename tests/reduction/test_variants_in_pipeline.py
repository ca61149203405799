import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

from segment import InputError, Segmenter, demo

SHOP = pl.concat(demo.shop_chunks(30_000))
LINES, KINDS = SHOP.drop("kind"), SHOP.unique("customer_id").sort("customer_id")["kind"]


@pytest.mark.parametrize("method", ["robust", "kernel", "incremental", "autoencoder"])
def test_a_method_from_the_config_finds_the_kinds_and_scores_the_same_once_saved(method, tmp_path):
    (tmp_path / "segment.yaml").write_text(f"reduction:\n  method: {method}\n")
    fitted = Segmenter(5, tmp_path / "segment.yaml").fit(LINES)
    assert type(fitted.model_.space.pca.reducer_).__module__ == f"segment.reduction.{method}"
    assert adjusted_rand_score(KINDS, fitted.segments_["segment"]) > (0.85 if method == "kernel" else 0.95)
    fitted.save(tmp_path / "model")
    pd.testing.assert_frame_equal(Segmenter.load(tmp_path / "model").predict(LINES), fitted.segments_)


def test_incremental_gives_the_segments_of_plain_pca():
    plain, incremental = (Segmenter(5, reduction={"method": each}).fit(LINES) for each in ("pca", "incremental"))
    pd.testing.assert_frame_equal(incremental.segments_, plain.segments_, atol=1e-3)


def test_the_autoencoder_refuses_a_small_shop():
    with pytest.raises(InputError, match="at least 1,000 customers"):
        Segmenter(5, reduction={"method": "autoencoder"}).fit(demo.shop(5000))


def test_kernel_parts_a_ring_from_its_centre_where_plain_pca_cannot():
    rows, kinds = make_circles(1000, factor=0.3, noise=0.07, random_state=0)
    table = pl.DataFrame(rows, ["a", "b"]).with_columns(customer_id=pl.Series([f"C{n:04}" for n in range(1000)]))
    fits = (Segmenter(2, layout="table", reduction={"method": each}).fit(table) for each in ("pca", "kernel"))
    plain, kernel = (adjusted_rand_score(kinds, fit.segments_["segment"]) for fit in fits)
    assert plain < 0.1 < 0.95 < kernel
