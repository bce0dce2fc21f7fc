"""Each error in a lesson's files is reported once, with its code, file and line."""

import re

import pytest

from knn.config.settings_file import SettingsFile
from knn.export.web.question import load_question
from knn.lesson.loading import load_lesson
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic, parse_codes
from tests.support.probes import add_scene

SETTINGS, SCRIPT, QUIZ = "assets/lesson.toml", "assets/script.md", "assets/quiz.toml"
# Each has a file, its old and new text, the expected code, and a value that the diagnostic names.
INVALID_EDITS = [
    (SETTINGS, "noise = 0.3", "noize = 0.3", "unknown-key", "'noise'"),
    (SETTINGS, "[slider]", "[slyder]", "unknown-key", "'slider'"),
    (SETTINGS, "k = 7", "k = 8", "invalid-value", "7 or 9"),
    (SETTINGS, "k = 7", "k = true", "invalid-value", "number"),
    (SETTINGS, "stops = [3, 7,", "stops = [3, 8,", "invalid-value", "even"),
    (SETTINGS, "stops = [3, 7,", "stops = [7, 3,", "invalid-value", "increasing"),
    (SETTINGS, "dots = 100", "dots = 10_000_000_000", "invalid-value", "2000"),
    (SETTINGS, "noise = 0.3", "noise = nan", "invalid-value", "finite"),
    (SETTINGS, "noise = 0.3", "noise = 0,3", "invalid-toml", "decimal point"),
    (SETTINGS, "train_seed = 231982054", "train_seed = -1", "invalid-value", "equal to 0"),
    (SETTINGS, "new_seed = 168555", "new_seed = 231982054", "equal-seeds", "train_seed"),
    (SETTINGS, "x = 1.6", "x = 9", "invalid-value", "2.5"),
    (SETTINGS, '"#00609C"', '"blueish"', "invalid-value", "'blueish'"),
    (SETTINGS, 'theme = "dark"', 'theme = "ligth"', "unknown-theme", "'light'"),
    (SETTINGS, 'theme = "dark"', "theme = “dark”", "invalid-toml", "curly quotes"),
    (SETTINGS, '"units"', '"unit"', "unknown-scene", "'units'"),
    (SETTINGS, "clip = [", '"../clip" = [', "invalid-value", "../clip"),
    (SETTINGS, '"en_GB-cori-high"', '"cori"', "invalid-value", "voice.name = 'cori'"),
    (SCRIPT, "has {dots}", "has {dost}", "unknown-placeholder", "'dots'"),
    (SCRIPT, "[probing]", "[probng]", "unknown-cue", "'probing'"),
    (SCRIPT, "[probed]", "[probed] [probing]", "duplicate-cue", "'probing'"),
    (SCRIPT, "[probed]", "[probed] [zebra]", "unknown-cue", "'zebra'"),
    (SCRIPT, "## probe", "## porbe", "unknown-scene", "'probe'"),
    (SCRIPT, "> probe: Probe", "> probe: Probe 島", "missing-glyph", "U+5CF6"),
    ("scenes/probe.py", "construct(self)", "construct(self", "python-syntax-error", "'('"),
    (SETTINGS, 'ink = "#F4F6FA"', 'ink = "#333"', "low-contrast", "nearest shade"),
]
PROBE_BODY = """
    self.at("probing", FadeIn(Label(self.words("probe"))))
    self.at("probed", FadeIn(Dot()))
"""
PROBE_SCRIPT = """\
> probe: Probe
[probing] The probe has {dots} dots.
[probed] So. [claim one-is-worst]"""


@pytest.fixture
def probe_workspace(workspace):
    """A workspace with the scene "probe" in a cut of its own."""
    add_scene(workspace, "probe", PROBE_BODY, PROBE_SCRIPT)
    workspace.replace_text(SETTINGS, "[cuts]", '[cuts]\nprobing = ["probe"]')
    return workspace


def load_diagnostics(workspace, scenes=()):
    return collect_diagnostics(load_lesson, workspace.project, scenes)


@pytest.mark.parametrize(("name", "old", "new", "code", "value"), INVALID_EDITS)
@pytest.mark.slow
def test_one_invalid_edit_gives_one_diagnostic(probe_workspace, name, old, new, code, value):
    line = probe_workspace.find_line_number(name, old)
    probe_workspace.replace_text(name, old, new)
    (diagnostic,) = load_diagnostics(probe_workspace)
    assert diagnostic.code == code
    assert (diagnostic.file, diagnostic.line) == (probe_workspace.path / name, line)
    assert value in str(diagnostic)


def test_all_errors_are_reported_in_one_run(probe_workspace):
    probe_workspace.replace_text(SETTINGS, "dots = 100", "dots = 20")
    edits = [INVALID_EDITS[index] for index in (0, 2, 12, 15, 18, 19, 23)]
    for name, old, new, _, _ in edits:
        probe_workspace.replace_text(name, old, new)
    stderr = probe_workspace.run_expecting_failure("check")
    assert sorted(parse_codes(stderr)) == sorted(["k-too-large", *(edit[3] for edit in edits)])
    assert re.search(r"k = 29\b.*\b20\b", stderr)
    assert stderr.endswith("Stopped by 8 errors.\n")
    assert probe_workspace.run_expecting_failure() == stderr
    assert not (probe_workspace.path / "out").exists()


