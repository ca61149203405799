import os
import subprocess
import sys
from datetime import date

import pytest

from segment.config import load_settings
from segment.errors import InputError

CLEAN = """k: 5
as_of: 2024-05-25
columns:
  customer: No
  amount: "Größe: netto"
names:
  3: 007
features:
  time: false
"""


@pytest.fixture
def load(tmp_path):
    def load(content, **overrides):
        (tmp_path / "segment.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(tmp_path / "segment.yaml", overrides)

    return load


def test_flags_beat_the_file_which_beats_the_defaults(load):
    settings = load(CLEAN, k=3, columns={"store": "Shop"})
    assert (settings.k, settings.as_of, settings.names) == (3, date(2024, 5, 25), {3: "007"})
    assert settings.columns == {"customer": "No", "amount": "Größe: netto", "store": "Shop"}
    assert (settings.features.time, settings.features.price) == (False, True)
    assert load("# nothing yet\nfeatures:\n") == load_settings()


FORMS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "one tab": CLEAN.replace("  customer", "\tcustomer"),
    "hard spaces": CLEAN.replace(" ", "\xa0"),
    "curly quotes": CLEAN.replace('"G', "“G").replace('o"', "o”"),
    "no space": CLEAN.replace("k: 5", "k:5"),
    "markers": f"---\n{CLEAN}...\n",
    "fence": f"```yaml\n{CLEAN}```\n",
    "other words": CLEAN.replace("false", "No").replace("k: 5", "k: '5'"),
    "day first": CLEAN.replace("2024-05-25", "25/05/2024"),
    "month name": CLEAN.replace("2024-05-25", "May 25, 2024"),
}


@pytest.mark.parametrize("form", FORMS)
def test_resaved_forms(load, form):
    assert load(FORMS[form]) == load(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("windw_days: 3", "'windw_days' is not a setting. Did you mean 'window_days'"),
        ("features:\n  categorys: true", "Did you mean 'features.categories'"),
        ("excel: true", "Did you mean 'report.excel'"),
        ("n_clusters: 4", "Did you mean 'k'"),
        ("columns:\n  date: Day", "'date' is not a role. Did you mean 'timestamp'"),
        ("k: 1", "k should be greater than or equal to 2"),
        ("k: 3\nk: 4", "line 2.*set twice"),
        ("as_of: 03/04/2024", "YYYY-MM-DD"),
        ("as_of: 2024-03", "YYYY-MM-DD"),
        ("timezone: Mars/Base", "such as Europe/Berlin"),
        ("encoding: zip", "such as utf-8"),
        ("features: 3", "is a section"),
        ("- k", "key: value"),
        ('out: "C:\\Users\\bo"', "single quotes"),
        ("k: !!python/name:os.getcwd ''", "not valid YAML"),
        ("sql:\n  url: ${SEGMENT_TEST_UNSET}", "SEGMENT_TEST_UNSET, which is not set"),
    ],
)
def test_faults_are_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_broken_line_is_not_quoted(load):
    with pytest.raises(InputError) as fault:
        load('sql:\n  url: "postgresql://u:hunter2@h/db')
    assert "hunter2" not in str(fault.value)


def test_paths_start_from_the_file_and_secrets_from_the_environment(load, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "pw")
    settings = load("inputs: in/*.csv\nout: here\nsql:\n  url: postgresql://u:${SHOP_PASSWORD}@h/db")
    assert (settings.inputs, settings.out) == ([str(tmp_path / "in/*.csv")], tmp_path / "here")
    assert settings.sql.url.get_secret_value() == "postgresql://u:pw@h/db"
    with pytest.raises(InputError, match="cannot be read"):
        load_settings(tmp_path / "none.yaml")


def test_a_time_zone_is_known_on_a_system_without_a_zone_database():
    code = "import segment.config as c; print(c.load_settings(overrides={'timezone': 'Asia/Shanghai'}).timezone)"
    found = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONTZPATH": ""}, text=True)
    assert found.strip() == "Asia/Shanghai"
