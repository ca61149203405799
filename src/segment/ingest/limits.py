"""The limits on input, all set above what shops bring. docs/input.md lists them."""

from segment.errors import InputError

COLUMNS = 5_000
CELL_BYTES = 100_000
ROW_BYTES = 8 * 2**20
WORKBOOK_BYTES = 2 * 2**30  # once unpacked
JSON_ARRAY_BYTES = 256 * 2**20
SHEET_CELLS = 100_000_000
PACKING = 250  # times its own size that a file may unpack to; sales data reaches about 20
PACKING_FREE_BYTES = 16 * 2**20


def check(name: str, found: int, limit: int, what: str, advice: str = "") -> None:
    if found > limit:
        raise InputError(f"{name} has more than {limit:,} {what}, which is Segment's limit. {advice}".strip())


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(PACKING_FREE_BYTES, packed * PACKING):
        raise InputError(
            f"{name} unpacks to more than {PACKING} times its size, which is Segment's limit. "
            "If it is a real export, unpack it first."
        )
