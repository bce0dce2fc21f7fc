"""Lazy computation of facts, with caching on disk and tracking of reads."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any, Self

from knn.core.cache.serialization import deserialize, serialize, serialized_property
from knn.core.cache.store import Cache
from knn.core.digests import compute_digest
from knn.core.fingerprints import compute_library_digest, compute_program_digest


class fact[T](serialized_property[T]):
    """A cached property that depends only on its dataclass's fields, and is stored on disk."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        def get_value(owner: Any) -> T:
            fact_cache = getattr(owner, "_fact_cache", None)
            return (
                deserialize(fact_cache.get_serialized(self.attrname))
                if fact_cache
                else compute(owner)
            )

        super().__init__(get_value)
        self.compute, self.__doc__ = compute, compute.__doc__


class Memoized:
    """The base of a frozen dataclass whose `@fact` properties are computed lazily and cached."""

    _fact_cache: FactCache | None = None
    _on_read: Callable[[str], None] | None = None

    def __getattribute__(self, name: str) -> Any:
        if on_read := object.__getattribute__(self, "_on_read"):
            on_read(name)
        return object.__getattribute__(self, name)

    def __getstate__(self) -> dict[str, Any]:
        """Omit the computed facts, since a worker can read them from the cache."""
        fact_names = (
            name for name in vars(self) if isinstance(getattr(type(self), name, None), fact)
        )
        return {name: vars(self)[name] for name in vars(self).keys() - set(fact_names)}

    def __deepcopy__(self, memo: object) -> Self:
        return self  # Manim deep-copies all attributes of a mobject


class FactCache:
    """Computes and serializes a dataclass's `@fact` properties, caching in memory and on disk."""

    def __init__(self, facts: Memoized, cache: Cache) -> None:
        # Facts are computed from a private copy, whose arrays no caller can have modified.
        self._private_facts = _copy_facts(facts, _fact_cache=self)
        self._cache = cache
        self._inputs_digest = compute_digest(
            facts, compute_program_digest(), compute_library_digest()
        )
        self._serialized_facts: dict[str, bytes] = {}

    def get_serialized(self, name: str) -> bytes:
        if name not in self._serialized_facts:
            key, compute = (
                compute_digest("fact", name, self._inputs_digest),
                partial(self._compute_fact, name),
            )
            self._serialized_facts[name] = self._cache.get_or_compute(key, compute)
        return self._serialized_facts[name]

    def _compute_fact(self, name: str) -> bytes:
        return serialize(getattr(type(self._private_facts), name).compute(self._private_facts))


def attach_cache[R: Memoized](facts: R, cache: Cache) -> R:
    """Return a copy of `facts` that reads and writes its facts in `cache`."""
    return _copy_facts(facts, _fact_cache=FactCache(facts, cache))


def track_fact_reads[R: Memoized](facts: R, on_read: Callable[[str], None]) -> R:
    """Return a copy of `facts` that calls `on_read` with each field or fact name that is read."""
    field_names = [field.name for field in fields(facts)]  # type: ignore[arg-type]

    def filter_read(name: str) -> None:
        if name in field_names or isinstance(getattr(type(facts), name, None), fact):
            on_read(name)

    return _copy_facts(facts, _fact_cache=facts._fact_cache, _on_read=filter_read)


def compute_value_digest(facts: Memoized, name: str) -> str:
    """Return a digest of the current value of the field or `@fact` property `name` of `facts`."""
    if facts._fact_cache and isinstance(getattr(type(facts), name, None), fact):
        return compute_digest(facts._fact_cache.get_serialized(name))
    return compute_digest(getattr(facts, name))


def _copy_facts[R: Memoized](facts: R, **private_attributes: object) -> R:
    copy = replace(facts)  # type: ignore[type-var]
    vars(copy).update(private_attributes)
    return copy
