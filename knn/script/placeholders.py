"""Expands `{placeholders}`. Names are looked up in tables, so a script cannot execute code."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

from knn.config.colours import assign_colour_names
from knn.config.schema import Theme
from knn.core.diagnostics import Reporter, suggest_name
from knn.language.spelling import resolve_spelling, respell_except_names
from knn.model.facts import Facts
from knn.model.placeholder_values import PLACEHOLDER_VALUES, Value, format_value
from knn.script.conditions import FACTS_HINT, GAP, CustomValues, remove_gaps, resolve_conditions

# Braces around anything else, such as {1, 2}, are literal text. {{name}} is the literal {name}.
PLACEHOLDER = (
    r"\{\{(?P<braced>[^{}]*)\}\}"
    r"|\{\s*(?P<placeholder>[A-Za-z][\w-]*)\s*(?::(?P<forms>[^{}]*))?\}"
)
MALFORMED_PLACEHOLDER = (
    r"\{\s*(?P<unclosed>[A-Za-z][\w-]*(?:(?:[ .][\w-]+)+(?=\s*[:|}]))?)"
    r"|(?<![\w-])(?P<unopened>[A-Za-z]+_\w+|(?<![,;]\s)dots)\}"
)
COLOUR_ROLES = {f"{role}_colour": role for role in ("class_a", "class_b", "point")}
ARTICLE_BEFORE_COLOUR = re.compile(
    r"(?<!class )\ban?(?=\s+(?:\[[\w-]+\]\s*)*\{(?P<name>(?:class_a|class_b|point)_colou?r)\})",
    re.IGNORECASE,
)
CLASS_BEFORE_PLACEHOLDER = re.compile(r"\bclass (?=\{(?P<name>\w+)\})", re.IGNORECASE)


@dataclass(frozen=True)
class Placeholders:
    """Expands `{name}` in script text to a fact, a theme colour's name or a teacher's custom value.

    Without `facts` or `theme`, as when the settings are invalid, it substitutes dummy values, so
    that the text's own errors are still reported.
    """

    facts: Facts | None = None
    theme: Theme | None = None
    custom_values: CustomValues = field(default_factory=dict)  # these override built-in names

    @property
    def names(self) -> list[str]:
        return [*(self.custom_values or ()), *PLACEHOLDER_VALUES, *COLOUR_ROLES]

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.facts.dataset.class_names if self.facts else ()

    def get_value(self, name: str) -> Value:
        """Return the unformatted value of the placeholder `name`, which must be a known one."""
        if self.custom_values and name in self.custom_values:
            return self.custom_values[name]
        if name in COLOUR_ROLES:
            return self._compute_colour_names().get(name, "coloured")
        return PLACEHOLDER_VALUES[name](self.facts) if self.facts else 0

    def interpolate(self, text: str, report: Reporter, *, is_sentence: bool = False) -> str:
        """Return `text` for display, with its `[if]` blocks resolved and its placeholders expanded.

        A value is capitalised after a sentence's end, and at the start of `text` if `is_sentence`.
        """
        text = resolve_conditions(text, self.facts, self.custom_values, lambda _: report).text
        text = remove_gaps(text) if GAP in text else text
        text = self.apply_agreement(self.apply_spelling(text))

        def expand_match(match: re.Match[str]) -> str:
            prefix, value = text[: match.start()], self.expand_placeholder(match, report)
            value = value if self.is_verbatim(match) else self.apply_spelling(value)
            is_start = re.search(r"\w\w[.?!]\s+$", prefix) if prefix.strip() else is_sentence
            return capitalise_first(value) if is_start else value

        return re.sub(f"{PLACEHOLDER}|{MALFORMED_PLACEHOLDER}", expand_match, text)

    def apply_spelling(self, text: str) -> str:
        """Return `text` in the course's spelling (British or American), except proper nouns."""
        return respell_except_names(text, self.facts.course.apply_spelling) if self.facts else text

    def is_verbatim(self, match: re.Match[str]) -> bool:
        """Return whether the placeholder `match` is exempt from conversion to American spelling.

        All are, as a value may be a teacher's own name, except colour names and plural forms.
        """
        if not match["placeholder"] or match["forms"] is not None:
            return False
        return self._resolve_name(match["placeholder"]) not in COLOUR_ROLES

    def apply_agreement(self, text: str) -> str:
        """Adjust the word before each placeholder to its value, without expanding it.

        "A" or "an" agrees with a colour name. "Class" is dropped before a value that starts with
        it, to avoid "class class 1".
        """

        def choose_article(match: re.Match[str]) -> str:
            colour = str(self.get_value(self._resolve_name(match["name"])))
            return match[0][0] + ("n" if colour[0] in "aeiou" else "")

        def drop_repeated_word(match: re.Match[str]) -> str:
            name = self._resolve_name(match["name"])
            value = str(self.get_value(name)) if name in self.names else ""
            return "" if re.match(r"(?i)class(?![a-z])", value) else match[0]

        text = ARTICLE_BEFORE_COLOUR.sub(choose_article, text)
        return CLASS_BEFORE_PLACEHOLDER.sub(drop_repeated_word, text)

    def expand_placeholder(self, match: re.Match[str], report: Reporter) -> str:
        """Return the text that replaces a matched `{name}` or `{name: one dot | # dots}`.

        `{{x}}` gives a literal `{x}`. An unknown name or a malformed placeholder goes to `report`.
        """
        if match["braced"] is not None:
            return f"{{{match['braced']}}}"
        if not match["placeholder"]:
            self._check_malformed(match, report)
            return match[0]
        name = self._resolve_name(match["placeholder"])
        if name not in self.names:
            if self.custom_values is not None:
                fallback = f"{FACTS_HINT} For literal braces, write {{{match[0]}}}."
                hint = suggest_name(name, self.names, fallback)
                report("unknown-placeholder", f"Unknown placeholder '{name}'.", hint)
            return name
        _check_extra_brace(match, report)
        value = self.get_value(name)
        if name in COLOUR_ROLES:
            self._check_colour_is_distinct(name, report)
        if match["forms"] is None:
            return format_value(value)
        forms = [form.strip() for form in match["forms"].split("|")]
        if len(forms) not in (2, 3) or isinstance(value, str):
            message = f"'{match[0]}' needs a numeric placeholder and 2 or 3 plural forms."
            hint = "Write 'no dots | one dot | # dots', or only the last two forms."
            report("invalid-plural-forms", message, hint)
            return name
        form = forms[0] if value == 0 and len(forms) == 3 else forms[-2 if value == 1 else -1]
        return form.replace("#", format_value(value))

    def _resolve_name(self, text: str) -> str:
        return resolve_spelling(self.names, text.lower().replace("-", "_"))

    def _check_malformed(self, match: re.Match[str], report: Reporter) -> None:
        """Report a matched placeholder that lacks a brace or has a space or a dot in its name.

        One that resembles no known name and has no space is taken as literal text.
        """
        text = match["unclosed"] or match["unopened"]
        name = re.sub(r"[ .-]", "_", text.lower())
        is_misspelt = "_" in name and get_close_matches(name, self.names, cutoff=0.8)
        if " " in text or (is_misspelt and "." in text):
            hint = suggest_name(name, self.names, "For literal braces, double them.")
            report("unknown-placeholder", f"Unknown placeholder '{text}'.", hint)
        elif name in self.names or is_misspelt:
            side = "closing" if match["unclosed"] else "opening"
            message = f"The placeholder '{match[0]}' has no {side} brace."
            hint = f"Write {{{name}}} or {{{name}: one dot | # dots}}."
            report("unbalanced-braces", message, hint)

    def _compute_colour_names(self) -> dict[str, str]:
        """Return colour names, as in {"class_a_colour": "blue"}, or {} if there is no theme."""
        roles = COLOUR_ROLES if self.theme else {}
        colours = {name: getattr(self.theme, role) for name, role in roles.items()}
        return assign_colour_names(colours)

    def _check_colour_is_distinct(self, name: str, report: Reporter) -> None:
        names = self._compute_colour_names()
        roles = [COLOUR_ROLES[key] for key in names if names[key] == names[name]]
        if len(roles) > 1:
            message = f"The colour name '{names[name]}' describes {' and '.join(roles)} alike."
            hint = "In lesson.toml, change the hue of one, or make it much lighter or darker."
            report("ambiguous-colour-name", message, hint)


def capitalise_first(text: str) -> str:
    """Upper-case the first character of `text`. Unlike `str.capitalize`, keep the rest as it is."""
    return text[:1].upper() + text[1:]


def _check_extra_brace(match: re.Match[str], report: Reporter) -> None:
    context = match.string[max(0, match.start() - 1) : match.end() + 1]
    is_unbalanced = match.string.count("{") != match.string.count("}")
    if is_unbalanced and ("{{" in context or "}}" in context):
        hint = "Remove it, or double both braces for literal text."
        report("unbalanced-braces", f"'{match[0]}' has an extra brace.", hint)
