"""Checks that the names of the classes, features and units can be displayed and spoken."""

import re
from collections.abc import Iterator

from knn.config.fonts import FontCoverage
from knn.config.schema import (
    MAX_CLASS_NAME_LENGTH,
    MAX_FEATURE_NAME_LENGTH,
    MAX_UNIT_LENGTH,
    Course,
    Settings,
)
from knn.core.diagnostics import Diagnostic
from knn.core.project import Project
from knn.data.cells import compute_key, quote_cell
from knn.data.table_source import TableSource
from knn.language.speech import normalise_for_speech
from knn.model.dataset import Dataset
from knn.model.tabular import TableRows


def check_names(
    dataset: Dataset, settings: Settings, project: Project, source: TableSource
) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each class, feature or unit name that cannot be displayed or spoken.

    A name may be too long, lack a glyph, be unpronounceable, or name both axes. Without this check,
    the error would be reported at each line of the script that uses the name.
    """
    fonts = FontCoverage(project)
    for key, noun, names, max_length in (
        ("classes", "class", dataset.class_names, MAX_CLASS_NAME_LENGTH),
        ("features", "feature", dataset.feature_names, MAX_FEATURE_NAME_LENGTH),
        ("units", "unit", dataset.units, MAX_UNIT_LENGTH),
    ):
        setting, is_from_course = f"course.{key}", getattr(settings.course, key) is not None
        for name in names if is_from_course or settings.table else ():
            if len(name) > max_length:
                code, reason = "name-too-long", f"exceeds the limit of {max_length} characters"
            elif characters := fonts.list_missing_characters(name):
                code, reason = "missing-glyph", f"has {characters[0]}, which the font cannot draw"
            elif key != "units" and not _is_pronounceable(name, settings.voice.say):
                code, reason = "unpronounceable-name", "cannot be pronounced by the voice"
            elif key == "features" and names[0].casefold() == names[1].casefold():
                code, reason = "duplicate-feature-name", "would be the name of both axes"
            else:
                continue
            message = f"The {noun} {quote_cell(name)} {reason}."
            if is_from_course:
                hint = "Choose another name."
                yield source.create_setting_diagnostic(setting, code, message, hint)
            else:
                example = source.format_setting(setting, "first", "second")
                hint = f"Rename it in the table, or set both names, as in {example}."
                yield Diagnostic(code, message, hint, source.path)


def check_name_order(rows: TableRows, course: Course, source: TableSource) -> Iterator[Diagnostic]:
    """Yield a diagnostic if `course` lists the class or feature names of `rows` in reverse order.

    Names are assigned by position, so that would mislabel every dot or both axes.
    """
    for key, table_names in (("classes", rows.class_names), ("features", rows.feature_names)):
        for index, name in enumerate(getattr(course, key) or ()):
            expected, opposite = table_names[index], table_names[1 - index]
            if name == opposite != expected or (
                compute_key(name) == compute_key(opposite) != compute_key(expected)
            ):
                message = (
                    f"{quote_cell(name)} would rename the table's {quote_cell(expected)}, but it"
                    f" matches {quote_cell(opposite)}."
                )
                hint = f"Give the names in the order {', '.join(map(quote_cell, table_names))}."
                yield source.create_setting_diagnostic(
                    f"course.{key}", "swapped-names", message, hint
                )
                break


def _is_pronounceable(name: str, pronunciations: dict[str, str]) -> bool:
    """Return whether the synthetic voice can speak `name`, given the custom `pronunciations`."""
    error_codes: list[str] = []
    words = [
        pronunciations.get(word, pronunciations.get(word.lower(), word)) for word in name.split()
    ]
    spoken_words = normalise_for_speech(
        words, pronunciations, lambda _: lambda code, message, hint: error_codes.append(code)
    )
    return not error_codes and bool(re.search(r"[^\W_]|[+%&#]", "".join(spoken_words)))
