"""Columns of dates and times as local days and minutes."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from segment.ingest import dates
from segment.ingest.cells import distinct_cells, each_distinct, probe, text, trimmed
from segment.ingest.evidence import Conventions, Evidence
from segment.ingest.vocabulary import BLANK
from segment.schemas.lines import FIRST_DAY, LAST_DAY

SHAPE = re.compile(r"(?:(\d{4})|\d\d?)([-/.])\d\d?\2(?(1)\d\d?|\d{4})(?:([ T])\d\d?:\d\d(:\d\d)?(.*))?", re.ASCII)
DATE_THEN_CLOCK = re.compile(r"\S+ \d\d?:\d\d(:\d\d)?( ?[ap]m)?", re.I)
AROUND_CLOCK = r"^(.*?)(?:(\d{1,2}[:：h时点]\d{1,2})(?:[:：分]\d{1,2}秒?(?:[.,:]\d+)?)?(.*))?$"
SPREADSHEET_EPOCH = 25_569  # 1970-01-01 as a spreadsheet's day number
UNKNOWN = np.nan
PROBED_CELLS = 200


class Moments(NamedTuple):
    """Floats, so that NaN can stand for a blank, and infinity in `day` for a cell that is no date."""

    day: np.ndarray
    minute: np.ndarray
    offset: np.ndarray  # minutes ahead of UTC

    def put(self, where: np.ndarray, other: Moments) -> None:
        for mine, theirs in zip(self, other, strict=True):
            mine[where] = theirs


def read_moments(column: pl.Series, conventions: Conventions, evidence: Evidence) -> Moments:
    """Cells spelled like the first one are parsed at once, and the others by their distinct parts."""
    if column.dtype == pl.Date or column.dtype == pl.Datetime:
        moments = _typed(column)
    else:
        column = text(column)
        _witness_iso(column, evidence)
        if conventions.get("swapped"):
            column = column.str.replace(r"^(\d{4})-(\d\d)-(\d\d)", "${1}-${3}-${2}")
        moments = _like_the_first(column, conventions, evidence)
        others = np.flatnonzero(~(moments.day >= FIRST_DAY))
        if len(others) > column.null_count():
            moments.put(others, _tolerant(column.gather(others), conventions, evidence))
    moments.day[(moments.day < FIRST_DAY) | (moments.day > LAST_DAY)] = np.inf
    return moments


def read_clock(column: pl.Series, conventions: Conventions, evidence: Evidence) -> Moments:
    """Minutes from a column of times. Bare numbers are parts of a day, hours, HHMM or HHMMSS."""
    if column.dtype == pl.Datetime:
        return _typed(column)
    if column.dtype == pl.Duration:
        column = (column.dt.total_minutes() / 1440).alias(column.name)
    column = trimmed(column)
    moments = _blank(len(column))
    numbers = column.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy()
    if np.isnan(numbers).sum() > column.null_count():
        moments.minute[:] = _floats(
            each_distinct(column.str.replace(r"(:\d\d):\d\d(\.\d+)?", "${1}"), dates.parse_clock, pl.Int16)
        )
    if np.isfinite(numbers).any():
        for form, least in (("hours", 1.0001), ("hhmm", 25), ("hhmmss", 2401)):
            evidence[f"clock|{form}"] += int((numbers >= least).sum())
        form = conventions.get("clock_form", "fraction")
        hhmm = {"hhmm": numbers, "hhmmss": numbers // 100, "hours": np.round(numbers * 100)}.get(form)
        minutes = np.floor(numbers * 1440 + 0.005) if hhmm is None else hhmm // 100 * 60 + hhmm % 100
        np.copyto(moments.minute, np.minimum(minutes, 1439), where=(minutes >= 0) & (minutes <= 1440))
    return moments


def to_zone(moments: Moments, zone: str) -> None:
    """Move times to the shop's zone. A time without an offset is in UTC; a date without a time stays."""
    timed = np.flatnonzero(np.isfinite(moments.day + moments.minute))
    utc = moments.day[timed] * 1440 + moments.minute[timed] - np.nan_to_num(moments.offset[timed])
    stamps = pl.Series(utc.astype(np.int64) * 60_000).cast(pl.Datetime("ms", "UTC"))
    moments.put(timed, _typed(stamps.dt.convert_time_zone(zone)))
    moments.day[(moments.day < FIRST_DAY) | (moments.day > LAST_DAY)] = np.inf


