"""Numbers as people write them: 1.234,50 €, ($12.00), 15%, 3 pcs."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from segment.ingest import vocabulary
from segment.ingest.cells import distinct_cells, text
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
    finding: str = ""  # "point" or "comma" where it shows its decimal mark; "doubt." for 1.234; "hundreds" for 980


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
        _witness(column.drop_nulls() if column.has_nulls() else column, subject, decimal, evidence)
        return Numbers(values)
    if plain_count:
        _witness(column.filter(is_plain), subject, decimal, evidence)
    others = np.flatnonzero(~is_plain & column.is_not_null().to_numpy())
    distinct, which = distinct_cells(column if len(others) == len(column) else column.gather(others))
    parsed = _parse_all(distinct, np.bincount(which), subject, decimal, evidence)
    values[others] = parsed["value"].to_numpy()[which]
    if parsed["unit"].null_count() == len(parsed):
        return Numbers(values)
    choice = np.full(len(column), len(parsed))
    choice[others] = which
    return Numbers(values, parsed["unit"].extend_constant(None, 1).gather(choice))


def _witness(plain: pl.Series, subject: str, decimal: str, evidence: Evidence) -> None:
    """Count what the plain numbers show. If the first few show their mark, they speak for the rest."""
    if plain.is_empty():
        return
    probed = [parse_number(cell, decimal).finding for cell in plain.head(PROBED_CELLS).to_list()]
    if decimal in probed or len(plain) <= PROBED_CELLS:
        for finding in set(probed):
            evidence[f"{subject}|{finding}"] += probed.count(finding) * len(plain) // len(probed)
        return
    is_short = plain.str.len_bytes().max() in (1, 2)
    marked = (
        plain.clear()
        if is_short
        else plain.filter(plain.str.contains("," if decimal == "comma" else ".", literal=True))
    )
    hundreds = 0 if is_short else int(plain.str.contains(r"^-?[0-9]{3}$").sum())
    evidence[f"{subject}|hundreds"] += hundreds
    evidence[f"{subject}|"] += len(plain) - len(marked) - hundreds
    if len(marked):
        distinct, which = distinct_cells(marked)
        _parse_all(distinct, np.bincount(which), subject, decimal, evidence)


def _parse_all(cells: pl.Series, counts: np.ndarray, subject: str, decimal: str, evidence: Evidence) -> pl.DataFrame:
    """A row of `Number` for each cell. Those with cents, written like the commonest, are parsed at once."""
    mark, group = (",", ".") if decimal == "comma" else (".", ",")
    digits = rf"(?:[0-9]{{1,12}}|[1-9][0-9]{{0,2}}(?:[{group} \xa0'][0-9]{{3}}){{1,3}})[{mark}][0-9]{{1,2}}"
    model = cells[int(counts.argmax())]
    around = re.fullmatch(rf"([^\d.,]*){digits}([^\d.,]*)", model) if len(cells) > PROBED_CELLS else None
    number, alike = parse_number(model, decimal, subject == "quantity"), np.zeros(len(cells), bool)
    if around and number.finding == decimal and 0 < number.value < np.inf and number.unit != "%":
        alike = cells.str.contains(f"^{pl.escape_regex(around[1])}{digits}{pl.escape_regex(around[2])}$").to_numpy()
    rest = [parse_number(cell, decimal, subject == "quantity") for cell in cells.filter(~alike).to_list()]
    parsed = pl.DataFrame(rest, schema={"value": pl.Float64, "unit": pl.String, "finding": pl.String}, orient="row")
    if alike.any():
        values = cells.filter(alike).str.replace_all(f"[^0-9{mark}]", "").str.replace(",", ".").cast(pl.Float64)
        quick = pl.select(value=values, unit=pl.lit(number.unit, pl.String), finding=pl.lit(decimal))
        parsed = pl.concat([parsed, quick])[np.argsort(np.argsort(alike, kind="stable"))]
    is_number = np.isfinite(parsed["value"].to_numpy())
    for finding in parsed["finding"].unique():
        evidence[f"{subject}|{finding}"] += int(counts[is_number & (parsed["finding"] == finding).to_numpy()].sum())
    return parsed


def _magnitude(digits: str, decimal: str) -> tuple[float, str]:
    if digits.isdigit():
        return float(digits), "hundreds" * (len(digits) == 3)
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
