"""Parses a scene's paragraphs into sentences, pauses, cues and claims."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from knn.core.diagnostics import Reporter, suggest_name
from knn.language.grammar import is_letter_a, is_sentence_end
from knn.language.roman_numerals import pronounce_class_name
from knn.language.speech import (
    OVERRIDE_SENTINEL,
    SPOKEN_LETTER_A,
    WORD_SEPARATOR,
    normalise_for_speech,
)
from knn.language.spelling import resolve_spelling
from knn.model.claims import CLAIMS
from knn.script.conditions import ReporterFactory
from knn.script.document import Mark, Pause, SceneScript, Sentence, Word
from knn.script.markdown import strip_markdown
from knn.script.paragraphs import Paragraph
from knn.script.placeholders import PLACEHOLDER, Placeholders, capitalise_first
from knn.script.tokens import TOKEN

DEFAULT_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 1.5, 30
MAX_SENTENCE_CHARACTERS = 600
MARK_HINT = "A mark is [one-word], [pause 2], [claim name] or [if name]. For text, write [[ ]]."
ASCII_PUNCTUATION = str.maketrans("‘’“”[]", "''\"\"()")  # for the spoken form


@dataclass
class _PendingWord:
    """A word whose sentence is not complete yet, so that its spoken form is not final."""

    line: int
    written: str = ""
    spoken: str = ""  # with one OVERRIDE_SENTINEL for each of `overrides`
    overrides: list[str] = field(default_factory=list)  # spoken text that no rule may rewrite
    cues: list[Mark] = field(default_factory=list)
    starts_with_placeholder: bool = False
    is_verbatim: bool = False  # `course.spelling` does not apply to it


@dataclass
class SentenceParser:
    """Parses paragraphs into the sentences, pauses, cues and claims of `scene_script`.

    Call `flush` after the last paragraph.
    """

    scene_script: SceneScript
    placeholders: Placeholders
    pronunciations: Mapping[str, str]  # `voice.say`
    get_reporter: ReporterFactory
    _pending_words: list[_PendingWord] = field(default_factory=list)
    _pending_cues: list[Mark] = field(default_factory=list)  # to attach to the next word
    _is_in_word: bool = False
    _line: int = 0

    def parse_paragraph(self, paragraph: Paragraph) -> None:
        self._line = paragraph.line
        text = strip_markdown(paragraph.text, paragraph.line, self.get_reporter)
        is_in_brackets = False
        for token in TOKEN.finditer(self.placeholders.apply_agreement(text)):
            report = self.get_reporter(self._line)
            if token[0] == "[" or token["unclosed_mark"]:
                is_in_brackets = True
            elif token[0] == "]":
                if not is_in_brackets:
                    report("unbalanced-brackets", "This ] has no opening bracket.", MARK_HINT)
                is_in_brackets = False
            self._parse_token(token, report)
            self._line += token[0].count("\n")
        self._flush_sentences()

    def flush(self) -> None:
        """Append the buffered words to the scene as sentences, then any trailing cues."""
        self._flush_sentences()
        self.scene_script.elements += self._pending_cues
        self._pending_cues = []

    def _parse_token(self, token: re.Match[str], report: Reporter) -> None:
        if token["cue"]:
            self._pending_cues.append(Mark(token["cue"].lower(), self._line))
        elif token["claim"] is not None:
            self._add_claim(token["claim"].strip().lower(), report)
        elif token["pause"] is not None:
            self._add_pause(token["pause"], report)
        elif token["spoken"]:
            self._add_respelling(token["written"], token["spoken"], report)
        elif token["bracketed"] is not None:
            self._add_text(f"[{token['bracketed']}]")
        elif token["malformed_mark"]:
            report("invalid-mark", f"'{token[0]}' is not a valid mark.", MARK_HINT)
        elif token["unclosed_mark"]:
            message = f"The mark '{token[0]}' has no closing bracket."
            report("unbalanced-brackets", message, f"End it with ]. {MARK_HINT}")
        elif token["placeholder"]:
            self._add_placeholder(token, report)
        elif token["braced"] is not None or token["unclosed"] or token["unopened"]:
            self._add_text(self.placeholders.expand_placeholder(token, report))
        else:
            self._add_text(token[0])

    def _get_or_start_word(self) -> _PendingWord:
        if not self._is_in_word:
            self._pending_words.append(_PendingWord(self._line))
        self._is_in_word = True
        return self._pending_words[-1]

    def _end_word(self) -> None:
        if not self._is_in_word:
            return
        words = self._pending_words
        self._is_in_word, word = False, words[-1]
        word.cues += self._pending_cues
        self._pending_cues = []
        if len(words) > 1 and not word.cues and re.fullmatch(r"[.,;:?!]+", word.spoken):
            # Rejoin punctuation that a mark separated from its word.
            words.pop()
            words[-1].written += word.written
            words[-1].spoken += word.spoken

    def _add_text(self, text: str) -> None:
        for character in text:
            if character.isspace():
                self._end_word()
            else:
                word = self._get_or_start_word()
                word.written += character
                word.spoken += character

    def _add_override(self, written: str, spoken: str) -> None:
        """Append `written` to the word being parsed, with the fixed pronunciation `spoken`."""
        word = self._get_or_start_word()
        word.written += written
        word.spoken += OVERRIDE_SENTINEL
        word.overrides.append(spoken)

    def _add_respelling(self, written: str, spoken: str, report: Reporter) -> None:
        def expand_match(match: re.Match[str]) -> str:
            text = self.placeholders.expand_placeholder(match, report)
            return SPOKEN_LETTER_A if text == "A" else text

        spoken = re.sub(PLACEHOLDER, expand_match, spoken)
        spoken = re.sub(r"\bA\b(?!['’]|\s+\w)", SPOKEN_LETTER_A, spoken)
        self._add_override(" ".join(self.placeholders.interpolate(written, report).split()), spoken)

    def _add_placeholder(self, token: re.Match[str], report: Reporter) -> None:
        if not (text := self.placeholders.expand_placeholder(token, report)):
            return
        is_word_start = not self._is_in_word
        self._get_or_start_word().starts_with_placeholder |= is_word_start
        first_index = len(self._pending_words) - 1
        # In a value, such as a class name, A is always the letter.
        for fragment in re.split(r"\b(A)\b", text) if token["forms"] is None else [text]:
            if fragment == "A":
                self._add_override(fragment, SPOKEN_LETTER_A)
            elif spoken := pronounce_class_name(fragment, self.placeholders.class_names):
                self._add_override(fragment, spoken)
            else:
                self._add_text(fragment)
        for word in self._pending_words[first_index:]:
            word.is_verbatim |= self.placeholders.is_verbatim(token)

    def _add_claim(self, name: str, report: Reporter) -> None:
        if (name := resolve_spelling(CLAIMS, name)) in CLAIMS:
            self.scene_script.claims.append(Mark(name, self._line))
        else:
            report("unknown-claim", f"Unknown claim '{name}'.", suggest_name(name, CLAIMS))

    def _add_pause(self, duration: str, report: Reporter) -> None:
        self.flush()
        match = re.fullmatch(r"(\d*\.?\d+)?\s*(s|secs?|seconds?)?\s*", duration)
        if match and (seconds := float(match[1] or DEFAULT_PAUSE_SECONDS)) <= MAX_PAUSE_SECONDS:
            self.scene_script.elements.append(Pause(seconds))
        else:
            hint = f"Give up to {MAX_PAUSE_SECONDS} seconds, as in [pause 2.5]."
            report("invalid-pause", f"'{duration}' is not a valid pause duration.", hint)

    def _flush_sentences(self) -> None:
        """Split the buffered words into sentences, and append them to the scene's script."""
        self._end_word()
        words, self._pending_words = self._pending_words, []
        written: list[str] = []  # the current sentence so far
        for end, word in enumerate(words, start=1):
            written.append(word.written)
            if end == len(words) or is_sentence_end(
                written, words[end].written, at_line_end=words[end].line > word.line
            ):
                self._add_sentence(words[end - len(written) : end])
                written = []

    def _add_sentence(self, words: list[_PendingWord]) -> None:
        first, report = words[0], self.get_reporter(words[0].line)
        written_length = sum(len(word.written) + 1 for word in words)
        override_length = sum(len(override) for word in words for override in word.overrides)
        if max(written_length, override_length) > MAX_SENTENCE_CHARACTERS:
            message = f"This sentence exceeds the limit of {MAX_SENTENCE_CHARACTERS} characters."
            report("sentence-too-long", message, "Split it with a full stop.")
            return
        apply_spelling = self.placeholders.apply_spelling
        if first.starts_with_placeholder:
            written = first.written if first.is_verbatim else apply_spelling(first.written)
            first.written, first.spoken = capitalise_first(written), capitalise_first(first.spoken)
        # Only the written form is respelt. The pronunciation is the same, so the take is reused.
        respelt_text = apply_spelling(WORD_SEPARATOR.join(word.written for word in words))
        spoken_forms = self._pronounce_words(words)
        forms = zip(words, respelt_text.split(WORD_SEPARATOR), spoken_forms, strict=True)
        sentence = Sentence(
            tuple(
                Word(word.written if word.is_verbatim else respelt, spoken, tuple(word.cues))
                for word, respelt, spoken in forms
            ),
            first.line,
        )
        if re.search(r"[^\W_]", sentence.spoken):
            self.scene_script.elements.append(sentence)
        else:
            message = f"The sentence '{sentence.written}' has nothing to pronounce."
            report("empty-sentence", message, "Remove it, or add words.")

    def _pronounce_words(self, words: list[_PendingWord]) -> list[str]:
        """Return the text that the speech synthesizer should read for each of a sentence's `words`.

        The script's `[written](spoken)` and the `voice.say` setting take priority over built-in
        rules.
        """
        pronunciations, written = self.pronunciations, [word.written for word in words]
        masked_words: list[str] = []
        overrides: list[str] = []
        for index, word in enumerate(words):
            text = word.spoken.translate(ASCII_PUNCTUATION)
            match = re.fullmatch(r"([\"'(]*)(.*?)([\"').,;:?!…]*)", text)
            assert match  # the pattern matches any single line
            prefix, stem, suffix = match.groups()
            if stem == "A":
                override = SPOKEN_LETTER_A if is_letter_a(written, index) else None
            elif stem in ("=", "<", ">"):  # the rules need these to recognise a formula
                override = None
            else:
                override = pronunciations.get(stem, pronunciations.get(stem.lower()))
            masked_words.append(prefix + (OVERRIDE_SENTINEL if override else stem) + suffix)
            if override:
                overrides.append(override)
            else:
                overrides += (pronunciations.get(spoken, spoken) for spoken in word.overrides)
        normalised = normalise_for_speech(
            masked_words, pronunciations, lambda index: self.get_reporter(words[index].line)
        )
        queue = iter(overrides)
        unmasked = (re.sub(OVERRIDE_SENTINEL, lambda _: next(queue), text) for text in normalised)
        return [" ".join(text.translate(ASCII_PUNCTUATION).split()) for text in unmasked]
