"""Builds a lesson's `Facts` from its settings and its table, and describes the table's use."""

from contextlib import suppress

from knn.config.schema import Settings, Table
from knn.config.settings_file import SettingsFile
from knn.core.diagnostics import raise_if_errors
from knn.core.digests import compute_digest, compute_file_digest
from knn.core.fingerprints import compute_library_digest, compute_program_digest
from knn.core.project import Project
from knn.data.cells import format_exclusion
from knn.data.rows import read_rows
from knn.data.table_source import TableSource
from knn.lesson.name_checks import check_name_order, check_names
from knn.lesson.table_checks import check_rows, check_table_settings
from knn.model.facts import Facts
from knn.model.tabular import TableRows


def load_facts(project: Project, settings: Settings, file: SettingsFile) -> Facts:
    """Return the facts for `settings`, on its table if it has one, or else on generated dots.

    Raise `LessonError` if the table, a displayed name, or a setting that depends on the table is
    invalid. `file` locates the settings.
    """
    if not settings.table:
        facts, source = Facts.from_settings(settings), TableSource(file.path, file)
        raise_if_errors(check_names(facts.dataset, settings, project, source))
        return facts
    source = TableSource(project.assets_directory / settings.table.file, file)
    rows = _read_cached_rows(project, settings.table, source)
    facts = build_table_facts(project, settings, source, rows)
    raise_if_errors(check_table_settings(facts, file))
    return facts


def build_table_facts(
    project: Project, settings: Settings, source: TableSource, rows: TableRows
) -> Facts:
    """Return the lesson's facts, computed on `rows`, which were read from the teacher's table.

    Raise `LessonError` if the rows, or their class or feature names, are unusable.
    """
    assert settings.table
    raise_if_errors(check_rows(rows, settings.table, settings.data.train_seed, source))
    raise_if_errors(check_name_order(rows, settings.course, source))
    facts = Facts.from_settings(settings, rows)
    raise_if_errors(check_names(facts.dataset, settings, project, source))
    return facts


def _read_cached_rows(project: Project, table: Table, source: TableSource) -> TableRows:
    """Return the parsed rows of the table at `source`, from the cache unless an input changed."""
    file_digest = compute_file_digest(source.path)
    code_digests = compute_program_digest(), compute_library_digest()
    key = compute_digest("rows", file_digest, table, *code_digests)
    if not (rows := project.cache.get(key)):
        rows = read_rows(table, source)
        if compute_file_digest(source.path) == file_digest:  # not modified during the read
            with suppress(OSError):
                project.cache.put(key, rows)
    return rows


def describe_table(facts: Facts) -> list[str]:
    """Return notes for the teacher on which table rows are used, scaled and published.

    The list is empty for a lesson with no table.
    """
    if not (table := facts.table) or not (rows := facts.rows):
        return []
    training_count, new_count = len(facts.dots), len(facts.dataset.new)
    used_count = training_count + new_count
    used_rows = f"{used_count:,} rows"
    if used_count < len(rows.dots):
        used_rows = f"a random sample of {used_count:,} of the {len(rows.dots):,} rows"
    # Both names are shown, so that a teacher notices `course.classes` in the wrong order.
    classes = (
        name if name == display_name else f"{name} (called {display_name})"
        for name, display_name in zip(rows.class_names, facts.dataset.class_names, strict=True)
    )
    notes = [
        f"{table.file}: {used_rows} of {' and '.join(classes)}, split at random into"
        f" {training_count:,} training dots and {new_count:,} new ones, with each class keeping"
        " its share."
    ]
    if rows.incomplete_count:
        notes.append(format_exclusion(rows.incomplete_count, "for a missing value"))
    columns = f"{', '.join(table.features)} and {table.label}"
    if table.label.isdecimal():
        columns = f"columns {columns}"
    return [
        *notes,
        *rows.notes,
        "Both features are standardised, by the training rows alone."
        if table.standardise
        else "The features are not standardised: distances are in the table's own units.",
        f"The published pages will hold these rows' {columns},"
        " for anyone to read, and no other column.",
    ]
