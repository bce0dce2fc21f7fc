"""Builds a seamless loop from part of a scene, and encodes it as a GIF."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.digests import compute_digest
from knn.render.pipeline import RenderResult
from knn.render.rendered_scene import encode_png
from knn.render.video.assembly import Cut
from knn.render.video.encoder import Segment, convert_to_image, decode_segment
from knn.render.video.excerpts import Excerpt
from knn.render.video.fades import FadeEncoder

MAX_HOLD_SECONDS, FINAL_HOLD_SECONDS = 0.8, 2
MAX_LOOP_SECONDS = 120  # a GIF is assembled in memory
GIF_SIZE, GIF_FPS, GIF_COLOUR_COUNT = (720, 405), 15, 128
PALETTE_SAMPLE_SIZE = 320, 180


def build_loop(
    result: RenderResult, scene: str, first_cue: str | None, last_cue: str | None
) -> Excerpt:
    """Return a clip of `scene` from `first_cue` to `last_cue`, which crossfades to its start.

    None means the scene's first or last cue. Motionless periods are cut to `MAX_HOLD_SECONDS`.
    Raise `LessonError` if the cues are out of order or the loop exceeds `MAX_LOOP_SECONDS`.
    """
    rendered, fps = result.scenes[scene], result.options.quality.fps
    still_ranges, cues = rendered.cue_still_ranges, list(rendered.cue_still_ranges)
    first_index, last_index = cues.index(first_cue or cues[0]), cues.index(last_cue or cues[-1])
    if first_index > last_index:
        message = f"The --from cue '{first_cue}' comes after the --to cue '{last_cue}'."
        raise LessonError(Diagnostic("cues-out-of-order", message, "Swap --from and --to."))
    first_frame = still_ranges[cues[first_index - 1]].start if first_index else 0
    last_frame = still_ranges[cues[last_index]].start
    max_hold_length = round(MAX_HOLD_SECONDS * fps)
    idle_frames = {frame for hold in rendered.hold_ranges for frame in hold[max_hold_length:]}
    cut = Cut(result, scene, [scene], with_fades=False)
    excerpt = Excerpt.from_cut(cut, first_frame, last_frame, idle_frames, FINAL_HOLD_SECONDS * fps)
    if (seconds := excerpt.seconds) > MAX_LOOP_SECONDS:
        message = f"The loop lasts {seconds:.0f} s, which exceeds the {MAX_LOOP_SECONDS} s limit."
        hint = "Select part of the scene with --from and --to."
        raise LessonError(Diagnostic("loop-too-long", message, hint))
    return replace(excerpt, segments=(*excerpt.segments, *_encode_crossfade(result, excerpt)))


def write_gif(excerpt: Excerpt, path: Path, worker_count: int) -> None:
    """Write `excerpt` as a looping GIF.

    With one palette and no dithering, static pixels are equal between frames and are stored once.
    """
    quality, palette = excerpt.quality, _compute_palette(excerpt)
    step = quality.fps // GIF_FPS

    def quantize_segment(segment: Segment, start_frame: int) -> list[Image.Image]:
        frames = islice(decode_segment(quality, segment), -start_frame % step, None, step)
        images = (convert_to_image(frame, GIF_SIZE) for frame in frames)
        return [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]

    # GIF durations are multiples of 10 ms. Rounding the timestamps prevents cumulative drift.
    image_count = len(range(0, excerpt.frame_count, step))
    timestamps_ms = [10 * round(100 * index / GIF_FPS) for index in range(image_count + 1)]
    durations_ms = [end - start for start, end in pairwise(timestamps_ms)]
    start_frames = accumulate(map(len, excerpt.segments), initial=0)
    with ThreadPoolExecutor(worker_count) as executor:
        images = chain.from_iterable(executor.map(quantize_segment, excerpt.segments, start_frames))
        next(images).save(
            path, "GIF", save_all=True, append_images=images, duration=durations_ms, loop=0
        )


def _encode_crossfade(result: RenderResult, excerpt: Excerpt) -> list[Segment]:
    """Return the segments that fade from the last frame of `excerpt` to its first."""

    def store_image(image: Image.Image) -> str:
        result.cache.put(key := compute_digest("decoded", image.tobytes()), encode_png(image))
        return key

    encoder = FadeEncoder(result.options, result.cache, result.lesson.settings.colours.background)
    last_key = store_image(excerpt.decode_last_frame())
    first_key = store_image(excerpt.decode_first_frame())
    return [result.cache.require(key) for key, _ in encoder.create_transition(last_key, first_key)]


def _compute_palette(excerpt: Excerpt) -> Image.Image:
    """Return a GIF palette for `excerpt`, as a paletted image.

    It samples the key frames, which include every static frame, and blends of consecutive key
    frames, which supply the colours of fades.
    """
    key_frames = [
        convert_to_image(next(decode_segment(excerpt.quality, segment[:1])), PALETTE_SAMPLE_SIZE)
        for segment in excerpt.segments
    ]
    blends = [Image.blend(previous, current, 0.5) for previous, current in pairwise(key_frames)]
    samples = Image.fromarray(np.vstack([np.asarray(image) for image in (*key_frames, *blends)]))
    return samples.quantize(GIF_COLOUR_COUNT, Image.Quantize.MAXCOVERAGE, kmeans=1)
