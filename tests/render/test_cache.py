"""After any edits, copies and moves, a cached render is identical to a clean one."""

import os
import py_compile
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image

from knn.core.project import BUNDLED_DIRECTORY, PACKAGE_DIRECTORY
from tests.support.probes import SENTENCES, add_scene, decode_frames, read_file_tree, set_cuts

pytestmark = pytest.mark.slow
SETTINGS, SCRIPT = "assets/lesson.toml", "assets/script.md"
DRAFT = "--quality", "draft"
SCRIPT_TEXT = f"[first] {SENTENCES[0]}"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><path fill="#fff" d="M0 0H{}V9H0Z"/></svg>'
INITIAL_FILES = {
    "scenes/_sizes.py": "SIDE = 1.0",
    "scenes/figures/figure.py": "from scenes.figures.other import SIDE",
    "scenes/figures/other.py": "SIDE = 1.0",
    "assets/bar.svg": SVG.format(5),
    "cards/1.txt": "",
    "slides/1.txt": "",
}
# Each scene shows one mobject, which depends on a different kind of input.
SCENES = {
    "helper": "from _sizes import SIDE; shape = Square(SIDE)",
    "figure": "from scenes.figures.figure import SIDE; shape = Square(SIDE)",
    "module": "try: from _local import SIDE\nexcept ImportError: SIDE = 1\nshape = Square(SIDE)",
    "image": "shape = ImageMobject('logo.png')",
    "svg": "shape = SVGMobject(Path(__file__).parent.parent / 'assets/bar.svg')",
    "compiled": (
        "import cairo; name = 'wide'\n"
        "shape = Square(cairo.ImageSurface.create_from_png(f'{name}.png').get_width())"
    ),
    "opened": "try: open('a.txt'); shape = Square(2)\nexcept OSError: shape = Square(1)",
    "exists": "shape = Square(1 + os.path.exists('b.txt'))",
    "stat": "shape = Square(1 + Path('.c').is_file())",
    "glob": "shape = Square(len(list(Path('cards').glob('*.txt'))))",
    "listdir": "shape = Square(len(os.listdir('slides')))",
    "label": "shape = Label(self.words('one'), xy(0, 0))",
    "point": "shape = Square(self.facts.grey_point.y + 1.3)",
    "dots": "shape = VGroup(*self.board().scatter)",
    "model": "shape = Square(self.facts.side)",
    "timing": "shape = Square(1.5)",
}
# Source code to append to the program's modules.
FACT_PATCH = "Facts.side = fact(lambda _: 1.00)\nFacts.side.__set_name__(Facts, 'side')"
LABEL_PATCH = (
    "old = Label.__init__\nLabel.__init__ = lambda s, t, *a, **k: old(s, t + '!', *a, **k)"
)


# Each of the next four functions returns an edit: a function that takes a workspace.
def write_text(name, text="", mode="w"):
    def edit(workspace):
        (workspace.path / name).parent.mkdir(exist_ok=True)
        with (workspace.path / name).open(mode, encoding="utf-8") as file:
            file.write(f"{text}\n")

    return edit


def replace_pattern(name, pattern, replacement):
    def edit(workspace):
        file = workspace.path / name
        text, count = re.subn(pattern, replacement, file.read_text("utf-8"), count=1, flags=re.M)
        assert count, pattern
        file.write_text(text, "utf-8")

    return edit


def change_with_stale_bytecode(name):
    """Keep the module's size and modification time, so that its old bytecode appears valid."""

    def edit(workspace):
        status = (workspace.path / name).stat()
        py_compile.compile(workspace.path / name)
        workspace.replace_text(name, "1.0", "2.0")
        os.utime(workspace.path / name, ns=(status.st_atime_ns, status.st_mtime_ns))

    return edit


def write_image(name, size):
    return lambda workspace: Image.new("RGB", (size, size), "white").save(workspace.path / name)


