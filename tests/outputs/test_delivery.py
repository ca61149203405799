from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pytest

from segment.errors import InputError
from segment.outputs.delivery import Delivery, check_delivery

MONDAY = date(2024, 1, 1)
WEEK = [400, 380, 420, 450, 600, 900, 0]  # closed on Sundays


def export(first, last, share=1.0, customers=1000, rows=None):
    days = {day: int(WEEK[day % 7] * share) for day in range(first, last + 1)} | (rows or {})
    return Delivery(customers, {MONDAY + timedelta(day): count for day, count in days.items() if count}, "")


@pytest.mark.parametrize(
    "now",
    [export(0, 89), export(0, 91), export(30, 119), export(0, 91, rows={91: 30}), export(0, 96, rows={92: 0, 93: 0})],
    ids=["same", "a day more", "a month on", "today so far", "holidays"],
)
def test_ordinary_exports_pass(now):
    assert check_delivery(now, export(0, 89), None, False) is None


@pytest.mark.parametrize(
    ("now", "cause"),
    [
        (export(0, 60), "stale"),
        (export(0, 91, share=0.5), "half-delivered"),
        (export(60, 91), "covers 32 days"),
        (export(0, 91, customers=500), "500 customers"),
        (export(0, 91, rows=dict.fromkeys(range(40, 60), 0)), "half-delivered"),
        (export(0, 103, rows=dict.fromkeys(range(90, 104), 20)), "days after"),
    ],
)
def test_broken_exports_are_refused(now, cause):
    with pytest.raises(InputError, match=cause):
        check_delivery(now, export(0, 89), None, False)


def test_the_user_may_choose_an_earlier_date_or_a_shorter_window():
    assert check_delivery(export(0, 60), export(0, 89), None, True) is None
    assert check_delivery(export(62, 91, customers=500), export(0, 89), 30, False) is None


def test_a_noisy_year_passes_every_night():
    rows = dict(enumerate(np.random.default_rng(0).poisson(np.resize(WEEK, 450) / 10).tolist()))
    nights = [export(day, day + 89, rows={each: rows[each] for each in range(day, day + 90)}) for day in range(360)]
    assert not any(check_delivery(now, before, 90, False) for before, now in pairwise(nights))
