"""Claims that hold for the default lesson. `facts --find` searches for seeds that satisfy them.

Each function's name is the claim's name in scripts, so it cannot change. A claim that the bundled
script does not use is kept, because an upgraded script may use it.
"""

from collections.abc import Mapping

import numpy as np

from knn.model.claims.registry import ClaimRegistry, ClaimResult, format_by_k
from knn.model.facts import Facts
from knn.model.neighbours import find_neighbours

MIN_STANDARD_ERRORS = 3  # for a difference of means to be significant
MIN_VISIBLE_PERCENT = 2  # of the dots, for a viewer to notice their region
MAX_ISLAND_FRACTION = 0.03  # of the map

# The seed search evaluates claims in the order of their definition, so cheap ones come first.
STORY = ClaimRegistry()
claim = STORY.claim


def _to_percentages(fractions: Mapping[int, float]) -> dict[int, float]:
    return {k: round(100 * fraction, 1) for k, fraction in fractions.items()}


def _is_worst_at_one(error_counts: Mapping[int, float]) -> bool:
    return all(count < error_counts[1] for k, count in error_counts.items() if k > 1)


@claim("there are enough dots for a k well beyond the slider")
def room_beyond_the_slider(facts: Facts) -> ClaimResult:
    max_k = facts.ks[-1]
    return facts.far_k >= 1.25 * max_k, f"k = {max_k} is {max_k / len(facts.dots):.0%} of the dots"


@claim("in millimetres, the grey point's vote goes to the other class")
def units_flip_the_vote(facts: Facts) -> ClaimResult:
    before, after = facts.ballot.winner, facts.ballot_in_millimetres.winner
    names = facts.dataset.class_names
    return before != after, f"{names[before]} in metres, {names[after]} in millimetres"


@claim("in millimetres, the grey point has different neighbours")
def units_change_the_voters(facts: Facts) -> ClaimResult:
    changed = np.setdiff1d(facts.ballot_in_millimetres.neighbours, facts.ballot.neighbours)
    return len(changed) > 0, f"{len(changed)} of them differ"


@claim("k = 1 makes no error on the training dots")
def one_is_faultless(facts: Facts) -> ClaimResult:
    error_counts = facts.training.mistakes
    return error_counts[1] == 0, format_by_k("training errors", error_counts)


@claim("at k = 1 there are islands, and each contains a dot of its own class")
def strays_own_islands(facts: Facts) -> ClaimResult:
    counts = [len(island.find_strays(facts.dots)) for island in facts.regions[1].islands]
    return bool(counts) and all(counts), f"dots of their own class in the islands: {counts}"


@claim("at k = 1, no island covers over 3 % of the map")
def islands_are_little(facts: Facts) -> ClaimResult:
    max_fraction = max((island.cells.mean() for island in facts.regions[1].islands), default=0)
    return bool(max_fraction <= MAX_ISLAND_FRACTION), f"the largest covers {max_fraction:.1%}"


@claim("the first stop has at most half as many islands as k = 1, which has some")
def islands_halve(facts: Facts) -> ClaimResult:
    before, after = facts.islands[1], facts.islands[facts.stops[0]]
    return 2 * after <= before > 0, format_by_k("islands", facts.islands)


@claim("there are strays, and the last stop outvotes at least three in four of them")
def strays_are_outvoted(facts: Facts) -> ClaimResult:
    count = len(np.intersect1d(facts.strays, facts.training.misclassified[facts.ks[-1]]))
    return 4 * count >= 3 * len(facts.strays) > 0, f"it outvotes {count} of {len(facts.strays)}"


@claim("the boundary is at least a third shorter at the last stop than at k = 1")
def boundary_shrinks(facts: Facts) -> ClaimResult:
    lengths = {k: facts.regions[k].boundary_length for k in (1, facts.ks[-1])}
    return 3 * lengths[facts.ks[-1]] <= 2 * lengths[1], format_by_k("length in cell sides", lengths)


@claim("from the second stop on, there are no islands")
def islands_stay_gone(facts: Facts) -> ClaimResult:
    counts = (count for k, count in facts.islands.items() if k >= facts.stops[1])
    return not any(counts), format_by_k("islands", facts.islands)


@claim("at the first stop, the dot in the close-up is a stray that its neighbours outvote")
def stray_is_outvoted(facts: Facts) -> ClaimResult:
    ballot = facts.close_up
    is_stray = bool(ballot.neighbours[0] in facts.strays)
    votes = ", ".join(facts.dataset.class_names[label] for label in ballot.labels)
    evidence = f"its votes, its own first: {votes}; it is {'a' if is_stray else 'not a'} stray"
    return is_stray and ballot.labels[0] != ballot.winner, evidence


@claim("at the first stop, the dot in the close-up is outvoted")
def dot_is_outvoted(facts: Facts) -> ClaimResult:
    ballot = facts.close_up
    evidence = f"the vote is {ballot.votes_for} to {ballot.votes_against}"
    return ballot.labels[0] != ballot.winner, evidence


@claim("at the first stop, nothing remains of the island in the close-up")
def island_sinks(facts: Facts) -> ClaimResult:
    count = facts.count_surviving_cells(int(facts.close_up.neighbours[0]))
    return count == 0, "that dot has no island" if count is None else f"{count} of its cells remain"


@claim("some stray's Voronoi cell touches only cells of the other class")
def a_cell_is_an_island(facts: Facts) -> ClaimResult:
    return len(facts.isolated_strays) > 0, f"none of the {len(facts.strays)} strays' cells does"


