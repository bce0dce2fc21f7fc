"""The [course] settings (names, title, logo, notation, spelling) apply to all text and frames."""

import re

import numpy as np
import pytest
from PIL import Image

from knn.config.logo import load_logo
from knn.config.schema import Course
from knn.language.spelling import respell_except_names, to_american_spelling
from knn.lesson.loading import load_lesson
from knn.lesson.narration import list_missing_takes, prepare_takes
from knn.render.raster.rasterizer import Rasterizer
from tests.support.any_data import append_settings, collect_render_errors
from tests.support.diagnostics import collect_diagnostics
from tests.support.playback import TINY_QUALITY, capture_display_lists, create_scene_factory

BRITISH_WORD = r"(?i)neighbour|colour|favour|metre|centre|standardis|grey"


def list_texts(lesson):
    """Return every title, label and written sentence of `lesson`."""
    script = lesson.script
    texts = [script.title]
    for scene_script in lesson.list_scene_scripts():
        texts.append(scene_script.title)
        texts += [label.text for label in script.get_labels(scene_script.scene).values()]
        texts += [sentence.written for sentence in scene_script.sentences]
    return texts


def test_british_spelling_is_converted_to_american():
    british = "Grey NEIGHBOURS, centred and labelled in millimetres; standardising’s maths."
    assert to_american_spelling(british) == (
        "Gray NEIGHBORS, centered and labeled in millimeters; standardizing’s math."
    )
    unchanged = (
        "A greyhound's parameters, their emphasis and organism, our four hours, central metric."
    )
    assert to_american_spelling(unchanged) == unchanged


@pytest.mark.slow
def test_american_spelling_preserves_class_names_and_takes(workspace):
    append_settings(workspace, '[course]\nspelling = "American"')
    lesson = load_lesson(workspace.project)
    assert not re.search(BRITISH_WORD, " ".join(list_texts(lesson)))
    assert lesson.script.title == "k-nearest neighbors"
    assert not list_missing_takes(lesson)

    append_settings(workspace, 'classes = ["Grey seal", "Harbour colour"]')
    text = " ".join(list_texts(load_lesson(workspace.project)))
    assert "4 for class Harbour colour, and 3 for class Grey seal" in text
    assert "region Grey seal" in text
    assert "This gray point" in text


@pytest.mark.slow
def test_cues_labels_and_placeholders_resolve_in_american_spelling(workspace, default_lesson):
    script = workspace.project.script_file
    script.write_text(to_american_spelling(script.read_text("utf-8")), "utf-8")
    lesson = load_lesson(workspace.project)
    expected = [to_american_spelling(text) for text in list_texts(default_lesson)]
    assert [to_american_spelling(text) for text in list_texts(lesson)] == expected
    timeline = prepare_takes(lesson, voiced=False).build_timeline("units", 15)
    assert {"meters", "standardize"} <= timeline.cues.keys()
    assert collect_render_errors(workspace, ["units"]) == []


@pytest.mark.slow
def test_course_names_and_symbol_replace_the_defaults_everywhere(workspace):
    names = 'classes = ["ill", "class_2"]\nfeatures = ["age", "dose"]\nunits = ["years", ""]'
    append_settings(workspace, f'[course]\n{names}\ndots_symbol = "n"')
    texts = list_texts(load_lesson(workspace.project))
    assert not re.search(r"(?i)(class|region) [AB]\b|feature [12]|class class", " ".join(texts))
    assert {"age (years)", "dose", "Store n dots; predicting takes n × d"} <= set(texts)
    assert {"Here, they are age and dose.", "So the point gets class_2."} <= set(texts)
    assert [text for text in texts if re.search(r"\bm\b", text)] == ["m"]  # for metres


