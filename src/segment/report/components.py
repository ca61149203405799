"""The components as the scree, the heat map and the page show them."""

from dataclasses import dataclass

import numpy as np

from segment.model import Model

LEADING = 5
FEWEST_BARS, PAST_THE_CUT = 24, 8
MOST_COLUMNS, MOST_ROWS = 16, 40
ROWS_OF_A_COLUMN = 4


@dataclass(frozen=True)
class Component:
    number: int
    name: str
    share: float
    cumulative: float
    kept: bool
    reason: str
    loadings: list[tuple[str, float]]  # the strongest


@dataclass(frozen=True)
class Scree:
    components: list[Component]  # up to a little past the cut
    cut: int  # the last kept component's number
    variance: float  # in the kept ones
    features: int

    @property
    def kept(self) -> list[Component]:
        return [each for each in self.components if each.kept]

    @property
    def dropped(self) -> list[Component]:
        return [each for each in self.components if not each.kept]

    @property
    def reason(self) -> str:
        if self.cut == len(self.components):
            return "No later component is left to drop."
        return f"Component {self.cut + 1} is dropped. {self.components[self.cut].reason}."


@dataclass(frozen=True)
class HeatMap:
    columns: list[str]
    rows: list[tuple[str, list[float]]]


def scree(model: Model) -> Scree:
    pca, features = model.space.pca, model.space.featurizer.features
    cut, cumulative = int(np.flatnonzero(pca.kept_)[-1]) + 1, pca.shares_.cumsum()
    components = [
        Component(
            n + 1,
            model.component_names[n],
            float(pca.shares_[n]),
            float(cumulative[n]),
            bool(pca.kept_[n]),
            pca.reasons_[n],
            [(features[row].label, float(column[row])) for row in _strongest(column)[:LEADING]],
        )
        for n, column in enumerate(pca.loadings_.T[: max(FEWEST_BARS, cut + PAST_THE_CUT)])
    ]
    return Scree(components, cut, float(pca.shares_[pca.kept_].sum()), len(features))


def heat_map(model: Model) -> HeatMap:
    """Each kept component's strongest features, grouped by the component that they load on most."""
    pca, features = model.space.pca, model.space.featurizer.features
    loadings = pca.loadings_[:, pca.kept_][:, :MOST_COLUMNS]
    by_rank = np.array([_strongest(column) for column in loadings.T]).T
    wanted = [*by_rank[:ROWS_OF_A_COLUMN].ravel(), *_strongest(np.abs(loadings).max(axis=1))[: MOST_ROWS // 2]]
    rows = list(dict.fromkeys(wanted))[:MOST_ROWS]
    rows.sort(key=lambda row: (np.abs(loadings[row]).argmax(), -np.abs(loadings[row]).max()))
    return HeatMap(model.kept_names[:MOST_COLUMNS], [(features[row].label, loadings[row].tolist()) for row in rows])


def _strongest(loadings: np.ndarray) -> np.ndarray:
    return np.argsort(-np.abs(loadings).round(9), kind="stable")
