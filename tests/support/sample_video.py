"""A small synthetic video with chapters and captions, for testing pages without a render."""

import av
import numpy as np
from PIL import Image

from knn.audio.captions import Caption
from knn.audio.video_metadata import Chapter, VideoMetadata
from knn.export.lms.embed import EmbedSource
from knn.export.web.pages import CARD_FILE
from knn.export.web.question import load_question

SCENES = "question", "vote", "regions", "sweep", "training", "new_dots", "too_many"
SENTENCES_PER_SCENE, FADE_SECONDS, FPS = 4, 5, 2
GREEN = 0, 200, 0  # fills the video, and appears nowhere else on a page


def create_sample_source(lesson, directory):
    """Write the video's files to `directory`, and return their `EmbedSource`.

    Each sentence lasts one second.
    """
    chapters = []
    for index, scene in enumerate(SCENES):
        starts = range(index * SENTENCES_PER_SCENE, (index + 1) * SENTENCES_PER_SCENE)
        sentences = tuple(
            Caption(start, start + 1, f"This is the caption at {start} s.") for start in starts
        )
        title = lesson.script.scene_scripts[scene].title
        chapters.append(Chapter(scene, title, starts.start, starts.stop, sentences))
    captions = tuple(sentence for chapter in chapters for sentence in chapter.sentences)
    duration = len(captions) + FADE_SECONDS
    video = VideoMetadata("knn-clip", "A sample", duration, tuple(chapters), captions)
    _write_video(directory / "knn-clip.mp4", video.seconds)
    for name in ("knn-clip.jpg", CARD_FILE):
        Image.new("RGB", (160, 90), "navy").save(directory / name)
    texts = {"txt": video.transcript(), "vtt": "WEBVTT\n", "srt": ""}
    for suffix, text in texts.items():
        (directory / f"knn-clip.{suffix}").write_text(text, "utf-8")
    return EmbedSource(lesson, directory, video, video.stem, CARD_FILE, load_question(lesson))


def _write_video(path, seconds):
    rng = np.random.default_rng(0)
    with av.open(str(path), "w", options={"movflags": "faststart"}) as file:
        options = {"qp": "1", "g": "2", "preset": "ultrafast"}
        stream = file.add_stream("libx264", FPS, options, width=160, height=90)
        for _ in range(seconds * FPS):
            # Noise enlarges the file, since a browser buffers many bytes before it plays.
            pixels = (GREEN + rng.integers(0, 9, (90, 160, 1))).astype(np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
