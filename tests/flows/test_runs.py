import polars as pl
import pytest

from segment import InputError, Segmenter, demo
from segment.flows import score_customers, segment_customers
from segment.flows.engine import WorkspaceFlow
from tests.commands import contents, eventually

LINES = demo.shop(20_000).with_columns(pl.format("member-{}", "customer_id").alias("customer_id"))
PYFUNC = """
import sys, mlflow, pandas
mlflow.set_tracking_uri("sqlite:///.segment/mlflow.db")
mlflow.pyfunc.load_model("models:/segment/1").predict(pandas.read_csv("sales.csv")).to_parquet(sys.argv[1])
"""


@pytest.fixture(scope="module")
def fitted(shop):
    LINES.write_csv("sales.csv")
    return segment_customers("sales.csv", out="fitted", k=5)


def assignments(outcome):
    return pl.read_parquet(outcome.folder / "segments.parquet")


def score(lines, model, folder):
    lines.write_csv(folder / "batch.csv")
    return score_customers(folder / "batch.csv", model, folder / "scored")


def test_the_flow_gives_what_segmenter_gives(fitted):
    assert assignments(fitted).equals(pl.from_pandas(Segmenter(k=5).fit("sales.csv").segments_))


def test_reversed_rows_give_the_same_file(fitted, settings, tmp_path):
    LINES.reverse().write_csv(tmp_path / "reversed.csv")
    again = segment_customers(tmp_path / "reversed.csv", settings=settings)
    assert (again.folder / "segments.csv").read_bytes() == (fitted.folder / "segments.csv").read_bytes()


@pytest.mark.parametrize("model", ["fitted/model", "models:/segment/1", "runs:/{}/model"])
def test_scoring_the_training_file_changes_no_label(fitted, model, tmp_path):
    scored = score(LINES, model.format(fitted.summary["mlflow_run_id"]), tmp_path)
    assert assignments(scored).drop("previous_segment").equals(assignments(fitted))


def test_one_customer_scores_as_in_the_batch_and_unseen_values_are_reported(fitted, tmp_path):
    known = LINES.filter(customer_id=LINES["customer_id"][-1])
    new = known.with_columns(
        customer_id=pl.lit("new"),
        transaction_id=pl.lit("t"),
        category=pl.lit("Kites"),
        payment_method=pl.lit("Voucher"),
    )
    scored = score(pl.concat([known, new], how="vertical_relaxed"), fitted.folder, tmp_path)
    assert assignments(scored)["previous_segment"].to_list() == [assignments(scored)["segment"][0], None]
    assert scored.summary["unseen"] == {"categories": ["Kites"], "payments": ["Voucher"]}


@pytest.mark.parametrize(
    ("lines", "model", "cause"),
    [
        (LINES.drop("payment_method"), "fitted", "payment"),
        (LINES.head(5_000), "fitted", "stale"),
        (LINES, "models:/segment@champion", "No model at"),
        (LINES, ".", "not a model"),
    ],
    ids=["column", "stale", "uri", "folder"],
)
def test_a_refused_scoring_keeps_the_last_result(fitted, tmp_path, lines, model, cause):
    before = contents(fitted.folder)
    lines.write_csv(tmp_path / "batch.csv")
    with pytest.raises(InputError, match=cause):
        score_customers(tmp_path / "batch.csv", model, fitted.folder)
    assert contents(fitted.folder) == before


def test_the_registered_model_takes_raw_lines(shop, fitted, tmp_path):
    shop.run("-c", PYFUNC, tmp_path / "predicted.parquet", program="python", MLFLOW_DISABLE_TELEMETRY="true")
    assert pl.read_parquet(tmp_path / "predicted.parquet")["segment"].equals(assignments(fitted)["segment"])


def test_neither_store_learns_of_a_customer(shop, fitted, settings, tmp_path):
    broken = LINES.with_columns(
        quantity=pl.when(pl.int_range(pl.len()) % 50 > 0).then(pl.lit("1")).otherwise(pl.lit("x"))
    )
    broken.write_csv(tmp_path / "broken.csv")
    outcome = segment_customers(tmp_path / "broken.csv", settings=settings | {"report": {"excel": True}})
    assert "member-" in (outcome.folder / "rejected.csv").read_text()
    with pytest.raises(InputError):
        segment_customers(tmp_path / "broken.csv", settings=settings | {"max_unreadable_share": 0})
    eventually(lambda: shop.prefect("SELECT 1 FROM task_run WHERE name LIKE 'ingest%' AND state_type = 'FAILED'"))
    stored = {path: data for path, data in contents(shop.workspace).items() if path.parts[0] != "runs"}
    assert [path for path, data in stored.items() if b"member-" in data] == []


def test_names_from_the_user_stay_text(shop, fitted, settings):
    outcome = segment_customers("sales.csv", settings=settings | {"names": {1: "=A1|![x](y)<b>"}})
    assert "'=A1" in (outcome.folder / "segments.csv").read_text()
    assert assignments(outcome).filter(segment=1)["segment_name"][0] == "=A1|![x](y)<b>"
    (summary,) = shop.prefect("SELECT data ->> '$' FROM artifact ORDER BY created DESC LIMIT 1")[0]
    assert r"=A1\|!\[x\](y)\<b\>" in summary
    assert f"({outcome.mlflow_link})" in summary


def test_it_runs_as_a_subflow_and_with_options(shop, fitted, settings):
    parent = WorkspaceFlow(
        lambda: segment_customers.with_options(name="inner")("sales.csv", settings=settings), "outer"
    )
    assert parent(return_state=True).is_completed()
    inner = (
        "SELECT parent_task_run_id IS NOT NULL FROM flow_run JOIN flow ON flow.id = flow_id WHERE flow.name = 'inner'"
    )
    assert shop.prefect(inner) == [(1,)]


def test_a_damaged_earlier_fit_stops_no_run(shop, fitted, settings):
    segment_customers("sales.csv", settings=settings)
    next(shop.workspace.glob("runs/*/model/model.json")).write_text("")
    assert "is damaged" in segment_customers("sales.csv", settings=settings).notes[-1]
