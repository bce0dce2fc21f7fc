"""Edits the text of lesson.toml, preserving its comments and the teacher's values."""

from collections.abc import Collection, Mapping
from typing import Any

import tomlkit

from knn.config.formats import CURRENT_FORMAT
from knn.config.schema import Settings
from knn.migration.release_record import ReleaseRecord


def set_current_format(text: str) -> str:
    document = tomlkit.parse(text)
    document[_find_key(document, "format")] = CURRENT_FORMAT
    return document.as_string()


def add_pronunciations(
    text: str, settings: Settings, bundled: Settings, record: ReleaseRecord
) -> str:
    """Return the lesson.toml `text` with the [voice.say] pronunciations that are new in `bundled`.

    A word is new if neither the teacher's `settings` nor the old release `record` has it. The file
    names of the bundled takes depend on these entries.
    """
    known_words = {word.lower() for word in (*record.respelt, *settings.voice.say)}
    document = tomlkit.parse(text)
    voice: Any = document[_find_key(document, "voice")]
    for word, pronunciation in bundled.voice.say.items():
        if word.lower() not in known_words:
            voice.setdefault(_find_key(voice, "say"), tomlkit.inline_table())
            voice[_find_key(voice, "say")][word] = pronunciation
    return document.as_string()


def find_cut_additions(
    settings: Settings, bundled: Settings, record: ReleaseRecord, new_scenes: Collection[str]
) -> dict[str, dict[int, str]]:
    """Return where to insert `new_scenes` in the lesson's cuts, as {cut: {index: scene}}.

    Only a cut that is unchanged from the old release `record` gains any, in the order that it has
    in `bundled`, the current release's settings.
    """
    additions = {}
    for name, scenes in settings.cuts.items():
        if list(scenes) == record.cuts.get(name):
            merged = [
                scene for scene in bundled.cuts.get(name, ()) if scene in (*scenes, *new_scenes)
            ]
            additions[name] = {
                index: scene for index, scene in enumerate(merged) if scene not in scenes
            }
    return {name: added for name, added in additions.items() if added}


def add_scenes_to_cuts(text: str, additions: Mapping[str, Mapping[int, str]]) -> str:
    """Return the lesson.toml `text` with `additions`, {cut: {index: scene}}, added to its cuts."""
    document = tomlkit.parse(text)
    cuts: Any = document[_find_key(document, "cuts")]
    for name, added in additions.items():
        for index, scene in added.items():
            cuts[_find_key(cuts, name)].insert(index, scene)
    return document.as_string()


def add_unchecked_moves(text: str, scenes: Collection[str]) -> str:
    """Return the lesson.toml `text` with `unchecked_moves` set to `scenes`, unless already set.

    That setting turns off layout checks during their animations, which format 1 did not have.
    """
    document = tomlkit.parse(text)
    if scenes:
        document.setdefault(_find_key(document, "unchecked_moves"), sorted(scenes))
    return document.as_string()


def _find_key(table: Mapping[str, object], name: str) -> str:
    """Return the key of `table` that equals `name` in any letter case, or else `name`."""
    return next((key for key in table if key.strip().lower() == name), name)
