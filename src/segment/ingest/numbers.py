"""Numbers as people write them: 1.234,50 €, ($12.00), 15%, 3 pcs."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from segment.ingest import vocabulary
from segment.ingest.cells import text
from segment.ingest.evidence import Evidence
from segment.schemas.lines import LARGEST

PROBED_CELLS = 40
WRITTEN = re.compile(r"([^\d]*?)([.,]?\d(?:[\d.,' ]*\d)?(?:e[-+]?\d+)?)(?:[.,]-*)?([^\d]*)")
GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])(?:\d{2}\1)*\d{3}(?:\1\d{3})*)")
IN_DOUBT = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
MARKS = {".": "point", ",": "comma"}
TYPOGRAPHY = str.maketrans("−–—’`", "---''")


class Number(NamedTuple):
    value: float  # NaN for a blank, infinity for a cell that is no number
    unit: str | None = None  # "%" or a currency
    finding: str = ""  # "point" or "comma" where the cell shows its decimal mark; "doubt." or "doubt," for 1.234


class Numbers(NamedTuple):
    values: np.ndarray  # as in Number
    units: pl.Series | None = None


BLANK, UNREADABLE = Number(np.nan), Number(np.inf)


@lru_cache(maxsize=2**17)
def parse_number(cell: str, decimal: str = "point", counted: bool = False) -> Number:
    """A cell on its own terms; `decimal` settles only 1.234 and 1,234. A `counted` number may carry any unit."""
    cell = unicodedata.normalize("NFKC", cell).translate(TYPOGRAPHY).lower().strip(" \t\r\n\0'=\"\u200e\u200f")
    found = WRITTEN.fullmatch(cell)
    if not found:
        if "-" in cell and vocabulary.currency(cell.replace("-", "")):
            return Number(0.0)  # an accountant's zero
        return BLANK if cell in vocabulary.BLANK else UNREADABLE
    before, digits, after = found.groups()
    if digits[0] == "." and before[-1:].isalpha():  # Rs.100
        digits = digits[1:]
    value, finding = _magnitude(digits, decimal)
    around = f"{before} {after}"
    negative = "-" in around or ("(" in before and ")" in after) or after.strip() == "cr"
    word = re.sub(r"[-+()]|\b(cr|off)\b", " ", around).strip()
    if word == "折":  # 8折 and 85折 are the shares paid
        return Number(100 - value * (10 if value <= 10 else 1), "%", finding)
    unit = "%" if word == "%" else next(filter(None, map(vocabulary.currency, word.split()[::-1])), None)
    if not value < LARGEST or (
        word and (not unit or len(word.split()) > 2) and not (counted and _is_unit(word, before))
    ):
        return UNREADABLE
    return Number(-value if negative else value, None if counted else unit, finding)


def read_numbers(column: pl.Series, subject: str, decimal: str, evidence: Evidence) -> Numbers:
    """Plain numbers are cast at once; only the other cells are parsed, each distinct one once."""
    if column.dtype.is_numeric():
        exact = column.cast(pl.String) if column.dtype == pl.Float32 else column
        values = exact.cast(pl.Float64).to_numpy()
        return Numbers(np.where(np.abs(values) >= LARGEST, np.inf, values))
    column = text(column)
    spelled = column
    if decimal == "comma":
        spelled = column.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    values = spelled.cast(pl.Float64, strict=False).to_numpy(writable=True)
    is_plain = np.abs(values) < LARGEST
    plain_count = int(is_plain.sum())
    if plain_count == len(column) - column.null_count():
        _witness(column.drop_nulls(), subject, decimal, evidence)
        return Numbers(values)
    _witness(column.filter(is_plain), subject, decimal, evidence)
    others = np.flatnonzero(~is_plain & column.is_not_null().to_numpy())
    cells = column.gather(others)
    distinct, parsed = _parse_all(cells, subject, decimal, evidence)
    which = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    values[others] = np.array([number.value for number in parsed])[which]
    if not any(number.unit for number in parsed):
        return Numbers(values)
    choice = np.full(len(column), len(parsed))
    choice[others] = which
    return Numbers(values, pl.Series([*(number.unit for number in parsed), None], dtype=pl.String).gather(choice))


def _witness(plain: pl.Series, subject: str, decimal: str, evidence: Evidence) -> None:
    """Count what the plain numbers show. If the first few show their mark, they speak for the rest."""
    if plain.is_empty():
        return
    probed = [parse_number(cell, decimal).finding for cell in plain.head(PROBED_CELLS).to_list()]
    if decimal in probed or len(plain) <= PROBED_CELLS:
        for finding in set(probed):
            evidence[f"{subject}|{finding}"] += probed.count(finding) * len(plain) // len(probed)
        return
    marked = plain.filter(plain.str.contains("," if decimal == "comma" else ".", literal=True))
    evidence[f"{subject}|"] += len(plain) - len(marked)
    if len(marked):
        _parse_all(marked, subject, decimal, evidence)


def _parse_all(cells: pl.Series, subject: str, decimal: str, evidence: Evidence) -> tuple[pl.Series, list[Number]]:
    distinct, counts = cells.alias("cell").value_counts()
    parsed = [parse_number(cell, decimal, subject == "quantity") for cell in distinct.to_list()]
    for number, count in zip(parsed, counts.to_list(), strict=True):
        if number.value < np.inf or number.value < 0:
            evidence[f"{subject}|{number.finding}"] += count
    return distinct, parsed


def _magnitude(digits: str, decimal: str) -> tuple[float, str]:
    if digits.isdigit():
        return float(digits), ""
    if IN_DOUBT.fullmatch(digits):
        mark = digits[-4]
        return float(digits.replace(mark, "." if MARKS[mark] == decimal else "")), f"doubt{mark}"
    if grouped := GROUPED.fullmatch(digits):
        return float(digits.replace(grouped[1], "")), {".": "comma", ",": "point"}.get(grouped[1], "")
    parts = re.fullmatch(r"(.*?)(?:([.,])(\d+))?(e[-+]?\d+)?", digits)
    assert parts
    whole, mark, fraction, exponent = parts.groups("")
    if whole and not whole.isdigit() and (mark in whole or not GROUPED.fullmatch(whole)):
        return np.inf, ""
    return float(re.sub(r"\D", "", whole) + f".{fraction or 0}{exponent}"), MARKS.get(mark, "")


def _is_unit(word: str, before: str) -> bool:
    return word in ("x", "×") or (not before.strip(" -+(") and word.rstrip(".").isalpha() and word != "k")
