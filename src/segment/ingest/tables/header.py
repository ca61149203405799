"""Find the header among the first rows, below any titles."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from segment.ingest import limits, vocabulary

SEARCHED_ROWS = 60
Row = Sequence[str | None]


@dataclass(frozen=True)
class Header:
    index: int
    names: list[str]
    score: tuple[int, int]  # the roles that it names, then its filled cells


def find_header(rows: Sequence[Row], wanted: Collection[str], name: str) -> Header:
    """The row that names the most roles or `wanted` headers; of equals, the first full one."""
    keys = {vocabulary.header_key(header) for header in wanted}
    best = Header(0, [], (0, 0))
    for index, row in enumerate(rows[:SEARCHED_ROWS]):
        limits.check(name, len(row), limits.COLUMNS, "columns")
        cells = [cell for cell in row if cell and cell.strip()]
        words = [cell for cell in cells if not cell.lstrip("-$€£¥ ")[:1].isdigit()]
        if best.score[0] >= 2 and len(words) < len(cells) <= best.score[1] <= 2 * len(cells) - 2:
            break  # the data has begun
        roles = {min(ranks, key=ranks.__getitem__) for cell in words if (ranks := vocabulary.ranks(cell))}
        named = 2 * len(keys & {vocabulary.header_key(cell) for cell in cells})
        score = (len(roles) + named if len(cells) > 1 or named else 0, len(cells))
        if len(words) < len(cells) and not named and score[0] < 2 + (len(cells) <= best.score[1]):
            score = (0, len(cells))  # a row of data with a word such as "Sale" in it
        if score > best.score and (score[0] > best.score[0] or len(words) == len(cells) or not best.names):
            best = Header(index, _names(row, rows[index - 1] if index else []), score)
    return best


def unique_names(cells: Row) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join((cell or "").replace("\ufeff", "").replace("\0", "").split()) or f"({number})"
        is_pattern = name == "*" or name[0] + name[-1] == "^$"  # to Polars
        names[f"{name} ({number})" if name in names or is_pattern else name] = None
    return list(names)


def is_unnamed(header: str) -> bool:
    return header.strip("()").isdigit() and header[0] == "("


def _names(row: Row, above: Row) -> list[str]:
    """A header cell merged over two rows stands in the upper one."""
    merged = len(above) == len(row) and sum(map(bool, above)) > 1
    return unique_names([cell or upper for cell, upper in zip(row, above, strict=True)] if merged else row)
