"""Markdown, LaTeX, symbols and abbreviations in prose are either converted or reported."""

from argparse import Namespace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.cli.commands import check
from knn.script.document import Mark


def parse_valid_sentences(parse_scene, prose, **options):
    scene_script, diagnostics = parse_scene(prose, **options)
    assert diagnostics == []
    return scene_script.sentences


MARKDOWN_CASES = {
    "It is too. <!-- a private note -->": "It is too.",
    "It is <!— a note —> so.": "It is so.",
    "**Bold**, *slanted*, __both__ _ways_, `code`.": "Bold, slanted, both ways, code.",
    "**{dots} dots** and `k = {vote_k}`.": "100 dots and k = 7.",
    "<b>Bold</b><br>and x<sup>2</sup>.": "Bold and x².",
    'See [the paper](https://example.org/K_(x) "Title").': "See the paper.",
    "See [this](www.example.org) and [notes](notes.md).": "See this and notes.",
    "Take $k$, $k = {vote_k}$ or \\(k\\).": "Take k, k = 7 or k.",
    r"$\hat{y} \le \frac{x_1 + x_2^{2}}{k} \times \sqrt{\alpha}$": "ŷ ≤ (x₁ + x₂²)/k × √α",
    "From $5 to $6, 2*3*4, 5 * 3, k* and a_b_c.": "From $5 to $6, 2*3*4, 5 * 3, k* and a_b_c.",
    r"A \*star\*, \[x\] and \{dots\}.": "A *star*, [x] and {dots}.",
    "In [0, 1), (0, 1], [1] and {a, b}.": "In [0, 1), (0, 1], [1] and {a, b}.",
    "Ask [SVM](ess vee em) or [[this]].": "Ask SVM or [this].",
}


@pytest.mark.parametrize(("source", "expected"), MARKDOWN_CASES.items())
def test_markdown_is_stripped_from_captions_and_labels(parse_scene, source, expected):
    assert [sentence.written for sentence in parse_valid_sentences(parse_scene, source)] == [
        expected
    ]
    assert parse_scene(f"> label: {source}")[0].labels["label"].text == expected


@pytest.mark.parametrize(
    ("source", "spoken"),
    {
        "k<5 or x>=5": "k less than 5 or x greater than or equal to 5",
        "Is a < b, or A --> B?": "Is eigh less than b, or eigh to B?",
        "3–5, 10-20% and between 3-5": "3 to 5, 10 to 20% and between 3 and 5",
        "-3, k-1, n - 1 and 5 - 3 = 2": "minus 3, k minus 1, n minus 1 and 5 minus 3 equals 2",
        "top-5 and 5-fold k-NN": "top-5 and 5-fold k-NN",
        "x², x^3 and 10^6": "x squared, x cubed and 10 to the power of 6",
        "10⁻³ or 1e6": "10 to the power of minus 3 or 1 times 10 to the power of 6",
        "1/2, ⅔, 7/9, m/k and/or .5": "1 half, 2 thirds, 7 over 9, m over k and or 0.5",
        "$500, £1, $2.50": "500 dollars, 1 pound, 2 dollars 50",
        "€3m or $5 million": "3 million euros or 5 million dollars",
        "5km, 1 m, 3 m² at 5°F": "5 kilometres, 1 metre, 3 square metres at 5 degrees Fahrenheit",
        "28x28 in the 1960s, by 3:1 at 10:30": "28 times 28 in the 1960s, by 3 to 1 at 10:30",
        "Part II has a Type I error, I think.": "Part 2 has a Type 1 error, I think.",
        "It is given IV, to XX or xx mice.": "It is given I V, to X X or x x mice.",
        "Class XX has type XX, in Chapter XX.": "Class X X has type X X, in Chapter 20.",
        "At stage IV, III or IV, grades II–IV": "At stage 4, 3 or 4, grades 2 to 4",
        "King Henry IV, XIV and (ii), the part I like": "King Henry 4, 14 and (2), the part I like",
        "P(Y | X) or p(y|x, z)": "P of (Y given X) or p of (y given x, z)",
        "P(A|B) = P(B | A) P(A)": "P of (eigh given B) equals P of (B given eigh) P(eigh)",
        "E[Y | f(X)] or $P(y \\mid x)$": "E of (Y given f(X)) or P of (y given x)",
        "f(|x|) and ‖x‖": "f(the absolute value of x) and the norm of x",
        "{x | x > 0}": "{x such that x greater than 0}",
        "See Fig. 2, e.g. the U.S.A. one.": "See figure 2, for example the U S eigh one.",
        "Wait... for 1, …, k.": "Wait, for 1, and so on, k.",
        "25%, k=3, −2 & α stay.": "25%, k=3, −2 & α stay.",
        "[3-5](three five) at 5 °C": "three five at 5 degrees",
        "Note: A small k.": "Note: A small k.",
        "Say “A dot”.": 'Say "A dot".',
        "A clearly wrong vote.": "A clearly wrong vote.",
        "A tied vote.": "A tied vote.",
        "A series of dots.": "A series of dots.",
        "A Euclidean one.": "A Euclidean one.",
        "A wins.": "eigh wins.",
        "A clearly wins.": "eigh clearly wins.",
        "A and B tie.": "eigh and B tie.",
        "A tied with B.": "eigh tied with B.",
        "Result: A is ahead, so A/B.": "Result: eigh is ahead, so eigh B.",
        "Note: {vote_loser} small, {vote_loser}'s.": "Note: eigh small, eigh's.",
        "[A](eigh) team, and [A](a) dot.": "eigh team, and a dot.",
    }.items(),
)
def test_text_is_normalised_for_speech(parse_scene, source, spoken):
    assert [sentence.spoken for sentence in parse_valid_sentences(parse_scene, source)] == [spoken]


