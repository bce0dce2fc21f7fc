"""Tests `init --data` as a subprocess, and the lesson that it creates."""

import io
import json
import re
import shutil
import zipfile
from unittest.mock import Mock

import pytest
import tomlkit

from knn.cli.rendering import render_videos
from knn.core.digests import compute_digest
from knn.core.project import BUNDLED_DIRECTORY, walk_files
from knn.data.rows import read_rows
from knn.export.lms.embed import EmbedSource, export_embed
from knn.export.lms.platforms import PLATFORMS
from knn.export.web.question import load_question
from knn.lesson.loading import load_lesson
from knn.lesson.narration import list_missing_takes
from knn.render.options import QUALITIES, RenderOptions
from tests.conftest import Workspace
from tests.support.diagnostics import expect_diagnostic

PENGUINS = BUNDLED_DIRECTORY / "examples" / "penguins.csv"
COLUMN_OPTIONS = "--features", "Bill_Length_MM", "body_mass_g", "--label", "species"
CLASS_NAMES = "{dots} [pause] <b>", '*it\'s* "$x$" \\ &'


@pytest.fixture(scope="module")
def initialised(tmp_path_factory):
    """Run `init` on the penguins, and return the new workspace and the command's stdout.

    The class names contain markup, and each part of the table that is unused contains "SECRET".
    """
    parent = Workspace(tmp_path_factory.mktemp("init"))
    text = "SECRET title\n" + PENGUINS.read_text("utf-8").replace("island", "SECRET header")
    for word in ("Torgersen", "Biscoe", "Dream", "Gentoo"):
        text = text.replace(word, f"SECRET {word}")
    for old, new in zip(("Adelie", "Chinstrap"), CLASS_NAMES, strict=True):
        text = text.replace(old, '"{}"'.format(new.replace('"', '""')))
    (parent.path / "birds.csv").write_text(text, "utf-8")
    options = "--data", "birds.csv", *COLUMN_OPTIONS, "--classes", *CLASS_NAMES
    result = parent.run_expecting_success("init", "lesson", *options)
    return Workspace(parent.path / "lesson"), result.stdout


@pytest.mark.slow
def test_init_writes_nothing_if_validation_fails(tmp_path):
    options = "--data", PENGUINS, *COLUMN_OPTIONS
    stderr = Workspace(tmp_path).run_expecting_failure("init", "lesson", *options)
    assert "[too-many-classes]" in stderr
    assert "'Adelie' (151), 'Gentoo' (123), 'Chinstrap' (68)." in stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.thorough
def test_init_creates_a_valid_lesson_and_prints_the_next_steps(initialised):
    workspace, stdout = initialised
    lesson = load_lesson(workspace.project, check_claims=False)
    original_table = (workspace.path.parent / "birds.csv").read_bytes()
    assert (workspace.path / "assets/birds.csv").read_bytes() == original_table
    for expected in (*lesson.notes, "219 rows", "'bill length (mm)' and 'body mass (g)'"):
        assert expected in stdout
    assert "Next: cd lesson" in stdout
    scene_scripts = lesson.script.scene_scripts.values()
    sentences = [sentence for script in scene_scripts for sentence in script.sentences]
    assert all(any(name in sentence.written for sentence in sentences) for name in CLASS_NAMES)
    assert not workspace.project.takes_directory.exists()
    missing_count = len(list_missing_takes(lesson))
    assert 0 < missing_count < len(sentences)
    assert f"to synthesize: {missing_count}." in stdout


@pytest.mark.thorough
def test_no_output_or_embed_contains_an_unselected_column(initialised):
    project = initialised[0].project
    settings = tomlkit.parse(project.settings_file.read_text("utf-8"))
    settings["cuts"] = {"short": ["vote"]}
    project.settings_file.write_text(tomlkit.dumps(settings), "utf-8")
    options = RenderOptions(
        project.output_directory, (), QUALITIES["draft"], worker_count=1, voiced=False
    )
    result = render_videos(load_lesson(project), options)
    video, question = result.videos["short"], load_question(result.lesson)
    source = EmbedSource(result.lesson, result.directory, video, video.stem, None, question)
    for platform in PLATFORMS:
        export_embed(source, platform, project.output_directory / "embed" / platform)

    contents = [path.read_bytes() for path in walk_files(project.output_directory)]
    for zip_content in [content for content in contents if content.startswith(b"PK")]:
        with zipfile.ZipFile(io.BytesIO(zip_content)) as archive:
            contents += map(archive.read, archive.namelist())
    assert sum(b"body mass" in content for content in contents) > len(PLATFORMS)
    assert not [content[:80] for content in contents if b"SECRET" in content]


@pytest.mark.thorough
def test_the_seed_search_finds_a_split_that_satisfies_a_claim(tmp_path):
    workspace, class_options = Workspace(tmp_path), ("--classes", "adelie", "chinstrap")
    workspace.run_expecting_success(
        "init", ".", "--data", PENGUINS, *COLUMN_OPTIONS, *class_options
    )
    project = workspace.project
    script = re.sub(r"\[claim [^]]*\]", "", project.script_file.read_text("utf-8"))
    script = re.sub(r"(?m)^## question.*", r"\g<0>\n\n[claim one-is-worst] It is so.\n", script)
    project.script_file.write_text(script, "utf-8")
    with expect_diagnostic("false-claim", "one-is-worst"):
        load_lesson(project)
    facts = json.loads(workspace.run_expecting_success("facts", "--find", "--json").stdout)
    workspace.replace_text("assets/lesson.toml", "231982054", str(facts["train_seed"]))
    error_count_at_1, *other_error_counts = load_lesson(project).facts.new.mistakes.values()
    assert error_count_at_1 > max(other_error_counts)


@pytest.mark.slow
def test_a_table_is_reread_only_if_it_or_its_settings_change(initialised, tmp_path, monkeypatch):
    workspace = Workspace(shutil.copytree(initialised[0].path, tmp_path / "copy"))
    read_rows_spy = Mock(wraps=read_rows)
    monkeypatch.setattr("knn.lesson.table_facts.read_rows", read_rows_spy)

    def load_rows():
        return load_lesson(workspace.project, check_claims=False).facts.rows

    original_rows = load_rows()
    read_rows_spy.reset_mock()
    assert compute_digest(load_rows()) == compute_digest(original_rows)
    read_rows_spy.assert_not_called()
    table_path = workspace.project.assets_directory / "birds.csv"
    table_path.write_bytes(table_path.read_bytes().replace(b",39.1,", b",NA,", 1))
    assert len(load_rows().dots) == len(original_rows.dots) - 1
    read_rows_spy.assert_called_once()
    workspace.replace_text("assets/lesson.toml", '"body_mass_g"', '"bill_depth_mm"')
    assert load_rows().feature_names[1] == "bill depth" != original_rows.feature_names[1]
