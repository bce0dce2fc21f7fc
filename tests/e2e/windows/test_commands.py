"""Runs each command other than `render` on Windows' Python. `workspace` runs on Linux."""

import json
import re
import shutil
from xml.etree import ElementTree
from zipfile import ZipFile

import pptx
import pypdf
import pytest
from PIL import Image

from knn.core.project import BUNDLED_DIRECTORY
from knn.lesson.loading import load_lesson
from knn.lesson.narration import list_missing_takes
from knn.migration.git_history import extract_lesson
from tests.conftest import Workspace
from tests.e2e.windows.conftest import DRAFT, LESSON_NAME, PROGRAM, convert_to_crlf
from tests.support.probes import SENTENCES, decode_frames, read_file_tree
from tests.support.releases import RELEASES, UPGRADE_DIRECTORY
from tools.speech.simulated_reader import SimulatedReader

pytestmark = pytest.mark.windows


@pytest.mark.parametrize("command", ["check", "facts", "words"])
def test_stdout_matches_linux(default_workspace, workspace, command):
    stdout = default_workspace.run_expecting_success(command).stdout
    assert stdout.replace("\\", "/") == workspace.run_expecting_success(command).stdout


def test_the_training_dots_match_linux(default_workspace, default_lesson):
    dataset = default_lesson.facts.dataset
    facts = json.loads(default_workspace.run_expecting_success("facts", "--json").stdout)
    assert facts["training_dots"] == [pytest.approx(row) for row in dataset.rows(dataset.training)]


def test_init_reads_a_crlf_table_with_a_non_ascii_name(wine, tmp_path):
    table = (BUNDLED_DIRECTORY / "examples/penguins.csv").read_bytes().replace(b"\n", b"\r\n")
    (tmp_path / "pingwiny żółte.csv").write_bytes(table)
    columns = "--features", "bill_length_mm", "body_mass_g", "--label", "species"
    options = "--data", "pingwiny żółte.csv", *columns, "--classes", "Adelie", "Chinstrap"
    result = Workspace(tmp_path, PROGRAM).run_expecting_success("init", LESSON_NAME, *options)
    assert "219 rows" in result.stdout
    workspace = Workspace(tmp_path / LESSON_NAME, PROGRAM)
    workspace.run_expecting_success("render", "vote", "--no-voice", *DRAFT)
    assert "Adelie" in (workspace.path / "out/draft/scenes/vote.txt").read_text("utf-8")


def test_storyboard_still_and_loop_show_the_scene(probe_workspace):
    def is_centre_red(image):
        red, green, _ = image.convert("RGB").getpixel((image.width // 2, image.height // 2))
        return red > 200 > green

    def run_and_list_outputs(*arguments):
        names = probe_workspace.run_expecting_success(*arguments, *DRAFT).stdout.splitlines()
        return [probe_workspace.path / name.replace("\\", "/") for name in names]

    (storyboard,) = run_and_list_outputs("storyboard")
    colours = Image.open(storyboard).convert("RGB").getcolors(1 << 24)
    assert sum(count for count, (red, green, _) in colours if red > 200 and green < 50) > 5000
    for arguments in (["scenes\\probe.py", "second"], ["--cut", "con", "--at", "2"]):
        (still,) = run_and_list_outputs("still", *arguments)
        assert is_centre_red(Image.open(still))
    gif, video = run_and_list_outputs("loop", "probe")
    assert Image.open(gif).n_frames > 1
    assert any(is_centre_red(frame.to_image()) for frame in decode_frames(video))


def test_slides_are_written_in_every_format(probe_workspace):
    probe_workspace.run_expecting_success("slides", *DRAFT)
    directory = probe_workspace.path / "out/draft/slides"
    slides = pptx.Presentation(directory / "knn-con.pptx").slides
    assert any(SENTENCES[0] in slide.notes_slide.notes_text_frame.text for slide in slides)
    handout = pypdf.PdfReader(directory / "knn-con-handout.pdf")
    assert SENTENCES[0] in handout.pages[0].extract_text()
    assert "data:video/mp4" in (directory / "knn-con.html").read_text("utf-8")


def test_the_quiz_matches_linux(default_workspace, workspace):
    def remove_image_names(texts):
        """An image is named by a digest of its bytes, and PNG compression varies by platform."""
        return sorted(re.sub(r"\w+\.png", "", text) for text in texts)

    def export_quiz(lesson):
        lesson.run_expecting_success("quiz", "--variants", 1)
        (moodle_file,) = lesson.path.glob("out/quiz/*.xml")
        (canvas_file,) = lesson.path.glob("out/quiz/*.zip")
        texts = [element.text or "" for element in ElementTree.parse(moodle_file).iter("text")]
        return remove_image_names(texts), remove_image_names(ZipFile(canvas_file).namelist())

    texts, members = export_quiz(default_workspace)
    assert texts
    assert members
    assert (texts, members) == export_quiz(workspace)


def test_embeds_use_forward_slashes(probe_workspace):
    probe_workspace.run_expecting_success("embed", "scorm", *DRAFT)
    package = ZipFile(probe_workspace.path / "out/draft/embed/scorm/knn-con-scorm.zip")
    manifest_names = set(re.findall(r'href="(.+?)"', package.read("imsmanifest.xml").decode()))
    assert "knn-con.mp4" in manifest_names
    assert manifest_names == set(package.namelist()) - {"imsmanifest.xml"}

    probe_workspace.run_expecting_success("embed", "html", "--scene", "probe", *DRAFT)
    directory = probe_workspace.path / "out/draft/embed/html"
    snippet = (directory / "knn-scene-probe-snippet.html").read_text("utf-8")
    links = re.findall(r'src="(.+?)"', snippet)
    assert links
    assert all((directory / link).is_file() for link in links)


def test_a_recording_is_checked_and_aligned(probe_workspace, default_lesson):
    reader = SimulatedReader(default_lesson.settings.voice, default_lesson.project.takes_directory)
    recording = probe_workspace.project.recordings_directory / "Probe.WAV"
    reader.synthesize_recording([SENTENCES[0], SENTENCES[2]]).save(recording)
    assert SENTENCES[1] in probe_workspace.run_expecting_failure("check")
    reader.synthesize_recording(SENTENCES[:2]).save(recording)
    probe_workspace.run_expecting_success(*DRAFT)
    assert read_file_tree(probe_workspace.project.alignments_directory)
    assert any(decode_frames(probe_workspace.path / "out/draft/knn-con.mp4"))


def test_upgrade_recognises_unedited_files_with_crlf_line_endings(wine, tmp_path):
    linux = Workspace(extract_lesson(RELEASES[1], tmp_path / "linux").source_directory)
    copy = shutil.copytree(linux.path, tmp_path / LESSON_NAME)
    windows = convert_to_crlf(Workspace(copy, PROGRAM))
    original_script = windows.project.script_file.read_bytes()
    report = windows.run_expecting_success("upgrade").stdout
    assert report == linux.run_expecting_success("upgrade").stdout
    backup = windows.path / UPGRADE_DIRECTORY / "originals/assets/script.md"
    assert backup.read_bytes() == original_script
    expected_script = linux.project.script_file.read_bytes().replace(b"\n", b"\r\n")
    assert windows.project.script_file.read_bytes() == expected_script
    assert not list_missing_takes(load_lesson(windows.project))
