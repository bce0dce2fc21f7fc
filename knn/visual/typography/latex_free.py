"""Makes Manim typeset its numbers and axis labels with Typst where LaTeX is not installed."""

import json
import re
import shutil
from typing import Any

from manim import (
    BarChart,
    BraceLabel,
    DecimalNumber,
    MathTable,
    MathTex,
    MathTypst,
    NumberLine,
    Typst,
    VMobject,
)

HAS_LATEX = shutil.which("latex") is not None
LATEX_SYNTAX = re.compile(r"[\\{}$]")
# Maths that means the same in LaTeX and in Typst, such as f(x) = x^2.
PORTABLE_MATHS = re.compile(r"(?:[\d\s.,+=<>^_()-]|[a-zA-Z](?![a-zA-Z\d]))+")


def typeset_label(source: object, **options: Any) -> VMobject:
    """Return a Typst mobject, maths or literal text, for a label that Manim would pass to LaTeX."""
    text = str(source)
    if LATEX_SYNTAX.search(text):
        return MathTex(text, **options)  # raises an error, which is better than showing the markup
    if PORTABLE_MATHS.fullmatch(text):
        return MathTypst(text, **options)
    return Typst(f"#{json.dumps(text, ensure_ascii=False)}", **options)


def install_latex_fallback() -> None:
    """If LaTeX is not installed, make Manim typeset its numbers and axis labels with Typst."""
    if not HAS_LATEX:
        DecimalNumber.set_default(mob_class=typeset_label)
        NumberLine.set_default(label_constructor=typeset_label)
        BarChart.set_default(x_axis_config={"label_constructor": typeset_label})
        BraceLabel.set_default(label_constructor=typeset_label)
        MathTable.set_default(element_to_mobject=typeset_label)
