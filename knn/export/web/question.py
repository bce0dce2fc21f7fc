"""Loads the course page's opening question from question.toml, and answers it from the facts."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field, ValidationError

from knn.config.field_types import LowercaseText, SectionModel
from knn.config.settings_file import SettingsFile
from knn.config.validation import convert_validation_error
from knn.core.diagnostics import Diagnostic, LessonError, Reporter, raise_if_errors, suggest_name
from knn.export.scene_names import validate_scene_name
from knn.lesson.lesson import Lesson
from knn.model.claims import CLAIMS
from knn.model.facts import Facts

Outcome = Literal["best", "between", "worst"]


class OutcomeTexts(SectionModel):
    """A text for each way in which k = 1 can rank on the test set: best, worst or in between."""

    best: str
    between: str
    worst: str


class QuestionSchema(SectionModel):
    """The contents of question.toml, before interpolation."""

    setting: str
    question: str
    settled_in: LowercaseText
    choices: OutcomeTexts
    answers: OutcomeTexts
    remarks: dict[str, str] = Field(default_factory=dict)  # by claim name


@dataclass(frozen=True)
class OpeningQuestion:
    """The course page's opening question, on how k = 1 ranks on the test set, and its answer.

    Its placeholders are filled in. Templates read these fields by name.
    """

    setting: str  # the introduction to the question
    text: str
    choices: dict[str, str]  # by outcome
    outcome: Outcome
    answer: str
    remarks: list[str]  # only those whose claims hold
    settled_in: str  # the scene at whose end the page reveals the answer
    ks: list[int]  # whose error counts are charted with the answer


def compute_outcome(facts: Facts) -> Outcome:
    """Return whether k = 1 has the fewest test errors of any k ("best"), the most, or is "between".

    A tie for best or worst counts as best or worst.
    """
    if 1 in facts.new.best_ks:
        return "best"
    error_counts = facts.new.mistakes
    return "worst" if error_counts[1] == max(error_counts.values()) else "between"


def select_displayed_ks(facts: Facts) -> list[int]:
    """Return the sorted ks for a chart of test errors: 1, and those where the video's slider stops.

    The best or worst k is added if k = 1 would otherwise falsely appear to be the best or worst.
    """
    error_counts, ks = facts.new.mistakes, [1, *facts.stops]
    for extremum in (min, max):
        extreme_k = extremum(error_counts, key=error_counts.__getitem__)
        if error_counts[extreme_k] != error_counts[1] == extremum(error_counts[k] for k in ks):
            ks.append(extreme_k)
    return sorted(ks)


def load_question(lesson: Lesson) -> OpeningQuestion:
    """Return the course page's opening question from question.toml, answered from the data.

    Raise `LessonError` with every error in the file.
    """
    file = SettingsFile.from_file(lesson.project.find_asset("templates/question.toml"))
    schema, facts = _parse_question_file(file), lesson.facts
    diagnostics: list[Diagnostic] = []

    def create_reporter(*key: str) -> Reporter:
        def report(code: str, message: str, hint: str) -> None:
            diagnostics.append(file.create_diagnostic(key, code, message, hint))

        return report

    def interpolate(text: str, *key: str) -> str:
        return lesson.placeholders.interpolate(text, create_reporter(*key), is_sentence=True)

    def interpolate_table(table: str) -> dict[str, str]:
        texts = dict(getattr(schema, table))
        return {name: interpolate(text, table, name) for name, text in texts.items()}

    for claim in schema.remarks:
        if claim not in CLAIMS:
            report = create_reporter("remarks", claim)
            report("unknown-claim", f"Unknown claim '{claim}'.", suggest_name(claim, CLAIMS))
    validate_scene_name(schema.settled_in, lesson.project, create_reporter("settled_in"))
    setting, text = interpolate(schema.setting, "setting"), interpolate(schema.question, "question")
    choices, answers, remarks = map(interpolate_table, ("choices", "answers", "remarks"))
    raise_if_errors(diagnostics)
    outcome = compute_outcome(facts)
    return OpeningQuestion(
        setting=setting,
        text=text,
        choices=choices,
        outcome=outcome,
        answer=answers[outcome],
        remarks=[remark for claim, remark in remarks.items() if CLAIMS[claim].holds(facts)],
        settled_in=schema.settled_in,
        ks=select_displayed_ks(facts),
    )


def _parse_question_file(file: SettingsFile) -> QuestionSchema:
    try:
        return QuestionSchema.model_validate(file.document)
    except ValidationError as error:
        diagnostics = convert_validation_error(
            error, QuestionSchema, file.create_diagnostic, lambda key: f'Write {key[-1]} = "text".'
        )
        raise LessonError(*diagnostics) from None