def test_colour_names_are_capitalised_and_agree_with_their_article(parse_scene, default_lesson):
    hues = {"class_a": "#E69F00", "class_b": "#009E73"}
    theme = default_lesson.settings.colours.model_copy(update=hues)
    source = "{class_b_colour} wins. A [cue] {class_a_colour} dot, or an {class_b_colour} one."
    spoken = [
        sentence.spoken for sentence in parse_valid_sentences(parse_scene, source, theme=theme)
    ]
    assert spoken == ["Green wins.", "An orange dot, or a green one."]


def test_voice_say_overrides_the_normalisation_rules(parse_scene):
    pronunciations = {"II": "eye eye", "✓": "tick", "<": "under"}
    (sentence,) = parse_valid_sentences(parse_scene, "II, 5✓, k<5", pronunciations=pronunciations)
    assert sentence.spoken == "eye eye, 5 tick, k under 5"


@pytest.mark.parametrize(
    "expected",
    [
        "See Fig. 2 for approx. 3.5 km in the U.S. data.|Next.",
        "Dots, lines, etc. and more.|Dots etc.|Then more.",
        "It is in the U.S.|The U.S. Census says so.",
        "Group J. R. wrote it.|By E. Fix and T. M. Cover et al. (1967) too.",
        "Blue is class A.|Orange is B.|Divide by k.|k is odd.|It is 5.|7 is more.",
        "Wait... then go.|Wait…|Then go.|“Why?” she asked.|The answer is no.|5 dots.",
        "It takes 10 ms.|Ask Dr. Fix.",
    ],
)
def test_sentence_boundaries_are_detected(parse_scene, expected):
    sentences = parse_valid_sentences(parse_scene, expected.replace("|", " "))
    assert "|".join(sentence.written for sentence in sentences) == expected


def test_lists_comments_and_wrapped_lines_preserve_line_numbers(parse_scene):
    scene_script, diagnostics = parse_scene(
        "Steps:\n1. **Measure\n   all**\n[a] 2. Sort\n\n- one\n* [b] two\n\n"
        "Set k <!-- a\nnote --> to\n7. Then [c] go."
    )
    assert diagnostics == []
    assert [(sentence.written, sentence.line) for sentence in scene_script.sentences] == [
        *[("Steps:", 3), ("Measure all", 4), ("Sort", 6), ("one", 8), ("two", 9)],
        *[("Set k to 7.", 11), ("Then go.", 13)],
    ]
    assert scene_script.cues == [Mark("a", 6), Mark("b", 9), Mark("c", 13)]


