"""Parses the structure of script.md: its title, scene headings, labels, comments and prose."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from knn.core.diagnostics import Diagnostic, LessonError, Reporter
from knn.core.files import read_text
from knn.script.conditions import GAP, remove_gaps, replace_with_gaps, resolve_conditions
from knn.script.document import LabelText, SceneScript, Script
from knn.script.markdown import strip_markdown, strip_respellings
from knn.script.paragraphs import SEPARATOR_LINE, split_paragraphs
from knn.script.placeholders import Placeholders
from knn.script.sentences import SentenceParser

MAX_WORDS = 50_000
MAX_LINE_CHARACTERS = 10_000
MAX_LABEL_CHARACTERS = 300

# Word processors turn a comment's two hyphens into a dash.
COMMENT_START, COMMENT_END = r"<!(?:--|[–—])", r"(?:--|[–—])>"
# The group `kept` matches a comment opener that is literal text, since no comment follows it.
COMMENT = re.compile(
    rf"""^[ \t]*\[(?://|comment)\]:[ ]*(?:\#|<>)[^\n]*
    | (?P<kept>{COMMENT_START}\] | ^[ \t]*[#>](?:(?!{COMMENT_START})[^\n])*{COMMENT_START}[ \t]*$)
    | {COMMENT_START}(?P<body>.*?)(?:{COMMENT_END}|(?P<unclosed>\Z))""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
INVISIBLE_TEXT = re.compile(
    "\x1b\\[[0-9;]*m"  # ANSI colour codes, from text that was pasted from a terminal
    "|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff\ue000\ufffc]"
)
TITLE = re.compile(r"#\s+(?P<title>.+?)(?: #+)?")
HEADING = re.compile(r"##+\s*(?P<scene>[^:]+?)\s*(?::\s*(?P<title>.*?))?(?: ##+)?")
LABEL = re.compile(r">\s*(?P<name>[\w-]+)\s*:\s*(?P<text>.*)")
SENTENCE_ONLY_MARK = re.compile(r"(?<!\[)\[\s*(claim|pause)\b[^\[\]]*\]?", re.IGNORECASE)


def read_script(
    path: Path, placeholders: Placeholders, pronunciations: Mapping[str, str]
) -> tuple[Script, list[Diagnostic]]:
    """Return as much of the script at `path` as can be parsed, and all of its diagnostics.

    If `placeholders` has no facts, every `[if]` branch is parsed. `pronunciations` maps written
    words to spoken ones. Raise `LessonError` if the file is unreadable or too long.
    """
    text = INVISIBLE_TEXT.sub("", unicodedata.normalize("NFC", read_text(path)))
    if len(text.split()) > MAX_WORDS:
        message = f"The script exceeds the limit of {MAX_WORDS:,} words."
        raise LessonError(Diagnostic("script-too-long", message, "Split the lesson in two.", path))
    parser = _ScriptParser(path, placeholders, pronunciations)
    parser.parse_text(text)
    return parser.script, parser.diagnostics


class _ScriptParser:
    """Parses script.md line by line into `script`, and collects its errors in `diagnostics`."""

    def __init__(
        self, path: Path, placeholders: Placeholders, pronunciations: Mapping[str, str]
    ) -> None:
        self.script = Script()
        self.diagnostics: list[Diagnostic] = []
        self._path, self._placeholders, self._pronunciations = path, placeholders, pronunciations
        self._scene_script: SceneScript | None = None  # the current one
        self._prose: dict[int, str] = {}  # its lines, by number
        self._line = 0

    def parse_text(self, text: str) -> None:
        text = COMMENT.sub(self._remove_comment, text)
        facts, custom_values = self._placeholders.facts, self._placeholders.custom_values
        resolved = resolve_conditions(text, facts, custom_values, self._get_reporter)
        for self._line, raw_text in enumerate(resolved.text.split("\n"), start=1):
            # A line that held only removed text is skipped, since a blank one ends a paragraph.
            if (line_text := remove_gaps(raw_text)) or GAP not in raw_text:
                self._parse_line(line_text)
        self._end_scene()
        for scene_script, lines in self.script.iterate_line_ranges():
            scene_script.predicates, scene_script.failed_predicates = (
                [predicate for predicate in predicates if predicate.line in lines]
                for predicates in (resolved.predicates, resolved.failed_predicates)
            )
        if not self.script.title:
            hint = "Begin it with a line such as '# My lesson'."
            self._get_reporter(1)("missing-title", "The script has no title.", hint)

    def _get_reporter(self, line: int) -> Reporter:
        return lambda code, message, hint: self.diagnostics.append(
            Diagnostic(code, message, hint, self._path, line)
        )

    def _report(self, code: str, message: str, hint: str) -> None:
        self._get_reporter(self._line)(code, message, hint)

    def _remove_comment(self, comment: re.Match[str]) -> str:
        if comment["kept"]:
            return comment[0]
        if comment["unclosed"] is not None or "<!--" in (comment["body"] or ""):
            report = self._get_reporter(comment.string.count("\n", 0, comment.start()) + 1)
            report("unclosed-comment", "This comment is never closed.", "End it with -->.")
        return replace_with_gaps(comment[0])

    def _parse_line(self, text: str) -> None:
        if len(text) > MAX_LINE_CHARACTERS:
            message = f"This line exceeds the limit of {MAX_LINE_CHARACTERS:,} characters."
            self._report("line-too-long", message, "Split it into several lines.")
        elif heading := HEADING.fullmatch(text):
            self._start_scene(heading["scene"], heading["title"])
        elif title := TITLE.fullmatch(text):
            if self.script.title:
                hint = "Begin a scene with '## name'."
                self._report("duplicate-title", "The script already has a title.", hint)
            self.script.title = self._format_display_text(title["title"], is_sentence=True)
        elif text.startswith(">"):
            self._parse_label(text)
        elif self._scene_script:
            self._prose[self._line] = text
        elif not SEPARATOR_LINE.fullmatch(text):
            hint = "Put it under a '## name' heading."
            self._report("text-outside-scene", "This text belongs to no scene.", hint)

    def _start_scene(self, name: str, title: str | None) -> None:
        self._end_scene()
        scene, title = name.lower(), title or name.replace("_", " ").capitalize()
        title = self._format_display_text(title, is_sentence=True)
        if existing := self.script.scene_scripts.get(scene):
            message = f"The scene '{scene}' already begins on line {existing.line}."
            self._report("duplicate-scene", message, "Merge the two sections.")
        self._scene_script, self._prose = SceneScript(scene, title, self._line, file=self._path), {}
        self.script.scene_scripts.setdefault(scene, self._scene_script)

    def _end_scene(self) -> None:
        if self._scene_script:
            parser = SentenceParser(
                self._scene_script, self._placeholders, self._pronunciations, self._get_reporter
            )
            for paragraph in split_paragraphs(self._prose, self._get_reporter):
                parser.parse_paragraph(paragraph)
            parser.flush()

    def _parse_label(self, text: str) -> None:
        labels = self._scene_script.labels if self._scene_script else self.script.shared_labels
        if not (label := LABEL.fullmatch(text)):
            message = "This line starts with '>', but is not a valid label."
            self._report("invalid-label", message, "Write it as '> name: its text'.")
        # Without facts every branch is parsed, and two branches may define the same label.
        elif (name := label["name"].lower()) in labels and self._placeholders.facts:
            message = f"The label '{name}' is already defined on line {labels[name].line}."
            self._report("duplicate-label", message, "Remove one of them.")
        elif len(label["text"]) > MAX_LABEL_CHARACTERS:
            message = f"The label '{name}' exceeds the limit of {MAX_LABEL_CHARACTERS} characters."
            self._report("label-too-long", message, "Shorten it.")
        else:
            is_sentence = label["text"].endswith((".", "?", "!"))
            display_text = self._format_display_text(label["text"], is_sentence=is_sentence)
            labels[name] = LabelText(display_text, self._line)

    def _format_display_text(self, text: str, *, is_sentence: bool) -> str:
        """Return a title or a label for display, with Markdown stripped and placeholders expanded.

        If `is_sentence`, a placeholder's value at the start is capitalised.
        """
        text = strip_markdown(text, self._line, self._get_reporter)
        if mark := SENTENCE_ONLY_MARK.search(text):
            message = f"'{mark[0]}' has no effect in a title or a label."
            self._report("misplaced-mark", message, "Move it to a sentence.")
        text = strip_respellings(text)
        text = self._placeholders.interpolate(text, self._report, is_sentence=is_sentence)
        return " ".join(text.split())
