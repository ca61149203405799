"""Numbers, dates and the data's own text, as a reader would write them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import accumulate

# Not allowed in XML, or able to turn the text around them.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffe\uffff]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
LONGEST_TEXT = 1_000
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…")


def label(text: str, most: int = 72) -> str:
    """A name from the data, at most so many Latin letters wide, that cannot reorder the words beside it."""
    text = " ".join(text[:LONGEST_TEXT].split())
    fitting = sum(total <= most for total in accumulate(map(width, text)))
    text = text if fitting == len(text) else text[: fitting - 1].rstrip() + "…"
    return f"\u2068{text}\u2069" if RIGHT_TO_LEFT.search(text) else text


def width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Never rounded to none or to all."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1 - 1e-9:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return fixed(100 * share, int(0 < share < 0.0095 or 0.995 <= share < 1 - 1e-9)) + "%"


def fixed(value: float, decimals: int = 2) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−")


def signed(value: float) -> str:
    return "+" * (value >= 0.005) + fixed(value)


def number(value: float) -> str:
    return fixed(value, 0) if abs(value) >= 100 else f"{Decimal(f'{value:z.3g}'):f}".replace("-", "−")


def times(ratio: float) -> str:
    return fixed(ratio, 0 if ratio >= 10 else 2 if ratio < 0.095 else 1) + "×"


def day(when: date) -> str:
    return f"{when.day} {MONTHS[when.month - 1]} {when.year}"


@dataclass(frozen=True)
class Money:
    currency: str | None

    def __call__(self, value: float) -> str:
        return self._marked(fixed(value, 0 if abs(value) >= 100 else 2))

    def whole(self, value: float) -> str:
        return self._marked(fixed(value, 0))

    def exact(self, value: float) -> str:
        return self._marked(fixed(value))

    def short(self, value: float) -> str:
        for size, mark in ((1e12, "tn"), (1e9, "bn"), (1e6, "m"), (1e3, "k")):
            if abs(value) >= 0.9995 * size:
                return self._marked(number(value / size) + mark)
        return self.whole(value)

    def rough(self, value: float) -> str:
        return self._marked(number(float(f"{value:.2g}")))

    def _marked(self, figure: str) -> str:
        if not self.currency:
            return figure
        if self.currency[-1].isalpha():
            return f"{figure}\u00a0{label(self.currency, 8)}"
        return "−" * figure.startswith("−") + label(self.currency, 8) + figure.removeprefix("−")
