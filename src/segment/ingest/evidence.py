"""Counts of what cells showed, which add up over batches and files. Conventions are decided from them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

Evidence = Counter[str]  # keys read "subject|finding", such as "amount|comma"
Conventions = dict[str, Any]


def pooled(parts: Iterable[Evidence]) -> Evidence:
    total: Evidence = Counter()
    for part in parts:
        total.update(part)
    return total


def findings(evidence: Evidence, subject: str) -> dict[str, int]:
    prefix = f"{subject}|"
    return {key.removeprefix(prefix): count for key, count in evidence.items() if count and key.startswith(prefix)}
