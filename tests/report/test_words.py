import pytest
from hypothesis import given
from hypothesis import strategies as st

from segment.report.words import Money, label, number, percent, width


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (0.0001, "<0.1%"), (0.004, "0.4%"), (0.256, "26%"), (0.997, "99.7%"), (0.99999, ">99.9%"), (1, "100%")],
)
def test_a_share_is_never_rounded_to_none_or_all(share, text):
    assert percent(share) == text


def test_money_carries_the_exports_currency():
    assert Money("£")(-1234.5) == "−£1,234"
    assert Money("EUR").exact(1234.5) == "1,234.50\u00a0EUR"
    assert [Money(None).short(value) for value in (12, 999_700, 4_596_039.58)] == ["12", "1m", "4.6m"]


def test_numbers_have_no_exponent():
    assert [number(value) for value in (99.97, 0.000012, -0.0, 1e7)] == ["100", "0.000012", "0", "10,000,000"]


@given(st.text(alphabet="ab 茶é", max_size=60))
def test_a_label_fits_its_width(text):
    assert width(label(text, 20)) <= 20


def test_right_to_left_names_are_isolated():
    assert label("حليب 3") == "\u2068حليب 3\u2069"