@pytest.mark.parametrize(
    ("source", "code", "value"),
    [
        ("At {stop 1}.", "unknown-placeholder", "'stop_1'"),
        ("At {vote.k}.", "unknown-placeholder", "'vote_k'"),
        ("At stop_1} now.", "unbalanced-braces", "'stop_1}'"),
        ("At {{dots} now.", "unbalanced-braces", "'{dots}'"),
        ("So. [claim one-is-worst\n[next] More.", "unbalanced-brackets", "'[claim'"),
        ("So. [circle Now more.", "unbalanced-brackets", "'[circle'"),
        ("So claim one-is-worst] it is.", "unbalanced-brackets", "]"),
        ("So (claim one-is-worst) it is.", "invalid-mark", "(claim one-is-worst)"),
        ("So [show the chart here] it is.", "invalid-mark", "[show the chart here]"),
        ("So. <!-- a note\nMore. <!-- another -->", "unclosed-comment", "-->"),
        ("So. <-- a note -->  More.", "unsupported-markdown", "<-- a note -->"),
        ("// a note", "unsupported-markdown", "<!-- a note -->"),
        ("So **bold it is.", "unpaired-delimiter", "**bold"),
        ("See https://example.org now.", "unpronounceable-text", "https://example.org"),
        ("One&nbsp;two.", "unpronounceable-text", "&nbsp;"),
        ("See ![a plot](plot.png) now.", "unsupported-markdown", "![a plot](plot.png)"),
        ("See[^1] now.", "unsupported-markdown", "[^1]"),
        ("See ~~this~~ now.", "unsupported-markdown", "~~this~~"),
        ("[1]: https://example.org", "unsupported-markdown", "link"),
        ("|---|---|", "unsupported-markdown", "table"),
        ("```python", "unsupported-markdown", "code block"),
        ("So $\\int x$ it is.", "unsupported-latex", "'\\int'"),
        ("So 3 - 5 dots.", "ambiguous-number", "3 - 5"),
        ("On 1/2/2020.", "ambiguous-number", "1/2/2020"),
        ("Right ✓.", "unpronounceable-text", "✓"),
        ("> label: So [claim one-is-worst]", "misplaced-mark", "[claim one-is-worst]"),
        ("> label: At {stop 1}", "unknown-placeholder", "'stop_1'"),
        ("## two: **The vote", "unpaired-delimiter", "**The"),
    ],
)
def test_unsupported_input_is_reported_at_its_line(parse_scene, source, code, value):
    _, [diagnostic] = parse_scene(f"First line,\n{source}")
    assert (diagnostic.code, diagnostic.line) == (code, 4)
    assert value in f"{diagnostic.message} {diagnostic.hint}"


def test_the_first_releases_sentences_keep_their_takes(parse_scene):
    rows = Path(__file__).with_name("released_sentences.tsv").read_text("utf-8").splitlines()
    pairs = [(row.split("\t")[0], row.split("\t")[-1]) for row in rows]
    for separator in (" ", "\n"):
        sentences = parse_valid_sentences(
            parse_scene, separator.join(written for written, _ in pairs)
        )
        assert [(sentence.written, sentence.spoken) for sentence in sentences] == pairs


FRAGMENTS = [
    *"aAk1$*_`\\[](){}<>|-–/^²…. \n\t=",
    "<!--",
    "-->",
    "{dots}",
    "[cue]",
    " km",
    "Fig.",
    "1. ",
]


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=25), max_size=8))
def test_arbitrary_markup_raises_no_exception_and_leaks_no_sentinel(parse_scene, examples):
    for fragments in examples:
        for sentence in parse_scene("".join(fragments))[0].sentences:
            assert (sentence.written + sentence.spoken).isprintable()


def test_check_shows_the_spoken_form_only_where_it_differs(workspace, capsys):
    script = workspace.project.script_file
    line = script.read_text("utf-8").count("\n") + 2
    script.write_text(f"{script.read_text('utf-8')}\nIt costs $5. That is cheap.\n", "utf-8")
    check.run(workspace.project, Namespace())
    output = capsys.readouterr().out
    assert f"script.md:{line}: It costs $5.\n    is spoken as: It costs 5 dollars.\n" in output
    assert "cheap" not in output
