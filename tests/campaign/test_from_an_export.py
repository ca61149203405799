from datetime import date

import polars as pl
import pytest

from segment import Segmenter, demo
from segment.campaign import make_audience, measure_lift
from segment.outputs.writing import summary_text, write_aggregates, write_customer_files

LINES = demo.shop(60_000)
EARLIER = LINES.filter(pl.col("timestamp").dt.date() <= date(2025, 8, 31))


@pytest.fixture(scope="module")
def fitted():
    return Segmenter(k=5, as_of=date(2025, 8, 31)).fit(LINES)


def test_a_result_folder_gives_the_lists_of_its_segmenter(fitted, tmp_path):
    write_aggregates(fitted.result_, tmp_path)
    write_customer_files(fitted.result_, fitted.settings, tmp_path)
    (tmp_path / "summary.json").write_text(summary_text(fitted.result_.summary()), "utf-8")
    for choice in ({"segment": 2}, {"bundle": 1}, {"component": fitted.components_["name"][0]}):
        assert make_audience(tmp_path, **choice).rows.equals(make_audience(fitted, **choice).rows)


def test_prospects_bought_one_category_and_not_the_other(fitted):
    baby, courses = (set(EARLIER.filter(category=name)["customer_id"]) for name in ("Baby goods", "Early education"))
    assert set(make_audience(fitted, bundle=1, offer="Early education").table["customer_id"]) == baby - courses


@pytest.mark.parametrize("true_lift", [0, 0.5])
def test_a_campaign_is_measured_from_the_whole_export(fitted, true_lift):
    audience = make_audience(fitted, segment=[1, 2, 3, 4, 5], holdout=0.3)
    targeted = pl.col("customer_id").is_in(audience.rows.filter(group="target")["customer_id"].to_list())
    lift = measure_lift(audience, LINES.with_columns(pl.col("unit_price") * (1 + true_lift * targeted)))
    assert lift.low < true_lift < lift.high < lift.low + 0.4
    assert lift.period[0] == date(2025, 9, 1)
