"""Builds small lessons that render in a second or two, and decodes their outputs."""

import hashlib
import re
import textwrap

import av
import numpy as np
from av.video.reformatter import Interpolation

# Sentences of the default script, whose takes are bundled.
SENTENCES = ["Each gets one vote.", "Blue circles are class A.", "Orange triangles are class B."]
HEADER = """\
from manim import *

from knn.visual.exemptions import exempt
from knn.visual.motion import appear, dim, in_turn, vanish
from knn.visual.scene import LessonScene
from knn.visual.style import xy
from knn.visual.text import Formula, Label, Tag


class Probe({bases}):
    def construct(self):
"""


def add_scene(workspace, name, body, script_text=None, bases="LessonScene"):
    """Add a scene whose `construct` is `body`. Its default script has the cues first and second."""
    source = HEADER.format(bases=bases) + textwrap.indent(textwrap.dedent(body).strip(), " " * 8)
    (workspace.path / "scenes" / f"{name}.py").write_text(source + "\n", "utf-8")
    with workspace.project.script_file.open("a", encoding="utf-8") as script:
        script.write(
            f"\n## {name}\n{script_text or f'[first] {SENTENCES[0]} [second] {SENTENCES[1]}'}\n"
        )


def set_cuts(workspace, **cuts):
    file = workspace.project.settings_file
    table = "".join(f"{name} = {list(scenes)}\n" for name, scenes in cuts.items())
    text = re.sub(r"(?s)\[cuts\].*?(?=\[voice\])", f"[cuts]\n{table}\n", file.read_text("utf-8"))
    file.write_text(text, "utf-8")


def decode_frames(video):
    with av.open(f"file:{video}") as file:
        yield from file.decode(video=0)


def decode_frame_at(video, seconds):
    with av.open(f"file:{video}") as file:
        file.seek(int(seconds * av.time_base))
        frame = next(frame for frame in file.decode(video=0) if frame.time >= seconds - 1e-4)
        # By default the conversion rounds down, which darkens every pixel by a level or two.
        interpolation = (
            Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
        )
        return frame.to_ndarray(format="rgb24", interpolation=interpolation)


def decode_audio(video, rate=48_000):
    resampler = av.AudioResampler("fltp", "mono", rate)
    with av.open(f"file:{video}") as file:
        chunks = [
            resampled for frame in file.decode(audio=0) for resampled in resampler.resample(frame)
        ]
    return np.concatenate([chunk.to_ndarray()[0] for chunk in chunks])


def compute_decoded_digest(video):
    hasher = hashlib.sha256(decode_audio(video).tobytes())
    for frame in decode_frames(video):
        hasher.update(frame.to_ndarray().tobytes())
    return hasher.hexdigest()


def read_file_tree(directory):
    """Return the content of each non-hidden file under `directory`, by relative path."""
    files = (path for path in directory.rglob("*") if path.is_file())
    names = {str(path.relative_to(directory)): path for path in files}
    return {
        name: path.read_bytes() for name, path in names.items() if not re.search(r"(^|/)\.", name)
    }


def list_cache_entries(workspace):
    """Return each entry's name and inode. Writing an entry again gives it another inode."""
    return {
        (path.name, path.stat().st_ino) for path in workspace.project.cache.directory.glob("[!.]*")
    }
