"""Evaluates `[if …] … [else if …] … [else] … [end]` blocks, and removes the false branches."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from knn.core.diagnostics import Reporter, suggest_name
from knn.language.spelling import resolve_spelling
from knn.model.claims import CLAIMS, Claim
from knn.model.facts import Facts
from knn.model.placeholder_values import PLACEHOLDER_VALUES, Value, format_value

type ReporterFactory = Callable[[int], Reporter]  # takes a line number
# Placeholders beyond the built-in ones. None means that they could not be computed, so that any
# unknown name might be one of them and is not an error.
type CustomValues = Mapping[str, Value] | None

GAP = "\x00"  # replaces removed text, so that an emptied line is not read as a paragraph break
CONDITION_MARK = re.compile(
    r"""(?<![\[\\])\[[ ]*(?:(?P<if>if)|(?P<else_if>else[ ]+if)|else|(?P<end>end(?:[ ]+if)?))
    (?(if)(?P<condition>[ :][^\[\]\n]*)|(?(else_if)(?P<else_condition>[ :][^\[\]\n]*)|[ ]*))
    \](?![\](])
    | (?P<heading>^[ \t]*\#\#)""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
PREDICATE = re.compile(
    r"(?P<not>not\s+)?(?:(?P<claim>[\w-]+)"
    r"|\{?(?P<left>[\w.-]+)\}?\s*(?P<operator>[<>]=?|==?|[≤≥])\s*\{?(?P<right>[\w.-]+)\}?)"
)
OPERATORS = {"<": operator.lt, ">": operator.gt, "=": operator.eq, "==": operator.eq}
OPERATORS |= {"<=": operator.le, "≤": operator.le, ">=": operator.ge, "≥": operator.ge}
SYNTAX_HINT = (
    "Write [if one-is-worst], [if not one-is-worst] or [if dots > 50], joined by 'and'. "
    "For text, write [[ ]]."
)
FACTS_HINT = "The 'facts' command lists the valid names."


@dataclass(frozen=True)
class Predicate:
    """One test in a script's `[if …]`: a claim or a comparison, which may be negated."""

    name: str
    claim: Claim
    expected: bool  # False if it is negated with `not`
    line: int


@dataclass
class ResolvedText:
    """Script text without its false `[if]` branches. Every line keeps its number."""

    text: str = ""
    predicates: list[Predicate] = field(default_factory=list)  # including those not evaluated
    failed_predicates: list[Predicate] = field(default_factory=list)  # each removed a branch


@dataclass
class _Block:
    """The state of an `[if]` that is still open."""

    line: int
    is_reachable: bool  # every enclosing branch is active
    is_active: bool = False  # the current branch is kept
    has_matched: bool = False  # this branch or an earlier one is kept
    has_else: bool = False


def resolve_conditions(
    text: str, facts: Facts | None, custom_values: CustomValues, get_reporter: ReporterFactory
) -> ResolvedText:
    """Evaluate the `[if]` blocks in script `text`, and remove their markers and false branches.

    Removed text leaves a NUL character (`GAP`) on each line, so line numbers are preserved. If
    `facts` is None, every branch is kept. Outside an `[if]`, `[else]` and `[end]` are cues.
    """
    resolved, blocks, pieces = ResolvedText(), list[_Block](), list[str]()
    offset, line = 0, 1

    def is_active() -> bool:
        return not blocks or blocks[-1].is_active

    def report_unclosed_blocks() -> None:
        while blocks:
            report = get_reporter(blocks.pop().line)
            report("unclosed-condition", "This [if] has no [end].", "Put [end] after its text.")

    for mark in CONDITION_MARK.finditer(text):
        if not (blocks or mark["if"] or mark["else_if"]):
            continue
        preceding_text, offset = text[offset : mark.start()], mark.end()
        pieces.append(preceding_text if is_active() else replace_with_gaps(preceding_text))
        pieces.append(mark["heading"] or GAP)
        line += preceding_text.count("\n")
        if mark["heading"]:
            report_unclosed_blocks()
            continue
        if mark["end"]:
            blocks.pop()
            continue
        report = get_reporter(line)
        if mark["if"]:
            blocks.append(_Block(line, is_active()))
        elif not blocks or blocks[-1].has_else:
            report("unmatched-else", f"'{mark[0]}' has no matching [if].", "Put [if …] before it.")
            continue
        block, condition = blocks[-1], mark["condition"] or mark["else_condition"]
        parser = _ConditionParser(custom_values, line, report)
        predicates = list(parser.parse_condition(condition)) if condition else []
        resolved.predicates += predicates
        block.has_else = not condition
        block.is_active = block.is_reachable and not (facts and block.has_matched)
        if facts and block.is_active and (failed := _find_failed_predicate(predicates, facts)):
            resolved.failed_predicates.append(failed)
            block.is_active = False
        block.has_matched |= block.is_active
    report_unclosed_blocks()
    resolved.text = "".join([*pieces, text[offset:]])
    return resolved


def replace_with_gaps(text: str) -> str:
    """Replace each line of `text` with a NUL, to mark it as removed but keep line numbers."""
    return "\n".join([GAP] * (text.count("\n") + 1))


def remove_gaps(text: str) -> str:
    """Return `text` without the NULs that mark removed text, and with whitespace collapsed.

    A space that the removal would leave before punctuation is dropped too.
    """
    return " ".join(re.sub(rf"\s+(?={GAP}+[,.;:?!])", "", text).replace(GAP, "").split())


def _find_failed_predicate(predicates: list[Predicate], facts: Facts) -> Predicate | None:
    for predicate in predicates:
        if predicate.claim.holds(facts) != predicate.expected:
            return predicate
    return None


@dataclass(frozen=True)
class _ConditionParser:
    """Parses the condition of a script's `[if …]` on `line`, and reports its errors."""

    custom_values: CustomValues
    line: int
    report: Reporter

    @property
    def placeholder_names(self) -> list[str]:
        return [*(self.custom_values or ()), *PLACEHOLDER_VALUES]

    def parse_condition(self, condition: str) -> Iterator[Predicate]:
        """Yield each claim or comparison that an `[if]`'s `condition` joins with "and".

        An invalid one is reported and skipped.
        """
        for text in re.split(r"\s+and\s+", condition.strip(" :").lower()):
            if not (match := PREDICATE.fullmatch(text)):
                message = f"'{text}' is neither a claim nor a comparison."
                self.report("invalid-condition", message, SYNTAX_HINT)
            elif match["operator"]:
                yield Predicate(text, self._parse_comparison(match), not match["not"], self.line)
            elif (name := resolve_spelling(CLAIMS, match["claim"].replace("_", "-"))) in CLAIMS:
                yield Predicate(name, CLAIMS[name], not match["not"], self.line)
            elif (placeholder := name.replace("-", "_")) in self.placeholder_names:
                message = f"'{placeholder}' is a placeholder, not a claim."
                hint = f"Compare it, as in [if {placeholder} > 0]."
                self.report("invalid-condition", message, hint)
            else:
                hint = suggest_name(name, CLAIMS, FACTS_HINT)
                self.report("unknown-claim", f"Unknown claim '{name}'.", hint)

    def _parse_comparison(self, match: re.Match[str]) -> Claim:
        operands = [self._parse_operand(match[side]) for side in ("left", "right")]
        symbol = match["operator"]
        statement = f" {symbol} ".join(map(format_value, operands))

        def evaluate(facts: Facts) -> tuple[bool, str]:
            left, right = (self._evaluate_operand(operand, facts) for operand in operands)
            if isinstance(left, str) != isinstance(right, str):
                message = f"'{statement}' compares text with a number."
                self.report("invalid-comparison", message, "Compare two numbers.")
                return False, ""
            evidence = f"they are {format_value(left)} and {format_value(right)}"
            return OPERATORS[symbol](left, right), evidence

        return Claim(statement, evaluate)

    def _parse_operand(self, text: str) -> str | float:
        """Return an `[if]` comparison's operand: a number, a placeholder name, or 0 if unknown."""
        if re.fullmatch(r"-?\d*\.?\d+", text):
            return float(text)
        names = self.placeholder_names
        if (name := resolve_spelling(names, text.replace("-", "_"))) in names:
            return name
        if self.custom_values is not None:
            hint = suggest_name(name, names, FACTS_HINT)
            self.report("unknown-placeholder", f"Unknown placeholder '{name}'.", hint)
        return 0

    def _evaluate_operand(self, operand: str | float, facts: Facts) -> Value:
        if not isinstance(operand, str):
            return operand
        if self.custom_values and operand in self.custom_values:
            return self.custom_values[operand]
        return PLACEHOLDER_VALUES[operand](facts)
