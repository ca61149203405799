"""Per-customer sums: all that later steps know of the lines."""

from segment.sums.accumulator import Accumulator, merge, sum_lines
from segment.sums.spelling import fold_spellings, id_key, name_key
from segment.sums.sums import Sums, Tally

__all__ = ["Accumulator", "Sums", "Tally", "fold_spellings", "id_key", "merge", "name_key", "sum_lines"]
