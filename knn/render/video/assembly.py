"""Joins rendered scenes and takes into a video, with its captions, transcript and poster.

Segments and takes are copied packet by packet. Only fades, and the audio of a scene that has sound
effects, are encoded here.
"""

import heapq
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from operator import itemgetter
from pathlib import Path

from PIL import Image

from knn.audio.captions import format_srt, format_vtt
from knn.audio.takes import (
    PACKET_SAMPLES,
    SAMPLE_RATE,
    add_audio_stream,
    create_audio_packet,
    create_silent_packet,
)
from knn.audio.timeline import Timeline
from knn.audio.video_metadata import VideoMetadata
from knn.core.digests import compute_digest, compute_file_digest
from knn.core.fingerprints import compute_code_digest
from knn.core.outputs import OutputTransaction
from knn.render.pipeline import RenderResult
from knn.render.video.fades import FadeEncoder
from knn.render.video.mp4 import create_video_packets, open_mp4
from knn.render.video.sound_effects import mix_sound_effects
from knn.script.document import SceneScript

AUDIO_PACKETS_PER_SECOND = SAMPLE_RATE / PACKET_SAMPLES
NO_VOICE_COMMENT = "A draft with no voice"  # an MP4 tag that tells a draft from a finished video


class Cut:
    """Joins the rendered `scenes` and their narration into one video, with files named `stem`.*.

    If `with_fades`, it has a cross-fade wherever a scene's last frame differs from the next scene's
    first, and it ends by fading to the background.
    """

    def __init__(
        self, result: RenderResult, stem: str, scenes: Sequence[str], with_fades: bool = True
    ) -> None:
        lesson, fps = result.lesson, result.options.quality.fps
        self.result = result
        self.rendered_scenes = [result.scenes[scene] for scene in scenes]
        self.segments: list[tuple[str, int]] = []  # cache keys and frame counts
        self.scene_timings: list[tuple[SceneScript, Timeline, float]] = []  # with start in seconds
        last_keys = [rendered.last_still_key for rendered in self.rendered_scenes]
        next_keys = [*(rendered.first_still_key for rendered in self.rendered_scenes[1:]), None]
        boundaries = list(zip(last_keys, next_keys, strict=True))
        encoder = FadeEncoder(result.options, result.cache, lesson.settings.colours.background)
        transitions = encoder.create_transitions(boundaries if with_fades else [])
        for scene, boundary in zip(scenes, boundaries, strict=True):
            scene_script, start = lesson.script.scene_scripts[scene], self._count_frames() / fps
            self.scene_timings.append((scene_script, result.timelines[scene], start))
            self.segments += [*result.scenes[scene].segments, *transitions.get(boundary, [])]
        title = lesson.script.title + (f": {scene_script.title}" if len(scenes) == 1 else "")
        seconds = self._count_frames() / fps
        self.metadata = VideoMetadata.from_scenes(stem, title, self.scene_timings, seconds)

    def stage_outputs(self, transaction: OutputTransaction) -> bool:
        """Stage the video, captions, transcript and poster in `transaction`.

        Return False if the existing video was up to date, and so was kept.
        """
        metadata, cache = self.metadata, self.result.cache
        chapters = [(chapter.title, chapter.start) for chapter in metadata.chapters]
        tags = metadata.title, chapters, self.result.options.voiced
        audio = b"".join(self._audio_packets)
        key = compute_digest("video", compute_code_digest(), self.segments, audio, tags)
        name, expected_digest = f"{metadata.stem}.mp4", cache.get(key)
        is_stale = not expected_digest or (
            expected_digest != compute_file_digest(transaction.directory / name)
        )
        if is_stale:
            self.write_video(transaction.stage_file(name))
            cache.put(key, transaction.compute_staged_digest(name))
        else:
            transaction.keep_file(name)
        transaction.write_file(f"{metadata.stem}.vtt", format_vtt(metadata.captions))
        transaction.write_file(f"{metadata.stem}.srt", format_srt(metadata.captions))
        transaction.write_file(f"{metadata.stem}.txt", metadata.transcript())
        self._decode_poster().save(transaction.stage_file(f"{metadata.stem}.jpg"), quality=90)
        return is_stale

    def write_video(self, path: Path) -> None:
        """Write an MP4 file with the video, audio, title and chapters."""
        quality = self.result.options.quality
        with open_mp4(path, quality) as (container, video_stream):
            audio_stream = add_audio_stream(container)
            audio_stream.metadata["language"] = "eng"
            container.metadata["title"] = self.metadata.title
            if not self.result.options.voiced:
                container.metadata["comment"] = NO_VOICE_COMMENT
            container.set_chapters(
                [
                    {
                        "id": index,
                        "start": round(chapter.start * 1000),
                        "end": round(chapter.end * 1000),
                        "time_base": Fraction(1, 1000),
                        "metadata": {"title": chapter.title},
                    }
                    for index, chapter in enumerate(self.metadata.chapters)
                ]
            )
            audio_packets = (
                (index / AUDIO_PACKETS_PER_SECOND, create_audio_packet(audio_stream, index, data))
                for index, data in enumerate(self._audio_packets)
            )
            segments = (self.result.cache.require(key) for key, _ in self.segments)
            video_packets = create_video_packets(video_stream, segments, quality.fps)
            for _, packet in heapq.merge(video_packets, audio_packets, key=itemgetter(0)):
                container.mux_one(packet)

    def _count_frames(self) -> int:
        return sum(frame_count for _, frame_count in self.segments)

    def _decode_poster(self) -> Image.Image:
        """Return the video's poster image, from the first scene that names a cue as its `poster`.

        If none does, it is the frame that ends the first scene's last cue.
        """
        candidates = (scene for scene in self.rendered_scenes if scene.poster_frame is not None)
        rendered = next(candidates, self.rendered_scenes[0])
        index = rendered.poster_frame or max(rendered.cue_end_frames.values(), default=0)
        return rendered.decode_frame(self.result.cache, index)

    @cached_property
    def _audio_packets(self) -> list[bytes]:
        """The AAC packets of the whole audio track: silence, overlaid with takes and sound effects.

        Each take starts at the nearest packet boundary, which is within 11 ms and cannot drift.
        """
        track = [create_silent_packet()] * _convert_to_packet_index(self.metadata.seconds)
        scenes = zip(self.scene_timings, self.rendered_scenes, strict=True)
        for (_, timeline, start), rendered in scenes:
            for utterance in timeline.utterances:
                index = _convert_to_packet_index(start + utterance.start)
                track[index : index + len(utterance.take.packets)] = utterance.take.packets
            if rendered.sound_effects:
                end = start + timeline.frame_count / timeline.fps
                span = slice(_convert_to_packet_index(start), _convert_to_packet_index(end))
                track[span] = mix_sound_effects(track[span], rendered.sound_effects)
        return track


def _convert_to_packet_index(seconds: float) -> int:
    return round(seconds * AUDIO_PACKETS_PER_SECOND)
