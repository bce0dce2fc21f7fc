"""The script parser: sentences, marks, placeholders and their diagnostics."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.audio.takes import get_take_path
from knn.model.placeholder_values import PLACEHOLDER_VALUES
from knn.script.document import Mark, Pause
from knn.script.placeholders import Placeholders
from knn.script.reader import read_script


def test_prose_is_parsed_into_sentences_cues_pauses_and_claims(parse_scene):
    scene_script, diagnostics = parse_scene(
        "[a] One runs\nover [b] lines. Two, e.g. this [claim one-is-worst]. [c] [pause 2]\nEnd"
    )
    assert diagnostics == []
    sentences = [(sentence.written, sentence.line) for sentence in scene_script.sentences]
    assert sentences == [("One runs over lines.", 3), ("Two, e.g. this.", 4), ("End", 5)]
    assert scene_script.cues == [Mark("a", 3), Mark("b", 4), Mark("c", 4)]
    assert scene_script.elements[2:4] == [Mark("c", 4), Pause(2)]
    assert scene_script.claims == [Mark("one-is-worst", 4)]


@pytest.mark.parametrize(
    ("prose", "written", "spoken"),
    [
        ("A dot of class A wins.", "A dot of class A wins.", "A dot of class eigh wins."),
        ("{vote_loser} loses.", "A loses.", "eigh loses."),
        ("So (ŷ) = 2.", "So (ŷ) = 2.", "So (why hat) equals 2."),
        ("Ask [SVM](ess vee em)s.", "Ask SVMs.", "Ask ess vee ems."),
        ("Let’s say “hi”.", "Let’s say “hi”.", 'Let\'s say "hi".'),
        ("{islands_at_stop_2: no | one | #} islands.", "No islands.", "No islands."),
    ],
)
def test_a_sentence_has_a_written_and_a_spoken_form(parse_scene, prose, written, spoken):
    (sentence,) = parse_scene(prose)[0].sentences
    assert (sentence.written, sentence.spoken) == (written, spoken)


@pytest.mark.parametrize(
    "text",
    [
        r"a < b & $5 #1 \n \frac",
        "the set {1, 2} in [0, 1] --> </script>",
        "{dots.__class__} {__import__('os').getcwd()} {0} %s",
    ],
)
def test_text_that_is_not_markup_is_literal(parse_scene, text):
    text = text.replace("{dots.", "{vote.")
    scene_script, diagnostics = parse_scene(f"> label: {text}\nSee {text}")
    assert diagnostics == []
    assert scene_script.labels["label"].text == text
    assert scene_script.sentences[0].written == f"See {text}"


def test_doubled_brackets_and_braces_are_escapes(parse_scene):
    assert (
        parse_scene("Type {{dots}} or [[cue]].")[0].sentences[0].written == "Type {dots} or [cue]."
    )


@pytest.mark.parametrize(
    ("count", "expected"), [(0, "no dots"), (1, "one dot"), (1200, "1,200 dots")]
)
def test_the_count_selects_the_plural_form(monkeypatch, default_lesson, count, expected):
    monkeypatch.setitem(PLACEHOLDER_VALUES, "dots", lambda _: count)
    text = "{dots: no dots | one dot | # dots}"
    assert default_lesson.placeholders.interpolate(text, pytest.fail) == expected


@pytest.mark.parametrize(
    ("prose", "code", "value"),
    [
        ("{dotz}.", "unknown-placeholder", "'dots'"),
        ("Some {dots are here.", "unbalanced-braces", "'{dots'"),
        ("{dots: only}.", "invalid-plural-forms", "{dots: only}"),
        ("Hi. [claim one-is-wurst]", "unknown-claim", "'one-is-worst'"),
        ("Hi. [pause long]", "invalid-pause", "'long'"),
        ("Hi. [pause 31]", "invalid-pause", "30 seconds"),
        ("Hi. [paws 2]", "invalid-mark", "[paws 2]"),
        ("> no colon", "invalid-label", "> name:"),
        ("<!-- open", "unclosed-comment", "-->"),
        ("## one", "duplicate-scene", "line 2"),
        ("...", "empty-sentence", "'...'"),
        ("word " * 200, "sentence-too-long", "600"),
    ],
)
def test_a_syntax_error_is_reported_at_its_line(parse_scene, prose, code, value):
    _, [diagnostic] = parse_scene(prose)
    assert (diagnostic.code, diagnostic.line) == (code, 3)
    assert value in str(diagnostic)


@given(st.text("ab A.{}[]()|:#>-=<!\n\\1’", max_size=60))
def test_arbitrary_input_raises_no_exception(parse_scene, prose):
    scene_script, _ = parse_scene(prose)
    for sentence in scene_script.sentences:
        assert sentence.spoken.strip()
        assert "[[" not in sentence.spoken


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: text.replace("'", "’").replace(", ", ",\u00a0"),
        lambda text: re.sub(
            r"\[[a-z-]+\]|\{\w+|^## \w+", lambda match: match[0].upper(), text, flags=re.M
        ),
        lambda text: re.sub(r"(?m)^##.*", "\x1b[1m\\g<0>\x1b[0m", text),
        lambda text: text.replace("ŷ", "y\u0302"),
    ],
)
def test_whitespace_case_and_encoding_changes_keep_every_take(default_lesson, tmp_path, transform):
    def list_takes_and_cues(script):
        return {
            name: (
                [
                    get_take_path(tmp_path, sentence.spoken, voice)
                    for sentence in scene_script.sentences
                ],
                [cue.name for cue in scene_script.cues],
            )
            for name, scene_script in script.scene_scripts.items()
        }

    voice, path = default_lesson.settings.voice, tmp_path / "script.md"
    path.write_bytes(transform(default_lesson.project.script_file.read_text("utf-8")).encode())
    script, diagnostics = read_script(path, default_lesson.placeholders, voice.say)
    assert diagnostics == []
    assert list_takes_and_cues(script) == list_takes_and_cues(default_lesson.script)


def test_the_bundled_script_has_no_hard_coded_result(default_lesson, monkeypatch):
    """With every placeholder set to 987, the only other numbers are those that name a case."""
    for name in PLACEHOLDER_VALUES:
        monkeypatch.setitem(PLACEHOLDER_VALUES, name, lambda _: 987)
    script, _ = read_script(default_lesson.project.script_file, default_lesson.placeholders, {})
    for scene, scene_script in script.scene_scripts.items():
        texts = [sentence.written for sentence in scene_script.sentences]
        texts += [label.text for label in scene_script.labels.values()]
        text = re.sub(r"987|k (=|to) 1\b|feature [12]|distance 0|from 0 to 1", "", " ".join(texts))
        allowed = {"dimensions": ["10", "100"]}.get(scene, [])
        assert set(re.findall(r"\d+", text)) <= set(allowed), scene
        assert not re.search(r"\b(three|four|five|six|seven|eight|nine|fourteen|hundred)\b", text)


def test_placeholder_values_depend_on_the_data(default_lesson):
    facts, text = default_lesson.facts, "{dots} dots, {new_mistakes_at_one} mistakes"
    new_facts = replace(facts, data=facts.data.model_copy(update={"dots": 60, "train_seed": 7}))
    interpolated = Placeholders(new_facts).interpolate(text, pytest.fail)
    assert interpolated == f"60 dots, {new_facts.new.mistakes[1]} mistakes"
    assert new_facts.new.mistakes[1] != facts.new.mistakes[1]
