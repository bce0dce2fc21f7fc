import pytest
from pypdf import PdfReader

from tests.support.lecture import DRAFT_OPTIONS, MARKUP, append_settings, find_square_x
from tests.support.probes import add_scene, list_cache_entries, set_cuts

SLIDES_DIRECTORY, DECK_NAMES = "out/draft/slides", {"knn-talk.html", "knn-talk.pptx"}


def read_handout(directory):
    """Return the PDF's page size in points, its text and its images."""
    pages = PdfReader(directory / "knn-talk-handout.pdf").pages
    text = " ".join(word for page in pages for word in page.extract_text().split())
    images = [embedded.image.convert("RGB") for page in pages for embedded in page.images]
    return (round(pages[0].mediabox.width), round(pages[0].mediabox.height)), text, images


@pytest.mark.slow
def test_handout_uses_the_light_theme_and_the_course_settings(slides_directory):
    paper_size, text, (logo, *stills) = read_handout(slides_directory)
    assert paper_size == (612, 792)
    assert text.startswith(f"{MARKUP} k-nearest neighbors Steps & #more Before anything moves,")
    assert logo.getpixel((0, 0)) == (255, 0, 0)
    assert {still.getpixel((0, 0)) for still in stills} == {(255, 255, 255)}


def read_panels(directory):
    """Return the square's position in each still, with the text that follows it in the PDF."""
    panels = []
    for page in PdfReader(directory / "knn-talk-handout.pdf").pages:

        def visit_operator(operator, operands, *_, page=page):
            if operator == b"Do":
                panels.append([find_square_x(page.images[operands[0]].image), ""])

        def visit_text(text, *_):
            if panels:
                panels[-1][1] += f" {text}"

        page.extract_text(visitor_operand_after=visit_operator, visitor_text=visit_text)
    return [(position, " ".join(text.split())) for position, text in panels[1:]]  # after the logo


def assert_panels(directory, expected_panels):
    """Assert each panel's square position and caption, ignoring any footer that follows it."""
    panels = read_panels(directory)
    assert [position for position, _ in panels] == [position for position, _ in expected_panels]
    for (_, text), (_, caption) in zip(panels, expected_panels, strict=True):
        assert text.partition(MARKUP)[0].partition("k-nearest")[0].strip() == caption


@pytest.mark.slow
def test_each_phrase_captions_the_still_shown_while_it_is_spoken(slides_directory):
    expected_panels = [
        (-4, "Before anything moves, …"),
        (-2, "… the color is blue."),
        (0, "One step, …"),
        (2, "… and then another. Nothing moves here. Own moves"),
        (3, "A scene plays by itself."),
        (4, "It ends."),
    ]
    assert_panels(slides_directory, expected_panels)


@pytest.mark.slow
def test_still_between_cues_gets_a_separate_panel(editable_lecture):
    body = """
        square = Square(1, fill_opacity=1, stroke_width=0, color="#808080").set_x(-3)
        self.at("show", FadeIn(square, run_time=0.3))
        self.wait(2.5)
        self.play(square.animate.set_x(3), run_time=0.3)
    """
    body += """
        steps = square.animate(run_time=0.3).set_x(0), Wait(3), ApplyMethod(square.set_x, 1)
        self.at("step", Succession(*steps))
    """
    text = "[show] It is left. [pause 2] It is right. [pause 2] [step] It ends at one. [pause 5]"
    add_scene(editable_lecture, "late", body, text)
    set_cuts(editable_lecture, talk=["late"])
    editable_lecture.run_expecting_success("slides", *DRAFT_OPTIONS)
    expected_panels = [(-3, "It is left."), (3, "It is right."), (1, "It ends at one.")]
    assert_panels(editable_lecture.path / SLIDES_DIRECTORY, expected_panels)


@pytest.mark.slow
def test_selecting_stills_filters_panels_without_rendering(editable_lecture):
    handout_settings = (
        "[handout]\npaper = 'A4'\n[handout.stills]\nSteps = ['Third', 'first']\nown = []"
    )
    append_settings(editable_lecture, handout_settings)
    entries = list_cache_entries(editable_lecture)
    editable_lecture.run_expecting_success("slides", *DRAFT_OPTIONS)
    assert list_cache_entries(editable_lecture) == entries  # nothing was rendered again
    paper_size, text, (_, *stills) = read_handout(editable_lecture.path / SLIDES_DIRECTORY)
    assert paper_size == (595, 842)
    assert [*map(find_square_x, stills)] == [-2, 2]
    assert "Own moves" not in text
    expected_panels = [(-2, "… the color is blue."), (2, "… and then another. Nothing moves here.")]
    assert_panels(editable_lecture.path / SLIDES_DIRECTORY, expected_panels)
    last_page = PdfReader(editable_lecture.path / SLIDES_DIRECTORY / "knn-talk-handout.pdf").pages[
        -1
    ]
    assert not last_page.images
    assert "One step, and then another." in last_page.extract_text()

    editable_lecture.replace_text("assets/lesson.toml", "'first']\nown", "'frist']\nowm")
    line = editable_lecture.find_line_number("assets/lesson.toml", "frist")
    stderr = editable_lecture.run_expecting_failure("slides", *DRAFT_OPTIONS)
    assert_reported(stderr, f"lesson.toml:{line}", "unknown-cue", "steps", "'frist'", "'first'")
    assert_reported(stderr, f"lesson.toml:{line + 1}", "unknown-scene", "'owm'")


@pytest.mark.thorough
def test_template_error_is_located_and_the_decks_are_written(editable_lecture):
    template = "assets/templates/slides/handout.typ"
    editable_lecture.replace_text(template, "chapter.title", "chapter.titel")
    line = editable_lecture.find_line_number(template, "chapter.titel")
    stderr = editable_lecture.run_expecting_failure("slides", *DRAFT_OPTIONS)
    assert_reported(stderr, f"handout.typ:{line}", "template-error", "titel")
    assert list_outputs(editable_lecture) == DECK_NAMES


def assert_reported(stderr, location, code, *values):
    """Assert that one line of `stderr` has the `location`, the `code` and all the `values`."""
    fragments = f"{location}: ", f"[{code}]", *values
    assert any(all(part in line for part in fragments) for line in stderr.splitlines()), stderr


def list_outputs(workspace):
    return {path.name for path in workspace.path.glob("out/**/knn-*")}


@pytest.mark.slow
def test_contrast_error_in_the_light_theme_names_the_handout_and_keeps_the_decks(editable_lecture):
    add_scene(
        editable_lecture, "white", 'self.at("show", FadeIn(Square(color=WHITE)))', "[show] Look."
    )
    set_cuts(editable_lecture, talk=["white"])
    stderr = editable_lecture.run_expecting_failure("slides", *DRAFT_OPTIONS)
    assert "[layout-contrast]" in stderr
    assert "handout" in stderr
    assert "theme 'light'" in stderr
    assert list_outputs(editable_lecture) == DECK_NAMES


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "text"),
    [("script.md", "Own moves"), ("templates/slides/handout.typ", " · ")],
)
def test_missing_glyph_is_located_and_the_decks_are_written(editable_lecture, file, text):
    editable_lecture.replace_text(
        f"assets/{file}", text, f"{text}\u0378"
    )  # unassigned, so in no font
    line = editable_lecture.find_line_number(f"assets/{file}", "\u0378")
    stderr = editable_lecture.run_expecting_failure("slides", *DRAFT_OPTIONS)
    assert_reported(stderr, f"{file}:{line}", "missing-glyph", "U+0378")
    assert list_outputs(editable_lecture) == DECK_NAMES
