"""`segment check` and `segment init`."""

import json
import subprocess
import sys

import polars as pl
import pytest
from click.testing import CliRunner

from segment.cli import segment
from segment.config import load_settings
from segment.errors import InputError
from tests.commands import Shop
from tests.ingest.test_headers import CASES
from tests.ingest.test_shapes import SHOPIFY, wide
from tests.ingest.till import export, reading, state, total

KEYS = ["columns", "rows_read", "rows_used", "rows_set_aside", "amount_used", "customers", "period"]


def invoke(*arguments):
    return CliRunner().invoke(segment, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("writer", ["write_parquet", "write_ndjson", "write_excel"])
def test_check_reads_typed_formats_in_a_process_without_pandas(tmp_path, writer):
    getattr(pl.read_csv(export().encode(), try_parse_dates=True), writer)(tmp_path / "sales.data")
    assert json.loads(Shop(tmp_path).run("check", "--json", "sales.data").stdout)["amount_used"] == total()


def test_check_prints_json_and_starts_nothing(write, tmp_path):
    command = [sys.executable, "-X", "importtime", "-c", "from segment.cli import main; main()", "check", "--json"]
    done = subprocess.run([*command, write(export())], cwd=tmp_path, capture_output=True, text=True, check=True)
    summary = json.loads(done.stdout)
    assert (list(summary), summary["amount_used"]) == (KEYS, total())
    assert not any(f" {name}\n" in done.stderr for name in ("prefect", "mlflow", "sklearn", "sqlalchemy"))
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"]


def test_check_takes_options(write):
    path = write("No;When;Sum\n1;03/04/2024;5\n2;03/05/2024;7\n;03/04/2024;1\n")
    shown = invoke(
        "check", path, "--column", "customer=No", "--set", "date_order=day_first", "--as-of", "2024-04-30"
    ).stdout
    assert "customer     No" in shown and "set aside: after the as-of date" in shown and "5.00" in shown


AWKWARD = (
    "woocommerce",
    "magento",
    "date in parts",
    "gross and discount",
    "order totals only",
    "chinese web shop",
    "price already discounted",
)
EXPORTS = {name: export(layout.replace("!", "")) for name, _, layout in CASES if name in AWKWARD}
EXPORTS |= {"shopify": SHOPIFY, "wide": wide(lambda line: line["net"]), "table": "id,a,b\n1,2,3\n2,5,6\n"}


@pytest.mark.parametrize("name", EXPORTS)
def test_init_writes_what_was_understood(write, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = write(EXPORTS[name], "a: #1.csv")
    invoke("init", path.name)
    settings, plain = load_settings("segment.yaml"), reading(path)
    assert settings.columns == plain.ledger.columns
    assert state(reading(None, **settings.model_dump()).sums) == state(plain.sums)


def test_init_overwrites_nothing(write):
    with pytest.raises(InputError, match="already exists"):
        invoke("init", write(export()), "--out", write("k: 3", "segment.yaml"))
