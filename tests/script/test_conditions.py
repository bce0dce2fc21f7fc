"""Conditions select the branch that is true of the data, and preserve every line number."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.lesson.loading import check_all_branches, load_lesson
from knn.script.conditions import remove_gaps, resolve_conditions
from tests.support.diagnostics import collect_diagnostics, expect_diagnostic

SCRIPT = "assets/script.md"
TRUE, FALSE = "one-is-worst", "one-is-best"


@pytest.fixture(scope="module")
def resolve_text(default_lesson):
    """Return a function from a text to its resolved form and its (line, code, message, hint)s."""

    def resolve_text(text):
        errors = []

        def get_reporter(line):
            return lambda *fields: errors.append((line, *fields))

        resolved = resolve_conditions(text, default_lesson.facts, {}, get_reporter)
        return remove_gaps(resolved.text), errors

    return resolve_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"a [if {TRUE}] b [else] c [end] d", "a b d"),
        (f"a [if {FALSE}] b [else] c [end] d", "a c d"),
        (f"a [if {FALSE}] b [end], d", "a, d"),
        (f"[if not {TRUE}] a [else if {TRUE}] b [else if {TRUE}] c [else] d [end]", "b"),
        (f"[if {TRUE} and {FALSE}] a [else if {TRUE} and not {FALSE}] b [end]", "b"),
        (f"[if {FALSE}] [if {TRUE}] a [else] b [end] [else] c [end]", "c"),
        ("[ IF: One_Is_Worst ] a [Else] b [END IF]", "a"),
        ("[if dots = 100] a [end][if {dots} > 100] b [end][if dots ≥ 100] c [end]", "a c"),
        ("[if islands_at_stop_1 < islands_at_one] a [end]", "a"),
        ("[if class_a = vote_loser] a [end]", "a"),
        # Outside a condition these are a teacher's own cues, text and links.
        ("[else] a [end] [[if so]] [if so](spoken)", "[else] a [end] [[if so]] [if so](spoken)"),
    ],
)
def test_the_first_true_branch_is_kept(resolve_text, text, expected):
    assert resolve_text(text) == (expected, [])


@pytest.mark.parametrize(
    ("text", "expected_line", "expected_code", "expected_value"),
    [
        (f"\n[if {TRUE}] a\n", 2, "unclosed-condition", "[end]"),
        (f"[if {TRUE}] a\n## next\n", 1, "unclosed-condition", "[end]"),
        ("\n\n[if one-is-wurst] a [end]", 3, "unknown-claim", "'one-is-worst'"),
        (f"[if {TRUE}] a [else]\n[if dost > 1] b [end] [end]", 2, "unknown-placeholder", "'dots'"),
        ("[if dots] a [end]", 1, "invalid-condition", "[if dots > 0]"),
        ("[if you like] a [end]", 1, "invalid-condition", "[[ ]]"),
        ("[if class_a > 3] a [end]", 1, "invalid-comparison", "class_a > 3"),
        (f"[if {TRUE}] a [else] b\n[else] c [end]", 2, "unmatched-else", "[else]"),
        (f"[else if {TRUE}] a", 1, "unmatched-else", f"[else if {TRUE}]"),
    ],
)
def test_an_invalid_condition_is_reported_at_its_line(
    resolve_text, text, expected_line, expected_code, expected_value
):
    _, [(line, code, message, hint)] = resolve_text(text)
    assert (line, code) == (expected_line, expected_code)
    assert expected_value in f"{message} {hint}"


def build_block(is_true, if_example, else_example):
    """Combine two examples, each a text and its expected words, into one conditional block."""
    text = f"[if {TRUE if is_true else FALSE}]{if_example[0]}[else]{else_example[0]}[end]"
    return text, (if_example if is_true else else_example)[1]


def concatenate_examples(first, second):
    return first[0] + second[0], first[1] + second[1]


NESTED_EXAMPLES = st.recursive(
    st.sampled_from(["", " a ", " b\n", "\n\n c "]).map(lambda text: (text, text.split())),
    lambda examples: (
        st.builds(build_block, st.booleans(), examples, examples)
        | st.builds(concatenate_examples, examples, examples)
    ),
)


@given(NESTED_EXAMPLES)
def test_nested_blocks_keep_the_selected_words_on_their_lines(default_lesson, example):
    text, expected_words = example
    resolved = resolve_conditions(text, default_lesson.facts, {}, lambda _: pytest.fail).text
    assert remove_gaps(resolved).split() == expected_words
    for before, after in zip(text.split("\n"), resolved.split("\n"), strict=True):
        assert set(remove_gaps(after).split()) <= set(before.split())


def test_a_false_branch_is_removed_with_its_cues_and_claims(workspace):
    sentence = "[spokes] Each gets one vote."
    workspace.replace_text(SCRIPT, sentence, f"[if {FALSE}] {sentence} [claim {FALSE}] [end]")
    scene_script = load_lesson(workspace.project, ["vote"]).script.scene_scripts["vote"]
    assert "spokes" not in [cue.name for cue in scene_script.cues]
    assert scene_script.sentences[1].line == workspace.find_line_number(SCRIPT, "[tally] That")

    workspace.replace_text(SCRIPT, f"[if {FALSE}] [spokes]", f"[if {TRUE}] [spokes]")
    with expect_diagnostic("false-claim", FALSE):
        load_lesson(workspace.project, ["vote"])


def test_check_all_branches_reports_errors_in_unselected_branches(workspace, default_lesson):
    assert check_all_branches(default_lesson) == []
    line = workspace.find_line_number(SCRIPT, "[ghost] Here is")
    workspace.replace_text(SCRIPT, "[ghost] Here is", "[gohst] Here {dost} is")
    placeholder, cue = check_all_branches(load_lesson(workspace.project, ["sweep"]))
    assert (placeholder.code, placeholder.line) == ("unknown-placeholder", line)
    assert "'dots'" in placeholder.hint
    assert (cue.code, cue.line) == ("unknown-cue", line)
    assert "'ghost'" in cue.hint


@pytest.mark.slow
def test_a_scene_with_no_remaining_text_is_excluded_with_its_reason(workspace):
    workspace.replace_text("assets/lesson.toml", "dots = 100", "dots = 30")
    workspace.replace_text("assets/lesson.toml", "[cuts]", '[cuts]\nalone = ["too_many"]')
    lesson = load_lesson(workspace.project)
    assert list(lesson.settings.cuts) == ["clip", "lesson"]
    assert "too_many" not in (*lesson.scenes, *lesson.settings.cuts["clip"])
    (note,) = (note for note in lesson.notes if "'too_many'" in note)
    predicate = lesson.script.scene_scripts["too_many"].excluding_predicate
    assert predicate.claim.statement in note
    assert "k = 29" in note
    assert "97%" in note

    (diagnostic,) = collect_diagnostics(load_lesson, workspace.project, ["too_many"])
    assert (diagnostic.code, diagnostic.message) == ("scene-excluded", note)
    assert (diagnostic.file, diagnostic.line) == (workspace.project.script_file, predicate.line)
