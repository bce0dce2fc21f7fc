"""Exports question banks for Moodle and Canvas, with a pool of variants for each question."""

import os
import re
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from markupsafe import Markup

from knn.core.diagnostics import Diagnostic, LessonError, format_path
from knn.core.digests import compute_digest
from knn.core.outputs import open_transaction
from knn.export.lms.archive import write_zip
from knn.export.quiz.builder import PAGE_VARIANT, build_quiz
from knn.export.quiz.images import render_png
from knn.export.quiz.questions import Figure, Question, Quiz
from knn.export.quiz.quiz_file import QuizFile
from knn.export.templates import TemplateRenderer
from knn.lesson.lesson import Lesson

MOODLE_FILE, CANVAS_FILE = "knn-quiz-moodle.xml", "knn-quiz-canvas.zip"
VERSIONED_TEMPLATES = "moodle.xml", "canvas-questions.xml", "canvas-settings.xml"
MAX_TITLE_LENGTH = 200  # both platforms store 255 characters
# Moodle strips HTML tags from a category name, and with an unclosed "<" the rest of the name.
FULLWIDTH_BRACKETS = str.maketrans(
    "<>", "\N{FULLWIDTH LESS-THAN SIGN}\N{FULLWIDTH GREATER-THAN SIGN}"
)


def export_banks(
    lesson: Lesson, output_directory: Path, variant_count: int, seed: int
) -> tuple[list[Path], str]:
    """Write Moodle and Canvas question banks, and return their paths and the import instructions.

    Each computed question gets `variant_count` random variants, drawn with `seed`. Raise
    `LessonError` if the quiz is invalid or has no questions.
    """
    variants = range(PAGE_VARIANT + 1, PAGE_VARIANT + 1 + variant_count)
    quizzes = [build_quiz(lesson, variant=variant, seed=seed) for variant in variants]
    if not (pools := _group_into_pools(quizzes)):
        message = "The quiz has no questions for this lesson."
        hint = "Add a question, or add the scene in a question's taught_in to a cut."
        path = QuizFile.from_project(lesson.project).toml_file.path
        raise LessonError(Diagnostic("empty-quiz", message, hint, path))
    templates, title = TemplateRenderer(lesson), f"{lesson.script.title}: {quizzes[0].title}"
    images: dict[str, bytes] = {}

    def add_image(figure: Figure) -> str:
        png = render_png(templates, figure, lesson.settings.colours)
        name = f"{compute_digest(png)[:12]}.png"  # a digest cannot reveal the answer
        images[name] = png
        return name

    def add_images(question: Question) -> tuple[Question, list[str]]:
        return question, [*map(add_image, question.figures)]

    with ThreadPoolExecutor(os.process_cpu_count()) as executor:
        pools_with_images = [[*executor.map(add_images, pool)] for pool in pools]
    images = dict(sorted(images.items()))  # the insertion order depends on thread timing
    templates.environment.filters |= {"unfiltered": _escape_for_moodle, "base64": _encode_base64}
    variables = {
        "title": title,
        "introduction": quizzes[0].introduction,
        "ident": "",
        "pools": pools_with_images,
        "pictures": images,
    }

    def render_xml(template: str) -> bytes:
        return templates.render(f"quiz/{template}.jinja", **variables).encode()

    # Moodle adds to a category of the same name, and Canvas updates a quiz of the same identifier.
    # Both therefore include a digest of the content.
    content = map(render_xml, VERSIONED_TEMPLATES)
    version = compute_digest(lesson.settings.course.title, seed, *content)[:8]
    identifier = f"knn-quiz-{version}"
    variables |= {"ident": identifier, "title": format_bank_title(title, seed, version)}
    canvas_package = {
        "imsmanifest.xml": render_xml("canvas-manifest.xml"),
        f"{identifier}/{identifier}.xml": render_xml("canvas-questions.xml"),
        f"{identifier}/assessment_meta.xml": render_xml("canvas-settings.xml"),
        **{f"images/{name}": png for name, png in images.items()},
    }
    with open_transaction(output_directory, lesson.project.working_directory) as transaction:
        transaction.write_file(MOODLE_FILE, render_xml("moodle.xml"))
        write_zip(transaction.stage_file(CANVAS_FILE), canvas_package)
        instructions = templates.render(
            "quiz/steps.txt",
            moodle=format_path(output_directory / MOODLE_FILE),
            canvas=format_path(output_directory / CANVAS_FILE),
            **variables,
        )
    return transaction.paths, instructions


def format_bank_title(title: str, seed: int, version: str) -> str:
    """Return "`title` (seed …, version …)", truncating `title` to fit Moodle and Canvas."""
    suffix = f" (seed {seed}, version {version})"
    return title.translate(FULLWIDTH_BRACKETS)[: MAX_TITLE_LENGTH - len(suffix)] + suffix


def _group_into_pools(quizzes: list[Quiz]) -> list[list[Question]]:
    """Transpose `quizzes`, the variants of one quiz, into a list of variants for each question.

    A question that is not computed is the same in all of them, so its list has one item.
    """
    pools = zip(*(quiz.questions for quiz in quizzes), strict=True)
    return [list(pool if pool[0].is_computed else pool[:1]) for pool in pools]


def _escape_for_moodle(text: str) -> Markup:
    """Return `text` as HTML in which Moodle's filters match no formula, {tag} or emoticon."""
    return Markup(re.sub(r"[^\w\s.,?=]", lambda match: f"&#{ord(match[0])};", text))


def _encode_base64(content: bytes) -> str:
    return b64encode(content).decode()
