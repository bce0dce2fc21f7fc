"""Builds the handout's panels: stills, each captioned with only the text spoken over it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from knn.export.slides.phrases import Phrase, join_phrases, list_phrases, match_frame_ranges
from knn.language.spelling import resolve_spelling
from knn.render.pipeline import RenderResult
from knn.render.rendered_scene import RenderedScene, load_still
from knn.script.document import SceneScript


@dataclass(frozen=True)
class Panel:
    """One still of the handout, with its caption."""

    still_key: str  # the cache key of its PNG
    caption: str
    frame_ranges: tuple[range, ...]  # in which the scene shows the still


def list_panels(stills: RenderResult, scene_script: SceneScript) -> list[Panel]:
    """Return a scene's captioned handout images: one for each cue, and any other narrated still.

    `scene_script` supplies the captions, with the colour names of the printed theme. The script in
    `stills` has the same phrases with the narrated colour names, and supplies their timing.
    """
    scene = scene_script.scene
    rendered, narrated_script = stills.scenes[scene], stills.lesson.script.scene_scripts[scene]
    phrase_ranges = match_frame_ranges(stills.timelines[scene], narrated_script, rendered)
    cue_ranges = rendered.cue_still_ranges.values()
    phrases: dict[range, list[Phrase]] = {frames: [] for frames in cue_ranges}
    for phrase, frames in zip(list_phrases(scene_script), phrase_ranges, strict=True):
        phrases.setdefault(frames, []).append(phrase)
    panels, ordered_ranges = [], sorted(phrases, key=lambda frames: frames.start)
    for key, group in groupby(ordered_ranges, lambda frames: rendered.still_keys[frames.start]):
        frame_ranges = tuple(group)
        caption = join_phrases([phrase for frames in frame_ranges for phrase in phrases[frames]])
        is_blank = not caption and load_still(stills.cache, key).getcolors(1) is not None
        if not is_blank:
            panels.append(Panel(key, caption, frame_ranges))
    return panels


def select_panels(
    panels: Sequence[Panel], rendered: RenderedScene, cues: Collection[str]
) -> list[Panel]:
    """Return the handout `panels` whose image shows the end of the animation of one of `cues`."""
    still_ranges = rendered.cue_still_ranges
    selected_ranges = {still_ranges[resolve_spelling(still_ranges, cue)] for cue in cues}
    return [panel for panel in panels if selected_ranges.intersection(panel.frame_ranges)]
