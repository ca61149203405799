import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segment.campaign import make_audience
from segment.campaign.holdout import draw_holdout


def numbers(audience):
    return [int(each[1:]) for each in audience.rows["customer_id"]]


@pytest.mark.parametrize(
    ("choice", "wanted"),
    [
        ({"segment": 2}, lambda n: n % 3 == 1),
        ({"segment": ["night  OWLS", "3"]}, lambda n: n % 3 != 1),
        ({"component": "price sensitivity"}, lambda n: n >= 960),
        ({"component": 2, "top": 0.1, "lowest": True}, lambda n: n < 120),
        ({"bundle": 1}, lambda n: n % 4 in (1, 2)),
        ({"bundle": "=tea+2", "offer": "2"}, lambda n: n % 4 == 1),
        ({"segment": 1, "bundle": 1, "component": 2, "top": 0.5}, lambda n: n % 12 in (6, 9) and n >= 600),
    ],
)
def test_the_list_holds_exactly_those_chosen(result, choice, wanted):
    assert numbers(make_audience(result(), **choice)) == list(filter(wanted, range(1200)))


def test_a_prospect_is_offered_what_they_lack(result):
    audience = make_audience(result(), bundle=1)
    assert list(audience.table["offer"]) == ["2" if n % 4 == 1 else "=Tea" for n in numbers(audience)]


@given(st.integers(40, 3000), st.floats(0.05, 0.95), st.integers(0, 99), st.booleans())
def test_the_holdout_has_its_share_of_every_spend_band(size, share, seed, tied):
    past = np.random.default_rng(seed).lognormal(0, 2, size).round(0 if tied else 9)
    held = draw_holdout(past, share, seed)
    assert held.sum() == round(size * share)
    for limit in np.quantile(past, [0.1, 0.5, 0.9]):
        assert abs(held[past <= limit].sum() - held.mean() * (past <= limit).sum()) <= 2


def test_the_groups_spent_the_same_and_anyone_can_be_held_out():
    past = np.random.default_rng(0).lognormal(5, 1, 500)
    draws = np.array([draw_holdout(past, 0.2, seed) for seed in range(300)])
    assert max(abs(past[held].mean() / past[~held].mean() - 1) for held in draws) < 0.02
    assert np.abs(draws.mean(axis=0)[np.argsort(past)[:480]] - 0.2).max() < 0.1


def test_more_customers_or_days_detect_a_smaller_lift(result):
    folder = result()
    choices = ({"segment": 1}, {"segment": [1, 2]}, {"segment": [1, 2], "days": 90})
    first, second, third = (make_audience(folder, **choice).smallest_lift for choice in choices)
    assert first > second > third > 0


def test_without_money_or_dates_the_holdout_is_balanced_on_visits(result):
    audience = make_audience(result(money=False, period=None), segment=1)
    assert audience.group("holdout").mean() == pytest.approx(audience.group("target").mean(), rel=0.01)
    assert (audience.measure, audience.days, audience.rows["list"][0]) == ("visits", None, "400 customers")


def test_a_list_is_replaced_only_on_request_and_another_file_never(result, cli, tmp_path):
    out = tmp_path / "new" / "list.csv"
    command = ("audience", result(), "--segment", 1, "--holdout", 0.25, "--out", out)
    status, output, _ = cli(*command)
    assert status == 0
    assert "Smallest detectable lift" in output
    assert dict(pl.read_csv(out)["group"].value_counts().rows()) == {"target": 300, "holdout": 100}
    assert out.stat().st_mode & 0o077 == 0
    first = out.read_bytes()
    assert [cli(*command)[0], cli(*command, "--seed", 1)[0], out.read_bytes()] == [0, 2, first]
    assert cli(*command, "--seed", 1, "--force")[0] == 0
    assert out.read_bytes() != first
    out.write_text("my notes")
    assert [cli(*command, "--force")[0], out.read_text()] == [2, "my notes"]
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--segment, --component or --bundle"),
        ("--segment 9", "2  Families"),
        ("--component Noise", "2  Price sensitivity"),
        ("--bundle 2", "1  2 + =Tea"),
        ("--bundle 1 --offer Milk", "no category of the bundle 'Milk'"),
        ("--segment 1 --top 0.1", "need --component"),
        ("--segment 1 --offer Tea", "needs --bundle"),
        ("--component 2 --top 20", "such as 0.2"),
        ("--component 2 --top 0.0001", "No customer"),
        ("--segment 1 --holdout 20", "such as 0.2"),
        ("--segment 1 --holdout nan", "such as 0.2"),
        ("--segment 1 --holdout 0.001", "at least 2"),
        ("--segment 1 --days 0", "--days"),
        ("--segment 1 --out list.xlsx", "must end in .csv"),
    ],
)
def test_a_bad_option_is_explained(result, cli, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    status, _, error = cli("audience", result(), "--out", "list.csv", *options.split())
    assert status == 2
    assert message in error
    assert not list(tmp_path.glob("list*"))


def test_a_folder_that_is_no_result_is_explained(result, cli, tmp_path):
    folder, options = result(), ("--segment", 1, "--out", tmp_path / "list.csv")
    (folder / "customers.parquet").write_text("cut short")
    for place, message in ((folder, "damaged"), (tmp_path, "no segments.parquet"), (tmp_path / "x", "no such folder")):
        status, _, error = cli("audience", place, *options)
        assert status == 2
        assert message in error


def test_making_a_list_imports_nothing_heavy(result, tmp_path):
    code = (
        "import sys; from segment.campaign import make_audience; "
        "make_audience(sys.argv[1], segment=1).save(sys.argv[2]); "
        "print(*{'pandas', 'scipy', 'sklearn', 'pandera', 'prefect', 'mlflow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, result(), tmp_path / "list.csv"]).strip() == b""
