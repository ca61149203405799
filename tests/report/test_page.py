import re
import sys
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from segment import Segmenter, report
from segment.backtest import MEAN, Backtest
from segment.errors import InputError
from segment.lineage import Change, Lineage
from segment.report.customer_map import customer_map


def text_of(result, section=None):
    page = report.render(result)
    part = re.search(rf'<section id="{section}">.*?</section>' if section else "<header>.*</footer>", page, re.DOTALL)
    return " ".join(unescape(re.sub("<[^>]*>", " ", part.group())).split())


def test_every_shape_gives_a_page_without_ids_or_gaps(any_result):
    page = report.render(any_result)
    assert not re.search(r"C\d{7}", page)
    assert not re.search(r"\b(nan|inf|None)\b", page)
    assert page == report.render(any_result)


def test_a_card_has_the_profile(result_of):
    result = result_of("demo")
    text = text_of(result, "segments")
    for profile in result.profiles:
        card = text[text.index(f"{profile.id} {profile.name} {profile.customers:,} customers") :].split("--out")[0]
        for share in profile.over + profile.under:
            assert f"{share.name} {share.index:.1f}× {share.buyers:,}" in card
        assert f"Typical spend {profile.numbers['spend_median']:,.0f}" in card
        assert f"({profile.stability:.2f})" in card
        assert profile.main_hours in card
        assert f"{profile.payments[0].name} {profile.payments[0].share:.0%}" in card
        assert f"segment audience . --segment {profile.id} " in card


def test_bundles_say_who_has_only_one_half(result_of):
    pair = result_of("demo").bundles.table.iloc[0]
    row = f"{pair.category_a} + {pair.category_b} {pair.lift:.1f}× {pair.a_only} {pair.customers} {pair.b_only}"
    assert row in text_of(result_of("demo"), "bundles")


def test_a_loss_to_rfm_is_on_the_first_screen(result_of):
    fit = result_of("demo")
    lost = Backtest(fit.ledger.as_of, 500, {"Spend": (0.1, 0.4), "Time of day": (0.2, 0.1), MEAN: (0.15, 0.25)})
    text = text_of(replace(fit, run_backtest=lambda: lost))
    assert text.index("Predicts less well") < text.index("Ahead on time of day") < text.index("The segments")
    assert "Spend 10.0% 40.0% behind" in text


def test_rows_and_money_add_up(result_of):
    result = result_of("changed")
    ledger, text = result.ledger, text_of(result, "data")
    ((reason, rows),) = ledger.rows_set_aside.items()
    aside = ledger.amount_set_aside[reason]
    assert f"{ledger.rows_used:,} {ledger.amount_used:,.2f} Set aside: {reason} {rows} {aside:,.2f}" in text
    assert f"Read {ledger.rows_read:,} {ledger.amount_used + aside:,.2f}" in text


def test_a_scoring_shows_movement_and_drift(result_of):
    result = result_of("changed")
    text, worst = text_of(result, "change"), result.drift.features.iloc[0]
    assert "Refit the model" in text
    assert f"{worst.feature} {worst.psi:.2f}" in text
    table = text[text.index("Gone") : text.index("Their sales")].split()
    assert all(f"{count:,}" in table for count in result.movement["customers"])
    assert "Keep the model" in text_of(result_of("unchanged"), "change")


def test_one_customer_gets_no_advice(result_of):
    text = text_of(result_of("one customer"))
    assert text.count("No customers this time") == 4
    assert "Too few to judge" in text
    assert "segment audience" not in text


def test_a_refit_lists_its_changes(result_of):
    lineage = Lineage(0, [], {}, 7, 0.8, [Change("split", "Segment 6 split from segment 2.")])
    text = text_of(replace(result_of("demo"), lineage=lineage), "analysis")
    assert "80% of the customers in both fits" in text
    assert "Segment 6 split from segment 2." in text


def test_fifty_segments_and_two_thousand_long_categories_stay_small():
    rng = np.random.default_rng(0)
    customer = rng.integers(0, 1_500, 30_000)
    category = pl.Series((customer % 50) * 40 + rng.geometric(0.15, 30_000) % 40).cast(pl.String) + "类" * 200
    shop = pl.DataFrame({"customer_id": customer, "category": category, "amount": rng.gamma(2, 5, 30_000)})
    segmenter = Segmenter(k=50, features={"max_categories": 150}).fit(shop)
    shuffled = segmenter.segments_.assign(segment=rng.integers(1, 51, 1_500))
    result = segmenter.score(shop, previous=shuffled)
    assert len(report.render(result).encode()) < 1_000_000
    assert "The largest moves" in text_of(result, "change")


def test_plots_are_well_formed_and_name_the_components(any_result):
    plots = {name: "".join(ElementTree.fromstring(svg).itertext()) for name, svg in report.plots(any_result).items()}
    assert f"{len(any_result.model.kept_names)} kept" in plots["scree.svg"]
    assert any_result.model.kept_names[0][:12] in plots["loadings.svg"]


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_the_map_keeps_separate_groups_apart(with_map, method):
    drawn = customer_map(with_map(method))
    assert (drawn.method, len(drawn.axes)) == (method, 2 * (method == "pca"))
    marks = np.array(list(drawn.marks.values())) * drawn.size
    for position, dots in enumerate(drawn.dots.values()):
        nearest = np.linalg.norm(np.array(dots)[:, None, :2] - marks, axis=2).argmin(axis=1)
        assert (nearest == position).mean() > 0.85


def test_a_missing_extra_names_its_install_command(with_map, monkeypatch):
    monkeypatch.setitem(sys.modules, "umap", None)
    with pytest.raises(InputError, match="pip install umap-learn"):
        report.render(with_map("umap"))
