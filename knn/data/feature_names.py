"""Splits a column header into a feature name and a unit."""

import re

from knn.config.schema import MAX_UNIT_LENGTH

# By lowercase suffix, the units that seldom mean anything else, unlike "min", "in", "m" and "s".
UNIT_SUFFIXES = {
    unit.lower(): unit
    for unit in (
        *("mm", "cm", "km", "ft", "mg", "g", "kg", "lb", "lbs", "ml", "ms", "Hz", "kHz", "kW"),
        *("kWh", "kcal", "mph", "bpm", "ppm", "mmHg", "USD", "EUR", "GBP", "%", "°C", "°F"),
    )
} | {"pct": "%", "degc": "°C", "degf": "°F"}
BRACKETED_UNIT = re.compile(
    r"(?P<name>.*?[^\s_])[\s_]*(?:\((?P<round>[^()]+)\)|\[(?P<square>[^][]+)\])"
)


def parse_feature_header(header: str) -> tuple[str, str]:
    """Return the feature name and the unit in `header`. The unit is "" if there is none.

    Letter case is kept, since it may be significant, as in "Reynolds" or "pH".
    """
    name, unit = header, ""
    match = BRACKETED_UNIT.fullmatch(header)
    # Brackets hold no unit if they are a function's argument, as in log(x), or a year or range.
    if match and not re.search(r"(?i)(\b|_)(log\d*|ln|sqrt|exp|abs)$", match["name"]):
        bracketed = (match["round"] or match["square"]).strip().removeprefix("in ")
        if len(bracketed) <= MAX_UNIT_LENGTH and not re.fullmatch(r"[\d\s.,–-]*", bracketed):
            name, unit = match["name"], bracketed
    # R replaces each space in a name with a full stop.
    words = re.sub(r"_|(?<=[^\W\d]{2})\.(?=[^\W\d])", " ", name).split() or [name]
    has_suffix = words[-1].lower() in UNIT_SUFFIXES and words[-1] != "G"  # as in "channel G"
    if not unit and has_suffix and len(words) > 1 and words[-2].lower() not in ("per", "of", "/"):
        unit = UNIT_SUFFIXES[words.pop().lower()]
        words = words[:-1] if words[-1] == "in" and len(words) > 1 else words
    return " ".join(words).rstrip(",") or header, unit
