"""Traces a k-d tree search, to show how many distances one prediction costs."""

from dataclasses import dataclass, field

import numpy as np

from knn.model.arrays import Floats, Ints
from knn.model.bounds import Bounds
from knn.model.dataset import Dots
from knn.model.neighbours import TIE_TOLERANCE, Ballot

LEAF_SIZE = 5
LARGE_DATASET_SIZE = 1_000_000
DOTS_PER_VIEW = 3000
VIEW_MARGIN = 1.2  # times the size of a view


@dataclass(frozen=True)
class TreeNode:
    """A node of a k-d tree, with the bounding box of its dots."""

    low: Floats
    """The minimum of each feature."""
    high: Floats
    """The maximum of each feature."""
    dots: Ints
    """The indices of the node's dots in `KDTree.examples`."""

    def gap(self, point: Floats) -> float:
        """Return the distance from `point` to the bounding box, which is 0 inside it."""
        return float(np.linalg.norm(point - point.clip(self.low, self.high)))


@dataclass(frozen=True)
class TreeSearch:
    """The nodes that one k-d tree query visited and pruned."""

    examples: int
    """The number of dots in the tree."""
    visited_leaves: list[TreeNode]
    """The leaves whose dots' distances were computed, in the order of the visits."""
    pruned_boxes: Floats
    """The low and high corners of each node that was too far to visit, shaped (n, 2, 2)."""

    @property
    def measured(self) -> Ints:
        """The indices of the dots whose distances were computed."""
        return np.concatenate([leaf.dots for leaf in self.visited_leaves])


@dataclass
class KDTree:
    """scikit-learn's k-d tree, traversed here because its own count of distances is deprecated.

    The root is node 0, and the children of node i are 2i + 1 and 2i + 2.
    """

    examples: Floats
    """The points in the tree, shaped (n, 2)."""
    order: Ints = field(init=False)
    """The indices of `examples`, permuted so that each node's are contiguous."""
    node_ranges: Ints = field(init=False)
    """Each node's start and stop in `order`, shaped (nodes, 2)."""
    bounds: Floats = field(init=False)
    """Each node's low and high corners, shaped (2, nodes, 2)."""

    def __post_init__(self) -> None:
        import sklearn.neighbors  # slow to import

        tree = sklearn.neighbors.KDTree(self.examples, LEAF_SIZE)
        _, self.order, nodes, self.bounds = tree.get_arrays()
        self.node_ranges = np.column_stack([nodes["idx_start"], nodes["idx_end"]])

    def box(self, node: int) -> TreeNode:
        """Return the bounding box and the dots of the node with index `node`."""
        low, high = np.array(self.bounds[:, node])
        return TreeNode(low, high, np.array(self.order[slice(*self.node_ranges[node])]))

    def levels(self) -> list[list[TreeNode]]:
        """Return the nodes at each depth, from the root to the leaves."""
        depths = range(len(self.node_ranges).bit_length())
        return [list(map(self.box, range(2**depth - 1, 2 ** (depth + 1) - 1))) for depth in depths]

    def search(self, point: Floats, k: int) -> TreeSearch:
        """Search depth first for `point`'s `k` nearest, and return the visited and pruned nodes."""
        best_distances, visited, pruned, stack = np.full(k, np.inf), [], [], [0]
        while stack:
            index = stack.pop()
            node = self.box(index)
            # A box that ties with the k-th distance may still contain a neighbour.
            if node.gap(point) > best_distances[-1] * (1 + TIE_TOLERANCE):
                pruned.append([node.low, node.high])
            elif 2 * index + 1 >= len(self.node_ranges):  # a leaf
                visited.append(node)
                distances = np.linalg.norm(self.examples[node.dots] - point, axis=1)
                best_distances = np.sort(np.r_[best_distances, distances])[:k]
            else:
                children = [2 * index + 2, 2 * index + 1]
                # Push the nearer child last, so that it is popped first.
                stack += sorted(children, key=lambda child: -self.box(child).gap(point))
        return TreeSearch(len(self.examples), visited, np.reshape(pruned, (-1, 2, len(point))))


def compute_splits(levels: list[list[TreeNode]]) -> tuple[list[Floats], Floats]:
    """Return the lines that split a k-d tree's nodes, and the rectangles that they leave.

    `levels` comes from `KDTree.levels`. The first result has the end points of each level's lines,
    and the second has the low and high corners of each leaf's rectangle. All are shaped (n, 2, 2).
    """
    root = levels[0][0]
    cells, splits = np.array([[root.low, root.high]]), []
    for level in levels[1:]:
        lines, cells = cells.copy(), cells.repeat(2, axis=0)
        for parent, (left, right) in enumerate(zip(level[::2], level[1::2], strict=True)):
            axis = (right.low - left.high).argmax()
            threshold = (left.high[axis] + right.low[axis]) / 2
            lines[parent, :, axis] = threshold
            cells[2 * parent, 1, axis] = cells[2 * parent + 1, 0, axis] = threshold
        splits.append(lines)
    return splits, cells


@dataclass(frozen=True)
class LevelOfDetailSample:
    """The part of a very large dataset that is needed to draw a zoom into one query point.

    The sample is denser near the query, so every zoom shows about `DOTS_PER_VIEW` dots.
    """

    dots: Dots
    """The dots that are visible at some zoom."""
    min_zooms: Floats
    """For each of `dots`, the magnification from which it is drawn. The whole window is 1."""
    full_detail_zoom: float
    """The magnification from which no dot in view is omitted."""
    measured: Dots
    """The dots whose distances the search computed, which include the k nearest."""
    ballot: Ballot
    """The vote at the query point. Its `neighbours` are indices into `measured`."""

    @classmethod
    def from_search(
        cls, dots: Dots, window: Bounds, search: TreeSearch, point: Floats, k: int
    ) -> LevelOfDetailSample:
        """Thin out `dots` for a zoom from `window` into `point`, keeping more of them near `point`.

        `search` is the k-d tree query for the `k` nearest to `point`. Its dots are all kept.
        """
        zooms = np.sqrt(np.random.RandomState(0).permutation(len(dots)) / DOTS_PER_VIEW)
        # A view that contains the point extends no further from it than the view's own size.
        zoomed_offsets = abs(dots.points - point) * zooms[:, None]
        is_visible = (zoomed_offsets <= VIEW_MARGIN * window.size).all(axis=1)
        visible, measured = dots.select(np.flatnonzero(is_visible)), dots.select(search.measured)
        ballot = Ballot.from_query(measured, point, k)
        return cls(visible, zooms[is_visible], float(zooms.max()), measured, ballot)
