"""The whole histories of a few thousand customers, which the back-test splits in time."""

from dataclasses import dataclass, field

import polars as pl

MAX_CUSTOMERS = 8_000
MAX_LINES = 1_500_000


@dataclass
class Sample:
    """Lines of the customers whose id hashes into the lowest 1/2**level of its range, whatever the order of lines."""

    level: int = 0
    parts: list[pl.DataFrame] = field(default_factory=list)
    unchecked: int = 0

    def add(self, lines: pl.DataFrame, level: int = 0) -> None:
        if level > self.level:
            self._rise_to(level)
        lines = self._chosen(lines)
        while len(lines) > MAX_CUSTOMERS and lines["customer"].n_unique() > MAX_CUSTOMERS:
            self._rise_to(self.level + 1)
            lines = self._chosen(lines)
        self.parts.append(lines.with_columns(pl.col(pl.String) + ""))  # or long texts would keep their batch alive
        self.unchecked += len(self.parts[-1])
        if self.unchecked > MAX_LINES // 8:
            self.lines()

    def lines(self) -> pl.DataFrame:
        """All sampled lines, within the two caps."""
        while self.parts:
            self.parts, self.unchecked = [pl.concat(self.parts, how="diagonal")], 0
            lines = self.parts[0]
            if len(lines) <= MAX_LINES and lines["customer"].n_unique() <= MAX_CUSTOMERS:
                return lines
            self._rise_to(self.level + 1)
        return pl.DataFrame()

    def _rise_to(self, level: int) -> None:
        self.level = level
        self.parts = [self._chosen(part) for part in self.parts]

    def _chosen(self, lines: pl.DataFrame) -> pl.DataFrame:
        return lines.filter(lines["customer"].hash().to_numpy() < 2 ** (64 - self.level)) if self.level else lines
