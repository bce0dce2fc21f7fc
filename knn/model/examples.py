"""Builds the fixed examples of a vote by hand, of regression and of high dimensionality.

None of them depends on the lesson's dataset, and none is standardised.
"""

from dataclasses import dataclass

import numpy as np

from knn.model.arrays import Floats, Ints
from knn.model.bounds import Bounds
from knn.model.dataset import Dots
from knn.model.neighbours import Ballot, find_neighbours, predict_values

ROAD_STATION_COUNT = 40


@dataclass(frozen=True)
class WorkedExample:
    """Six dots and a query point with integer coordinates, to be classified by hand."""

    dots: Dots
    """The training dots, three of each class."""
    window: Bounds
    """The rectangle to plot."""
    gap: Floats
    """The offset (dx, dy) from the query to the dot whose distance is calculated step by step."""
    ballots: tuple[Ballot, ...]
    """The query's votes at k = 1, 3 and 5."""
    tie: Ballot
    """The vote at k = 1 at the midpoint of the query's two nearest dots."""


def create_worked_example() -> WorkedExample:
    """Return six fixed dots and a query point to classify by hand, with votes at k = 1, 3 and 5."""
    points = np.array([[2, 3], [1, 2], [5, 1], [4, 2], [3, 5], [6, 3]], dtype=float)
    dots = Dots(points, np.array([0, 0, 0, 1, 1, 1]))
    ballots = tuple(Ballot.from_query(dots, [3, 3], k) for k in (1, 3, 5))
    midpoint = points[ballots[-1].neighbours[:2]].mean(axis=0)
    return WorkedExample(
        dots,
        window=Bounds(np.array([-0.5, 0.0]), np.array([7.5, 6.0])),
        gap=points[1] - ballots[0].point,
        ballots=ballots,
        tie=Ballot.from_query(dots, midpoint, 1),
    )


@dataclass(frozen=True)
class WeatherExample:
    """k-NN regression on invented temperatures: in two dimensions at a farm, and along a road."""

    window: Bounds
    """The rectangle that contains `stations` and `farm`."""
    stations: Floats
    """The weather stations' positions, shaped (n, 2)."""
    readings: Floats
    """Each station's temperature, in °C."""
    farm: Floats
    """The query point, shaped (2,)."""
    neighbours: Ints
    """The indices of the three stations nearest to `farm`, nearest first."""
    forecast: float
    """The mean temperature of `neighbours`, in °C."""
    road_stations: Floats
    """The position of each station along the road, ascending from 0 to 1."""
    road_readings: Floats
    """Each road station's temperature, in °C."""
    road: Floats
    """The evenly spaced positions, from 0 to 1, at which `road_curves` are evaluated."""
    road_curves: dict[int, Floats]
    """For each k up to `road_ks[-1]`, the predicted temperature at each position in `road`."""
    road_ks: tuple[int, int, int]
    """Values of k that overfit, fit well and underfit."""


def create_weather_example() -> WeatherExample:
    """Return invented weather stations, with the temperatures that k-NN regression predicts."""
    stations = np.array(
        [[3.0, 3.5], [5.3, 3.7], [4.3, 1.4], [0.9, 4.8], [1.2, 1.0], [7.1, 1.2], [7.0, 5.0]]
    )
    readings = np.array([10.0, 14, 12, 8, 9, 16, 15])
    farm, farm_k = np.array([4.0, 2.9]), 3
    rng, count = np.random.RandomState(4), ROAD_STATION_COUNT
    road_stations = (np.arange(count) + rng.uniform(0.1, 0.9, count)) / count
    road_readings = 12 + 3.5 * np.sin(road_stations * 3 * np.pi) + rng.normal(scale=1.2, size=count)
    road, road_ks = np.linspace(0, 1, 400), (1, 5, 25)
    road_curves = {
        k: predict_values(road_stations[:, None], road_readings, road[:, None], k)
        for k in range(1, road_ks[-1] + 1)
    }
    return WeatherExample(
        window=Bounds(np.zeros(2), np.array([8.0, 6.0])),
        stations=stations,
        readings=readings,
        farm=farm,
        neighbours=find_neighbours(stations, farm, farm_k)[0],
        forecast=float(predict_values(stations, readings, farm, farm_k)[0]),
        road_stations=road_stations,
        road_readings=road_readings,
        road=road,
        road_curves=road_curves,
        road_ks=road_ks,
    )


@dataclass(frozen=True)
class DimensionalityExample:
    """The curse of dimensionality: the size of a neighbourhood of uniform points in a unit cube."""

    share: float = 0.01
    """The fraction of the points that the neighbourhood must contain."""
    features: tuple[int, ...] = (2, 10, 100, 1000)
    """The feature counts to compare."""

    def compute_edge_length(self, feature_count: int) -> float:
        """Return the edge length of a `feature_count`-dimensional cube whose volume is `share`."""
        return self.share ** (1 / feature_count)

    def compute_rounded_edge_length(self, feature_count: int) -> float:
        """Return the edge of a cube holding `share` of the points in `feature_count` dimensions.

        It is rounded to two decimals, or to three if it exceeds 0.9.
        """
        edge_length = self.compute_edge_length(feature_count)
        return round(edge_length, 3 if edge_length > 0.9 else 2)

    def examples(self, count: int = 1000, feature_count: int = 3) -> Floats:
        """Return uniform points in a unit cube centred on 0, shaped (count, feature_count).

        They are resampled until, in each dimension count up to `feature_count`, the central cube of
        volume `share` (1 % by default) contains exactly that fraction of them.
        """
        dimensions = range(1, feature_count + 1)
        half_edges = np.array([self.compute_edge_length(dimension) / 2 for dimension in dimensions])
        rng = np.random.RandomState(0)
        while True:
            points = rng.uniform(-0.5, 0.5, (count, feature_count))
            # Stratify the first feature, so that the points do not overlap when drawn on a line.
            points[:, 0] = (np.arange(count) + rng.uniform(0.2, 0.8, count)) / count - 0.5
            inside_counts = (np.maximum.accumulate(abs(points), axis=1) <= half_edges).sum(axis=0)
            if (inside_counts == round(self.share * count)).all():
                return points
