"""Text whose columns are lined up with spaces."""

import re
from bisect import bisect
from itertools import pairwise

import numpy as np

GAP = re.compile(r" {2,}")


def column_starts(lines: list[str]) -> tuple[int, ...]:
    """Where each column after the first begins, judged from the header (the first line) and the rows below it."""
    width = max(map(len, lines))
    ink = np.array([[char != " " for char in line.ljust(width)] for line in lines])
    used = np.flatnonzero(np.diff(np.r_[False, ink.any(axis=0), False]))
    runs = [[start, end] for start, end in used.reshape(-1, 2).tolist()]
    index = 0
    while index < len(runs) and len(runs) > 1:
        start, end = runs[index]
        left = start - runs[index - 1][1] if index else width
        right = runs[index + 1][0] - end if index + 1 < len(runs) else width
        # One space inside a header, or between a date and its time, parts no columns.
        if min(left, right) == 1 and not (ink[0, start:end].any() and ink[1:, start:end].any()):
            index -= left <= right
            runs[index : index + 2] = [[runs[index][0], runs[index + 1][1]]]
        else:
            index += 1
    return tuple((before[1] + after[0] + 1) // 2 for before, after in pairwise(runs))


def split_aligned(line: str, starts: tuple[int, ...]) -> list[str]:
    cells = GAP.split(line.strip())
    if len(cells) == len(starts) + 1:
        return cells
    cells = [""] * (len(starts) + 1)
    for word in re.finditer(r"\S+", line):
        index = bisect(starts, (word.start() + word.end() - 1) / 2)
        cells[index] = f"{cells[index]} {word[0]}".lstrip()
    return cells
