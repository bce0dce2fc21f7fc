"""Pairs of sentences that differ in one similar-sounding number."""

from collections.abc import Iterator

TEMPLATES = (
    "This time, it makes {} mistakes.",
    "Here are {} new dots.",
    "The distance is {}.",
    "Now {} of them are wrong.",
    "It has {} islands left.",
    "{} points are in the test set.",
    "With k at {}, the map is smooth.",
)
TEEN_TY_PAIRS = [(f"1{digit}", f"{digit}0") for digit in range(3, 10)]
EMBEDDED_PAIRS = [
    ("114", "140"),
    ("216", "260"),
    ("15,000", "50,000"),
    ("1,013", "1,030"),
    ("17.5", "70.5"),
    ("18.2", "80.2"),
    ("319", "390"),
]
OTHER_PAIRS = [
    ("5", "9"),
    ("25", "29"),
    ("0.5", "0.9"),
    ("20", "28"),
    ("60", "68"),
    ("7", "11"),
    ("13", "14"),
    ("15", "16"),
    ("30", "40"),
    ("2.2", "2.22"),
]


def list_sentence_pairs() -> Iterator[tuple[str, str, str]]:
    """Yield a category and two sentences that differ in one similar number, such as 15 and 50."""
    categories = {"teen/ty": TEEN_TY_PAIRS * 2, "embedded": EMBEDDED_PAIRS, "other": OTHER_PAIRS}
    for category, pairs in categories.items():
        for index, (first, second) in enumerate(pairs):
            # The offset pairs 14 with "mistakes" and 16 with "new": a nasal masks the final /n/.
            template = TEMPLATES[(index - 1 - index // len(TEMPLATES)) % len(TEMPLATES)]
            yield category, template.format(first), template.format(second)
