"""A preloaded lesson is reused only while its inputs are unchanged."""

from knn.server.preview.loading import load_lesson_with_errors
from tests.support.diagnostics import parse_codes


def test_the_lesson_is_reloaded_after_any_edit_except_to_a_figure(workspace):
    preloaded, errors = load_lesson_with_errors(workspace.project)
    assert not errors
    workspace.replace_text("scenes/figures/vote.py", "TERMS_SIZE = 92", "TERMS_SIZE = 90")
    assert load_lesson_with_errors(workspace.project)[0] is preloaded

    workspace.replace_text("assets/script.md", "an even k can tie", "an even k may tie")
    lesson, _ = load_lesson_with_errors(workspace.project)
    assert lesson.script.get_labels("vote")["even"].text == "an even k may tie"

    workspace.replace_text("scenes/vote.py", 'self.words("even")', 'self.words("evn")')
    _, errors = load_lesson_with_errors(workspace.project)
    assert parse_codes(errors["vote"][0]) == ["missing-label"]
    assert "'evn'" in errors["vote"][0]


def test_a_lesson_with_custom_placeholders_is_always_reloaded(workspace, tmp_path):
    data_file = tmp_path / "score.txt"  # outside the lesson
    source = f"""
from pathlib import Path
def compute_placeholders(facts):
    return {{"class_score": Path({str(data_file)!r}).read_text()}}
"""
    (directory := workspace.path / "scenes/placeholders").mkdir(exist_ok=True)
    (directory / "score.py").write_text(source, "utf-8")
    for score in ("low", "high"):
        data_file.write_text(score)
        lesson, _ = load_lesson_with_errors(workspace.project)
        assert lesson.custom_placeholders["class_score"] == score
