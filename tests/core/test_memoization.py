import copy
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

from knn.core.cache.memoization import (
    Memoized,
    attach_cache,
    compute_value_digest,
    fact,
    track_fact_reads,
)
from knn.core.cache.store import Cache

computed = []


@dataclass(frozen=True)
class Sums(Memoized):
    size: int
    extra: int

    @property
    def twice(self):
        return 2 * self.extra

    @fact
    def numbers(self):
        computed.append("numbers")
        return np.arange(self.size)

    @fact
    def total(self):
        computed.append("total")
        return int(self.numbers.sum()) + self.extra


@pytest.fixture
def cache(tmp_path):
    computed.clear()
    return Cache(tmp_path)


def test_each_fact_is_computed_when_first_read_and_only_once(cache):
    assert len(attach_cache(Sums(4, 1), cache).numbers) == 4 and computed == ["numbers"]
    assert [attach_cache(Sums(4, 1), cache).total for _ in range(2)] == [7, 7]
    assert computed == ["numbers", "total"]
    assert replace(attach_cache(Sums(4, 1), cache), extra=2).total == 8
    assert attach_cache(Sums(5, 1), cache).total == 11


def test_ignore_existing_recomputes_a_fact(cache):
    for variant in (cache, replace(cache, ignore_existing=True)):
        assert len(attach_cache(Sums(4, 1), variant).numbers) == 4
    assert computed == ["numbers"] * 2


def test_mutating_a_fact_affects_no_other(cache):
    facts = attach_cache(Sums(4, 1), cache)
    facts.numbers[:] = 100
    assert facts.total == 7


def test_only_direct_reads_are_tracked(cache):
    read_names = []
    facts = copy.deepcopy(track_fact_reads(attach_cache(Sums(4, 1), cache), read_names.append))
    assert (facts.total, facts.twice, read_names) == (7, 2, ["total", "extra"])
    other_facts = attach_cache(Sums(4, 2), cache)
    assert compute_value_digest(facts, "numbers") == compute_value_digest(other_facts, "numbers")
    assert compute_value_digest(facts, "total") != compute_value_digest(other_facts, "total")


@pytest.mark.slow
def test_a_warm_load_imports_no_scikit_learn(workspace):
    command = [sys.executable, "-X", "importtime", "-P", "-m", "knn", "check"]
    result = subprocess.run(command, cwd=workspace.path, capture_output=True, text=True)
    assert result.returncode == 0 and "knn.model.facts" in result.stderr
    assert "sklearn" not in result.stderr
