import json
from pathlib import Path

import pandas as pd
import pytest

from segment import InputError, Segmenter, demo, store

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED = sorted(path.parent for path in FIXTURES.glob("format-*/*/model.json"))


@pytest.fixture(scope="module")
def fitted():
    return Segmenter(k=3).fit(demo.shop(3000))


def test_every_format_version_has_fixtures():
    assert {folder.parent.name for folder in RELEASED} == {f"format-{n}" for n in range(1, store.VERSION + 1)}


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_a_released_model_opens_whole_and_scores_as_it_did(folder):
    """Never regenerate these files: change the code, or add a migration."""
    model, lines = Segmenter.load(folder), folder.parent / "lines.csv"
    expected = pd.read_csv(folder / "segments.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(model.predict(lines), expected, atol=2e-4)
    assert model.score(lines).tables()["components"]["kept"].sum() == len(expected.columns) - 5


def test_a_model_names_no_customer(fitted, tmp_path):
    fitted.save(tmp_path)
    text = (tmp_path / "model.json").read_text()
    assert not any(customer in text for customer in fitted.segments_["customer_id"])
    assert json.loads(text)["format_version"] == store.VERSION


def test_saving_replaces_a_model_but_no_other_file(fitted, tmp_path):
    fitted.save(tmp_path / "ours")
    fitted.save(tmp_path / "ours")
    assert [path.name for path in (tmp_path / "ours").iterdir()] == ["model.json"]
    (tmp_path / "model.json").write_text("{}")
    with pytest.raises(InputError, match="not overwritten"):
        fitted.save(tmp_path)
    assert (tmp_path / "model.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"part": "Baseline"', '"part": "Popen"'), "damaged"),
        (lambda text: text.replace('"next_id"', '"other"'), "damaged"),
        (lambda text: text.replace(f'"format_version": {store.VERSION}', '"format_version": 99'), "Upgrade Segment"),
    ],
)
def test_a_damaged_or_newer_model_gets_a_clear_message(fitted, tmp_path, damage, message):
    fitted.save(tmp_path)
    (tmp_path / "model.json").write_text(damage((tmp_path / "model.json").read_text()))
    with pytest.raises(InputError, match=message):
        Segmenter.load(tmp_path)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match="not a model folder"):
        Segmenter.load(tmp_path)