def _witness_iso(column: pl.Series, evidence: Evidence) -> None:
    for cell in probe(column, PROBED_CELLS):
        if cell and cell[4:8:3] == "--":
            evidence["iso|late" if cell[8:10] > "12" else "iso|early"] += 1


def _blank(length: int) -> Moments:
    return Moments(*np.full((3, length), UNKNOWN))


def _floats(column: pl.Series) -> np.ndarray:
    return column.cast(pl.Float64).to_numpy(writable=True)


def _from_minutes(minutes: np.ndarray) -> Moments:
    day = np.floor(minutes / 1440)
    return Moments(day, minutes - day * 1440, np.full(len(day), UNKNOWN))


def _typed(column: pl.Series) -> Moments:
    if column.dtype == pl.Date:
        return _blank(len(column))._replace(day=_floats(column.to_physical()))
    assert isinstance(column.dtype, pl.Datetime)
    per_minute = {"ms": 60_000, "us": 60_000_000, "ns": 60_000_000_000}[column.dtype.time_unit]
    minutes = np.floor(column.to_physical().to_numpy() / per_minute)
    if not column.dtype.time_zone:
        return _from_minutes(minutes)
    local = np.floor(column.dt.replace_time_zone(None).to_physical().to_numpy() / per_minute)
    return _from_minutes(local)._replace(offset=local - minutes)


def _like_the_first(column: pl.Series, conventions: Conventions, evidence: Evidence) -> Moments:
    probed = [cell for cell in probe(column, 20) if cell]
    shape = next(filter(None, map(SHAPE.fullmatch, probed)), None)
    is_padded = shape and all(len(cell) == len(shape[0]) for cell in probed) and "m" not in shape[0].lower()
    if not is_padded and any(map(DATE_THEN_CLOCK.fullmatch, probed)):
        return _date_then_clock(column, conventions, evidence)
    if not shape or (not shape[1] and conventions.get("date_order") == "year_first"):
        return _blank(len(column))
    year_first, mark, gap, seconds, tail = shape.groups("")
    style = "dots" if mark == "." else "slashes"
    order = _orders(conventions)[style == "dots"]
    pattern = mark.join(
        ("%Y", "%m", "%d") if year_first else ("%d", "%m", "%Y") if order == "day_first" else ("%m", "%d", "%Y")
    )
    if not gap:
        moments = _typed(column.str.to_date(pattern, strict=False))
    elif not tail:
        moments = _typed(_stamps(column, f"{pattern}{gap}%H:%M{seconds and ':%S'}"))
    elif shape.start(5) == 19:
        moments = _with_offsets(column, f"{pattern}{gap}%H:%M:%S")
    else:
        return _blank(len(column))
    if not year_first:
        days = moments.day[(moments.day >= FIRST_DAY) & (moments.day <= LAST_DAY)].astype(np.intp)
        counts = np.bincount(days)
        for day in np.flatnonzero(counts).tolist():
            when = dates.to_date(day)
            if when.day != when.month:
                evidence[f"{style}|{order if when.day > 12 else 'doubt'}"] += int(counts[day])
    return moments


def _stamps(column: pl.Series, pattern: str) -> pl.Series:
    return column.str.to_datetime(pattern, time_unit="ms", strict=False, cache=False)


def _with_offsets(column: pl.Series, pattern: str) -> Moments:
    """Stamps with fractions of a second or an offset after their first 19 characters."""
    tails = column.str.slice(19).str.strip_chars_start(".0123456789")
    moments = _typed(_stamps(column.str.slice(0, 19), pattern))
    moments.day[_floats(each_distinct(tails, lambda tail: bool(re.search("(?i)[ap].?m", tail)), pl.Boolean)) == 1] = (
        UNKNOWN
    )
    return moments._replace(offset=_floats(each_distinct(tails, dates.parse_offset, pl.Int16)))


def _orders(conventions: Conventions) -> tuple[str, str]:
    return conventions.get("date_order", "day_first"), conventions.get("dotted_order", "day_first")


