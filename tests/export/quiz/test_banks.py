"""Tests the question banks, reading each by the XML paths that its platform's importer uses."""

import re
from base64 import b64decode
from dataclasses import replace
from io import BytesIO
from shutil import rmtree
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from PIL import Image, ImageColor

from knn.export.quiz import build_quiz
from knn.export.quiz.banks import CANVAS_FILE, MOODLE_FILE, export_banks, format_bank_title
from knn.lesson.loading import load_lesson

SPECIAL_TEXT = r'<b>&amp; "x" {1:MC:=a} [[1]] \(y\) $$z$$ (n) :-) ]]> @@PLUGINFILE@@/ é'
CUSTOM_QUESTION = f"""
[questions.own]
title = "Either/or"
ask = '''ask {SPECIAL_TEXT}'''
right = '''right {SPECIAL_TEXT}'''
wrong.a.choice = "0"
wrong.a.feedback = '''wrong {SPECIAL_TEXT}'''
"""


def extract_text(markup):
    return html.fromstring(markup).text_content().strip() if markup else ""


def get_grading(question):
    choices = [(choice.text, choice.is_right, choice.feedback) for choice in question.choices]
    return choices, question.why


def assert_stem(markup, question, lesson, read_image):
    stem = html.fragment_fromstring(markup, create_parent=True)
    assert stem.find(".//p").text_content() == question.text
    cells = [[cell.text_content() for cell in row] for row in stem.iter("tr")]
    assert cells == ([question.columns, *question.rows] if question.rows else [])
    for image, figure in zip(stem.iter("img"), question.figures, strict=True):
        assert image.get("alt") == figure.description
        bitmap = Image.open(BytesIO(read_image(image.get("src")))).convert("RGB")
        window, dots = figure.plot.window, figure.plot.dots
        positions = (dots.points - window.low) / window.size
        for (x, y), label in zip(positions, dots.labels, strict=True):
            pixel = bitmap.getpixel((x * bitmap.width, (1 - y) * bitmap.height))
            colour = ImageColor.getrgb(lesson.settings.colours.classes[label])
            assert np.abs(np.subtract(pixel, colour)).max() < 16


def assert_moodle_bank(path, pools, lesson):
    entries_by_category = {}
    for entry in ElementTree.parse(path).getroot():
        if entry.get("type") == "category":
            parts = re.split("(?<!/)/(?!/)", entry.findtext("category/text"))
            top, _, name = (part.replace("//", "/").strip() for part in parts)
            assert top == "top"
        else:
            entries_by_category.setdefault(name, []).append(entry)
    assert list(entries_by_category) == [
        f"{number:02} {pool[0].title}" for number, pool in enumerate(pools, start=1)
    ]
    for entries, pool in zip(entries_by_category.values(), pools, strict=True):
        for entry, question in zip(entries, pool, strict=True):
            assert (entry.get("type"), entry.findtext("single")) == ("multichoice", "true")
            assert entry.findtext("shuffleanswers") == str(not question.keeps_order).lower()
            choices = [
                (
                    extract_text(answer.findtext("text")),
                    {"100": True, "0": False}[answer.get("fraction")],
                    extract_text(answer.findtext("feedback/text")),
                )
                for answer in entry.iter("answer")
            ]
            explanation = extract_text(entry.findtext("generalfeedback/text"))
            assert (choices, explanation) == get_grading(question)
            files = {
                f"@@PLUGINFILE@@/{file.get('name')}": b64decode(file.text)
                for file in entry.iterfind("questiontext/file")
            }
            assert_stem(entry.findtext("questiontext/text"), question, lesson, files.get)
            for field in entry.iterfind("*[@format='html']"):
                assert not re.search(r"[{\[$\\(]|:-", "".join(field.itertext()))


def assert_canvas_bank(path, pools, lesson):
    package = ZipFile(path)

    def parse_member(name):
        return ElementTree.fromstring(re.sub(b' xmlns="[^"]*"', b"", package.read(name)))

    manifest = parse_member("imsmanifest.xml")
    manifest_names = [file.get("href") for file in manifest.iter("file")]
    assert sorted(package.namelist()) == sorted(["imsmanifest.xml", *manifest_names])
    (assessment,) = parse_member(
        manifest.find(".//resource[@type='imsqti_xmlv1p2']/file").get("href")
    )
    settings = parse_member(f"{assessment.get('ident')}/assessment_meta.xml")
    assert settings.findtext("points_possible") == str(len(pools))
    idents = [node.get("ident") for tag in ("section", "item") for node in assessment.iter(tag)]
    assert len(set(idents)) == len(idents)

    def read_image(url):
        return package.read(url.removeprefix("%24IMS-CC-FILEBASE%24/"))

    for group, pool in zip(assessment.findall("section/section"), pools, strict=True):
        assert group.findtext("selection_ordering/selection/selection_number") == "1"
        for item, question in zip(group.findall("item"), pool, strict=True):
            texts = {node.get("ident"): node.findtext(".//mattext") for node in item.iter()}
            feedback = {
                rule.findtext("conditionvar/varequal"): texts[link.get("linkrefid")]
                for rule in item.iter("respcondition")
                for link in rule.iter("displayfeedback")
            }
            (right,) = item.findall(".//respcondition[setvar='100']/conditionvar/varequal")
            labels = [label.get("ident") for label in item.iter("response_label")]
            choices = [(texts[key], key == right.text, feedback.get(key, "")) for key in labels]
            assert (choices, feedback.get(None, "")) == get_grading(question)
            assert_stem(
                item.findtext("presentation/material/mattext"), question, lesson, read_image
            )


