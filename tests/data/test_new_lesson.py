"""Tests what `init` copies from a clone, and the settings that it writes from its options."""

import tomllib

import numpy as np
import pytest
from PIL import Image

from knn.audio.takes import read_take, write_take
from knn.cli.commands import init
from knn.cli.main import build_parser
from knn.core.project import BUNDLED, Project, walk_files
from knn.lesson.loading import load_lesson
from knn.lesson.narration import create_piper_source, list_missing_takes, list_recorded_scenes
from tests.conftest import Workspace

COLUMN_OPTIONS = "--features", "x", "y", "--label", "kind"


def format_csv(names):
    rows = (f"{i * 7 % 61}.5,{i % 11 + i % 2 * 4}.5,{names[i % 2]}\n" for i in range(60))
    return "x,y,kind\n" + "".join(rows)


def run_init(source, directory, *options):
    init.run(source, build_parser("init").parse_args(["init", *map(str, (directory, *options))]))
    return Project(directory, directory)


def read_files(project):
    paths = (*walk_files(project.assets_directory), *walk_files(project.scenes_directory))
    return {
        path.relative_to(project.source_directory).as_posix(): path.read_bytes() for path in paths
    }


def list_spoken_sentences(lesson):
    scene_scripts = lesson.script.scene_scripts.values()
    return [sentence.spoken for script in scene_scripts for sentence in script.sentences]


@pytest.fixture(scope="module")
def clone_with_private_files(tmp_path_factory):
    """Return a clone's project in which each private file and setting contains "secret"."""
    clone = Workspace.create(tmp_path_factory.mktemp("clone"))
    for name in (
        *("recordings/vote/1.wav", "heard/note.json", "marks.xlsx", "voice/mine.m4a"),
        *("templates/marks.csv", "fonts/notes.txt", "../scenes/students.csv"),
    ):
        (path := clone.project.assets_directory / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("secret")
    (clone.project.assets_directory / "secret.csv").write_text(format_csv(("secretum", "other")))
    Image.new("RGB", (8, 8), "red").save(clone.project.assets_directory / "logo.png")
    clone.replace_text("assets/lesson.toml", "[voice]\n", '[voice]\nRecorded_By = "Dr secret"\n')
    clone.replace_text(
        "assets/lesson.toml", "[voice.say]\n", '[voice.say]\nsecretum = "secret um"\n'
    )
    with clone.project.settings_file.open("a") as file:
        file.write('[course]\nlogo = "logo.png"\nfeatures = ["secret x", "secret y"]\n')
        file.write('[Table]\nfile = "secret.csv"\nfeatures = ["x", "y"]\nlabel = "kind"\n')
        file.write('classes = ["secretum", "other"]\n# grey_point = [1, 2]  # secret\n')
    lesson = load_lesson(clone.project, check_claims=False)
    spoken = next(sentence for sentence in list_spoken_sentences(lesson) if "secret" in sentence)
    spans = [(0.0, 0.1)] * len(spoken.split())
    audio = np.zeros(4800, np.float32)
    take_path = create_piper_source(lesson).get_take_path(spoken)
    write_take(take_path, spoken, lesson.settings.voice, audio, spans)
    assert read_take(take_path)
    return clone.project


@pytest.mark.parametrize("has_table", [False, True])
def test_nothing_private_is_copied_from_a_clone(clone_with_private_files, tmp_path, has_table):
    (table := tmp_path / "new.csv").write_text(format_csv(("ripe", "green")))
    options = ("--data", table, *COLUMN_OPTIONS) if has_table else ()
    project = run_init(clone_with_private_files, tmp_path / "lesson", *options)
    files = read_files(project)
    assert not [name for name, content in files.items() if b"secret" in content]
    expected = {"assets/logo.png", "assets/new.csv"} if has_table else {"assets/logo.png"}
    assert files.keys() - read_files(BUNDLED).keys() == expected
    lesson = load_lesson(project, check_claims=not has_table)
    assert lesson.facts.class_names == (("green", "ripe") if has_table else ("A", "B"))
    assert not list_recorded_scenes(lesson)
    assert has_table or not list_missing_takes(lesson)


def test_the_bundled_settings_script_and_quiz_are_copied_unchanged(tmp_path):
    files = read_files(run_init(BUNDLED, tmp_path))
    assert len(files) == 3
    assert files.items() <= read_files(BUNDLED).items()


def test_negative_codes_and_genotypes_are_stored_in_the_settings(tmp_path, capsys):
    content = format_csv(("Aa", "AA")) + "-999,1.5,AA\n1.5,-99.9,Aa\n2.5,0,Aa\n0,2.5,AA\n"
    (table := tmp_path / "peas.csv").write_text(content)
    options = "--data", table, "--missing", "-999", "-99.9", "y=0", *COLUMN_OPTIONS
    project = run_init(BUNDLED, tmp_path / "lesson", *options)
    assert "2 rows are left out for a missing-value code in 'y'." in capsys.readouterr().out
    settings = tomllib.loads(project.settings_file.read_text("utf-8"))
    assert settings["table"]["missing_values"] == [-999, -99.9, "y=0"]
    lesson = load_lesson(project, check_claims=False)
    assert (lesson.facts.class_names, len(lesson.facts.rows.dots)) == (("AA", "Aa"), 61)
    speech = " ".join(list_spoken_sentences(lesson))
    assert "big eigh little eigh" in speech
    assert "big eigh big eigh" in speech


def test_missing_none_is_stored_for_a_table_with_no_header(tmp_path):
    (table := tmp_path / "t.csv").write_text(format_csv("12").partition("\n")[2] + "-999,1.5,1\n")
    options = "--data", table, "--features", 1, 2, "--label", 3, "--missing", "none"
    lesson = load_lesson(run_init(BUNDLED, tmp_path / "lesson", *options), check_claims=False)
    assert lesson.facts.rows.dots.points[-1].tolist() == [-999, 1.5]
    assert "these rows' columns 1, 2 and 3" in " ".join(lesson.notes)
