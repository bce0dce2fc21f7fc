"""Merges the teacher's script with the bundled one, a section at a time."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from knn.migration.draft_validation import DraftValidator
from knn.migration.escapes import escape_plain_text
from knn.migration.release_record import ReleasedSection, ReleaseRecord, compute_wording_digest
from knn.migration.script_sections import PREAMBLE, ScriptSection, blank_comments, split_sections
from knn.script.tokens import TOKEN

RETIRED_CLAIMS = {"a-tip-is-lost", "islands-dwindle", "boundary-smooths"}


@dataclass
class ScriptMerge:
    """Merges the teacher's script.md with the current release's, and records what changed."""

    record: ReleaseRecord
    bundled: dict[str, ScriptSection]
    scene_cues: dict[str, Collection[str]]  # of each scene that will use the bundled code
    recorded_scenes: Collection[
        str
    ]  # scenes that the teacher has recorded, whose text therefore stays
    validator: DraftValidator

    updated_scenes: list[str] = field(default_factory=list)
    kept_scenes: list[str] = field(default_factory=list)
    added_scenes: list[str] = field(default_factory=list)  # new, and valid on these data
    rejection_reasons: dict[str, str] = field(
        default_factory=dict
    )  # why a scene's new text is invalid
    removed_marks: dict[str, list[str]] = field(default_factory=dict)
    escaped_scenes: list[str] = field(default_factory=list)

    def merge_script(self, text: str) -> str:
        """Return the teacher's script `text`, upgraded to the current release.

        Unedited sections get the new text, edited ones lose obsolete cues and claims and gain
        missing labels, and new scenes are inserted.
        """
        own_sections = split_sections(text)
        merged = [self._merge_section(section, own_sections[0].labels) for section in own_sections]
        index = 0
        for scene, new in self.bundled.items():
            names = [section.scene for section in merged]
            is_new = scene in self.scene_cues and scene not in self.record.sections
            if scene in names:
                index = names.index(scene)
            elif is_new and not self.validator.list_errors(new):
                index += 1
                merged.insert(index, new)
            if is_new and self._validate_section(new):
                self.added_scenes.append(scene)
        *earlier, last = (section.text for section in merged)
        return "".join(map(_ensure_final_newline, earlier)) + last

    def _merge_section(
        self, section: ScriptSection, shared_labels: Collection[str]
    ) -> ScriptSection:
        scene = section.scene
        released, new = self.record.sections.get(scene), self.bundled.get(scene)
        if released and new and (scene == PREAMBLE or scene in self.scene_cues):
            own_digest = compute_wording_digest(section.text)
            if is_same_text(section, new):
                return section
            if scene == PREAMBLE:
                is_unedited = own_digest == released.digest
                section = new if is_unedited else _update_shared_labels(section, released, new)
            elif (
                own_digest == released.digest
                and scene not in self.recorded_scenes
                and self._validate_section(new)
            ):
                self.updated_scenes.append(scene)
                return new
            else:
                self.kept_scenes += (
                    [scene]
                    if own_digest != released.digest or scene in self.recorded_scenes
                    else []
                )
                moved_labels = released.labels.keys() & shared_labels
                section = _add_missing_labels(
                    self._remove_retired_cues(section, released), new, moved_labels
                )
        section = self._remove_retired_claims(section)
        if self.record.format > 1:
            return section
        if (escaped := escape_plain_text(section, self.validator)) != section:
            self.escaped_scenes.append(scene)
        return self._replace_colour_words(escaped, released) if released else escaped

    def _validate_section(self, new: ScriptSection) -> bool:
        """Return whether the script section `new` has no errors on the teacher's data.

        Otherwise, store its first error in `rejection_reasons`.
        """
        if errors := self.validator.list_errors(new):
            self.rejection_reasons[new.scene] = errors[0].message.rstrip(".")
        return new.scene not in self.rejection_reasons

    def _remove_retired_cues(
        self, section: ScriptSection, released: ReleasedSection
    ) -> ScriptSection:
        retired = set(released.cues).difference(self.scene_cues[section.scene])
        cues = [token for token in section.cues if token["cue"].lower() in retired]
        return self._remove_marks(section, cues)

    def _remove_retired_claims(self, section: ScriptSection) -> ScriptSection:
        marks = TOKEN.finditer(section.prose)
        retired = [m for m in marks if (m["claim"] or "").strip().lower() in RETIRED_CLAIMS]
        return self._remove_marks(section, retired)

    def _remove_marks(self, section: ScriptSection, marks: list[re.Match[str]]) -> ScriptSection:
        if not marks:
            return section
        self.removed_marks.setdefault(section.scene, []).extend(mark[0] for mark in marks)
        gap = "\0"
        text = section.apply_edits((*mark.span(), gap) for mark in marks).text
        # A line that becomes empty is deleted, since a blank line would end the sentence.
        text = re.sub(
            rf"(?m)^[ \t]*(?:{gap}[ \t]*)+\n|(?<!\S){gap} | {gap}$|{gap}",
            "",
            text,
        )
        return ScriptSection(section.scene, text)

    def _replace_colour_words(
        self, section: ScriptSection, released: ReleasedSection
    ) -> ScriptSection:
        """Replace colour names with placeholders, in sentences unchanged from the old release.

        Return `section` as it is if that would add errors.
        """
        words = self.record.colour_words
        pattern = re.compile(rf"(?<![\w{{-])({'|'.join(words)})\b", re.IGNORECASE)
        draft = section.apply_edits(
            (*word.span(), f"{{{words[word[0].lower()]}}}")
            for sentence in section.sentences
            if compute_wording_digest(sentence[0]) in released.sentences
            for word in pattern.finditer(sentence.string, *sentence.span())
        )
        # A colour placeholder is an error if two roles have the same colour name.
        is_worse = len(self.validator.list_errors(draft)) > len(self.validator.list_errors(section))
        return section if is_worse else draft


def is_same_text(section: ScriptSection, other_section: ScriptSection | None) -> bool:
    return other_section is not None and compute_wording_digest(
        section.text
    ) == compute_wording_digest(other_section.text)


def _update_shared_labels(
    preamble: ScriptSection, released: ReleasedSection, new: ScriptSection
) -> ScriptSection:
    """Return `preamble`, the script before its first scene, with its labels upgraded to `new`.

    A label is replaced only if it is unchanged from the old release, `released`. Missing labels are
    added.
    """
    lines = preamble.lines
    for name, index in preamble.label_line_indices.items():
        if name in new.labels and compute_wording_digest(lines[index]) == released.labels.get(name):
            lines[index] = new.labels[name]
    return _add_missing_labels(preamble.replace_lines(lines), new)


def _add_missing_labels(
    section: ScriptSection, new: ScriptSection, excluded: Collection[str] = ()
) -> ScriptSection:
    """Return `section` plus the label lines of `new` that it lacks, except those in `excluded`.

    They are inserted after its last label, or at its end.
    """
    missing = [
        line for name, line in new.labels.items() if name not in (*section.labels, *excluded)
    ]
    lines, uncommented_lines = section.lines, blank_comments(section.text).split("\n")
    # Only the position after a line with no comment is certain to be outside all comments.
    indices = [
        index
        for index in section.label_line_indices.values()
        if lines[index] == uncommented_lines[index]
    ]
    index = indices[-1] + 1 if indices else len(section.text.rstrip().split("\n"))
    return section.replace_lines([*lines[:index], *missing, *lines[index:]])


def _ensure_final_newline(text: str) -> str:
    return text if not text or text.rstrip(" \t").endswith("\n") else f"{text}\n\n"
