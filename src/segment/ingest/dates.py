"""One date, clock time or offset, in any usual spelling."""

import re
from datetime import date
from functools import lru_cache

from segment.ingest.vocabulary import MONTHS, plain

EPOCH = date(1970, 1, 1)
NOON_MARKS = r"(?<![a-z])([ap])\.? ?m\b\.?|(上午|凌晨|早上)|(下午|晚上|中午)"
OFFSET = r"(?:utc|gmt)? ?([-+])(\d{1,2}):?(\d{2})?(?!\d)"
ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "jst": 9}
ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "aest": 10, "aedt": 11}


def to_date(day: int) -> date:
    return date.fromordinal(EPOCH.toordinal() + day)


def to_day(moment: date) -> int:
    return (moment - EPOCH).days


@lru_cache(maxsize=2**14)
def parse_date(cell: str, order: str, dotted_order: str) -> tuple[int | None, str]:
    """Days since 1970, and what the cell shows of the order of day and month, such as "slashes|day_first"."""
    cell = plain(cell)
    numbers = re.findall(r"\d+", cell)
    months = [MONTHS[word] for word in re.findall(r"[a-z]+", cell) if word in MONTHS]
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if months and len(numbers) == 2:  # the last of two, as "mar" is also a Tuesday
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        return _day(year, months[-1], day), ""
    if months and len(numbers) == 1 and len(numbers[0]) == 4:
        return _day(numbers[0], months[-1], 1), ""
    if len(numbers) == 2 and re.fullmatch(r"\d{4}[-/年]\d\d?月?", cell):
        return _day(numbers[0], numbers[1], 1), ""
    if len(numbers) != 3:
        return None, ""
    if len(numbers[0]) == 4 or "年" in cell or order == "year_first":
        return _day(*numbers), ""
    first, second, year = numbers
    readings = {"day_first": _day(year, second, first), "month_first": _day(year, first, second)}
    possible = [name for name, day in readings.items() if day is not None]
    style, order = ("dots", dotted_order) if re.search(r"\d\. ?\d", cell) else ("slashes", order)
    if len(set(readings.values())) == 1:
        return readings[order], ""
    return readings[order], f"{style}|{possible[0] if len(possible) == 1 else 'doubt'}"


@lru_cache(maxsize=2**14)
def parse_clock(cell: str) -> int | None:
    """Minutes from midnight of the clock time in a cell, such as 1:05 pm, 13h05 or 下午1:05."""
    cell = plain(cell)
    half = re.search(NOON_MARKS, cell)
    found = re.search(r"(?<!\d)(\d\d?) ?[:h时点] ?(\d\d?)(?!\d)", cell) or re.match(
        r"(\d\d?)(?:\.(\d\d))?(?:\.\d\d)?(?: ?(?:[ap]\.?m|h|uhr|点|时)|$)", cell
    )
    if not found:
        return None
    hour, minute = int(found[1]), int(found[2] or 0)
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half[1] == "p" or bool(half[3]))
    if (hour, minute) == (24, 0):
        return 1439  # the end of that day
    return hour * 60 + minute if hour < 24 and minute < 60 else None


@lru_cache(maxsize=256)
def parse_offset(cell: str) -> int | None:
    """Minutes ahead of UTC, where the text after a clock time says so."""
    cell = plain(cell)
    if found := re.search(OFFSET, cell):
        return int(f"{found[1]}1") * (int(found[2]) * 60 + int(found[3] or 0))
    return next((ZONES[word] * 60 for word in re.findall("[a-z]+", cell) if word in ZONES), None)


def without_zone(cell: str) -> str:
    return re.sub(OFFSET + r"(?![-/.]\d)", " ", cell, count=1, flags=re.I)


def _day(year: str, month: str | int, day: str | int) -> int | None:
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return to_day(date(century + int(year), int(month), int(day)))
    except ValueError, OverflowError:
        return None
