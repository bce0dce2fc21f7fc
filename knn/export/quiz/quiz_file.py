"""Reads and validates assets/quiz.toml. docs/quiz.md describes its keys."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, ValidationError

from knn.config.field_types import LowercaseText, SectionModel, Slug
from knn.config.settings_file import SettingsFile
from knn.config.validation import Key, convert_validation_error
from knn.core.diagnostics import Diagnostic, raise_if_errors
from knn.core.project import Project

# A student's answers are saved as one digit for each question, in under 100 characters.
MAX_QUESTIONS, MAX_WRONG_CHOICES = 50, 8
QuizText = Annotated[str, Field(max_length=2000, coerce_numbers_to_str=True)]


class WrongChoiceSchema(SectionModel):
    choice: QuizText
    feedback: QuizText = ""


class QuestionSchema(SectionModel):
    title: QuizText = ""
    computed: LowercaseText = ""
    taught_in: LowercaseText = ""
    ask: QuizText
    columns: tuple[QuizText, ...] = ()
    caption: QuizText = ""
    description: QuizText = ""
    description_part: QuizText = ""
    right: QuizText
    why: QuizText = ""
    wrong: dict[str, WrongChoiceSchema] = Field(min_length=1, max_length=MAX_WRONG_CHOICES)


class QuizSchema(SectionModel):
    title: QuizText = "Quiz"
    introduction: QuizText = ""
    questions: dict[Slug, QuestionSchema] = Field(default_factory=dict, max_length=MAX_QUESTIONS)


@dataclass(frozen=True)
class QuizFile:
    """The text of quiz.toml, with methods to validate it and to locate an error at a key's line."""

    toml_file: SettingsFile

    @classmethod
    def from_project(cls, project: Project) -> QuizFile:
        """Read the lesson's quiz.toml, or the bundled one if it has none."""
        return cls(SettingsFile.from_file(project.find_asset("quiz.toml")))

    def parse(self) -> QuizSchema:
        """Return the content of quiz.toml. Raise `LessonError` if it violates the schema."""
        try:
            return QuizSchema.model_validate(self.toml_file.document)
        except ValidationError as error:
            raise_if_errors(
                convert_validation_error(error, QuizSchema, self.create_diagnostic, _get_hint)
            )
            raise

    def create_diagnostic(self, key: Key, code: str, message: str, hint: str) -> Diagnostic:
        """Return a diagnostic located at the line in quiz.toml of the key path `key`."""
        # Search for "table.name" pairs, since a name alone may match text in an earlier question.
        pairs = [".".join(key[start : start + 2]) for start in range(0, len(key), 2)]
        return self.toml_file.create_diagnostic(pairs, code, message, hint)


def _get_hint(key: Key) -> str:
    """Return an error hint that shows how to write the key path `key` in quiz.toml."""
    match key:
        case ["questions"] | ["questions", _]:
            return "Begin each question with a line such as [questions.its_name]."
        case [_, _, "wrong"] | [_, _, "wrong", _]:
            return 'Write each wrong choice as wrong.its_name.choice = "text".'
        case [_, _, "columns"]:
            return 'Write columns = ["first", "second"].'
    return f'Write {".".join(key[2:] or key)} = "text".'