# Each edit changes the frames of the scene with its name, and of no other.
SCENE_EDITS = {
    "helper": change_with_stale_bytecode("scenes/_sizes.py"),
    "figure": change_with_stale_bytecode("scenes/figures/other.py"),
    "module": write_text("scenes/_local.py", "SIDE = 2"),
    "image": write_image("logo.png", 200),
    "svg": write_text("assets/bar.svg", SVG.format(15)),
    "compiled": write_image("wide.png", 2),
    "opened": write_text("a.txt"),
    "exists": write_text("b.txt"),
    "stat": write_text(".c"),
    "glob": write_text("cards/2.txt"),
    "listdir": write_text("slides/2.txt"),
    "label": replace_pattern(SCRIPT, r"(## label\n.*\n\n> one:) Before", r"\1 After"),
    "point": replace_pattern(SETTINGS, r"^y = [-\d.]+", "y = 1.25"),
    "dots": replace_pattern(SETTINGS, r"^noise = [\d.]+", "noise = 0.11"),
    "timing": replace_pattern(SCRIPT, r"(## timing\n)\[first\] (\w+)", r"\1\2 [first]"),
}
GLOBAL_EDITS = {
    "colour": replace_pattern(SETTINGS, r'^background = "#\w+"', 'background = "#000008"'),
    "font": lambda workspace: shutil.copy(
        workspace.project.bold_font, workspace.project.regular_font
    ),
    "scene API": write_text("../program/knn/visual/text.py", LABEL_PATCH, "a"),
    "model": replace_pattern("../program/knn/model/facts.py", "lambda _: 1.00", "lambda _: 2.0"),
    "encoder": replace_pattern(
        "../program/knn/render/video/encoder.py", '"qp": "28"', '"qp":  "34"'
    ),
}


@pytest.fixture
def empty_workspace(workspace, tmp_path, monkeypatch):
    """A lesson with no scenes in its script, run by an editable copy of the program."""
    ignore_bytecode = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PACKAGE_DIRECTORY, tmp_path / "program/knn", ignore=ignore_bytecode)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "program"))
    apply_edits(
        workspace,
        replace_pattern(SCRIPT, r"^## (.|\n)*", ""),
        *(write_text(name, text) for name, text in INITIAL_FILES.items()),
        write_image("logo.png", 90),
        write_image("wide.png", 1),
        write_text("../program/knn/model/facts.py", FACT_PATCH, "a"),
    )
    return workspace


def apply_edits(workspace, *edits):
    for edit in edits:
        edit(workspace)


def add_scenes(workspace, *names):
    """Add `names` from `SCENES`, and make them the only cut."""
    for name in names:
        imports = "import os\nfrom pathlib import Path\n"
        body = f"{imports}{SCENES[name]}\nself.at('first', FadeIn(shape, run_time=0.1))"
        add_scene(workspace, name, body, f"{SCRIPT_TEXT}\n\n> one: Before")
    set_cuts(workspace, clip=names)


def render_videos(workspace, names, *options, cwd="."):
    """Render the scenes `names`, and return each one's MP4 bytes."""
    workspace.run_expecting_success("render", *names, *DRAFT, *options, cwd=cwd)
    files = read_file_tree(workspace.path / "out/draft/scenes")
    return {name: files[f"{name}.mp4"] for name in names}


def render_clean_copy(workspace, names):
    """Call `render_videos` on a copy that has no cache, outputs or bytecode."""
    ignore_generated = shutil.ignore_patterns(".cache", "out", "__pycache__")
    path = workspace.path.with_name("clean")
    shutil.copytree(workspace.path, path, ignore=ignore_generated)
    videos = render_videos(replace(workspace, path=path), names, "--workers", 3)
    shutil.rmtree(path)
    return videos


def relocate_workspace(workspace, operation, name):
    path = workspace.path.with_name(name)
    if operation == "copy":
        return replace(workspace, path=shutil.copytree(workspace.path, path))
    if operation == "move":
        return replace(workspace, path=workspace.path.rename(path))
    return workspace


