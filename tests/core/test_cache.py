"""The cache, its serialization format and its digests."""

import os
import pickle
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from knn.core.cache.serialization import deserialize, serialize
from knn.core.cache.store import Cache, _compute_checksum
from knn.core.digests import compute_digest
from knn.model.regions import Bounds
from knn.render.options import Quality
from tests.support.diagnostics import expect_diagnostic


def test_writing_an_open_entry_is_retried(tmp_path, hold_open):
    cache = Cache(tmp_path)
    hold_open(cache.get_entry_path("key"), times=2)
    cache.put("key", "value")
    hold_open(cache.get_entry_path("key"))
    cache.prune(max_bytes=0)
    assert cache.get("key") == "value"


@given(st.data())
def test_a_corrupt_entry_counts_as_absent(tmp_path_factory, data):
    cache = Cache(tmp_path_factory.mktemp("store"))
    cache.put("key", list(range(50)))
    content = bytearray(cache.get_entry_path("key").read_bytes())
    index = data.draw(st.integers(0, len(content) - 1))
    content[index] ^= data.draw(st.integers(1, 255))
    cache.get_entry_path("key").write_bytes(content[: data.draw(st.sampled_from([index, None]))])
    assert cache.get_or_compute("key", lambda: "made again") == "made again"


def test_pruning_deletes_the_least_recently_used_entries(tmp_path):
    cache = Cache(tmp_path)
    for age, key in enumerate("abcd"):
        cache.put(key, bytes(1000))
        os.utime(cache.get_entry_path(key), (age, age))
    (notes := tmp_path / "notes.txt").write_bytes(bytes(9000))
    os.utime(notes, (0, 0))
    cache.get("a")
    cache.prune(max_bytes=2500)
    assert set(tmp_path.iterdir()) == {cache.get_entry_path("a"), cache.get_entry_path("d"), notes}


class PicklePayload:
    """Creates the file `path` if it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_forged_entry_runs_no_code(tmp_path):
    cache, marker_file = Cache(tmp_path), tmp_path / "ran"
    forged = [
        pickle.dumps(PicklePayload(marker_file)),
        b'["dataclass", "subprocess", "Popen", ["dict"]]\n',
        b'["dataclass", "knn.core.cache.store", "Path", ["dict"]]\n',
        b'["dataclass", "this", "s", ["dict"]]\n',
        b'["array", "|O", [1], ["bytes", 8]]\n12345678',
        b"[" * 100_000,
    ]
    for data in forged:
        cache.get_entry_path("key").write_bytes(_compute_checksum("key", data) + data)
        assert cache.has("key") and cache.get("key") is None
    assert not marker_file.exists() and "this" not in sys.modules


PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    lambda inner: (
        st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.integers(), inner)
    ),
    max_leaves=8,
)
ARRAYS = arrays(st.sampled_from(["f8", "i8", "u1", "?"]), array_shapes(min_side=0))


@given(PLAIN, ARRAYS)
def test_serialization_round_trips(plain, array):
    value = plain, range(1, 9, 2), np.float64(0.1), np.intp(3), frozenset("ab"), Quality(1, 2, 3)
    restored, bounds = deserialize(serialize([value, Bounds(array, array.T)]))
    assert list(map(type, restored)) == list(map(type, value))
    assert repr(restored[0]) == repr(plain) and restored[1:] == value[1:]
    np.testing.assert_array_equal(bounds.low, array, strict=True)
    np.testing.assert_array_equal(bounds.high, array.T, strict=True)
    assert bounds.low.flags.writeable


@given(PLAIN.filter(lambda value: not isinstance(value, bytes)))
def test_the_digest_of_a_plain_value_is_that_of_its_repr(value):
    assert compute_digest(value) == compute_digest(repr(value).encode())


@given(st.integers(0, 4999))
def test_a_digest_depends_on_the_last_bit_of_every_element(index):
    original = np.linspace(1, 2, 5000)
    modified = original.copy()
    modified[index] = np.nextafter(modified[index], 3)
    for wrap in (lambda a: a, lambda a: {1: [a]}, lambda a: Bounds(a, a)):
        assert (
            compute_digest(wrap(original))
            == compute_digest(wrap(original.copy()))
            != compute_digest(wrap(modified))
        )
    assert compute_digest(original) != compute_digest(original.reshape(2, -1))


def test_ignore_existing_misses_but_still_writes(tmp_path):
    Cache(tmp_path).put("key", "old")
    cache = Cache(tmp_path, ignore_existing=True)
    assert cache.get("key") is None and not cache.has("key")
    assert cache.get_or_compute("key", lambda: "new") == "new"
    assert cache.require("key") == Cache(tmp_path).get("key") == "new"
    with expect_diagnostic("cache-cleared"):
        cache.require("absent")
