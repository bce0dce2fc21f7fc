"""Defines `Facts`, which computes every number that a lesson shows or speaks."""

from dataclasses import dataclass, field, replace

import numpy as np

from knn.config.schema import Course, Data, GreyPoint, Settings, Table
from knn.core.cache.memoization import Memoized, fact
from knn.model import applications, examples, kd_tree
from knn.model.arrays import Ints
from knn.model.badges import BadgeLayout, lay_out_island_badges
from knn.model.bias_variance import BiasVariance
from knn.model.bounds import Bounds
from knn.model.contours import RegionContours, trace_contours
from knn.model.crescents import CrescentsDataset
from knn.model.dataset import Dataset, Dots, GeneratedDataset, Scaling
from knn.model.evaluation import Evaluation
from knn.model.grey_point import choose_grey_point
from knn.model.neighbours import Ballot, compute_rescaled_ballot, find_other_neighbours
from knn.model.regions import Regions, compute_regions
from knn.model.scaling_comparison import ScalingComparison
from knn.model.tabular import TableRows, TabularDataset
from knn.model.voronoi import VoronoiDiagram

OTHER_TRIAL_COUNT, OTHER_TRAINING_SET_COUNT = 20, 12
ERROR_SAMPLE_DOT_COUNT = 20_000  # test dots in all, for a significance test of mean error counts
FAR_K_FRACTION = 0.8  # of the training dots, which vote at `far_k`
FAR_STEP_COUNT = 10  # from the slider's last stop to `far_k`
MILLIMETRES_PER_METRE = 1000
"""The factor by which `Facts.ballot_in_millimetres` multiplies y."""


