"""Determines which scene, label or word a save changed, so that the preview can show it."""

from itertools import zip_longest

from knn.audio.recordings.directory import RecordingDirectory
from knn.lesson.lesson import Lesson
from knn.lesson.scene_imports import list_source_files
from knn.script.document import LabelText, Mark, Pause, SceneScript
from knn.server.preview.messages import WHOLE_LESSON, BuildRequest, Focus, ScriptSnapshot


def create_snapshots(lesson: Lesson) -> dict[str, ScriptSnapshot]:
    """Return each scene's words, cues, pauses and labels by scene name, to detect later edits.

    The labels that all scenes share are under the key `WHOLE_LESSON`.
    """
    snapshots = {WHOLE_LESSON: ScriptSnapshot([], [], _get_texts(lesson.script.shared_labels))}
    for scene, scene_script in lesson.script.scene_scripts.items():
        snapshots[scene] = _create_snapshot(scene_script)
    return snapshots


def select_focus(
    request: BuildRequest, scenes: list[str], snapshots: dict[str, ScriptSnapshot]
) -> Focus:
    """Return which of `scenes` to preview after an edit, and the edited label or word to seek to.

    It is the first whose code, recordings or script (`snapshots`, against those of `request`)
    changed. The scene being shown is examined first, and is also the default.
    """
    project, changed_files = request.project, request.changed_files
    focus = request.focus if request.focus.scene in scenes else Focus(scenes[0])
    ordered_scenes = sorted(scenes, key=lambda scene: scene != focus.scene)
    recordings = RecordingDirectory.from_project(project)
    is_code_changed = any(path.suffix == ".py" for path in changed_files)
    is_script_changed = project.script_file in changed_files
    for scene in ordered_scenes if request.snapshots else ():  # the first build has no snapshots
        old, new = request.snapshots.get(scene), snapshots.get(scene)
        if old != new:
            if old and new and is_script_changed:
                return _find_first_change(scene, old, new)
            return Focus(scene)
        file = project.find_scene_file(scene)
        source_files = list_source_files(file, project.scene_search_path) if is_code_changed else []
        if changed_files & {*source_files, *recordings.list_files(scene)}:
            return Focus(scene)
    old, new = request.snapshots.get(WHOLE_LESSON), snapshots[WHOLE_LESSON]
    if old and old != new and is_script_changed:
        return _find_first_change(ordered_scenes[0], old, new)
    return focus


def _find_first_change(scene: str, old: ScriptSnapshot, new: ScriptSnapshot) -> Focus:
    """Return `scene` with the first label and word that differ between its old and new script."""
    labels = (name for name, text in new.labels.items() if old.labels.get(name) != text)
    word_pairs = enumerate(zip_longest(old.words, new.words))
    word_indices = (index for index, (old_word, new_word) in word_pairs if old_word != new_word)
    return Focus(scene, next(labels, None), next(word_indices, None))


def _create_snapshot(scene_script: SceneScript) -> ScriptSnapshot:
    snapshot = ScriptSnapshot([], [], _get_texts(scene_script.labels))
    for element in scene_script.elements:
        if isinstance(element, Mark):
            snapshot.marks.append((len(snapshot.words), element.name))
        elif isinstance(element, Pause):
            snapshot.marks.append((len(snapshot.words), element.seconds))
        else:
            for word in element.words:
                snapshot.marks.extend((len(snapshot.words), cue.name) for cue in word.cues)
                snapshot.words.append((word.written, word.spoken))
    return snapshot


def _get_texts(labels: dict[str, LabelText]) -> dict[str, str]:
    return {name: label.text for name, label in labels.items()}
