from itertools import pairwise

import numpy as np
import pptx
import pytest

from tests.support.lecture import MARKUP, SQUARE_POSITIONS, decode_silent_video, find_square_x

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def deck(slides_directory):
    return pptx.Presentation(slides_directory / "knn-talk.pptx")


def get_video_bytes(slide):
    (link,) = slide.element.xpath(".//a:videoFile/@r:link")
    return slide.part.related_part(link).blob


def test_each_video_continues_from_the_previous_one_without_idle_frames(deck):
    videos = [decode_silent_video(get_video_bytes(slide)) for slide in [*deck.slides][1:]]
    endpoints = [(find_square_x(frames[0]), find_square_x(frames[-1])) for frames in videos]
    assert endpoints == list(pairwise(SQUARE_POSITIONS))
    for previous, following in pairwise(videos):
        assert previous[-1].tobytes() == following[0].tobytes()
    for frames in videos:
        pairs = pairwise(frame.tobytes() for frame in frames)
        change_indices = [index for index, (before, after) in enumerate(pairs) if before != after]
        assert max(np.diff([0, *change_indices, len(frames)])) <= 6, "idle frames"


def test_still_is_the_last_frame_and_poster_is_the_first(deck):
    for slide, (first, last) in zip([*deck.slides][1:], pairwise(SQUARE_POSITIONS), strict=True):
        _, video, still = slide.shapes
        assert find_square_x(video.poster_frame.blob) == first
        assert find_square_x(still.image.blob) == last
        assert (still.width, still.height) == (deck.slide_width, deck.slide_height)


def test_video_autoplays_and_then_the_still_appears(deck):
    for slide in [*deck.slides][1:]:
        _, video, still = slide.shapes
        xpath = slide.element.xpath
        (sequence,) = xpath(".//p:cTn[@nodeType='mainSeq']/@id")
        assert xpath(".//p:cond[@evt='onBegin'][@delay='0']/p:tn/@val") == [sequence]
        assert xpath(".//p:cTn[@presetClass]/@nodeType") == ["afterEffect"] * 2
        assert xpath(".//p:cmd[@cmd='playFrom(0.0)']//@spid") == [str(video.shape_id)]
        assert xpath(".//p:cTn[@presetClass='entr']//@spid") == [str(still.shape_id)]
        (milliseconds,) = xpath(".//p:cmd//@dur")
        assert int(milliseconds) == round(
            len(decode_silent_video(get_video_bytes(slide))) / 15 * 1000
        )
        assert len(ids := xpath(".//p:cTn/@id")) == len(set(ids))
        assert not xpath(".//a:hlinkClick")


def test_notes_are_complete_sentences_with_the_slide_text_in_bold(deck):
    notes = [slide.notes_slide.notes_text_frame.paragraphs[0] for slide in [*deck.slides][1:]]
    assert [paragraph.text for paragraph in notes] == [
        "Before anything moves, the color is pink.",
        "One step, [click] and then another.",
        "One step, and then another. Nothing moves here.",
        "A scene plays by itself.",
        "It ends.",
    ]
    bold = [run.text for run in notes[2].runs if run.font.bold]
    assert bold == ["and then another. Nothing moves here."]


def test_alt_text_has_only_the_text_spoken_over_the_still(deck):
    alt_texts = [slide.element.xpath(".//@descr")[-1] for slide in [*deck.slides][1:4]]
    assert [" ".join(text.partition(". ")[2].split()) for text in alt_texts] == [
        "… the color is pink.",
        "One step, …",
        "… and then another. Nothing moves here.",
    ]


def test_deck_has_sections_titles_and_alt_text(deck):
    titles = {str(slide.slide_id): slide.shapes.title.text for slide in deck.slides}
    sections = {
        section.get("name"): [titles[slide.get("id")] for slide in section[0]]
        for section in deck.element.iter("{*}section")
    }
    assert sections == {
        "k-nearest neighbors": ["k-nearest neighbors"],
        "Steps & #more": [f"Steps & #more, {number} of 3" for number in (1, 2, 3)],
        "Own moves": ["Own moves, 1 of 2", "Own moves, 2 of 2"],
    }
    assert deck.core_properties.subject == deck.slides[0].placeholders[1].text == MARKUP
    for slide in deck.slides:
        assert len(slide.element.xpath(".//p:pic")) == len(slide.element.xpath(".//*[@descr!='']"))
