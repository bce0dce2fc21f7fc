"""A test lesson in which a square moves right, so that its position identifies any frame."""

import io

import av
import numpy as np
from PIL import Image

from tests.conftest import Workspace
from tests.support.probes import add_scene, set_cuts

DRAFT_OPTIONS = "--quality", "draft", "--no-voice", "--workers", "1"
MARKUP = '<b>R&D</b> #panic() "$x$" @a \\ //'
SQUARE_POSITIONS = [-4, -2, 0, 2, 3, 4]  # the x coordinate on each slide
STEPS_SCENE = """
    square = Square(1, fill_opacity=1, stroke_width=0, color="#808080").set_x(-4)
    self.add(square)
    self.at("first", square.animate(run_time=0.5).set_x(-2))
    self.through("second", square.animate.set_x(0))
    self.at("third", square.animate(run_time=0.5).set_x(2))
    self.at("idle")
    self.close(FadeOut(square))
"""
UNCUED_ANIMATION_SCENE = """
    square = Square(1, fill_opacity=1, stroke_width=0, color="#808080").set_x(2.5)
    self.add(square)
    self.at("wait")
    self.play(square.animate.set_x(3), run_time=0.4)
    self.at("last", square.animate(run_time=0.5).set_x(4))
"""
STEPS_NARRATION = (
    "Before anything moves, [first] the colour is {class_a_colour}. [pause 1] "
    "[second] One step, [third] and then another. [pause 1] [idle] Nothing moves here."
)


def create_lecture(path, cache_from):
    """Return a `Workspace` with the cuts "talk" and "brief", and a course title with markup."""
    workspace = Workspace.create(path, cache_from)
    add_scene(workspace, "steps", STEPS_SCENE, STEPS_NARRATION)
    add_scene(
        workspace,
        "own",
        UNCUED_ANIMATION_SCENE,
        "[wait] A scene plays by itself. [pause 1] [last] It ends.",
    )
    set_cuts(workspace, talk=["steps", "own"], brief=["own"])
    workspace.replace_text("assets/script.md", "## steps", "## steps: Steps & #more")
    workspace.replace_text("assets/script.md", "## own", "## own: Own moves")
    workspace.replace_text("assets/lesson.toml", '"#5BC0FF"', '"#FF9EC4"')  # from blue to pink
    Image.new("RGB", (90, 30), "red").save(path / "assets" / "logo.png")
    course = f"[course]\ntitle = '{MARKUP}'\nlogo = 'logo.png'\nspelling = 'american'"
    append_settings(workspace, course)
    return workspace


def append_settings(workspace, text):
    with workspace.project.settings_file.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


def find_square_x(image):
    """Return the square's x in `image`, rounded to 0.1 Manim units, or None if it is absent."""
    image = Image.open(io.BytesIO(image)) if isinstance(image, bytes) else image
    row = np.asarray(image.convert("L"), int)[image.height // 2]
    (columns,) = np.nonzero(abs(row - 128) < 30)
    centre = np.median(columns) / len(row) if len(columns) > len(row) / 20 else None
    return centre and round((centre - 0.5) * 8 * 16 / 9, 1)


def decode_silent_video(video):
    """Return the frames of the MP4 bytes `video`, which must have no audio."""
    with av.open(io.BytesIO(video)) as file:
        assert not file.streams.audio
        return [frame.to_image() for frame in file.decode(video=0)]
