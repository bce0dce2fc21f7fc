"""Builds one variant of the quiz from quiz.toml and the model's exercises."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from knn.core.cache.memoization import attach_cache
from knn.core.diagnostics import raise_if_errors, suggest_name
from knn.export.quiz.interpolation import Scope
from knn.export.quiz.questions import Choice, Figure, Question, Quiz
from knn.export.quiz.quiz_file import QuestionSchema, QuizFile
from knn.export.scene_names import validate_scene_name
from knn.export.templates import capitalise_first_word
from knn.lesson.lesson import Lesson
from knn.model.exercises import GENERATORS, Exercise, Variant
from knn.model.placeholder_values import format_value

PAGE_VARIANT = 0  # its answers are in the page's source, so no graded quiz uses it
EMPTY_EXERCISE = Exercise({}, {}, {})  # for a question that is not computed
ANSWER_PLACEHOLDER = re.compile(r"(?<!\{)\{\s*answer\s*[:}]", re.IGNORECASE)


def build_quiz(
    lesson: Lesson,
    scenes: Collection[str] | None = None,
    variant: int = PAGE_VARIANT,
    seed: int = 0,
) -> Quiz:
    """Build the quiz from quiz.toml, omitting the questions that are taught outside `scenes`.

    `scenes` default to those of all the cuts. `variant` and `seed` determine the computed
    questions' numbers and the order of the choices. Raise `LessonError` with every error in
    quiz.toml, including those in omitted questions.
    """
    quiz_file = QuizFile.from_project(lesson.project)
    quiz_schema, root_scope = quiz_file.parse(), Scope(lesson, quiz_file, [])
    if scenes is None:
        scenes = [scene for cut in lesson.settings.cuts.values() for scene in cut]
    class_names = lesson.facts.dataset.class_names
    cached_variant = attach_cache(Variant(variant, seed, class_names), lesson.project.cache)
    questions: list[Question] = []
    for name, schema in quiz_schema.questions.items():
        scope = root_scope.enter("questions", name)
        if schema.taught_in:
            validate_scene_name(schema.taught_in, lesson.project, scope.enter("taught_in").report)
        if schema.computed and schema.computed not in GENERATORS:
            message = f"Unknown question kind: computed = '{schema.computed}'."
            hint = suggest_name(schema.computed, GENERATORS)
            scope.enter("computed").report("unknown-question-kind", message, hint)
            continue
        exercise = cached_variant.exercises[schema.computed] if schema.computed else EMPTY_EXERCISE
        question = _build_question(scope.with_values(exercise.values), schema, exercise)
        if question.text and (not schema.taught_in or schema.taught_in in scenes):
            questions.append(question)
    title = root_scope.enter("title").interpolate(quiz_schema.title)
    introduction = root_scope.enter("introduction").interpolate(quiz_schema.introduction)
    raise_if_errors(root_scope.diagnostics)
    _shuffle_choices(questions, variant, seed)
    return Quiz(title or "Quiz", introduction, questions)


def _build_question(scope: Scope, schema: QuestionSchema, exercise: Exercise) -> Question:
    name, text = scope.key[-1], scope.enter("ask").interpolate(schema.ask)
    if not schema.ask.strip():
        message = f"{scope.enter('ask').dotted_key} is empty."
        hint = "Write the question's text, or delete the whole question."
        scope.enter("ask").report("empty-question", message, hint)
    title = scope.enter("title").interpolate(schema.title)
    return Question(
        name,
        title=title or capitalise_first_word(re.sub("[_-]", " ", name)),
        text=text,
        figures=list(_build_figures(scope, schema, exercise)),
        columns=_build_column_headings(scope, schema, exercise),
        rows=[list(map(format_value, row)) for row in exercise.rows],
        choices=_build_choices(scope, schema, exercise, is_asked=bool(text)),
        why=scope.with_values(exercise.right).enter("why").interpolate(schema.why),
        is_computed=bool(schema.computed),
        keeps_order=exercise.is_numbered,
    )


def _build_figures(scope: Scope, schema: QuestionSchema, exercise: Exercise) -> Iterator[Figure]:
    for key in ("caption", "description", "description_part"):
        if getattr(schema, key) and not exercise.plots:
            message = f"{scope.dotted_key} sets '{key}', but has no figure."
            scope.enter(key).report("unused-key", message, f"Delete '{key}'.")
    for plot in exercise.plots:
        plot_scope = scope.with_values(plot.values)
        summary = plot_scope.enter("description").interpolate(schema.description)
        part_scope = plot_scope.enter("description_part")
        parts = [
            part_scope.with_values(values).interpolate(schema.description_part, is_sentence=False)
            for values in plot.parts
        ]
        if not (summary and all(parts)):
            key = "description_part" if summary else "description"
            message = f"{scope.dotted_key} needs '{key}', for students who cannot see its figure."
            scope.report("missing-key", message, f'Write {key} = "text".')
        description = f"{summary} {'; '.join(parts)}." if parts else summary
        yield Figure(plot, plot_scope.enter("caption").interpolate(schema.caption), description)


def _build_column_headings(scope: Scope, schema: QuestionSchema, exercise: Exercise) -> list[str]:
    columns_scope, column_count = scope.enter("columns"), max(map(len, exercise.rows), default=0)
    if schema.columns and not column_count:
        message = f"{scope.dotted_key} sets 'columns', but has no table."
        columns_scope.report("unused-key", message, "Delete 'columns'.")
    elif len(schema.columns) != column_count:
        message = (
            f"{columns_scope.dotted_key} has {len(schema.columns)} headings,"
            f" but the table has {column_count} columns."
        )
        hint = 'Name each column in columns = ["…", "…"].'
        (columns_scope if schema.columns else scope).report("wrong-column-count", message, hint)
    return [columns_scope.interpolate(heading) for heading in schema.columns]


def _build_choices(
    scope: Scope, schema: QuestionSchema, exercise: Exercise, *, is_asked: bool
) -> list[Choice]:
    """Return a question's answer choices, the correct one first, and report errors to `scope`.

    Choices that are plot or row numbers are in numerical order instead. `is_asked` is False if an
    [if] condition left the question's text empty, so its choices may be empty too.
    """
    entries: dict[str, tuple[Scope, Choice]] = {}  # by case-folded text

    def add_choice(choice_scope: Scope, source: str, feedback: str, *, is_right: bool) -> None:
        text, key = choice_scope.interpolate(source), choice_scope.dotted_key
        if schema.computed and not ANSWER_PLACEHOLDER.search(source):
            message = f"{key} does not contain {{answer}}, so it could be false in some variant."
            choice_scope.report("hard-coded-answer", message, "Use {answer} in it.")
        elif text.casefold() in entries:
            message = f"{key} = '{text}' duplicates another choice."
            choice_scope.report("duplicate-choice", message, "Reword one of them.")
        elif text:
            entries[text.casefold()] = choice_scope, Choice(text, feedback, is_right)
        elif is_asked and is_right:
            hint = "Write the correct choice, or give its [if] an [else]."
            choice_scope.report("empty-choice", f"{key} is empty.", hint)

    previous_error_count = len(scope.diagnostics)
    add_choice(scope.with_values(exercise.right).enter("right"), schema.right, "", is_right=True)
    for name, wrong in schema.wrong.items():
        wrong_scope = scope.enter("wrong", name).with_values(exercise.wrong.get(name, {}))
        if schema.computed and name not in exercise.wrong:
            message = f"Unknown wrong choice '{name}' for computed = '{schema.computed}'."
            wrong_scope.report("unknown-choice", message, suggest_name(name, exercise.wrong))
        else:
            feedback = wrong_scope.enter("feedback").interpolate(wrong.feedback)
            add_choice(wrong_scope.enter("choice"), wrong.choice, feedback, is_right=False)
    if is_asked and len(entries) < 2 and len(scope.diagnostics) == previous_error_count:
        message = f"Every wrong choice of {scope.dotted_key} is empty."
        scope.report("too-few-choices", message, "Write at least one.")
    scoped_choices = list(entries.values())
    if exercise.is_numbered:
        scoped_choices.sort(key=lambda entry: entry[0].values["answer"])
    return [choice for _, choice in scoped_choices]


def _shuffle_choices(questions: list[Question], variant: int, seed: int) -> None:
    """Shuffle each question's choices in place, spreading the correct ones evenly over the indices.

    `variant` and `seed` seed the shuffle. A question with `keeps_order` is not shuffled.
    """
    rng, used_indices = np.random.RandomState([seed, variant]), list[int]()
    # Questions with a fixed order go first, so that the others can balance them.
    for question in sorted(questions, key=lambda question: not question.keeps_order):
        choices = question.choices
        if not question.keeps_order:
            right, *wrong = choices
            choices[:] = [wrong[index] for index in rng.permutation(len(wrong))]
            candidates = rng.permutation(len(wrong) + 1).tolist()
            choices.insert(min(candidates, key=used_indices.count), right)
        used_indices.append(question.right_place)