@pytest.mark.slow
def test_each_platform_gets_a_pool_for_each_question(workspace):
    workspace.replace_text(
        "assets/quiz.toml", "\n[questions.vote]", f"{CUSTOM_QUESTION}\n[questions.vote]"
    )
    course_settings = '[course]\nclasses = ["<i>&", "\\"B\\" {x}"]\n[slider]'
    workspace.replace_text("assets/lesson.toml", "[slider]", course_settings)
    steps = workspace.run_expecting_success("quiz", "--variants", 2).stdout
    assert MOODLE_FILE in steps
    assert CANVAS_FILE in steps

    lesson, output_directory = load_lesson(workspace.project), workspace.path / "out" / "quiz"
    variants = zip(*(build_quiz(lesson, variant=n).questions for n in (1, 2)), strict=True)
    pools = [pool if pool[0].is_computed else pool[:1] for pool in variants]
    assert [len(pool) for pool in pools] == [1, 2, 2, 2, 1, 2, 2, 1, 2, 2, 2]
    assert_moodle_bank(output_directory / MOODLE_FILE, pools, lesson)
    assert_canvas_bank(output_directory / CANVAS_FILE, pools, lesson)


def export_identifiers(lesson, output_directory, variant_count=1, seed=0):
    """Return every name by which Moodle or Canvas matches an import to existing content."""
    _, steps = export_banks(lesson, output_directory, variant_count, seed)
    paths = ElementTree.parse(output_directory / MOODLE_FILE).iterfind(".//category/text")
    [category] = {
        re.split("(?<!/)/(?!/)", path.text)[1].replace("//", "/").strip() for path in paths
    }
    with ZipFile(output_directory / CANVAS_FILE) as package:
        roots = [
            ElementTree.fromstring(package.read(name))
            for name in package.namelist()
            if name.endswith(".xml")
        ]
    elements = [element for root in roots for element in root.iter()]
    [assessment] = [element for element in elements if element.tag.endswith("}assessment")]
    moodle_steps, canvas_steps = steps.split("\nCanvas\n")
    assert f'"{category}"' in moodle_steps
    assert f'"{assessment.get("title")}"' in canvas_steps
    return {
        category,
        assessment.get("title"),
        *(element.get("identifier") for element in elements if element.get("identifier")),
        *(element.get("ident") for element in assessment.iterfind(".//{*}item")),
        *(element.get("ident") for element in assessment.iterfind("{*}section/{*}section")),
    }


@pytest.mark.parametrize("title", ["Quiz", "Is k<n? Yes/no", "Long " * 60])
def test_different_exports_share_no_category_or_identifier(create_lesson, tmp_path, title):
    text, output_directory = f'title = "{title}"\n{CUSTOM_QUESTION}', tmp_path / "out"
    lesson = create_lesson(text)
    original = export_identifiers(lesson, output_directory)
    assert export_identifiers(lesson, output_directory) == original

    course = lesson.settings.course.model_copy(update={"title": "Another course"})
    settings = lesson.settings.model_copy(update={"course": course})
    exports = [
        original,
        export_identifiers(lesson, output_directory, seed=1),
        export_identifiers(replace(lesson, settings=settings), output_directory),
    ]
    for old, new in [('choice = "0"', 'choice = "1"'), ("'''wrong", "'''corrected")]:
        exports.append(export_identifiers(create_lesson(text.replace(old, new)), output_directory))
    assert len(set().union(*exports)) == sum(map(len, exports))


@pytest.mark.slow
def test_another_variant_count_gets_its_own_category(default_lesson, tmp_path):
    first, second = (export_identifiers(default_lesson, tmp_path, count) for count in (1, 2))
    assert first.isdisjoint(second)


@given(st.text("ab <>/é", max_size=30), st.integers(1, 20), st.integers(0, 2**32 - 1))
def test_a_bank_title_keeps_its_version_through_import(text, repeat_count, seed):
    title = format_bank_title(text * repeat_count, seed, "0123abcd")
    assert title.endswith(f"(seed {seed}, version 0123abcd)")
    assert len(title) <= 200
    assert "<" not in title


@pytest.mark.thorough
def test_seed_determines_the_files_and_a_failed_export_preserves_them(workspace):
    def read_banks():
        output_directory = workspace.path / "out" / "quiz"
        return [(output_directory / name).read_bytes() for name in (MOODLE_FILE, CANVAS_FILE)]

    def export_with_seed(seed):
        workspace.run_expecting_success("quiz", "--variants", 1, "--seed", seed)
        return read_banks()

    first = export_with_seed(7)
    assert all(old != new for old, new in zip(first, export_with_seed(8), strict=True))
    rmtree(workspace.project.cache.directory)
    assert export_with_seed(7) == first
    assert "from 1 to 20" in workspace.run_expecting_failure("quiz", "--variants", 21)
    (workspace.path / "assets" / "quiz.toml").write_text("")
    assert "[empty-quiz]" in workspace.run_expecting_failure("quiz")
    assert read_banks() == first
