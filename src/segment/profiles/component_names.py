"""Name each component for what its high scorers do."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from segment.features.catalog import KINDS, Feature
from segment.model.space import Space
from segment.profiles.clock import DAYS, clock_time, day_part, hour_of, weekday_of
from segment.profiles.traits import shortened, tender

TOP_SHARE = 0.1
CLOSE_SECOND = 0.8
FAINT = 0.3  # a feature that correlates less cannot speak for a component


class Habit(NamedTuple):
    """A feature's mean among a component's high scorers, and how far that is above the mean of all customers."""

    level: float
    shift: float


def name_components(space: Space, matrix: np.ndarray) -> list[str]:
    """Unique names for all components that were examined; the kept ones choose first."""
    pca, features = space.pca, space.featurizer.features
    scores = pca.project(space.standardised(matrix), np.arange(len(pca.kept_)))
    means = matrix.mean(axis=0)
    names: dict[int, str] = {}
    for n in np.argsort(~pca.kept_, kind="stable").tolist():
        high = matrix[scores[:, n] >= np.quantile(scores[:, n], 1 - TOP_SHARE)].mean(axis=0)
        habits = {feature.kind: Habit(at, at - usual) for feature, at, usual in zip(features, high, means, strict=True)}
        taken = set(map(_words, names.values()))
        names[n] = next(
            name for name in _candidates(pca.loadings_[:, n], features, habits) if _words(name) not in taken
        )
    return [names[n] for n in sorted(names)]


def _words(name: str) -> frozenset[str]:
    """The same words in another order are the same name to a reader."""
    return frozenset(name.casefold().replace(",", " ").split())


def _candidates(loadings: np.ndarray, features: list[Feature], habits: dict[str, Habit]) -> Iterator[str]:
    first, *others = np.argsort(-np.abs(loadings).round(9), kind="stable")[:8]
    theme = _theme(features[first], habits) if loadings.any() else "No variation left"
    if features[first].kind == "category":
        peers = [n for n in others if features[n].kind == "category" and loadings[n] >= CLOSE_SECOND * loadings[first]]
        theme += f" and {shortened(features[peers[0]].value)}" if peers else ""
    if 0 < loadings[first] < FAINT:
        theme = f"Mixed habits, led by {theme[0].lower()}{theme[1:]}"
    yield theme
    for other in others:
        second = _theme(features[other], habits)
        if loadings[other] and second != theme and features[other].value not in theme.split(" and ")[1:]:
            circular = features[other].kind.endswith(("_sin", "_cos"))
            yield f"{theme}, {'with' if loadings[other] > 0 or circular else 'without'} {second[0].lower()}{second[1:]}"
    yield from (f"{theme} ({number})" for number in count(2))


def _theme(feature: Feature, habits: dict[str, Habit]) -> str:
    theme = KINDS[feature.kind].theme
    if feature.kind in ("time_sin", "time_cos"):
        sin, cos = habits["time_sin"], habits["time_cos"]
        if sin.level * sin.shift + cos.level * cos.shift < 0:  # what marks them is shopping less at the usual time
            hour = round(hour_of(-sin.shift, -cos.shift))
            return theme.format(f"Less {day_part(hour).lower()}", clock_time(hour))
        hour = round(hour_of(sin.level, cos.level))
        return theme.format(day_part(hour), clock_time(hour))
    if feature.kind in ("weekday_sin", "weekday_cos"):
        weekend = weekday_of(habits["weekday_sin"].shift, habits["weekday_cos"].shift) in DAYS[5:]
        return theme.format("Weekend" if weekend else "Weekday")
    return theme.format(shortened(tender(feature.value) if feature.block == "price" else feature.value))
