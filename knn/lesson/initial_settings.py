"""Builds the lesson.toml that `init` writes."""

import re
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.items import Table as TomlTable

from knn.config.schema import Settings
from knn.config.settings_file import SettingsFile
from knn.config.validation import Key, convert_validation_error
from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.files import read_text
from knn.core.project import Project
from knn.data.classes import GENOTYPE
from knn.data.rows import read_rows
from knn.data.table_source import LIST_SETTINGS, OPTION_BY_SETTING, TableSource, convert_entry
from knn.lesson.table_checks import fit_slider_stops
from knn.lesson.table_facts import build_table_facts
from knn.model.facts import Facts

COURSE_NAME_KEYS = "classes", "features", "units"
# The keys of [table] that are always written, with their comments.
TABLE_COMMENTS = {
    "file": "in this directory",
    "features": "the columns for the x and y axes",
    "label": "the column of classes",
    "standardise": "false measures distances in the columns' own units",
    "most_rows": "a longer table is sampled",
    "credit": "the source of the data",
}


def read_shareable_settings(project: Project, *, drop_names: bool = False) -> Any:
    """Return `project`'s lesson.toml as a tomlkit document, without [table] or recording settings.

    The class, feature and unit names under [course] are removed if there was a table, or if
    `drop_names` is set, and so are the pronunciations that only those names use.
    """
    file = SettingsFile.from_file(project.settings_file)
    document = tomlkit.parse(file.text)
    voice = _get_section(document, "voice")
    _remove_keys(voice, "recorded_by", "unrecorded")
    removed = _remove_keys(document, "table")
    if removed or drop_names:
        removed += _remove_keys(_get_section(document, "course"), *COURSE_NAME_KEYS)
        script, pronunciations = read_text(project.script_file), _get_section(voice, "say")
        names = " ".join(_iterate_strings(removed)).replace("_", " ")
        for word in list(pronunciations):
            pattern = re.compile(rf"(?i)(?<!\w){re.escape(word)}(?!\w)")
            if pattern.search(names) and not pattern.search(script):
                del pronunciations[word]
    return document


def _get_section(parent: Mapping[str, Any], name: str) -> MutableMapping[str, Any]:
    """Return the TOML table `name`, matched in any letter case as settings keys are."""
    sections = (value for key, value in parent.items() if key.lower() == name)
    return next((section for section in sections if isinstance(section, MutableMapping)), {})


def _remove_keys(section: MutableMapping[str, Any], *names: str) -> list[Any]:
    return [section.pop(key) for key in list(section) if key.lower() in names]


def _iterate_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _iterate_strings(item)


def _pronounce_genotype(name: str) -> str:
    """Return "big T little T" for "Tt". A is spelt "eigh", or it would be read as the article."""
    return " ".join(
        f"{'big' if letter.isupper() else 'little'} {'eigh' if letter in 'Aa' else letter.upper()}"
        for letter in filter(str.isalpha, name)
    )


def build_settings_text(project: Project, source: TableSource, overrides: Mapping[str, Any]) -> str:
    """Return the text of a lesson.toml, based on `project`'s, that uses the table at `source`.

    Values of k are reduced to fit its rows. `overrides` maps dotted settings, such as
    "table.label", to the values of `init`'s options. Raise `LessonError` if those or the table are
    invalid.
    """
    document = read_shareable_settings(project, drop_names=True)
    file = SettingsFile.from_text(project.settings_file, tomlkit.dumps(document))
    settings = _apply_overrides(file, {"table.file": source.path.name, **overrides})
    assert settings.table
    facts = build_table_facts(project, settings, source, read_rows(settings.table, source))
    if (stops := fit_slider_stops(facts.dots, facts.stops)) != facts.stops:
        document["slider"]["stops"] = list(stops)
        document["grey_point"]["k"] = stops[1]
    for key in COURSE_NAME_KEYS:
        if names := getattr(settings.course, key):
            document.setdefault("course", tomlkit.table())[key] = list(names)
    first, second = facts.dataset.class_names
    # Genotypes that differ only in letter case would be pronounced identically.
    if first.lower() == second.lower() and GENOTYPE.fullmatch(first):
        pronunciations = _get_section(document, "voice").setdefault("say", tomlkit.table())
        pronunciations.update({name: _pronounce_genotype(name) for name in (first, second)})
    # [table] becomes the first section, where the teacher will look for it.
    head, data_header, tail = tomlkit.dumps(document).partition("\n[data]")
    return f"{head}\n{tomlkit.dumps({'table': _build_table_section(facts)})}{data_header}{tail}"


def _apply_overrides(file: SettingsFile, overrides: Mapping[str, Any]) -> Settings:
    """Return the validated settings in `file`, with `overrides` by dotted name ("table.label").

    Raise `LessonError`, naming the command-line option of `init`, for an invalid value.
    """
    document = dict(file.document)
    for setting, value in overrides.items():
        section, key = setting.split(".")
        document[section] = {**document.get(section, {}), key: value}
    try:
        return Settings.model_validate(document)
    except ValidationError as error:
        diagnostics = convert_validation_error(
            error, Settings, _create_option_diagnostic, lambda _: ""
        )
        raise LessonError(*diagnostics) from None


def _create_option_diagnostic(key: Key, code: str, message: str, hint: str) -> Diagnostic:
    """Return a diagnostic that names the command-line option of `init` behind the setting `key`."""
    option = OPTION_BY_SETTING.get(".".join(key[:2]), "--data")
    return Diagnostic(code, f"{option}: {message}", hint)


def _build_table_section(facts: Facts) -> TomlTable:
    """Return lesson.toml's [table] section for the data in `facts`, with explanatory comments."""
    assert facts.table and facts.rows
    values = facts.table.model_dump(mode="json") | {"classes": list(facts.rows.class_names)}
    section = tomlkit.table()
    section.add(tomlkit.comment("The lesson's data. Of [data] and [grey_point] below, only"))
    section.add(tomlkit.comment("train_seed, which splits the rows, and k now matter."))
    for key, value in values.items():
        if f"table.{key}" in LIST_SETTINGS and value is not None:
            value = list(map(convert_entry, value)) or "none"
        if value or key in TABLE_COMMENTS:
            item = tomlkit.item(value)
            if key in TABLE_COMMENTS:
                item.comment(TABLE_COMMENTS[key]).trivia.comment_ws = "  "
            section.add(key, item)
    x, y = facts.dataset.scaling.undo(facts.ballot.point)
    section.add(tomlkit.comment(f"grey_point = [{x:g}, {y:g}]  # to set its position"))
    return section
