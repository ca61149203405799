import fcntl
import shutil
from datetime import timedelta

import polars as pl
import pytest

from segment import InputError, Segmenter, demo
from segment.flows import nightly, scheduled_refit, scheduled_scoring, segment_customers
from tests import webhook
from tests.commands import contents, eventually

YEAR = demo.shop(20_000)
MONTH = pl.col("timestamp").dt.month()


@pytest.fixture
def deliver(tmp_path):
    def write(last_month, lines=YEAR):
        """A file for each month so far."""
        shutil.rmtree(tmp_path / "sales", ignore_errors=True)
        (tmp_path / "sales").mkdir()
        for month in range(1, last_month + 1):
            lines.filter(month == MONTH).write_csv(tmp_path / "sales" / f"{month:02}.csv")

    return write


@pytest.fixture
def alerts(settings):
    with webhook.listening() as (url, calls):
        settings["schedule"] = {"webhook": url}
        yield calls


def assignments(outcome):
    return pl.read_parquet(outcome.folder / "segments.parquet")


def champion(shop, settings):
    query = f"SELECT version FROM registered_model_aliases WHERE name = '{settings['tracking']['model_name']}'"
    return [version for (version,) in shop.mlflow(query + " AND alias = 'champion'")]


def events(shop, settings):
    query = f"SELECT event FROM events WHERE resource_id = 'segment.model.{settings['tracking']['model_name']}'"
    return [event for (event,) in shop.prefect(query)]


def test_a_shop_month_by_month(shop, settings, deliver, alerts):
    settings |= {"window_days": 270}
    deliver(10)
    first = scheduled_scoring(settings=settings | {"names": {2: "Our families"}})
    before, first_model = assignments(first), contents(first.folder / "model")
    assert champion(shop, settings) == [1]

    deliver(11)
    scored = scheduled_scoring(settings=settings)
    was = assignments(scored).join(before, "customer_id", "left")
    assert was["previous_segment"].equals(was["segment_right"], check_names=False)
    assert pl.read_csv(scored.folder / "movement.csv")["sales"].sum() == pytest.approx(scored.summary["amount_used"])
    assert scored.summary["drift"]["recommendation"] == "keep"
    afresh = Segmenter.load(scored.folder, window_days=270).predict(settings["inputs"])
    assert assignments(scored).drop("previous_segment").equals(pl.from_pandas(afresh))

    refitted = scheduled_refit(settings=settings)
    both = assignments(refitted).join(before, "customer_id")
    assert (both["segment"] == both["segment_right"]).mean() >= 0.75
    assert both.filter(segment=2)["segment_name"].unique().to_list() == ["Our families"]
    assert champion(shop, settings) == [2]

    segment_customers(k=3, out=first.folder.parent / "trial", settings=settings)
    assert champion(shop, settings) == [2]

    (shop.folder / "segment.yaml").write_text(f"tracking: {settings['tracking']}")
    assert "version 1 again" in shop.run("rollback", "--config", "segment.yaml").stderr
    deliver(12)
    assert contents(scheduled_scoring(settings=settings).folder / "model") == first_model
    assert "none came before" in shop.run("rollback", "--config", "segment.yaml", status=2).stderr
    series = f"""SELECT step FROM metrics JOIN runs USING (run_uuid)
        WHERE key = 'psi_max' AND name = 'drift of {settings["tracking"]["model_name"]}' ORDER BY step"""
    assert shop.mlflow(series) == [(1,), (2,)]
    assert alerts == []


def test_a_change_in_behaviour_raises_the_alarm(shop, settings, deliver, alerts):
    deliver(12)
    scheduled_refit(settings=settings)
    deliver(12, YEAR.with_columns(pl.col("timestamp").dt.replace(hour=20), payment_method=pl.lit("Cash")))
    outcome = scheduled_scoring(settings=settings)
    assert outcome.summary["drift"]["recommendation"] == "refit"
    assert [(call["event"], call["mlflow"]) for call in alerts] == [("segment.drift", outcome.mlflow_link)]
    assert eventually(lambda: events(shop, settings)) == ["segment.drift"]
    assert webhook.TOKEN.encode() not in b"".join(contents(shop.workspace).values())


def test_a_broken_export_replaces_nothing_and_is_not_retried(shop, settings, deliver, alerts, tmp_path):
    deliver(11)
    good = contents(scheduled_refit(settings=settings).folder)
    for last_month, lines, cause in [(8, YEAR, "stale"), (12, YEAR.gather_every(2), "half-delivered")]:
        deliver(last_month, lines)
        for flow in (scheduled_scoring, scheduled_refit):
            with pytest.raises(InputError, match=cause):
                flow(settings=settings)
            assert contents(settings["out"]) == good
            assert cause in alerts.pop()["text"]
    assert scheduled_scoring(settings=settings, force=True).summary["period"][1].startswith("2025-12")

    deliver(0)
    with pytest.raises(InputError):
        scheduled_scoring(settings=settings)
    failed = "SELECT run_count FROM task_run WHERE name LIKE 'ingest%' AND state_type = 'FAILED'"
    assert eventually(lambda: shop.prefect(failed)) == [(1,)]
    assert eventually(lambda: events(shop, settings).count("segment.failure") == 5)


def test_another_shop_is_neither_matched_nor_promoted(shop, settings, deliver, alerts):
    deliver(12)
    good = contents(scheduled_refit(settings=settings).folder)
    deliver(12, demo.shop(40_000, seed=1))
    refused = scheduled_refit(settings=settings)
    assert "lineage" not in refused.summary
    assert contents(settings["out"]) == good
    assert champion(shop, settings) == [1]
    assert [call["event"] for call in alerts] == ["segment.promotion-refused"]


def test_a_retired_id_is_never_given_again(settings, deliver):
    deliver(12)
    first, fewer, more = (set(assignments(segment_customers(k=k, settings=settings))["segment"]) for k in (5, 3, 5))
    assert first - fewer and not more & (first - fewer)


def test_old_customer_files_are_pruned_and_a_silent_export_is_reported(shop, settings, deliver, alerts, monkeypatch):
    settings["schedule"]["keep_runs"] = 1
    deliver(12)
    for _ in range(3):
        scheduled_scoring(settings=settings)
    monkeypatch.setattr(nightly, "PATIENCE", timedelta(seconds=-1))
    last = scheduled_scoring(settings=settings)
    runs = sorted(path.parent for path in shop.workspace.glob("runs/*/run.json"))
    assert [(run / "segments.parquet").exists() for run in runs] == [True, False, False, True]  # champion and newest
    assert assignments(last)["previous_segment"].null_count() == 0
    assert [call["event"] for call in alerts] == ["segment.no-new-sales"]


def test_a_job_waits_for_the_one_before_and_reports_a_hang(shop, alerts, settings, tmp_path):
    (tmp_path / "segment.yaml").write_text(f"schedule: {settings['schedule']}")
    with (shop.workspace / "locks" / "schedule.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        state = scheduled_scoring.with_options(timeout_seconds=1)(tmp_path / "segment.yaml", return_state=True)
    assert state.name == "TimedOut"
    assert [call["event"] for call in alerts] == ["segment.failure"]