@claim("k = 1 makes no training error, but its leave-one-out error rate is over 4 %")
def perfect_score_collapses(facts: Facts) -> ClaimResult:
    before, after = facts.training.mistakes[1], facts.leave_one_out.mistakes[1]
    holds = before == 0 and after > max(3, 0.04 * len(facts.dots))
    return holds, f"it makes {before} training errors and {after} leave-one-out errors"


@claim("other training sets disagree visibly at k = 1, and at most half as much at the last stop")
def small_k_varies(facts: Facts) -> ClaimResult:
    on_cells, max_k = facts.bias_variance.cell_disagreement, facts.ks[-1]
    on_dots = _to_percentages(facts.bias_variance.disagreement)
    holds = on_dots[1] >= max(2, 2 * on_dots[max_k]) and on_cells[1] >= 1.5 * on_cells[max_k]
    return holds, format_by_k("per cent of new dots with differing predictions", on_dots)


@claim("other training sets disagree less at the last stop than at k = 1")
def large_k_is_steadier(facts: Facts) -> ClaimResult:
    on_cells, max_k = facts.bias_variance.cell_disagreement, facts.ks[-1]
    on_dots = _to_percentages(facts.bias_variance.disagreement)
    holds = on_dots[1] >= max(1, 1.2 * on_dots[max_k]) and on_cells[1] > on_cells[max_k]
    dot_evidence = format_by_k("per cent of new dots with differing predictions", on_dots)
    cell_evidence = format_by_k("per cent of the map", _to_percentages(on_cells))
    return holds, f"{dot_evidence}; {cell_evidence}"


@claim("far more dots lie where nearly every training set is wrong at the last stop than at k = 1")
def large_k_is_biased(facts: Facts) -> ClaimResult:
    training_sets, masks = facts.bias_variance.training_sets, facts.bias_variance.biased_cells
    cells = facts.window.find_cells(np.vstack([dots.points for dots in training_sets]))
    percentages = _to_percentages({k: mask[cells].mean() for k, mask in masks.items()})
    holds = percentages[facts.ks[-1]] >= max(2 * percentages[1], MIN_VISIBLE_PERCENT)
    return bool(holds), format_by_k("per cent of dots in such regions", percentages)


@claim("no k is best in over two thirds of the other sets, even counting ties")
def best_k_wanders(facts: Facts) -> ClaimResult:
    wins = {k: sum(k in evaluation.best_ks for evaluation in facts.others) for k in facts.ks}
    return 3 * max(wins.values()) <= 2 * len(facts.others), format_by_k("sets won", wins)


@claim("on average over other sets of new dots, k = 1 makes significantly the most errors")
def one_is_worst_on_average(facts: Facts) -> ClaimResult:
    if not _is_worst_at_one(facts.mean_error_counts):
        return False, format_by_k("mean errors", facts.mean_error_counts)
    counts = facts.error_count_samples
    differences = counts[:, :1] - counts[:, 1:]
    margins = MIN_STANDARD_ERRORS * differences.std(axis=0, ddof=1) / np.sqrt(len(differences))
    column = int((differences.mean(axis=0) - margins).argmin())  # the least significant
    difference, margin = differences[:, column].mean(), margins[column]
    evidence = (
        f"over {len(counts)} sets, it makes {difference:.2f} more than k = {facts.ks[column + 1]},"
        f" with a margin of error of {margin:.2f}"
    )
    return bool(difference > margin), evidence


@claim("the k-d tree computes distances to under half of the dots")
def tree_skips_most(facts: Facts) -> ClaimResult:
    count = len(facts.search.measured)
    return 2 * count < len(facts.dots), f"it computes {count} of {len(facts.dots)}"


@claim("on the new dots, k = 1 makes more errors than any other k", uses_new_dots=True)
def one_is_worst(facts: Facts) -> ClaimResult:
    return _is_worst_at_one(facts.new.mistakes), format_by_k("new-dot errors", facts.new.mistakes)


@claim(
    "k = 1 misclassifies some new dots inside islands, and each of them is nearest to a stray",
    uses_new_dots=True,
)
def islands_mislead(facts: Facts) -> ClaimResult:
    points = facts.new.dots.points[facts.misclassified_on_islands]
    neighbours = (find_neighbours(facts.dots.points, point, 1).item() for point in points)
    count = sum(neighbour in facts.strays for neighbour in neighbours)
    evidence = f"{len(points)} are inside islands, and {count} are nearest to a stray"
    return 0 < count == len(points), evidence


@claim(
    "far beyond the slider, training and new-dot errors are both well above their minimum on it",
    uses_new_dots=True,
)
def too_many_underfit(facts: Facts) -> ClaimResult:
    if facts.far_k == facts.ks[-1]:
        return False, f"the slider's last stop already uses most of the {len(facts.dots)} dots"
    pairs = [
        (evaluation.mistakes[facts.far_k], min(evaluation.mistakes[k] for k in facts.ks[1:]))
        for evaluation in facts.full_range_evaluations
    ]
    evidence = "at k = {} there are {} against {} in training, and {} against {} on the new dots"
    # The standard deviation of a count is about its square root.
    holds = all(count >= min_count + 2 * np.sqrt(min_count + 1) for count, min_count in pairs)
    return holds, evidence.format(facts.far_k, *pairs[0], *pairs[1])


@claim(
    "k = 1 is best in training, but clearly not on the new dots, nor under leave-one-out",
    uses_new_dots=True,
)
def one_overfits(facts: Facts) -> ClaimResult:
    holds = 1 in facts.training.best_ks and 1 not in facts.new.good_ks + facts.leave_one_out.best_ks
    return holds, format_by_k("new-dot errors", facts.new.mistakes)
