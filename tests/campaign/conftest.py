import json
import signal
import sys
from datetime import date

import numpy as np
import polars as pl
import pytest

from segment.cli import main
from segment.spreadsheet import write_csv


@pytest.fixture
def result(tmp_path):
    """Write the files of a result that a campaign reads, for customers with these ids."""

    def write(ids=None, money=True, period=("2025-01-01", "2025-06-30")):
        ids = ids or [f"C{n:04}" for n in range(1200)]
        folder, number, rng = tmp_path / "result [1]", np.arange(len(ids)), np.random.default_rng(0)
        folder.mkdir(exist_ok=True)
        names = np.array(["Night owls", "Families", "酒 lovers"])
        segments = {"segment": 1 + number % 3, "segment_name": names[number % 3], "Price sensitivity": number / 10}
        pl.DataFrame({"customer_id": ids, **segments}).write_parquet(folder / "segments.parquet")
        pl.DataFrame(
            {
                "customer_id": ids,
                "spend": pl.Series(rng.lognormal(6, 1, len(ids)) if money else [None] * len(ids), dtype=pl.Float64),
                "visits": 1 + rng.poisson(9, len(ids)),
                "bundle_categories": [[[], ["=Tea"], ["2"], ["=Tea", "2"]][n % 4] for n in number],
            }
        ).write_parquet(folder / "customers.parquet")
        write_csv(pl.DataFrame({"name": ["Noise", "Price sensitivity"]}), folder / "components.csv")
        write_csv(pl.DataFrame({"category_a": ["2"], "category_b": ["=Tea"]}), folder / "affinities.csv")
        (folder / "summary.json").write_text(json.dumps({"period": period}))
        return folder

    return write


@pytest.fixture
def sales_of():
    """Later sales in which everyone spends a tenth of their past spend, and targets `lift` more."""

    def sales(audience, lift=0.25, day=date(2025, 7, 10)):
        gain = pl.when(pl.col("group") == "target").then(1 + lift).otherwise(1)
        amount = (pl.col("past_spend") * gain / 10).round(2)
        return audience.rows.select("customer_id", date=pl.lit(day), category=pl.lit("Tea"), amount=amount)

    return sales


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process. Gives its exit status, output and messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["segment", *map(str, arguments)])
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        with pytest.raises(SystemExit) as stop:
            main()
        for number, handler in handlers.items():
            signal.signal(number, handler)
        return stop.value.code, *capsys.readouterr()

    return run
