"""Records the facts and labels that a scene reads, and detects when any of them changes."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial

from knn.core.cache.memoization import compute_value_digest, track_fact_reads
from knn.core.digests import compute_digest, compute_file_digest
from knn.lesson.lesson import Lesson
from knn.script.document import LabelText


class DependencyKind(Enum):
    """What a scene read. Kinds are checked in this order, since facts are slow to compute."""

    LABEL = auto()
    ALL_LABELS = auto()
    FACT = auto()


@dataclass(frozen=True)
class Dependency:
    """A label or fact that a scene read, and the digest of its value at that time."""

    kind: DependencyKind
    name: str
    value_digest: str


@dataclass
class TrackedLabels(Mapping[str, LabelText]):
    """A view of `labels` that calls `on_read` for each access."""

    labels: Mapping[str, LabelText]
    on_read: Callable[[DependencyKind, str], None]

    def __getitem__(self, name: str) -> LabelText:
        self.on_read(DependencyKind.LABEL, name)
        return self.labels[name]

    def __iter__(self) -> Iterator[str]:
        self.on_read(DependencyKind.ALL_LABELS, "")
        return iter(self.labels)

    def __len__(self) -> int:
        return len([*iter(self)])


@dataclass
class DependencyTracker:
    """Records the dependencies of `scene`, or compares recorded ones with `lesson`."""

    lesson: Lesson
    scene: str
    _accessed: dict[tuple[DependencyKind, str], None] = field(default_factory=dict)  # in order

    def create_tracked_lesson(self) -> Lesson:
        """Return a copy of `lesson` that records each read of a fact or label in this tracker."""

        def record_access(kind: DependencyKind, name: str) -> None:
            self._accessed[kind, name] = None

        def get_labels(scene: str) -> TrackedLabels:
            return TrackedLabels(self.lesson.script.get_labels(scene), record_access)

        script = copy(self.lesson.script)
        vars(script)["get_labels"] = get_labels
        facts = track_fact_reads(self.lesson.facts, partial(record_access, DependencyKind.FACT))
        return replace(self.lesson, script=script, facts=facts)

    def list_dependencies(self) -> tuple[Dependency, ...]:
        """Return the facts and labels that the scene has read, with digests of their values."""
        return tuple(Dependency(*key, self._compute_digest(*key)) for key in self._accessed)

    def describe_first_change(self, dependencies: tuple[Dependency, ...]) -> str | None:
        """Return None if the recorded facts and labels in `dependencies` are unchanged.

        Otherwise return "a label changed" or "the data changed". It stops at the first change,
        since the later facts may no longer apply to the data.
        """
        for dependency in sorted(dependencies, key=lambda dependency: dependency.kind.value):
            if self._compute_digest(dependency.kind, dependency.name) != dependency.value_digest:
                is_fact = dependency.kind is DependencyKind.FACT
                return "the data changed" if is_fact else "a label changed"
        return None

    def _compute_digest(self, kind: DependencyKind, name: str) -> str:
        facts = self.lesson.facts
        if kind is not DependencyKind.FACT:
            labels = self.lesson.script.get_labels(self.scene)
            texts = {key: label.text for key, label in labels.items()}
            return compute_digest(texts.get(name) if kind is DependencyKind.LABEL else texts)
        if name == "course":  # through which a scene reaches the logo's file
            logo_file = self.lesson.project.assets_directory / facts.course.logo
            return compute_digest(facts.course, compute_file_digest(logo_file))
        return compute_value_digest(facts, name)