@pytest.mark.parametrize("seed", os.environ.get("KNN_TEST_SEEDS", "0").split())
def test_random_edits_copies_and_moves_change_exactly_the_edited_scenes(empty_workspace, seed):
    workspace, rng = empty_workspace, random.Random(seed)
    shuffled = rng.sample(sorted(SCENE_EDITS), len(SCENE_EDITS))
    batches = [shuffled[start::2] for start in range(2)]
    operations = rng.sample(["copy", "move", "none"], 2)
    add_scenes(workspace, *SCENES)
    previous = render_videos(workspace, SCENES)
    for index, (edited_scenes, operation) in enumerate(zip(batches, operations, strict=True)):
        workspace = relocate_workspace(workspace, operation, f"lesson {index}")
        apply_edits(workspace, *(SCENE_EDITS[name] for name in edited_scenes))
        videos = render_videos(workspace, SCENES, cwd=rng.choice([".", "assets", "scenes/figures"]))
        changed_scenes = {name for name in SCENES if videos[name] != previous[name]}
        assert changed_scenes == {*edited_scenes}, operation
        previous = videos
    assert videos == render_clean_copy(workspace, SCENES)


@pytest.mark.thorough
def test_edits_to_the_theme_font_or_program_change_the_videos(empty_workspace):
    workspace, names = empty_workspace, ("label", "model")
    add_scenes(workspace, *names)
    previous = render_videos(workspace, names)
    for name, edit in GLOBAL_EDITS.items():
        edit(workspace)
        videos = render_videos(workspace, names)
        assert videos != previous, name
        previous = videos
    assert videos == render_clean_copy(workspace, names)
    assert videos == render_videos(workspace, names, "--clean", "--workers", 4)


def test_only_stale_scenes_are_rendered_and_the_summary_says_why(empty_workspace):
    def render_after(*edits):
        """Apply `edits`, render, and return the summary line."""
        apply_edits(workspace, *edits)
        return workspace.run_expecting_success(*DRAFT).stderr.splitlines()[-1].strip()

    workspace = empty_workspace
    shutil.copy(BUNDLED_DIRECTORY / SCRIPT, workspace.path / SCRIPT)
    set_cuts(workspace, clip=["vote", "uses"])
    assert render_after() == "Drew vote, uses (not in the cache); assembled clip."

    command = [sys.executable, "-X", "importtime", "-P", "-m", "knn", *DRAFT]
    import_log = subprocess.run(command, cwd=workspace.path, capture_output=True, text=True).stderr
    assert "Nothing has changed" in import_log
    assert "knn.core.cache.store" in import_log
    assert "manim" not in import_log
    assert "numpy" not in import_log

    workspace = relocate_workspace(workspace, "copy", "copy")
    irrelevant_edits = (
        replace_pattern(SCRIPT, "## vote", "<!-- a note -->\n## vote"),
        replace_pattern(SCRIPT, r"^> even:", "> unread: Unread\n> even:"),
        write_text("scenes/figures/unread.py"),
        write_text("../program/knn/export/web/pages.py", "# a note", "a"),
        write_text("../program/knn/cli/commands/render.py", "# a note", "a"),
    )
    assert render_after(*irrelevant_edits).startswith("Drew no scene;")

    figure = "scenes/figures/uses.py"
    restore_figure = write_text(figure, (workspace.path / figure).read_text("utf-8"))
    edit_figure = write_text(figure, "EDITED = True", "a")
    edit_label = replace_pattern(SCRIPT, r"^> even: .*", "> even: a tie")
    custom = "uses (custom code, which runs every time)"
    summary = render_after(edit_figure, edit_label)
    assert summary.startswith(f"Drew vote (a label changed) and {custom};")
    assert render_after() == f"Drew {custom}; assembled no video."
    assert render_after(restore_figure).startswith("Drew no scene;")

    # A reason is relative to the last render, even if that came from the cache.
    undo_label_edit = replace_pattern(SCRIPT, r"^> even: .*", "> even: an even k can tie")
    assert render_after(undo_label_edit).startswith("Drew no scene;")
    move_grey_point = replace_pattern(SETTINGS, r"^y = [-\d.]+", "y = 0.7001")
    assert render_after(move_grey_point).startswith("Drew vote (the data changed);")
    (workspace.path / "../program/some_library-2.0.dist-info").mkdir()
    assert "Drew vote, uses (a library changed)" in render_after()