def _date_then_clock(column: pl.Series, conventions: Conventions, evidence: Evidence) -> Moments:
    """Cells such as 3/7/24 9:05 PM, by their two parts, each of which repeats far more than the whole."""
    first, rest = column.str.splitn(" ", 2).struct.unnest()
    (days, which_day), (clocks, which_clock) = distinct_cells(first), distinct_cells(rest)
    clocks = clocks.str.replace(r"^(\d\d?:\d\d):\d\d", "${1}")
    clocks = clocks.set(~clocks.str.contains(r"(?i)^\d\d?:\d\d( ?[ap]m)?$").fill_null(False), None)
    minute = _floats(each_distinct(clocks, dates.parse_clock, pl.Int16))[which_clock]
    counts, day = np.bincount(which_day, np.isfinite(minute)), np.full(len(days), UNKNOWN)
    for index in np.flatnonzero(counts).tolist():
        day[index], finding = dates.parse_date(days[index], *_orders(conventions))
        evidence[finding] += int(counts[index])
    return Moments(day[which_day] + minute * 0, minute, np.full(len(minute), UNKNOWN))


def _tolerant(column: pl.Series, conventions: Conventions, evidence: Evidence) -> Moments:
    distinct, which = distinct_cells(column)
    cells = trimmed(distinct)
    moments = _from_numbers(cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).to_numpy())
    worded = np.flatnonzero(np.isnan(moments.day) & cells.is_not_null().to_numpy())
    if len(worded):
        counts = pl.Series("count", np.bincount(which)[worded])
        moments.put(worded, _from_words(cells.gather(worded), counts, conventions, evidence))
    return Moments(*(part[which] for part in moments))


def _from_numbers(numbers: np.ndarray) -> Moments:
    """Spreadsheet day numbers, YYYYMMDD with or without a time, and seconds or finer since 1970."""
    moments = _blank(len(numbers))
    serial = (numbers >= FIRST_DAY + SPREADSHEET_EPOCH) & (numbers <= LAST_DAY + SPREADSHEET_EPOCH)
    moments.put(serial, _from_minutes(np.floor((numbers[serial] - SPREADSHEET_EPOCH) * 1440 + 0.008)))
    for scale in (1, 1e3, 1e6, 1e9):
        epoch = (numbers >= 6e8 * scale) & (numbers < 3e9 * scale)
        moments.put(epoch, _from_minutes(numbers[epoch] // (60 * scale))._replace(offset=np.zeros(epoch.sum())))
    for scale, pattern in ((1, "%Y%m%d"), (1e4, "%Y%m%d%H%M"), (1e6, "%Y%m%d%H%M%S")):
        compact = (numbers >= 1980_00_00 * scale) & (numbers < 2070_00_00 * scale)
        if compact.any():
            moments.put(compact, _typed(_stamps(pl.Series(numbers[compact].astype(np.int64)).cast(pl.String), pattern)))
    return moments


def _from_words(cells: pl.Series, counts: pl.Series, conventions: Conventions, evidence: Evidence) -> Moments:
    """Dates, clock times and offsets each repeat far more than whole stamps, so they are parsed apart."""
    cells = cells.str.replace(r"^(\d{8})[T ](\d\d)(\d\d)(\d\d)?", "${1} ${2}:${3}")
    cells = cells.str.replace(r"^(\d+[-/.]\d+[-/.]\d+)[ -](\d\d?)\.(\d\d)(\.\d+)*", "${1} ${2}:${3}")
    cells = cells.str.replace(r"(\d{4}):(\d\d:\d\d)", "${1} ${2}").str.replace(
        r"(?i) (\d\d?) ?([ap]m)\b", " ${1}:00 ${2}"
    )
    before, clock, after = cells.str.extract_groups(AROUND_CLOCK).struct.unnest()
    after = after.fill_null("")
    date_part = (before + " " + each_distinct(after, dates.without_zone, pl.String)).alias("date")
    readings = {cell: dates.parse_date(cell, *_orders(conventions)) for cell in date_part.drop_nulls().unique()}
    for cell, count in pl.DataFrame([date_part, counts]).drop_nulls().group_by("date").sum().rows():
        evidence[readings[cell][1]] += count
    day = _floats(each_distinct(date_part, lambda cell: readings[cell][0], pl.Int32))
    half = before.str.extract("(上午|下午|凌晨|早上|晚上|中午)").fill_null("")
    minute = _floats(each_distinct(half + clock + " " + after.str.slice(0, 6), dates.parse_clock, pl.Int16))
    day[np.isnan(day) | (np.isnan(minute) & clock.is_not_null().to_numpy())] = np.inf
    day[cells.str.to_lowercase().is_in(list(BLANK)).to_numpy()] = UNKNOWN
    return Moments(day, minute, _floats(each_distinct(after, dates.parse_offset, pl.Int16)))
