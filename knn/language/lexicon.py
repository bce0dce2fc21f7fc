"""Lookup tables of the spoken forms of symbols, units and abbreviations."""

# Alternative ways to type a symbol, with its canonical form.
SYMBOL_ALIASES = {
    **{"<=": "≤", ">=": "≥", "!=": "≠", "==": "=", "<<": "≪", ">>": "≫", "+/-": "±", "+-": "±"},
    **dict.fromkeys(["-->", "->", "=>", "⇒", "⟶"], "→"),
    **{"⋅": "·", "∗": "×", "‐": "-", "‑": "-", "∣": "|"},
}
SYMBOL_NAMES = {
    **{"<": "less than", ">": "greater than", "≪": "much less than", "≫": "much greater than"},
    **{"≤": "less than or equal to", "≥": "greater than or equal to", "≠": "not equal to"},
    **{"≈": "approximately", "~": "about", "×": "times", "·": "times", "→": "to", "∈": "in"},
    **{"√": "the square root of", "∑": "the sum of", "∝": "proportional to", "′": "prime"},
    **{"ŷ": "why hat", "\u0302": "hat", "\u0304": "bar", "ȳ": "why bar", "|": "bar", "‖": "bar"},
    **{"^": "to the power of", "*": "star", "µ": "mu", "⁄": "over"},
}
PRONOUNCEABLE_SYMBOLS = "=+−±÷∞°$£€¥©"  # eSpeak reads these correctly
CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro", "¥": "yen", "₹": "rupee"}
MAGNITUDE_SUFFIXES = {"k": "thousand", "m": "million", "bn": "billion", "b": "billion"}
UNITS = {
    **{"mm": "millimetre", "cm": "centimetre", "m": "metre", "km": "kilometre", "ft": "foot"},
    **{"mg": "milligram", "g": "gram", "kg": "kilogram", "lb": "pound", "ml": "millilitre"},
    **{"ns": "nanosecond", "µs": "microsecond", "ms": "millisecond", "s": "second"},
    **{"sec": "second", "min": "minute", "h": "hour", "hr": "hour", "hrs": "hour", "px": "pixel"},
    **{"kB": "kilobyte", "KB": "kilobyte", "MB": "megabyte", "GB": "gigabyte", "TB": "terabyte"},
    **{"Hz": "hertz", "kHz": "kilohertz", "GHz": "gigahertz", "mph": "mile per hour"},
    **{"km/h": "kilometre per hour", "m/s": "metre per second", "µm": "micrometre"},
    **{"°C": "degree Celsius", "°F": "degree Fahrenheit"},
}
IRREGULAR_PLURALS = {"foot": "feet", "yen": "yen", "hertz": "hertz"}
IRREGULAR_PLURALS |= {"kilohertz": "kilohertz", "gigahertz": "gigahertz"}
DENOMINATOR_NAMES = {2: "half", 3: "third", 4: "quarter", 5: "fifth", 8: "eighth", 10: "tenth"}
ABBREVIATIONS = {
    **{"e.g": "for example", "eg": "for example", "i.e": "that is", "ie": "that is"},
    **{"etc": "et cetera", "vs": "versus", "cf": "compare", "approx": "approximately"},
    **{"dr": "Doctor", "prof": "Professor", "mr": "Mister", "mrs": "Missus", "viz": "namely"},
    **{"w.r.t": "with respect to", "incl": "including", "esp": "especially", "avg": "average"},
}
# These are abbreviations only if a number follows.
NUMBERED_ABBREVIATIONS = {
    **{"fig": "figure", "figs": "figures", "eq": "equation", "eqs": "equations"},
    **{"eqn": "equation", "ch": "chapter", "sec": "section", "vol": "volume", "p": "page"},
    **{"pp": "pages", "no": "number", "ex": "exercise", "tab": "table", "ref": "reference"},
}