@dataclass(frozen=True)
class Facts(Memoized):
    """The lesson's data and all results on it. A scene has it as `self.facts`.

    The training set is `dots`, and the test set is `dataset.new`. Each has `points`, shaped (n, 2),
    and true `labels`, which index `class_names`. For any k in `ks`, their predicted labels are
    `training.predictions[k]` and `new.predictions[k]`.

    Points are in scaled coordinates, which for a table are standardised by default, and
    `dataset.scaling.undo` converts them to original units. Each fact is computed when first read.
    """

    data: Data
    """The `[data]` settings."""
    grey_point: GreyPoint
    """The `[grey_point]` settings. The position that is actually used is `ballot.point`."""
    stops: tuple[int, ...]
    """The four ascending values of k at which the slider stops."""
    course: Course = field(default_factory=Course)
    """The `[course]` settings."""
    table: Table | None = None
    """The `[table]` settings, or None if the data are generated."""
    rows: TableRows | None = None
    """The rows that were read from `table`, in original units."""

    @classmethod
    def from_settings(cls, settings: Settings, rows: TableRows | None = None) -> Facts:
        """Return the facts for `settings`. Pass `rows` if the settings name a table."""
        stops = settings.slider.stops
        return cls(settings.data, settings.grey_point, stops, settings.course, settings.table, rows)

    def with_seeds(self, train_seed: int, new_seed: int) -> Facts:
        """Return the facts with other random seeds for the training set and the test (new) set.

        A table is split by `train_seed` alone.
        """
        seeds = {"train_seed": train_seed, "new_seed": new_seed}
        facts = replace(self, data=self.data.model_copy(update=seeds))
        if train_seed == self.data.train_seed:
            vars(facts)["regions"] = self.regions  # expensive, and independent of `new_seed`
        return facts

    @property
    def ks(self) -> range:
        """Every k on the slider: the odd numbers from 1 to the last of `stops`."""
        return range(1, self.stops[-1] + 1, 2)

    @fact
    def dataset(self) -> Dataset:
        """The training dots and the new dots, with their names, units and scaling."""
        if self.table and self.rows:
            dataset = TabularDataset.from_rows(self.rows, self.table, self.data.train_seed)
            return dataset.with_course_names(self.course)
        return CrescentsDataset.from_settings(self.data).with_course_names(self.course)

    # A separate fact, so that a scene that reads only these stays cached when a seed changes.
    @fact
    def class_names(self) -> tuple[str, str]:
        """The names of labels 0 and 1."""
        return self.dataset.class_names

    @fact
    def symbols(self) -> str:
        """The letters that labels typeset as variables, such as k, except any class name."""
        letters = f"kdq{self.course.dots_symbol}"
        return "".join(letter for letter in letters if letter not in self.class_names)

    @property
    def dots(self) -> Dots:
        """The training dots, in scaled coordinates. The same as `dataset.training`."""
        return self.dataset.training

    @property
    def window(self) -> Bounds:
        """The plotted rectangle, in scaled coordinates."""
        return self.dataset.window

    @fact
    def ballot(self) -> Ballot:
        """The k-NN vote at the grey (query) point, with k = `grey_point.k`."""
        point, k = np.array([self.grey_point.x, self.grey_point.y]), self.grey_point.k
        if self.table and self.table.grey_point:
            point = self.dataset.scaling.transform(np.array(self.table.grey_point))
        elif self.table:
            point = choose_grey_point(self.dataset, k)
        return Ballot.from_query(self.dots, point, k)

    @fact
    def nearest_ballot(self) -> Ballot:
        """The vote at the grey (query) point with k = 1."""
        return Ballot.from_query(self.dots, self.ballot.point, 1)

    @fact
    def tie(self) -> Ballot | None:
        """A tied vote at the grey (query) point, at the even k closest to `grey_point.k`.

        It is None if no even k up to `grey_point.k` + 3 ties.
        """
        k = self.grey_point.k
        even_ks = range(2, min(k + 3, len(self.dots)) + 1, 2)
        ballots = (
            Ballot.from_query(self.dots, self.ballot.point, even_k)
            for even_k in sorted(even_ks, key=lambda even_k: abs(even_k - k))
        )
        return next((ballot for ballot in ballots if ballot.is_tied), None)

    @fact
    def ballot_in_millimetres(self) -> Ballot:
        """The query point's vote with y multiplied by 1,000, as from metres to millimetres."""
        point, k = self.ballot.point, self.ballot.k
        return compute_rescaled_ballot(self.dots, point, k, MILLIMETRES_PER_METRE)

    @fact
    def standardised_ballots(self) -> tuple[Ballot, ...]:
        """The query point's two standardised votes: with y in metres, and in millimetres."""

        def compute_ballot(unit_factors: list[int]) -> Ballot:
            dots = Dots(self.dots.points * unit_factors, self.dots.labels)
            scaling = Scaling.fit_standard(dots.points)
            point = scaling.transform(self.ballot.point * unit_factors)
            return Ballot.from_query(dots.apply_scaling(scaling), point, self.ballot.k)

        return compute_ballot([1, 1]), compute_ballot([1, MILLIMETRES_PER_METRE])

    @fact
    def scaling_comparison(self) -> ScalingComparison:
        """Decision regions and test errors at `grey_point.k`, without and with standardisation."""
        return ScalingComparison.from_dataset(self.dataset, self.grey_point.k)

    @fact
    def regions(self) -> dict[int, Regions]:
        """For each k in `ks`, the predicted label of every grid cell in `window`."""
        return compute_regions(self.dots, self.window, self.ks)

    @fact
    def contours(self) -> dict[int, RegionContours]:
        """For each k in `ks`, the smoothed decision regions, in scaled coordinates."""
        return {k: trace_contours(regions) for k, regions in self.regions.items()}

    @fact
    def island_badges(self) -> dict[int, BadgeLayout]:
        """For each k in `ks`, the numbered badges that count the islands, in scaled coordinates."""
        return {
            k: lay_out_island_badges(contours, self.dots.points, self.window)
            for k, contours in self.contours.items()
        }

    @fact
    def islands(self) -> dict[int, int]:
        """For each k in `ks`, the number of islands. `regions[k].islands` has their shapes."""
        return {k: len(regions.islands) for k, regions in self.regions.items()}

    @fact
    def strays(self) -> Ints:
        """The indices of the training dots that are on an island of their own class at k = 1."""
        islands = self.regions[1].islands
        indices = (index for island in islands for index in island.find_strays(self.dots))
        return np.fromiter(indices, np.intp)

    @fact
    def cells(self) -> VoronoiDiagram:
        """The Voronoi diagram of the training dots, in scaled coordinates."""
        return VoronoiDiagram.from_dots(self.dots, self.window)

    @fact
    def isolated_strays(self) -> Ints:
        """The indices of the `strays` whose Voronoi cell touches only the other class's cells."""
        return self.strays[self.cells.is_surrounded[self.strays]]

    def count_surviving_cells(self, dot: int) -> int | None:
        """Return how many grid cells of a stray's island keep their label at k = `stops[0]`.

        `dot` is the index of a training dot. Return None if it is not a stray.
        """
        for island in self.regions[1].islands:
            if dot in island.find_strays(self.dots):
                labels = self.regions[self.stops[0]].classes
                return int((labels[island.cells] == island.label).sum())
        return None

    @fact
    def close_up(self) -> Ballot:
        """The vote at k = `stops[0]` on the training dot that its neighbours most clearly outvote.

        The dot votes too, and its index is `neighbours[0]`. If no dot is outvoted, it is one whose
        nearest other dot has the other label, or else the grey point's nearest neighbour.
        """
        k = self.stops[0]
        outvoted = self.training.misclassified[k]
        nearest_others = find_other_neighbours(self.dots.points, 1)[:, 0]
        contradicted = np.flatnonzero(self.dots.labels[nearest_others] != self.dots.labels)
        candidates = next(filter(len, (outvoted, contradicted, self.ballot.neighbours[:1])))

        def score_ballot(ballot: Ballot) -> tuple[float, ...]:
            dot = int(ballot.neighbours[0])
            is_stray = dot in self.strays
            loses_island = is_stray and self.count_surviving_cells(dot) == 0
            are_distinct = len(np.unique(self.dots.points[ballot.neighbours], axis=0)) == k
            return are_distinct, loses_island, is_stray, ballot.votes_for, ballot.distances[1]

        ballots = (Ballot.from_query(self.dots, self.dots.points[dot], k) for dot in candidates)
        return max(ballots, key=score_ballot)

    @fact
    def training(self) -> Evaluation:
        """The predictions and errors on the training dots for `ks`. Each dot votes for itself."""
        return Evaluation.from_test_set(self.dots, self.dots, self.ks)

    @fact
    def new(self) -> Evaluation:
        """The predictions and errors on the new dots, the test set, for each k in `ks`."""
        return Evaluation.from_test_set(self.dots, self.dataset.new, self.ks)

    @fact
    def misclassified_on_islands(self) -> Ints:
        """The indices of the new dots that are misclassified at k = 1 and are on an island."""
        indices = self.new.misclassified[1]
        return indices[self.regions[1].is_on_island(self.new.dots.points[indices])]

    @fact
    def others(self) -> tuple[Evaluation, ...]:
        """The errors at each k on 20 other test sets or, for a table, on 20 other random splits."""
        trials = self.dataset.create_other_trials(OTHER_TRIAL_COUNT)
        return tuple(Evaluation.from_test_set(*trial, self.ks) for trial in trials)

    def list_other_splits(self, count: int) -> list[Facts]:
        """Return the facts for `count` other random training/test splits of the teacher's table.

        They are in the same order as the evaluations in `others`.
        """
        seeds = self.dataset.list_unused_seeds(count)
        return [self.with_seeds(seed, self.data.new_seed) for seed in seeds]

    @fact
    def mean_error_counts(self) -> dict[int, float]:
        """For each k in `ks`, the mean number of errors over the test sets in `others`."""
        return {
            k: float(np.mean([len(evaluation.misclassified[k]) for evaluation in self.others]))
            for k in self.ks
        }

    @fact
    def error_count_samples(self) -> Ints:
        """Error counts on enough test sets for a significance test, shaped (sets, len(ks))."""
        count = max(OTHER_TRIAL_COUNT, ERROR_SAMPLE_DOT_COUNT // len(self.dataset.new))
        trials = self.dataset.create_other_trials(count)
        evaluations = (Evaluation.from_test_set(*trial, self.ks) for trial in trials)
        return np.array([list(evaluation.mistakes.values()) for evaluation in evaluations])

    @property
    def far_k(self) -> int:
        """A large odd k that underfits: about 80 % of the dots, and at least `stops[-1]`."""
        return max(self.stops[-1], int(FAR_K_FRACTION * len(self.dots)) // 2 * 2 - 1)

    @fact
    def recommended_k(self) -> int:
        """The k above 1 to recommend: one with few leave-one-out errors, then few test errors.

        Of equally good values, it is the nearest to the slider's second stop.
        """
        error_counts = self.new.mistakes
        better_than_one = [k for k, count in error_counts.items() if count < error_counts[1]]
        criteria = self.leave_one_out.good_ks, better_than_one, self.new.good_ks

        def score_k(k: int) -> tuple[int, ...]:
            return *(k in ks for ks in criteria), -abs(k - self.stops[1])

        return max((k for k in self.ks if 1 < k < self.far_k), key=score_k)

    @fact
    def far_contours(self) -> dict[int, RegionContours]:
        """The smoothed decision regions by k, in steps from the slider's maximum to `far_k`."""
        half_ks = np.linspace(self.stops[-1] // 2, self.far_k // 2, FAR_STEP_COUNT + 1).round()
        ks = sorted({2 * int(half_k) + 1 for half_k in half_ks})
        regions = compute_regions(self.dots, self.window, ks)
        return {k: trace_contours(regions[k]) for k in ks}

    @fact
    def full_range_evaluations(self) -> tuple[Evaluation, Evaluation]:
        """The training and test errors at every odd k up to `far_k`, about 80 % of the dots."""
        ks = range(1, self.far_k + 1, 2)
        training = Evaluation.from_test_set(self.dots, self.dots, ks)
        return training, Evaluation.from_test_set(self.dots, self.new.dots, ks)

    @fact
    def bias_variance(self) -> BiasVariance:
        """How predictions vary over 12 other training sets, at k = 1 and the slider's maximum."""
        ks = 1, self.stops[-1]
        return BiasVariance.from_dataset(self.dataset, OTHER_TRAINING_SET_COUNT, ks)

    @fact
    def leave_one_out(self) -> Evaluation:
        """The results of leave-one-out cross-validation on the training dots, for `ks`."""
        return Evaluation.from_leave_one_out(self.dots, self.ks)

    @fact
    def close_up_leave_one_out(self) -> Ballot:
        """The leave-one-out vote at k = 1 on the outvoted training dot that `close_up` selects."""
        neighbours = find_other_neighbours(self.dots.points, 1)[self.close_up.neighbours[0]]
        return Ballot.from_neighbours(self.dots, self.close_up.point, neighbours)

    @fact
    def worked_example(self) -> examples.WorkedExample:
        """A fixed example of six dots, to be classified by hand."""
        return examples.create_worked_example()

    @fact
    def weather(self) -> examples.WeatherExample:
        """A fixed example of k-NN regression, on temperatures."""
        return examples.create_weather_example()

    @fact
    def dimensionality(self) -> examples.DimensionalityExample:
        """A fixed example of how a neighbourhood grows with the number of features."""
        return examples.DimensionalityExample()

    @fact
    def tree(self) -> kd_tree.KDTree:
        """A k-d tree of the training dots."""
        return kd_tree.KDTree(self.dots.points)

    @fact
    def search(self) -> kd_tree.TreeSearch:
        """The nodes that the k-d tree visits and prunes to find the query point's neighbours."""
        return self.tree.search(self.ballot.point, self.ballot.k)

    def sample_large_dataset(self) -> Dots:
        """Return a million generated dots or, for a table, just the training dots."""
        if isinstance(dataset := self.dataset, GeneratedDataset):
            return dataset.sample(kd_tree.LARGE_DATASET_SIZE)
        return self.dots

    @fact
    def large_search(self) -> kd_tree.TreeSearch:
        """The k-d tree search for the query point's neighbours among a million generated dots.

        For a table, it searches just the training dots.
        """
        tree = kd_tree.KDTree(self.sample_large_dataset().points)
        return tree.search(self.ballot.point, self.ballot.k)

    @fact
    def large_sample(self) -> kd_tree.LevelOfDetailSample:
        """The dots of `sample_large_dataset()` that a zoom into the query point shows."""
        dots, point, k = self.sample_large_dataset(), self.ballot.point, self.ballot.k
        search = self.large_search
        return kd_tree.LevelOfDetailSample.from_search(dots, self.window, search, point, k)

    @fact
    def ratings(self) -> applications.RatingsExample:
        """A fixed example that predicts a film rating."""
        return applications.create_ratings_example()

    @fact
    def vibrations(self) -> applications.VibrationExample:
        """A fixed example that diagnoses a machine from its vibration."""
        return applications.create_vibration_example()

    @fact
    def handwriting(self) -> applications.HandwritingExample:
        """A fixed example that recognises a handwritten digit."""
        return applications.create_handwriting_example()
