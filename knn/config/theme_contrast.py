"""Checks the contrast between the colours of the selected theme, before anything is rendered."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from math import floor

from knn.config.colours import MIN_MARK_CONTRAST, MIN_TEXT_CONTRAST, compute_contrast, list_shades
from knn.config.schema import Settings
from knn.config.settings_file import SettingsFile
from knn.core.diagnostics import Diagnostic

BACKGROUND_ROLES, REGION_ROLES = ("background", "surface"), ("region_a", "region_b")
TEXT_ROLES = ("ink", "muted", "class_a", "class_b", "accent", "measure")
MARK_ROLES = ("class_a", "class_b", "point", "accent", "measure", "muted")

type RolePair = tuple[str, str]  # foreground and background
MIN_CONTRASTS: dict[RolePair, float] = {
    **dict.fromkeys(product(MARK_ROLES, BACKGROUND_ROLES + REGION_ROLES), MIN_MARK_CONTRAST),
    **dict.fromkeys(product(TEXT_ROLES, BACKGROUND_ROLES), MIN_TEXT_CONTRAST),
    **dict.fromkeys(product(["ink"], REGION_ROLES), MIN_TEXT_CONTRAST),
}


def check_theme_contrast(settings: Settings, file: SettingsFile) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each theme colour with too little WCAG contrast, suggesting a shade.

    The colour in the most failing pairs is reported first and then treated as fixed, so that one
    invalid background gives one diagnostic.
    """
    colours = settings.colours.model_dump(exclude_unset=True)
    while ratios := _find_failing_pairs(colours):
        ((role, _),) = Counter(role for pair in ratios for role in pair).most_common(1)
        worst_pair = min((pair for pair in ratios if role in pair), key=ratios.__getitem__)
        paired_role = worst_pair[1] if role == worst_pair[0] else worst_pair[0]
        message = (
            f"themes.{settings.theme}.{role} ({colours[role]}) has a contrast of "
            f"{floor(10 * ratios[worst_pair]) / 10}:1 with {paired_role}, and needs "
            f"{MIN_CONTRASTS[worst_pair]:g}:1."
        )
        if shade := _find_passing_shade(role, colours):
            hint = f'The nearest shade that passes is "{shade}".'
            colours[role] = shade
        else:
            hint = f"No shade of it passes until {paired_role} changes too."
            del colours[role]
        key = "themes", settings.theme, role
        yield file.create_diagnostic(key, "low-contrast", message, hint)


def _find_failing_pairs(colours: Mapping[str, str]) -> dict[RolePair, float]:
    """Return the contrast ratio of each (foreground, background) pair that is below WCAG's minimum.

    `colours` maps theme keys, such as "ink", to "#RRGGBB", and each pair is two of those keys.
    """
    pairs = (pair for pair in MIN_CONTRASTS if set(pair) <= colours.keys())
    ratios = {pair: compute_contrast(colours[pair[0]], colours[pair[1]]) for pair in pairs}
    return {pair: ratio for pair, ratio in ratios.items() if ratio < MIN_CONTRASTS[pair]}


def _find_passing_shade(role: str, colours: Mapping[str, str]) -> str | None:
    """Return `colours[role]`, lightened or darkened just enough to meet its contrast minimums.

    `colours` is a theme, and `role` a key such as "ink". Return None if no lightness suffices.
    """
    for shade in list_shades(colours[role]):
        if not any(role in pair for pair in _find_failing_pairs({**colours, role: shade})):
            return shade
    return None
