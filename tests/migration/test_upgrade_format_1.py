"""Lessons in format 1, edited as its manual shows, and then upgraded."""

import os
import re
import shutil
import tomllib
from contextlib import suppress
from itertools import count

import numpy as np
import pytest

from knn.audio.takes import read_take
from knn.audio.video_metadata import VideoMetadata
from knn.cli.commands import upgrade as command
from knn.config.formats import CURRENT_FORMAT
from knn.config.schema import Voice
from knn.core.diagnostics import LessonError
from knn.core.files import read_text, write_atomic
from knn.core.project import BUNDLED, BUNDLED_DIRECTORY
from knn.export.web.pages import PageRenderer
from knn.export.web.question import load_question
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_piper_source, list_missing_takes, prepare_takes
from knn.migration.git_history import detect_script_format
from knn.migration.release_record import ReleaseRecord
from knn.migration.script_sections import split_sections
from tests.conftest import Workspace
from tests.support import probes
from tests.support.fake_takes import write_fake_take, write_missing_fake_takes
from tests.support.playback import run_scene_checks
from tests.support.releases import (
    RELEASES,
    SCRIPT,
    SETTINGS,
    UPGRADE_DIRECTORY,
    append_text,
    extract_release,
    read_sections,
    run_git,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def released_project(tmp_path_factory):
    return extract_release(1, tmp_path_factory.mktemp("released"))


@pytest.fixture
def old_lesson(tmp_path, released_project, default_lesson):
    workspace = Workspace(
        shutil.copytree(released_project.source_directory, tmp_path / "Zoë's 100% #1 old lesson")
    )
    shutil.copytree(default_lesson.project.cache.directory, workspace.project.cache.directory)
    return workspace


@pytest.fixture
def run_upgrade(capsys):
    def run(workspace):
        command.run(workspace.project, None)
        return capsys.readouterr().out

    return run


def add_documented_scene(workspace):
    manual = run_git("show", f"{RELEASES[1]}:docs/editing.md").partition("## Add a scene")[2]
    code, words = re.findall(r"(?s)```\w+\n(.*?)```", manual)
    (workspace.path / "scenes" / "strays.py").write_text(code, "utf-8")
    append_text(workspace, SCRIPT, f"\n{words}")
    workspace.replace_text(
        SETTINGS, "[voice]\n", 'recap = ["strays", "vote"]  # for week 3\n\n[voice]\n'
    )


def edit_every_section(workspace):
    text = re.sub(
        r"(?m)^## .*\n", r"\g<0><!-- mine -->\n", read_text(workspace.project.script_file)
    )
    workspace.project.script_file.write_text(text, "utf-8")


@pytest.mark.parametrize("number", range(1, CURRENT_FORMAT))
def test_each_record_is_that_of_its_release(number, tmp_path):
    assert ReleaseRecord.read(number) == ReleaseRecord.from_project(
        extract_release(number, tmp_path)
    )


@pytest.mark.parametrize(
    "encode", [bytes, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")]
)
def test_an_unedited_lesson_becomes_the_bundled_one(
    old_lesson, run_upgrade, default_lesson, encode
):
    for file in old_lesson.path.glob("[as]*/**/*"):
        if file.is_file() and file.suffix not in (".m4a", ".otf"):
            file.write_bytes(encode(file.read_bytes()))
    before = probes.read_file_tree(old_lesson.path)
    run_upgrade(old_lesson)
    after, lesson = probes.read_file_tree(old_lesson.path), load_lesson(old_lesson.project)

    assert read_sections(old_lesson.project) == read_sections(BUNDLED)
    assert after[SCRIPT] == encode(read_text(old_lesson.project.script_file).encode())
    assert {name for name in after if UPGRADE_DIRECTORY not in name} == {
        SETTINGS,
        SCRIPT,
        "assets/quiz.toml",
    }
    assert lesson.settings.cuts == default_lesson.settings.cuts
    assert list_missing_takes(lesson) == list_missing_takes(default_lesson)
    changed = {
        name: content for name, content in before.items() if after.get(name, content) != content
    }
    assert probes.read_file_tree(old_lesson.path / UPGRADE_DIRECTORY / "originals") == changed

    assert "nothing was changed" in run_upgrade(old_lesson)
    assert probes.read_file_tree(old_lesson.path) == after


def test_the_edits_that_the_manual_shows_survive(old_lesson, default_lesson):
    voice = default_lesson.settings.voice
    add_documented_scene(old_lesson)
    (old_lesson.path / "scenes" / "_mine.py").write_text("from knn.visual.motion import write\n")
    body = 'from _mine import write\nself.at("first", write(Label("Hi", xy(0, 0))))'
    probes.add_scene(old_lesson, "helped", body, "[first] Hands up!")
    old_lesson.replace_text(SCRIPT, "Each gets one vote.", "Each has a Euclidean say. Hands up!")
    old_lesson.replace_text(SCRIPT, "> even: an even k can tie", "> even: a draw!")
    old_lesson.replace_text(SCRIPT, "> islands: Islands", "> islands: Islets")
    old_lesson.replace_text(
        SETTINGS, "[voice.say]\n", '[voice.say]\neuclidean = "you-klid-ee-an"\n'
    )
    old_lesson.replace_text(SETTINGS, 'theme = "dark"', 'theme = "light"')
    old_lesson.replace_text(SETTINGS, '"#00609C"', '"#004C99"  # the school\'s blue')
    old_lesson.replace_text(
        "assets/templates/question.toml", "Will k = 1 be", "Class, will k = 1 be"
    )
    old_lesson.replace_text(
        "assets/templates/instrument/instrument.html", "Training dots<", "Our dots<"
    )
    own_sentences = ["Each has a you-klid-ee-an say.", "Hands up!"]
    own_sentences.append("Look once more at the dots that own our 4 islands.")
    for spoken in own_sentences:
        write_fake_take(old_lesson.project, spoken, voice)
    original, takes = (
        read_text(old_lesson.project.settings_file),
        probes.read_file_tree(old_lesson.project.takes_directory),
    )

    assert "[upgrade-required]" in old_lesson.run_expecting_failure("check")
    assert (
        "Your script kept, with the new animations: vote."
        in old_lesson.run_expecting_success("upgrade").stdout
    )

    lesson, text = load_lesson(old_lesson.project), read_text(old_lesson.project.settings_file)
    before, after = tomllib.loads(original), tomllib.loads(text)
    cuts = {name: list(scenes) for name, scenes in default_lesson.settings.cuts.items()}
    assert after["voice"].pop("say").items() >= before["voice"].pop("say").items()
    assert after.pop("unchecked_moves") == ["helped", "strays"]
    assert after == before | {
        "format": CURRENT_FORMAT,
        "cuts": cuts | {"recap": ["strays", "vote"]},
    }
    assert re.findall("# .*", text) == re.findall("# .*", original)
    own_takes = {name: takes[name] for name in takes.keys() - ReleaseRecord.read(1).takes.keys()}
    assert (
        len(own_takes) == 3
        and probes.read_file_tree(old_lesson.project.takes_directory).items() >= own_takes.items()
    )
    spoken = [
        item.spoken
        for name in ("vote", "strays")
        for item in lesson.script.scene_scripts[name].sentences
    ]
    assert set(own_sentences) <= set(spoken) - set(list_missing_takes(lesson))
    labels = lesson.script.get_labels("vote")
    assert (labels["even"].text, labels["islands"].text) == ("a draw!", "Islets")
    assert load_question(lesson).text.startswith("Class, will")
    assert "Our dots<" in PageRenderer(lesson).render_instrument()

    write_missing_fake_takes(lesson)  # as their pronunciation changes a stock sentence
    old_lesson.run_expecting_success("check")
    old_lesson.run_expecting_success("render", "strays", "helped", "vote", "--quality", "draft")
    video = old_lesson.path / "out" / "draft" / "scenes" / "strays.mp4"
    frames = [item.to_ndarray(format="gray") for item in probes.decode_frames(video)]
    first, last = frames[0], frames[-10]  # before the fade
    panel = np.s_[:, first.shape[1] * 5 // 8 :]
    assert np.ptp(first[panel]) < 10 and np.ptp(last[panel]) > 150  # their title was written
    assert "Hands up!" in video.with_name("vote.vtt").read_text("utf-8")


def test_the_whole_released_script_plays_on_the_new_scenes(
    old_lesson, released_project, run_upgrade
):
    edit_every_section(old_lesson)
    run_upgrade(old_lesson)
    lesson = load_lesson(old_lesson.project)
    released_scenes = [scene for scene in lesson.scenes if scene in read_sections(released_project)]
    assert len(released_scenes) == 13 and all(
        "<!-- mine -->" in read_sections(old_lesson.project)[s] for s in released_scenes
    )
    errors = []
    for name in released_scenes:
        try:
            played = list(run_scene_checks(lesson, name).cue_end_frames)
            assert played == [cue.name for cue in lesson.script.scene_scripts[name].cues]
        except LessonError as error:
            errors.append(str(error))
    assert not errors, "\n".join(errors)


def test_edited_sections_keep_every_sentence_and_its_take(
    old_lesson, released_project, run_upgrade
):
    edit_every_section(old_lesson)
    report = run_upgrade(old_lesson)
    lesson = load_lesson(old_lesson.project)
    released_scenes = (
        lesson.script.scene_scripts[scene] for scene in read_sections(released_project) if scene
    )
    takes = {
        create_piper_source(lesson).get_take_path(item.spoken).name
        for scene_script in released_scenes
        for item in scene_script.sentences
    }
    assert takes == set(probes.read_file_tree(released_project.takes_directory))
    assert (
        re.search(r"\[cut\] .*\[claim a-tip-is-lost\].* in sweep", report)
        and "\nHere, it misses" in read_sections(old_lesson.project)["sweep"]
    )


def test_new_sentences_get_their_takes_and_pronunciations(
    old_lesson, run_upgrade, workspace, monkeypatch
):
    workspace.replace_text(SETTINGS, "[voice.say]\n", '[voice.say]\nquorum = "kwor-um"\n')
    workspace.replace_text(SCRIPT, "\n## regions", "\nThat is a quorum.\n\n## regions")
    write_fake_take(
        workspace.project,
        "That is a kwor-um.",
        load_lesson(workspace.project).settings.voice,
    )
    monkeypatch.setattr("knn.migration.git_history.BUNDLED", workspace.project)
    monkeypatch.setattr("knn.core.project.BUNDLED", workspace.project)
    run_upgrade(old_lesson)
    lesson = load_lesson(old_lesson.project)
    assert read_take(
        create_piper_source(lesson).get_take_path(
            lesson.script.scene_scripts["vote"].sentences[-1].spoken
        )
    )
    assert lesson.script.scene_scripts["vote"].sentences[-1].written == "That is a quorum."


def test_only_unedited_sentences_get_colour_placeholders(old_lesson, run_upgrade):
    old_lesson.replace_text(SETTINGS, '"#56B4E9"', '"#5FD38D"')
    old_lesson.replace_text(SCRIPT, "are class A.", "are\nclass A. Blue was last year's colour.")
    old_lesson.replace_text(SCRIPT, "Orange triangles are", "Orange wedges are")
    run_upgrade(old_lesson)
    report = [
        item.written
        for item in load_lesson(old_lesson.project).script.scene_scripts["question"].sentences
    ]
    assert report[2:5] == [
        "Green circles are class A.",
        "Blue was last year's colour.",
        "Orange wedges are class B.",
    ]


def test_other_data_stops_and_voice_survive(old_lesson, run_upgrade):
    old_lesson.replace_text(SETTINGS, "dots = 100", "dots = 40")
    old_lesson.replace_text(SETTINGS, "[3, 7, 15, 29]", "[3, 5, 7, 9]")
    old_lesson.replace_text(SETTINGS, "train_seed = 231982054", "train_seed = 7")
    old_lesson.replace_text(SETTINGS, "en_GB-cori-high", "en_US-john-medium")
    # Claims that turn false are dropped, as the manual says.
    script = split_sections(read_text(old_lesson.project.script_file))
    texts = (
        re.sub(r" \[claim \S+\]", "", item.text) if item.scene else item.text for item in script
    )
    old_lesson.project.script_file.write_text("".join(texts), "utf-8")
    write_fake_take(old_lesson.project, "In John's voice.", Voice(name="en_US-john-medium", pace=1))
    takes = probes.read_file_tree(old_lesson.project.takes_directory)
    run_upgrade(old_lesson)
    assert set(load_lesson(old_lesson.project).scenes) >= {
        "choosing_k",
        *(item.scene for item in script[1:]),
    }
    assert (
        set(probes.read_file_tree(old_lesson.project.takes_directory))
        == takes.keys() - ReleaseRecord.read(1).takes.keys()
    )


@pytest.mark.parametrize(
    "original",
    [
        "See [the notes on page 3] for *more.",
        "Walk 5 km, then 2 * 3 km.",
        "It costs $5 if k < 7.",
        "Hand in 3 - 7 pages by 3/4/2025 ✓.",
        "#1 is `k (pause) here.",
        "% of {all dots} is small.",
    ],
)
def test_former_plain_text_keeps_its_caption(old_lesson, run_upgrade, original):
    old_lesson.replace_text(SCRIPT, "Each gets one vote.\n", f"Each gets one vote.\n{original}\n")
    run_upgrade(old_lesson)
    assert (
        load_lesson(old_lesson.project).script.scene_scripts["vote"].sentences[2].written
        == original
    )


def test_a_mistyped_cue_is_reported_and_not_escaped(old_lesson, run_upgrade):
    old_lesson.replace_text(SCRIPT, "[tally]", "[taly] [paus 2]")
    report = run_upgrade(old_lesson)
    assert "Did you mean 'tally'" in report and "'[paus 2]'" in report


def test_an_edited_scene_that_cannot_be_imported_is_set_aside(old_lesson, run_upgrade):
    append_text(old_lesson, "scenes/question.py", "# mine\n")
    (old_lesson.path / "scenes" / "_mine.py").write_text(
        "from knn.visual.figures.lens import Lens\n"
    )
    probes.add_scene(old_lesson, "broken", "import _mine")
    probes.add_scene(old_lesson, "sound", 'self.at("first")\nself.at("second")')
    before = probes.read_file_tree(old_lesson.project.scenes_directory)
    manual_steps = run_upgrade(old_lesson).partition("Left for you")[2]
    assert (
        old_lesson.path / UPGRADE_DIRECTORY / "set-aside/scenes/question.py"
    ).read_bytes() == before["question.py"]
    assert (
        "'eject question'" in manual_steps and "scenes/broken.py cannot be rendered" in manual_steps
    )
    assert set(probes.read_file_tree(old_lesson.project.scenes_directory)) == {
        "_mine.py",
        "broken.py",
        "sound.py",
    }
    assert load_lesson(old_lesson.project).project.find_scene_file(
        "question"
    ) == BUNDLED.find_scene_file("question")


@pytest.mark.parametrize(
    ("old_text", "is_carried_over"), [("</main>", True), ("Drawn with Manim.", False)]
)
def test_an_edited_page_template_never_drops_the_quiz(
    old_lesson, run_upgrade, old_text, is_carried_over
):
    template = "assets/templates/course/page.html"
    old_lesson.replace_text(template, old_text, f"Week 3{old_text}")
    old_lesson.replace_text(SETTINGS, "[voice]\n", '[voice]\nrecorded_by = "Dr Lee"\n')
    assert (f"{template} is set aside" in run_upgrade(old_lesson)) != is_carried_over
    lesson = load_lesson(old_lesson.project)
    placements = [
        (
            lesson.script.scene_scripts["vote"],
            prepare_takes(lesson, voiced=False).build_timeline("vote", 15),
            0,
        )
    ]
    videos = {"clip": VideoMetadata.from_scenes("knn-clip", "Title", placements, 60)}
    page = PageRenderer(lesson).render_course(videos, None, load_question(lesson))
    assert 'id="quiz"' in page and "Read by Dr Lee" in page and "Piper" not in page
    assert ("Week 3" in page) == is_carried_over
    assert is_carried_over or "Week 3" in read_text(
        old_lesson.path / UPGRADE_DIRECTORY / "set-aside" / template
    )


def test_a_recorded_scene_keeps_its_script(old_lesson, run_upgrade):
    old_lesson.project.recordings_directory.mkdir()
    shutil.copy(
        next(old_lesson.project.takes_directory.iterdir()),
        old_lesson.project.recordings_directory / "vote.m4a",
    )
    assert "Your script kept, with the new animations: vote." in run_upgrade(old_lesson)
    assert read_sections(old_lesson.project)["vote"] != read_sections(BUNDLED)["vote"]
    assert read_sections(old_lesson.project)["regions"] == read_sections(BUNDLED)["regions"]


def test_a_deleted_scene_stays_deleted_and_an_own_name_wins(
    old_lesson, released_project, run_upgrade
):
    scene_name = next(
        scene for scene in read_sections(BUNDLED) if scene not in read_sections(released_project)
    )
    probes.add_scene(old_lesson, scene_name, 'self.at("first")\nself.at("second")')
    old_lesson.replace_text(SETTINGS, '"units", ', "")
    old_lesson.replace_text(
        SCRIPT,
        read_sections(released_project)["units"],
        f"<!--\n{read_sections(released_project)['units']}\n-->",
    )
    for name in ("scenes/units.py", "assets/templates/instrument/style.css"):
        (old_lesson.path / name).unlink()
    words, cuts = (
        read_sections(old_lesson.project),
        tomllib.loads(read_text(old_lesson.project.settings_file))["cuts"],
    )
    run_upgrade(old_lesson)
    lesson = load_lesson(old_lesson.project)
    assert (
        list(lesson.settings.cuts["lesson"]) == cuts["lesson"] and scene_name not in lesson.scenes
    )
    assert (
        read_sections(old_lesson.project)[scene_name] == words[scene_name]
        and "units" not in lesson.script.scene_scripts
    )
    assert not (old_lesson.project.scenes_directory / "units.py").exists()
    assert not (old_lesson.path / "assets/templates/instrument/style.css").exists()


def test_a_repeatedly_interrupted_upgrade_gives_the_same_result(
    old_lesson, run_upgrade, monkeypatch, tmp_path
):
    old_lesson.replace_text(SCRIPT, "Each has two", "Each has just *two")
    uninterrupted = Workspace(shutil.copytree(old_lesson.path, tmp_path / "whole"))
    run_upgrade(uninterrupted)

    writes = count()

    def write_and_interrupt(path, content):
        write_atomic(path, content)
        is_even_write = next(writes) % 2 == 0
        if is_even_write or path == old_lesson.project.script_file:
            raise KeyboardInterrupt

    monkeypatch.setattr("knn.migration.apply.write_atomic", write_and_interrupt)
    for interruption_count in count():
        with suppress(KeyboardInterrupt):
            run_upgrade(old_lesson)
            break
        assert interruption_count < 100
    after, expected = (
        {
            name: data
            for name, data in probes.read_file_tree(item.path).items()
            if "what-ch" not in name
        }
        for item in (old_lesson, uninterrupted)
    )
    assert interruption_count > 2 and after == expected


@pytest.mark.parametrize("words", ["render", "storyboard", "facts", "watch", "embed html", "tidy"])
def test_other_commands_name_upgrade_and_stop(old_lesson, words):
    before = probes.read_file_tree(old_lesson.path)
    assert "[upgrade-required]" in old_lesson.run_expecting_failure(*words.split())
    assert probes.read_file_tree(old_lesson.path) == before


@pytest.mark.parametrize(
    ("original", "replacement", "expected"),
    [
        ("format = 1", f"format = {CURRENT_FORMAT + 1}", f"format {CURRENT_FORMAT + 1}"),
        ("format = 1", "", r"'format'.*\[missing-key\]"),
        ("k = 7", "k = 8", "lesson.toml:15: grey_point.k"),
    ],
)
def test_invalid_settings_change_nothing(old_lesson, run_upgrade, original, replacement, expected):
    old_lesson.replace_text(SETTINGS, original, replacement)
    before = probes.read_file_tree(old_lesson.path)
    with pytest.raises(LessonError, match=expected):
        run_upgrade(old_lesson)
    assert probes.read_file_tree(old_lesson.path) == before


def test_settings_in_any_case_keep_their_comments(old_lesson, run_upgrade, default_lesson):
    old_lesson.replace_text(SETTINGS, "format = 1", 'Format = "1"  # leave this')
    old_lesson.replace_text(SETTINGS, "[cuts]", "[Cuts]")
    old_lesson.replace_text(SETTINGS, '"new_dots",\n', '"New_Dots",  # stop here\n')
    run_upgrade(old_lesson)
    assert load_lesson(old_lesson.project).settings.cuts == default_lesson.settings.cuts
    text = read_text(old_lesson.project.settings_file)
    assert "  # leave this\n" in text and '"New_Dots",  # stop here\n' in text


def test_a_clone_whose_own_lesson_was_edited_before_a_pull(
    tmp_path, released_project, default_lesson
):
    clone = Workspace(shutil.copytree(released_project.source_directory, tmp_path / "clone"))
    for step in ("init", "add .", "commit -m Release"):
        run_git(*step.split(), cwd=clone.path)
    clone.replace_text(SCRIPT, "Here are {dots} dots", "Behold {dots} dots")
    run_git("stash", cwd=clone.path)
    for part in ("assets", "scenes", "knn"):
        shutil.rmtree(clone.path / part, ignore_errors=True)
        shutil.copytree(BUNDLED_DIRECTORY / part, clone.path / part)
    for step in ("add .", "commit -m Pulled", "stash pop"):
        run_git(*step.split(), cwd=clone.path, check=False)
    shutil.copytree(default_lesson.project.cache.directory, clone.project.cache.directory)
    options = {"env": os.environ | {"PYTHONPATH": str(clone.path)}}

    git_command = re.search(
        r"'git (checkout .*?)'", clone.run_expecting_failure("check", **options)
    )[1]
    run_git(*git_command.split(), cwd=clone.path)
    assert "[upgrade-required]" in clone.run_expecting_failure("check", **options)
    clone.run_expecting_success("upgrade", **options)
    assert (
        load_lesson(clone.project).script.scene_scripts["question"].sentences[0].written[:6]
        == "Behold"
    )
    assert read_sections(clone.project) | {"question": ""} == read_sections(BUNDLED) | {
        "question": ""
    }
    assert "nothing was changed" in clone.run_expecting_success("upgrade", **options).stdout


def test_a_new_cue_with_a_retired_name_does_not_indicate_an_old_script(workspace, monkeypatch):
    monkeypatch.setattr("knn.migration.git_history.BUNDLED_DIRECTORY", workspace.path.resolve())
    assert "tip" in ReleaseRecord.read(1).sections["sweep"].cues
    workspace.replace_text(SCRIPT, "\n## training", "\n[tip] Here is a tip.\n\n## training")
    assert detect_script_format(workspace.project) is None
