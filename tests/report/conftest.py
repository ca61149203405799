"""Results of several shapes, each fitted once."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

from segment import Segmenter, demo

HOSTILE = [
    "<script>document.title='run'</script>",
    "<img src=x onerror=\"document.title='run'\">",
    "</style></svg>]]>&amp;",
    "{{ 7 * 191 }}",
    '=HYPERLINK("x")',
    "婴儿用品",
    "حليب 3",
    "bell\x07 \u202eturned _x0041_",
    "W" * 5_000,
]


@cache
def _shop():
    return demo.shop(12_000)


@cache
def _fitted():
    return Segmenter(k=5).fit(_shop())


def _hostile():
    """Every category, payment method and store holds one of the texts, and so do a name and some ids."""
    texts = {
        column: {name: f"{HOSTILE[n % len(HOSTILE)]} {n}" for n, name in enumerate(names)}
        for column, names in (
            ("category", demo.CATEGORIES),
            ("payment_method", demo.PAYMENTS),
            ("store_id", demo.STORES),
        )
    }
    texts["customer_id"] = {"C0000001": "=1+1", "C0000002": "007", "C0000003": "12345678901234567890"}
    shop = _shop().with_columns(pl.col(column).replace(new) for column, new in texts.items())
    return Segmenter(k=5, names={1: HOSTILE[0], 2: HOSTILE[-1]}).fit(shop).result_


def _table():
    rng = np.random.default_rng(0)
    group = rng.integers(0, 3, 300)
    table = {
        "customer_id": [f"C{n:07}" for n in range(300)],
        "age": (25 + 15 * group + rng.normal(0, 3, 300)).round(),
        "balance": (rng.normal(-20, 8, 300) + 60 * (group == 1)).round(),
    }
    return Segmenter(k=3).fit(pl.DataFrame(table)).result_


def _changed():
    """Everything is now on offer, some customers have gone, and some rows have no customer."""
    shop = _shop().filter(pl.col("customer_id") > "C0000050").with_columns(discount_rate=0.3)
    shop = shop.with_columns(pl.col("customer_id").replace("C0000051", None))
    return _fitted().score(shop, previous=_fitted().segments_)


def _with_only(*columns, **settings):
    return Segmenter(k=3, **settings).fit(_shop().head(5_000).select("customer_id", *columns)).result_


SHAPES = {
    "demo": lambda: _fitted().result_,
    "hostile": _hostile,
    "table": _table,
    "no money": lambda: _with_only("category"),
    "only money": lambda: _with_only("unit_price"),
    "one component": lambda: _with_only("timestamp", "unit_price", reduction={"truncation": "fixed", "count": 1}),
    "changed": _changed,
    "unchanged": lambda: _fitted().score(_shop()),
    "one customer": lambda: _fitted().score(_shop().filter(pl.col("customer_id") == "C0000007")),
}


@pytest.fixture(scope="session")
def result_of():
    return cache(lambda shape: SHAPES[shape]())


@pytest.fixture(params=SHAPES)
def any_result(request, result_of):
    return result_of(request.param)


@pytest.fixture
def hostile_texts():
    return HOSTILE


@pytest.fixture
def with_map(result_of):
    def result(method):
        fit = result_of("table")
        report = fit.settings.report.model_copy(update={"map": method})
        return replace(fit, settings=fit.settings.model_copy(update={"report": report}))

    return result
