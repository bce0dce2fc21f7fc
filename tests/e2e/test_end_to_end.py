"""From `init` to a decoded video, through the command line. It is in the default suite."""

import av
import numpy as np
import pytest
import srt

from tests.conftest import Workspace
from tests.support.probes import decode_audio, decode_frame_at, set_cuts


def test_a_new_lesson_renders_its_clip_with_the_pinned_counts(tmp_path, default_lesson):
    Workspace(tmp_path).run_expecting_success("init", "lesson")
    workspace = Workspace(tmp_path / "lesson")
    scenes = default_lesson.settings.cuts["clip"]
    set_cuts(workspace, clip=scenes)
    workspace.run_expecting_success("--quality", "draft")

    video = workspace.path / "out/draft/knn-clip.mp4"
    with av.open(f"file:{video}") as container:
        chapters = [
            (c["start"] * c["time_base"], c["end"] * c["time_base"]) for c in container.chapters()
        ]
    frames = [decode_frame_at(video, float(start + end) / 2) for start, end in chapters]
    assert len({frame.tobytes() for frame in frames}) == len(scenes)
    assert all(frame.shape == (480, 854, 3) and np.ptp(frame) > 150 for frame in frames)

    samples = decode_audio(video)
    assert len(samples) / 48_000 == pytest.approx(float(chapters[-1][1]), abs=0.1)
    captions = list(srt.parse(video.with_suffix(".srt").read_text("utf-8")))
    for caption in captions:
        start, end = (round(time.total_seconds() * 48_000) for time in (caption.start, caption.end))
        assert abs(samples[start:end]).max() > 0.05, caption.content
    text = " ".join(" ".join(caption.content.split()) for caption in captions)
    assert "4 for class B, and 3 for class A" in text and "14 mistakes" in text
