"""Builds three applications of k-NN: recommendation, fault diagnosis and digit recognition.

Each runs a real search. The ratings and vibrations are invented, and the digits are real scans.
"""

from dataclasses import dataclass

import numpy as np

from knn.model.arrays import Floats, Ints
from knn.model.neighbours import find_neighbours, predict_values

OTHER_SCAN_COUNT = 40
MAX_PIXEL_VALUE = 16  # in scikit-learn's digits
REVOLUTION_COUNT = 3  # of a machine's shaft in one trace
HARMONICS = np.array([2, 7])  # oscillations per revolution


@dataclass(frozen=True)
class RatingsExample:
    """Predicts a viewer's rating of a film from those of similar viewers. Ratings are 1 to 5."""

    others: Floats
    """The other viewers' ratings, shaped (viewers, 3). The last film is the one to predict."""
    query_ratings: Floats
    """The viewer's ratings of the first two films."""
    neighbours: Ints
    """The rows of `others` that are nearest in the first two films, nearest first."""
    predicted_rating: float
    """The neighbours' mean rating of the last film."""


def create_ratings_example() -> RatingsExample:
    """Return invented film ratings, and one viewer's missing rating predicted at k = 2."""
    others = np.array([[1.0, 5, 1], [5, 2, 5], [2, 4, 2], [4, 1, 4], [1, 2, 3], [4, 5, 2]])
    query, k = np.array([4.0, 2]), 2
    features, targets = others[:, :-1], others[:, -1]
    prediction = float(predict_values(features, targets, query, k)[0])
    return RatingsExample(others, query, find_neighbours(features, query, k)[0], prediction)


@dataclass(frozen=True)
class VibrationExample:
    """Diagnoses a machine by the stored vibration trace that is nearest to its current one."""

    stored_traces: Floats
    """The labelled waveforms, shaped (traces, samples)."""
    kinds: Ints
    """Each stored trace's label: 0 for healthy, 1 for a worn bearing, 2 for a loose bolt."""
    query_trace: Floats
    """The waveform to diagnose, shaped (samples,)."""
    stored_features: Floats
    """Each stored trace's amplitudes at a low and a high frequency, shaped (traces, 2)."""
    features: Floats
    """The same two amplitudes for `query_trace`."""
    match: int
    """The index of the stored trace whose features are nearest."""


def create_vibration_example() -> VibrationExample:
    """Return synthetic machine vibration waveforms, and a new one's fault diagnosed at k = 1."""
    rng = np.random.RandomState(3)
    shaft_angles = np.linspace(0, 2 * np.pi * REVOLUTION_COUNT, 160, endpoint=False)

    def generate_trace(amplitudes: Floats) -> Floats:
        angles = shaft_angles + rng.uniform(0, np.pi)
        wave = np.sin(angles) + amplitudes @ np.sin(np.outer(HARMONICS, angles))
        return np.asarray(wave + rng.normal(scale=0.03, size=len(angles)))

    def extract_features(traces: Floats) -> Floats:
        """Return each trace's Fourier amplitudes at 2 and 7 cycles per shaft revolution."""
        return abs(np.fft.rfft(traces))[..., REVOLUTION_COUNT * HARMONICS] * 2 / len(shaft_angles)

    kinds = np.tile(np.arange(3), 4)
    mean_amplitudes = np.array([[0.16, 0.15], [0.22, 0.8], [0.85, 0.22]])[kinds]
    amplitudes = mean_amplitudes + rng.uniform(-0.12, 0.12, mean_amplitudes.shape)
    stored_traces = np.array([generate_trace(row) for row in amplitudes])
    query_trace = generate_trace(np.array([0.46, 0.62]))
    stored_features, features = extract_features(stored_traces), extract_features(query_trace)
    match = find_neighbours(stored_features, features, 1).item()
    return VibrationExample(stored_traces, kinds, query_trace, stored_features, features, match)


@dataclass(frozen=True)
class HandwritingExample:
    """Recognises a scanned digit by its nearest scans, with each pixel as a feature."""

    scan: Floats
    """The query image, shaped (8, 8), from 0 for paper to 1 for ink."""
    true_label: int
    """The digit that `scan` really shows."""
    neighbours: Floats
    """The nearest scans, nearest first, shaped (k, 8, 8)."""
    labels: Ints
    """The digit that each of `neighbours` shows."""
    predicted_label: int
    """The most frequent of `labels`."""
    others: Floats
    """The first `OTHER_SCAN_COUNT` scans that are not neighbours, shaped (n, 8, 8)."""


def create_handwriting_example(index: int = 116, k: int = 5) -> HandwritingExample:
    """Classify the scan at `index` in scikit-learn's digits by its `k` nearest among the rest."""
    from sklearn.datasets import load_digits  # slow to import

    digits = load_digits()
    images = digits.images / MAX_PIXEL_VALUE
    scans, labels = np.delete(images, index, 0), np.delete(digits.target, index)
    neighbours = find_neighbours(scans.reshape(len(scans), -1), images[index].ravel(), k)[0]
    return HandwritingExample(
        scan=images[index],
        true_label=int(digits.target[index]),
        neighbours=scans[neighbours],
        labels=labels[neighbours],
        predicted_label=int(np.bincount(labels[neighbours]).argmax()),
        others=np.delete(scans, neighbours, 0)[:OTHER_SCAN_COUNT],
    )