@pytest.mark.parametrize(
    ("setting", "code", "value"),
    [
        ('classes = ["ill"]', "not-a-pair", "course.classes"),
        ('classes = ["ill", "Ill"]', "invalid-value", "differ"),
        (f'classes = ["ill", "{"x" * 25}"]', "invalid-value", "24 characters"),
        ('spelling = "french"', "invalid-value", "'british' or 'american'"),
        ('titel = "BIO 212"', "unknown-key", "'title'"),
        ('logo = "../logo.png"', "invalid-value", "assets directory"),
        ('logo = "logo.svg"', "invalid-value", "PNG, JPEG or WebP"),
        ('logo = "absent.png"', "file-not-found", "absent.png: "),
        ('logo = "fonts/broken.png"', "invalid-image", "broken.png: "),
    ],
)
def test_an_invalid_course_setting_is_reported(workspace, setting, code, value):
    (workspace.project.assets_directory / "fonts/broken.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    append_settings(workspace, f"[course]\n{setting}")
    (diagnostic,) = collect_diagnostics(load_lesson, workspace.project, ["vote"])
    assert diagnostic.code == code
    assert value in str(diagnostic)


@pytest.mark.slow
def test_the_video_opens_with_the_title_and_the_logo(workspace):
    Image.new("RGB", (300, 100), "#00C000").save(workspace.project.assets_directory / "logo.png")
    append_settings(workspace, '[course]\ntitle = "BIO {dots} <b>"\nlogo = "logo.png"')
    lesson = load_lesson(workspace.project, ["question"])
    first_sentence = lesson.script.scene_scripts["question"].sentences[0]
    assert first_sentence.written == "Welcome to BIO {dots} <b>."
    display_lists = capture_display_lists(create_scene_factory(lesson, "question"))
    rasterizer = Rasterizer(TINY_QUALITY)
    rasterizer.rasterize(display_lists[0])
    assert tuple(rasterizer.pixels[27, 80, :3]) == (0, 0xC0, 0)
    timeline = prepare_takes(lesson, voiced=False).build_timeline("question", 15)
    assert not display_lists[timeline.cues["lookalikes"]].bitmap


@pytest.mark.parametrize(
    "text",
    [
        "Ask Dr Grey.",
        "Grey showed it at the Centre for Defence.",
        "Mr Neighbours, of the World Health Organisation.",
        "Write to grey@example.org, or see example.org/colour and centre_data.csv.",
    ],
)
def test_proper_nouns_and_addresses_are_not_respelt(text):
    respelt = respell_except_names(f"{text} A grey dot.", to_american_spelling)
    assert respelt == f"{text} A gray dot."


def test_american_spelling_distinguishes_a_name_from_a_colour_placeholder(workspace):
    append_settings(workspace, '[course]\nspelling = "american"')
    text = "{point_colour} is Dr Grey's colour. Neighbours vote."
    workspace.replace_text(
        "assets/script.md", "Each gets one vote.", f"\n> note: {text[:-1]}\n{text}"
    )
    script = load_lesson(workspace.project, ["vote"]).script
    written = " ".join(sentence.written for sentence in script.scene_scripts["vote"].sentences)
    assert "Gray is Dr Grey's color. Neighbors vote." in written
    assert script.get_labels("vote")["note"].text == "gray is Dr Grey's color. Neighbors vote"


@pytest.mark.parametrize(
    ("class_names", "expected"),
    [
        (["XX", "XY"], "Blue circles are class X X."),
        (["XX", "X"], "Blue circles are class X X."),
        (["IV", "oral"], "Blue circles are class I V."),
        (["IV", "III"], "Blue circles are class 4."),
        (["I", "II"], "Blue circles are class 1."),
    ],
)
def test_a_class_is_a_roman_numeral_only_if_both_are(workspace, class_names, expected):
    append_settings(workspace, f"[course]\nclasses = {class_names}")
    scene_script = load_lesson(workspace.project, ["question"]).script.scene_scripts["question"]
    assert expected in [sentence.spoken for sentence in scene_script.sentences]


@pytest.mark.parametrize("transparent_level", [None, 255])
def test_a_16_bit_logo_equals_its_8_bit_version(workspace, transparent_level):
    levels = np.arange(256).reshape(16, 16)
    logos = []
    for dtype, scale in (("uint8", 1), ("uint16", 257)):
        options = {"transparency": transparent_level * scale} if transparent_level else {}
        path = workspace.project.assets_directory / f"{dtype}.png"
        Image.fromarray((levels * scale).astype(dtype)).save(path, **options)
        logos.append(np.asarray(load_logo(workspace.project, Course(logo=path.name))))
    np.testing.assert_array_equal(*logos)
    np.testing.assert_array_equal(logos[1][..., 0], levels)
