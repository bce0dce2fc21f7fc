"""Selects the cues whose stills best summarise a scene, using only pixels and timing."""

from collections.abc import Collection, Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from knn.export.slides.speaker_notes import build_speaker_notes
from knn.export.web.pages import CARD_SCENE
from knn.render.pipeline import RenderResult
from knn.render.rendered_scene import load_still

SECONDS_PER_STILL = 10  # of the scene's duration
MIN_GAIN_SECONDS = SECONDS_PER_STILL / 4
THUMBNAIL_SIZE = 240, 135
DIFFERENCE_THRESHOLD = 40  # in one colour channel (of 255), above which a change is noticeable

Pixels = NDArray[np.int16]


def select_best_cues(result: RenderResult, scene: str) -> list[str]:
    """Return the cues whose still images best summarise `scene`, best first.

    `result` must be rendered with `stills_only`. A cue that ends mid-sentence is excluded, since
    its still illustrates an incomplete statement.
    """
    rendered, timeline = result.scenes[scene], result.timelines[scene]
    cues = list(rendered.cue_still_keys)
    if scene == CARD_SCENE:  # its last still shows the complete card
        return cues[-1:]

    def load_thumbnail(key: str) -> Pixels:
        image = load_still(result.cache, key).resize(THUMBNAIL_SIZE, Image.Resampling.BOX)
        return np.asarray(image, np.int16)

    scene_script = result.lesson.script.scene_scripts[scene]
    start_frames = [*(timeline.cues.get(cue, 0) for cue in cues), timeline.frame_count]
    return select_covering_cues(
        initial_image=load_thumbnail(rendered.first_still_key),
        images={cue: load_thumbnail(key) for cue, key in rendered.cue_still_keys.items()},
        durations=dict(zip(cues, np.diff(start_frames) / timeline.fps, strict=True)),
        candidates=[cue for cue in cues if not build_speaker_notes(scene_script, [cue]).after],
        max_count=max(1, round(timeline.frame_count / timeline.fps / SECONDS_PER_STILL)),
    )


def select_covering_cues(
    initial_image: Pixels,
    images: Mapping[str, Pixels],
    durations: Mapping[str, float],
    candidates: Collection[str],
    max_count: int,
) -> list[str]:
    """Return up to `max_count` cues from `candidates` whose stills together show most of a scene.

    `initial_image` is the scene's first frame, and `images` has each cue's still, in order. The
    selection is by greedy weighted maximum coverage, and has at least one cue. A still covers a cue
    by the fraction of that cue's new edge pixels that it shows, weighted by the cue's seconds in
    `durations`. The last step of a cumulative drawing thus covers all its steps, and a still that
    is soon erased only itself.
    """
    visibility = np.zeros((len(images), len(images)))  # indexed by still, then by cue
    for cue_index, (before, after) in enumerate(pairwise([initial_image, *images.values()])):
        if (new_edges := _find_differences(before, after) & _find_edges(after)).any():
            for image_index, image in enumerate(images.values()):
                is_hidden = _find_differences(image[new_edges], after[new_edges])
                visibility[image_index, cue_index] = 1 - is_hidden.mean()
    coverages = dict(zip(images, visibility * [durations[cue] for cue in images], strict=True))
    selected_cues, total_coverage = list[str](), np.zeros(len(images))
    while len(selected_cues) < max_count:
        gains = {cue: np.maximum(coverages[cue] - total_coverage, 0).sum() for cue in candidates}
        best_cue = max(gains, key=gains.__getitem__)
        if selected_cues and gains[best_cue] < MIN_GAIN_SECONDS:
            break
        selected_cues.append(best_cue)
        total_coverage = np.maximum(total_coverage, coverages[best_cue])
    return selected_cues


def _find_differences(first: Pixels, second: Pixels) -> NDArray[np.bool_]:
    return np.abs(first - second).max(axis=-1) > DIFFERENCE_THRESHOLD


def _find_edges(image: Pixels) -> NDArray[np.bool_]:
    x_edges, y_edges = (_find_differences(image, np.roll(image, 1, axis)) for axis in (1, 0))
    return x_edges | y_edges
