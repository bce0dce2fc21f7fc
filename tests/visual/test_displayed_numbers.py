"""The numbers on screen agree with the model in every frame, including those of an animation."""

import re
import shutil

import pytest

from knn.core.project import BUNDLED_DIRECTORY
from knn.lesson.loading import load_lesson
from knn.render.frame_capture import FrameCapture
from knn.visual.drawing import PathMobject
from knn.visual.style import Layer
from tests.support.playback import TINY_QUALITY, create_scene_factory, use_manim_config

pytestmark = pytest.mark.slow

NO_TIE_SETTINGS = [
    ("noise = 0.3", "noise = 0.2"),
    ("[3, 7, 15, 29]", "[3, 5, 9, 15]"),
    ("231982054", "231982260"),
    ("168555", "168558"),
]


def capture_pieces(workspace, scene_name, replacements=()):
    """Apply `replacements` to the settings. Return the lesson and each frame's visible pieces."""
    for old, new in replacements:
        workspace.replace_text("assets/lesson.toml", old, new)
    lesson, frames = load_lesson(workspace.project, [scene_name], check_claims=False), []

    class PieceCapture(FrameCapture):
        def update_frame(self, scene, *_, **__):
            self.display_list = True
            visible_pieces = [
                mobject.piece
                for mobject in scene.get_mobject_family_members()
                if isinstance(mobject, PathMobject)
                and max(mobject.fill_rgbas[0, 3], mobject.stroke_rgbas[0, 3])
            ]
            frames.append(visible_pieces)

    with use_manim_config(TINY_QUALITY):
        create_scene = create_scene_factory(lesson, scene_name)
        create_scene(renderer=PieceCapture(lambda *_: None, create_scene().camera_class)).render()
    return lesson, frames


def list_texts(pieces, colour=None):
    """Return each text among `pieces`, or only those in `colour`."""
    matches = (piece.text_metadata for piece in pieces if colour in (None, piece.fill))
    return [metadata.text for metadata in dict.fromkeys(matches) if metadata]


def list_integers(pieces, colour):
    return [int(text) for text in list_texts(pieces, colour) if text.isdigit()]


def find_displayed_k(pieces, colour=None):
    matches = (re.fullmatch(r"k = (\d+)", text) for text in list_texts(pieces, colour))
    return next((int(match[1]) for match in matches if match), None)


@pytest.mark.parametrize(
    ("replacements", "expected_tallies"),
    [((), {(7, 3, 4), (6, 3, 3)}), (NO_TIE_SETTINGS, {(7, 1, 6)})],
)
def test_the_point_shows_a_class_only_while_it_wins_the_tally(
    workspace, replacements, expected_tallies
):
    lesson, frames = capture_pieces(workspace, "vote", replacements)
    colours, tallies = lesson.settings.colours, set()
    for pieces in frames:
        rows = [list_integers(pieces, colour) for colour in colours.classes]
        if not all(rows) or rows[0][0] + rows[1][0] != find_displayed_k(pieces):
            continue  # the tally is still being filled
        (a_count,), (b_count,) = rows
        tallies.add((a_count + b_count, a_count, b_count))
        (mark,) = (piece for piece in pieces if piece.layer == Layer.POINT)
        winner_colour = colours.classes[b_count > a_count] if a_count != b_count else None
        assert mark.fill in (colours.point, winner_colour)
    assert tallies == expected_tallies


def test_the_tally_breaks_ties_as_the_model_does(workspace):
    shutil.copy(BUNDLED_DIRECTORY / "examples" / "penguins.csv", workspace.project.assets_directory)
    table = """[table]
        file = "penguins.csv"
        features = ["bill_length_mm", "body_mass_g"]
        label = "species"
        classes = ["Adelie", "Chinstrap"]
        grey_point = [45.7, 3250]
        [slider]"""
    lesson, frames = capture_pieces(workspace, "vote", [("[slider]", table)])
    class_colours = lesson.settings.colours.classes
    tallies = {
        tuple(count for colour in class_colours for count in list_integers(pieces, colour))
        for pieces in frames
        if find_displayed_k(pieces) == 7
    }
    assert (lesson.facts.ballot.votes_against, lesson.facts.ballot.votes_for) == (1, 6)
    assert {tally for tally in tallies if sum(tally) == 7} == {(1, 6)}


def test_the_error_counts_on_the_chart_are_those_of_the_displayed_k(workspace):
    lesson, frames = capture_pieces(workspace, "new_dots")
    colours, displayed_ks = lesson.settings.colours, set()
    for pieces in frames:
        counts = list_integers(pieces, colours.accent)
        # The chart's axis also has the text "k = 1", in another colour.
        if counts and (k := find_displayed_k(pieces, colours.ink)):
            assert set(counts) == {lesson.facts.new.mistakes[k]}
            displayed_ks.add(k)
    assert displayed_ks == set(lesson.facts.ks)


def test_k_one_is_labelled_worst_only_if_it_has_the_most_errors(workspace):
    def list_worst_labels(frames):
        return {text for pieces in frames for text in list_texts(pieces) if "worst" in text}

    _, frames = capture_pieces(workspace, "new_dots")
    assert list_worst_labels(frames) == {"14: worst"}
    lesson, frames = capture_pieces(workspace, "new_dots", [("dots = 100", "dots = 60")])
    error_counts = lesson.facts.new.mistakes
    assert (error_counts[1], error_counts[29]) == (6, 12)
    assert not list_worst_labels(frames)


def test_the_cost_scene_shows_no_interpolated_count(workspace):
    lesson, frames = capture_pieces(workspace, "cost")
    colours, pairs = lesson.settings.colours, set()
    for pieces in frames:
        dot_counts, distance_counts = (
            [int(text.replace(",", "")) for text in list_texts(pieces, colour) if text[0].isdigit()]
            for colour in (colours.ink, colours.measure)
        )
        pairs |= {(dots, distances) for dots in dot_counts for distances in distance_counts}
    # With 100 dots, the number of distances is that of the spokes drawn so far.
    assert {distances for dots, distances in pairs if dots == 100} <= set(range(101))
    assert {pair for pair in pairs if pair[0] != 100} == {(10**6, 10**6), (10**6, 15)}
