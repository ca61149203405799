"""Angles and hour counts as clock times."""

import numpy as np

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY_PARTS = {"Night": (21, 5), "Morning": (5, 11), "Midday": (11, 14), "Afternoon": (14, 17), "Evening": (17, 21)}
LEAST_PULL = 0.25  # even sales from 06:00 to 23:00 reach 0.36


def hour_of(sin: float, cos: float) -> float:
    return float(np.arctan2(sin, cos) / (2 * np.pi) * 24 % 24)


def weekday_of(sin: float, cos: float) -> str:
    return DAYS[round(np.arctan2(sin, cos) / (2 * np.pi) * 7) % 7]


def clock_time(hour: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(hour * 60) % 1440, 60))


def usual_time(sin: float, cos: float) -> str:
    """From the mean sine and cosine. Times spread round the clock, or in two far peaks, have no telling mean."""
    return clock_time(hour_of(sin, cos)) if np.hypot(sin, cos) >= LEAST_PULL else "varies"


def hours_in(start: int, end: int) -> np.ndarray:
    return np.arange(start, end + 24 * (end <= start)) % 24


def day_part(hour: float) -> str:
    return next(name for name, span in DAY_PARTS.items() if int(hour) % 24 in hours_in(*span))


def busiest_hours(shares: np.ndarray, wanted: float = 0.5) -> str:
    """The shortest run of hours that holds this share of the purchases."""
    running = np.concatenate([[0], np.cumsum(np.tile(shares, 2))])
    held = np.array([running[length : length + 24] - running[:24] for length in range(1, 25)]).round(9)
    length = int(np.argmax(held.max(axis=1) >= wanted))
    start = int(held[length].argmax())
    return f"{clock_time(start)}–{clock_time(start + length + 1)}"
