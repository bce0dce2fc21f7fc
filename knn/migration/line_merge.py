"""A three-way merge whose base is known only by the digests of its lines."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from knn.core.digests import compute_digest

type Edit = tuple[int, int, tuple[str, ...]]  # a range of the base's lines, and its replacement


def digest_lines(lines: Sequence[str]) -> list[str]:
    """Return an 8-character hash of each line. They are stored in records/, so must not change."""
    return [compute_digest(line.rstrip())[:8] for line in lines]


def measure_similarity(base_digests: Sequence[str], lines: Sequence[str]) -> float:
    return SequenceMatcher(None, base_digests, digest_lines(lines), autojunk=False).ratio()


def merge_lines(base_digests: Sequence[str], *versions: Sequence[str]) -> list[str] | None:
    """Three-way merge `versions` of a file, whose base is known only by the hashes of its lines.

    Return the merged lines, or None if two edits overlap or are adjacent.
    """
    base_lines: dict[int, str] = {}  # those that some version retains, by index
    edits: set[Edit] = set()
    for lines in versions:
        matcher = SequenceMatcher(None, base_digests, digest_lines(lines), autojunk=False)
        for tag, base_start, base_end, start, end in matcher.get_opcodes():
            if tag == "equal":
                base_lines |= zip(range(base_start, base_end), lines[start:end], strict=True)
            else:
                edits.add((base_start, base_end, tuple(lines[start:end])))
    if any(earlier[1] >= later[0] for earlier, later in pairwise(sorted(edits))):
        return None
    merged: list[str] = []
    position = 0
    for start, end, replacement in [*sorted(edits), (len(base_digests), len(base_digests), ())]:
        merged += [*(base_lines[index] for index in range(position, start)), *replacement]
        position = end
    return merged
