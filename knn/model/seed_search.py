"""Searches for random seeds under which the script's claims hold."""

from collections.abc import Collection, Iterable

from knn.model.claims import CLAIMS, Claim
from knn.model.facts import Facts

MAX_NEW_SEEDS = 200  # to try with each training seed


def list_seeds(first: int, count: int) -> list[int]:
    """Return `count` consecutive seeds from `first`, wrapping at NumPy's limit of 2**32."""
    return [(first + offset) % 2**32 for offset in range(count)]


def find_seeds(
    initial_facts: Facts, claim_names: Collection[str], train_seeds: Iterable[int]
) -> Facts | None:
    """Return the facts for the first (training, test) seeds at which all `claim_names` hold.

    Each of `train_seeds` is tried with consecutive test seeds, starting from that of
    `initial_facts`. Return None if no pair is found.
    """
    claims = [claim for name, claim in CLAIMS.items() if name in claim_names]
    training_claims = [claim for claim in claims if not claim.uses_new_dots]
    # The training claims are checked again for each pair, since the other trials avoid both seeds.
    pair_claims = [claim for claim in claims if claim.uses_new_dots] + training_claims
    first_new_seed = initial_facts.data.new_seed
    new_seed_count = 1 if initial_facts.table else MAX_NEW_SEEDS  # one seed splits a table
    for train_seed in train_seeds:
        training_facts = initial_facts.with_seeds(train_seed, first_new_seed)
        if not _satisfies_all(training_facts, training_claims):
            continue
        for new_seed in list_seeds(first_new_seed, new_seed_count):
            facts = training_facts.with_seeds(train_seed, new_seed)
            if new_seed != train_seed and _satisfies_all(facts, pair_claims):
                return facts
    return None


def _satisfies_all(facts: Facts, claims: list[Claim]) -> bool:
    return all(claim.holds(facts) for claim in claims)
