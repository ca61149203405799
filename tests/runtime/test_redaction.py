from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from segment.runtime.redaction import redact, without_secrets


@given(st.text(min_size=1), st.text("@:/#%abc", min_size=1))
def test_no_password_survives(quoted, raw):
    for password in (quote(quoted, safe=""), raw):
        assert redact(f"at postgresql://shop:{password}@db/sales now") == "at postgresql://shop:***@db/sales now"
    assert redact(f"mysql://db/x?password={quote(quoted, safe='')}&ssl=1") == "mysql://db/x?password=***&ssl=1"


def test_plain_addresses_stay():
    assert redact("http://127.0.0.1:5000/#/runs") == "http://127.0.0.1:5000/#/runs"


def test_private_settings_are_hidden_whole():
    settings = {"sql": {"query": "select * from t where id = 'C1'", "url": None}, "schedule": {"webhook": "http://x/y"}}
    assert without_secrets(settings) == {"sql": {"query": "***", "url": None}, "schedule": {"webhook": "***"}}
