"""Generates the default dataset: two interleaved arcs with Gaussian noise."""

from dataclasses import dataclass

import numpy as np

from knn.config.schema import Data
from knn.model.arrays import Floats, Ints
from knn.model.bounds import Bounds
from knn.model.dataset import Dots, GeneratedDataset, Scaling
from knn.model.neighbours import compute_squared_distances

CENTRE, HALF_SIZE = np.array([0.5, 0.25]), np.array([2.0, 1.5])  # of the smallest window
MARGIN = 1.03
ARC_POINTS = 50  # approximates a continuous arc at any noise that makes the classes overlap


def sample_arc(label: int, count: int) -> Floats:
    """Return `count` evenly spaced points, shaped (count, 2), on class `label`'s half circle.

    These are the noise-free `make_moons` arcs. Each starts at the tip that lies inside the other.
    """
    angles = np.linspace(0, np.pi, count)
    upper_arc = np.column_stack([np.cos(angles), np.sin(angles)])
    return upper_arc if label == 0 else 1 - upper_arc - [0, 0.5]


def generate_crescents(count: int, noise: float, seed: int) -> Dots:
    """Return `count` dots equal to those of scikit-learn's `make_moons`, without shuffling.

    `noise` is a standard deviation. `RandomState` gives the same stream in every NumPy version.
    """
    class_sizes = [count // 2, count - count // 2]
    arc_points = np.vstack([sample_arc(0, class_sizes[0]), sample_arc(1, class_sizes[1])])
    offsets = np.random.RandomState(seed).normal(scale=noise, size=arc_points.shape)
    return Dots(arc_points + offsets, np.repeat([0, 1], class_sizes))


def compute_window(points: Floats) -> Bounds:
    """Return the crescents' default plot bounds, enlarged if necessary to contain `points`."""
    max_offset = float((abs(points - CENTRE) / HALF_SIZE).max())
    half_size = HALF_SIZE * max(1, MARGIN * max_offset)
    return Bounds(CENTRE - half_size, CENTRE + half_size)


@dataclass(frozen=True)
class CrescentsDataset(GeneratedDataset):
    """Two noisy crescents. They are not standardised, so `scaling` is the identity."""

    noise: float
    """The standard deviation of the noise in each feature."""

    @classmethod
    def from_settings(cls, data: Data) -> CrescentsDataset:
        """Generate the training dots and the new dots from the `[data]` settings."""
        seeds = data.train_seed, data.new_seed
        training, new = (generate_crescents(data.dots, data.noise, seed) for seed in seeds)
        return cls(
            training,
            new,
            class_names=("A", "B"),
            feature_names=("feature 1", "feature 2"),
            units=("", ""),
            scaling=Scaling.create_identity(),
            window=compute_window(training.points),
            noise=data.noise,
            seeds=seeds,
        )

    def create_other_trials(self, count: int) -> list[tuple[Dots, Dots]]:
        """Return `count` pairs of the lesson's training dots and an independent test set."""
        return [(self.training, dots) for dots in self.create_other_training_sets(count)]

    def create_other_training_sets(self, count: int) -> list[Dots]:
        """Return `count` independent samples of the crescents, each as large as the test set."""
        seeds = self.list_unused_seeds(count)
        return [generate_crescents(len(self.new), self.noise, seed) for seed in seeds]

    def sample(self, count: int) -> Dots:
        """Return `count` dots from the two noisy crescents, generated with the training seed."""
        return generate_crescents(count, self.noise, self.seeds[0])

    def skeleton(self, label: int, count: int) -> Floats:
        """Return `count` evenly spaced points on the arc of class `label`, shaped (count, 2)."""
        return sample_arc(label, count)

    def predict_bayes_classes(self, points: Floats) -> Ints:
        """Return the label of the class with the higher density at each of `points`."""
        twice_variance = 2 * max(self.noise, 1e-3) ** 2

        def compute_log_density(label: int) -> Floats:
            squared_distances = compute_squared_distances(sample_arc(label, ARC_POINTS), points)
            return np.asarray(np.logaddexp.reduce(-squared_distances / twice_variance, axis=1))

        return (compute_log_density(1) > compute_log_density(0)).astype(np.intp)