def test_a_missing_label_is_reported_with_the_line_that_uses_it(probe_workspace):
    probe_workspace.replace_text(SCRIPT, "> probe: Probe\n", "")
    (diagnostic,) = load_diagnostics(probe_workspace)
    assert diagnostic.code == "missing-label"
    assert "'probe'" in diagnostic.message
    assert (
        f"probe.py:{probe_workspace.find_line_number('scenes/probe.py', 'self.words')}"
        in diagnostic.hint
    )


def test_a_false_claim_is_reported_with_its_line_and_the_actual_counts(probe_workspace):
    probe_workspace.replace_text(SETTINGS, "new_seed = 168555", "new_seed = 9")
    (diagnostic,) = load_diagnostics(probe_workspace, ["probe"])
    assert diagnostic.code == "false-claim"
    assert diagnostic.line == probe_workspace.find_line_number(SCRIPT, "[probed]")
    counts = load_lesson(
        probe_workspace.project, ["vote"]
    ).facts.new.mistakes  # other scenes still load
    assert f"{counts[1]} at k = 1, {counts[3]} at k = 3" in diagnostic.message


def test_settings_ignore_case_bom_and_line_endings(workspace, default_lesson):
    file = workspace.path / SETTINGS
    text = file.read_text("utf-8").replace("[data]", "[Data]").replace("noise", "NOISE")
    text = (
        text.replace('"dark"', '"Dark"').replace("#00609C", "#00609c").replace('"vote"', '"Vote"')
    )
    file.write_bytes(("\ufeff" + text.replace("\n", "\r\n\r\n")).encode())
    assert load_lesson(workspace.project).settings == default_lesson.settings


@pytest.mark.parametrize(
    ("name", "content", "code", "value"),
    [
        (SCRIPT, "# Café".encode("utf-16"), "invalid-encoding", "UTF-8"),
        (SETTINGS, "# Café".encode("cp1252"), "invalid-encoding", "UTF-8"),
        (SCRIPT, b"a " * 50_001, "script-too-long", "50,000"),
        (SCRIPT, b"a" * 1_000_001, "file-too-large", "1,000,000"),
        ("assets/fonts/Inter-Medium.otf", b"", "invalid-font", "font"),
    ],
    ids=["utf-16", "cp1252", "words", "bytes", "font"],
)
def test_an_unreadable_or_oversized_file_is_reported(workspace, name, content, code, value):
    (workspace.path / name).write_bytes(content)
    (diagnostic,) = load_diagnostics(workspace)
    assert (diagnostic.code, diagnostic.file) == (code, workspace.path / name)
    assert value in diagnostic.message


def test_negative_zero_is_normalised(workspace):
    workspace.replace_text(SETTINGS, "noise = 0.3", "noise = -0.0")
    settings = SettingsFile.from_file(workspace.path / SETTINGS).validate_settings()
    assert str(settings.data.noise) == "0.0"


@pytest.mark.parametrize("version", ["99", '"99"', "99.0"])
def test_a_newer_format_is_rejected_whatever_its_toml_type(tmp_path, version):
    (file := tmp_path / "lesson.toml").write_text(f"format = {version}")
    with expect_diagnostic("format-too-new", "lesson.toml:1: ", "format 99"):
        SettingsFile.from_file(file)


def test_settled_in_must_name_a_scene(workspace):
    name = "assets/templates/question.toml"
    lesson = load_lesson(workspace.project)
    workspace.replace_text(name, '"new_dots"', '"New_Dots"')
    assert load_question(lesson).settled_in == "new_dots"
    workspace.replace_text(name, '"New_Dots"', '"new_dost"')
    (diagnostic,) = collect_diagnostics(load_question, lesson)
    assert diagnostic.code == "unknown-scene"
    assert diagnostic.line == workspace.find_line_number(name, "settled_in")
    assert "'new_dots'" in diagnostic.hint


def test_no_figure_is_used_by_two_scenes(default_lesson):
    """Otherwise, editing one scene's figure would render another scene again too."""
    project = default_lesson.project

    def find_figures(file):
        names = set(re.findall(r"from scenes\.figures\.(\w+)", file.read_text("utf-8")))
        directory = project.scenes_directory / "figures"
        return names.union(*(find_figures(directory / f"{name}.py") for name in names))

    scenes = project.list_scene_names()
    figures = [name for scene in scenes for name in find_figures(project.find_scene_file(scene))]
    assert len(figures) == len(set(figures)) >= len(scenes)


def test_a_block_quote_that_parses_as_a_label_is_reported(workspace):
    workspace.replace_text(SCRIPT, "[spokes]", "> Note: A small k is jumpy.\n\n[spokes]")
    (diagnostic,) = load_diagnostics(workspace)
    assert diagnostic.code == "unused-label"
    assert diagnostic.line == workspace.find_line_number(SCRIPT, "> Note")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new", "code", "value"),
    [
        (QUIZ, "With k = {k}, which", "With k = {kay}, which", "unknown-placeholder", "'kay'"),
        (
            SETTINGS,
            "[voice]\n",
            '[handout.stills]\nvote = ["winer"]\n[voice]\n',
            "unknown-cue",
            "'winner'",
        ),
    ],
)
def test_check_validates_the_quiz_and_the_handout_stills(workspace, name, old, new, code, value):
    workspace.replace_text(name, old, new)
    stderr = workspace.run_expecting_failure("check")
    assert code in parse_codes(stderr)
    assert value in stderr
