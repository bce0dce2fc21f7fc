"""Heuristics for two ambiguities of English: sentence boundaries, and the meaning of a capital A.

General-purpose sentence splitters treat the full stops in "class A." and "divide by k." as those of
initials, and this lesson has many such sentences.
"""

import re
from collections.abc import Sequence

OPENING_PUNCTUATION, CLOSING_PUNCTUATION = "\"'“‘([", "\"'”’)]"


def parse_word_set(text: str) -> frozenset[str]:
    """Return the whitespace-separated words of `text`."""
    return frozenset(text.split())


NON_FINAL_ABBREVIATIONS = parse_word_set(
    "e.g. i.e. eg. ie. vs. cf. viz. dr. mr. mrs. ms. prof. st. incl. esp. w.r.t."
)
NUMBER_PREFIXES = parse_word_set("fig. figs. eq. eqs. eqn. ch. sec. vol. p. pp. ex. tab. ref. ca.")
POSSIBLY_FINAL_ABBREVIATIONS = parse_word_set(
    "etc. approx. max. min. avg. std. dev. resp. dept. inc. ltd. jr. sr. hr. hrs."
)
SENTENCE_STARTERS = parse_word_set(
    "a an the this that these those it its we our you they he she i there here so but and or then "
    "now if in on at with for each every what why how when is are do does let let's that's it's"
)
LETTERED_NOUNS = parse_word_set("region group label set matrix vector point option plan")
NEVER_AFTER_ARTICLE = parse_word_set(
    "is has was does did had can could will would should must may might won cannot can't won't "
    "nor but to the this that for from with by on than then too vs versus beat got took"
)
ADVERBS = parse_word_set("still never just now")
NOUNS_ENDING_IN_S = parse_word_set(
    "series species lens bias means canvas mathematics statistics physics news"
)


def is_sentence_end(words: Sequence[str], next_word: str, at_line_end: bool) -> bool:
    """Return whether the sentence that begins with `words` ends before `next_word`."""
    word, next_word = words[-1].lstrip(OPENING_PUNCTUATION), next_word.lstrip(OPENING_PUNCTUATION)
    previous_word = words[-2] if len(words) > 1 else ""
    bare_word = word.rstrip(CLOSING_PUNCTUATION)
    lowercase = bare_word.lower()
    if not bare_word.endswith((".", "?", "!", "…")):
        return False
    is_milliseconds = bare_word == "ms." and previous_word[-1:].isdigit()
    if lowercase in NON_FINAL_ABBREVIATIONS and not is_milliseconds:
        return False
    is_continued = next_word[:1].islower() and len(next_word) > 1  # a single letter is a variable
    if bare_word != word and is_continued:
        return False  # “Why?” she asked.
    is_capitalised = next_word[:1].isupper()
    if bare_word.endswith(("..", "…")) or lowercase in POSSIBLY_FINAL_ABBREVIATIONS:
        return is_capitalised or (at_line_end and not is_continued)
    if lowercase in NUMBER_PREFIXES or (bare_word == "No." and previous_word):
        return at_line_end or not next_word[:1].isdigit()
    is_name = is_capitalised and next_word.lower().replace("’", "'") not in SENTENCE_STARTERS
    if lowercase == "al." or re.fullmatch(r"([a-z]{1,2}\.){2,}", lowercase):
        return not is_continued if at_line_end else is_capitalised and not is_name
    if _is_initial(bare_word) and not at_line_end and previous_word.lower() != "class":
        if _is_initial(next_word) or (_is_initial(previous_word) and (is_name or is_continued)):
            return False
        return not (is_name and _can_precede_name(previous_word) and bare_word not in ("A.", "B."))
    return True


def is_letter_a(words: Sequence[str], index: int) -> bool:
    """Return whether the capital A in `words[index]` is the letter, and not the article."""
    word, previous_word = words[index], words[index - 1] if index else ":"
    is_clause_start = previous_word.endswith((":", ";", "—", "–", "-", "…", "."))
    is_clause_start |= word[0] in OPENING_PUNCTUATION
    lookahead = [text.lower().replace("’", "'") for text in words[index + 1 : index + 4]]
    if not is_clause_start or not word.endswith("A") or not lookahead:
        return True
    while len(lookahead) > 1 and (lookahead[0] in ADVERBS or lookahead[0].endswith("ly")):
        del lookahead[0]
    head, next_word = lookahead[0].rstrip(".,:;?!" + CLOSING_PUNCTUATION), "".join(lookahead[1:2])
    return (
        head in NEVER_AFTER_ARTICLE
        or bool(re.fullmatch(r"[=<>≤≥≠+×&→]|-+>", head))
        or bool(re.match(r"[aio]|e(?!u)", head) and not head.startswith("one"))  # it would be "An"
        or bool(re.fullmatch(r"[a-z]+[^isu']s", head) and head not in NOUNS_ENDING_IN_S)  # "A wins"
        or (head.endswith(("ed", "lost")) and _is_past_tense(head, next_word))
    )


def _is_initial(word: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]\.", word))


def _can_precede_name(word: str) -> bool:
    """Return whether a capital and a full stop after `word` is likely a person's initial ("by J.").

    `word` is empty at the start of a sentence.
    """
    is_likely = not word or word.istitle() or word in ("by", "and", "see", "from")
    return is_likely and word.lower() not in LETTERED_NOUNS


def _is_past_tense(word: str, next_word: str) -> bool:
    """Return whether `word` is a verb ("A tied with B") and not an adjective ("A tied vote")."""
    is_noun = word.endswith(("eed", "hundred")) or len(word) < 4
    can_follow_verb = not next_word or next_word in NEVER_AFTER_ARTICLE or next_word[0].isdigit()
    return not is_noun and can_follow_verb
