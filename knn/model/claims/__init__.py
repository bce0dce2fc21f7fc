"""Claims: named predicates on the facts, which a script uses in `[if ...]` and `[claim ...]`."""

from knn.model.claims.registry import Claim
from knn.model.claims.situations import SITUATIONS
from knn.model.claims.story import STORY

CLAIMS = STORY | SITUATIONS

__all__ = ["CLAIMS", "SITUATIONS", "STORY", "Claim"]