def test_a_new_logo_or_manim_cfg_makes_a_bundled_scene_stale(workspace):
    def render_after(*edits):
        apply_edits(workspace, *edits)
        return workspace.run_expecting_success("render", "question", *DRAFT, "--no-voice").stderr

    set_logo = write_text(SETTINGS, '[course]\nlogo = "logo.png"', "a")
    render_after(set_logo, write_image("assets/logo.png", 90))
    assert "Drew question (the data changed)" in render_after(write_image("assets/logo.png", 60))
    assert "Drew question (manim.cfg changed)" in render_after(write_text("manim.cfg", "[CLI]"))


def test_a_new_file_or_a_change_outside_the_lesson_changes_the_video(empty_workspace):
    workspace, names = empty_workspace, ("exists", "absolute")
    absolute_path = str(workspace.path / "logo.png")
    body = f"self.at('first', FadeIn(ImageMobject({absolute_path!r})))"
    add_scene(workspace, "absolute", body, SCRIPT_TEXT)
    add_scenes(workspace, "exists")
    previous = render_videos(workspace, names)
    SCENE_EDITS["exists"](workspace)
    assert render_videos(workspace, names)["exists"] != previous["exists"]

    copy = relocate_workspace(workspace, "copy", "copy")  # which still reads the original's logo
    SCENE_EDITS["image"](workspace)
    assert render_videos(copy, names)["absolute"] != previous["absolute"]


def test_a_corrupt_or_deleted_cache_gives_the_same_outputs(workspace):
    add_scenes(workspace, "point")
    set_cuts(workspace, clip=["point", "reference_card"])
    workspace.run_expecting_success(*DRAFT)
    output_directory, rng = workspace.path / "out", random.Random(1)
    expected = read_file_tree(output_directory)
    for corrupt_fraction in (0.3, 1):
        for entry in sorted(workspace.project.cache.directory.glob("[!.]*")):
            if rng.random() < corrupt_fraction:
                os.truncate(entry, entry.stat().st_size // 2)
        (output_directory / "draft/knn-clip.mp4").unlink()
        workspace.run_expecting_success(*DRAFT)
        assert read_file_tree(output_directory) == expected
    shutil.rmtree(workspace.path / ".cache")
    workspace.run_expecting_success(*DRAFT)
    assert read_file_tree(output_directory) == expected


def test_a_nondeterministic_scene_still_gives_a_complete_video(workspace):
    body = """
        dot = Dot(np.random.default_rng().random() * RIGHT)
        self.at("first", FadeIn(dot))
        self.at("second", dot.animate.shift(UP))
    """
    add_scene(workspace, "probe", body)
    workspace.run_expecting_success("render", "probe", *DRAFT, "--workers", 2)
    assert len([*decode_frames(workspace.path / "out/draft/scenes/probe.mp4")]) > 30


def test_a_placeholder_file_may_read_a_file_outside_the_lesson(workspace, tmp_path):
    count_file = tmp_path / "count.txt"
    (placeholder_file := workspace.path / "scenes/placeholders/own.py").parent.mkdir()
    placeholder_file.write_text(
        "def compute_placeholders(facts):\n"
        f"    return {{'count': int(open({str(count_file)!r}).read())}}\n"
    )
    with workspace.project.script_file.open("a", encoding="utf-8") as script:
        script.write("\nWe counted {count}.\n")
    for count in ("12", "13"):
        count_file.write_text(count)
        workspace.run_expecting_success("render", "reference_card", *DRAFT, "--no-voice")
        transcript = workspace.path / "out/draft/scenes/reference_card.txt"
        assert f"We counted {count}." in transcript.read_text("utf-8")
