"""The speech check compares a transcript with the script by phonemes."""

import pytest

from tools.speech.transcript_diff import find_mismatches


@pytest.mark.parametrize(
    ("spoken", "transcript"),
    [
        ("Its neighbours vote, too.", "It's neighbors vote two"),
        ("With k equals 7, class eigh wins.", "With K = seven, Class A wins."),
        ("A kay dee tree of 1,000,000 dots.", "A KD tree of 1 million dots."),
        ("Catch 1% of a data set's colours.", "Catch one percent of a dataset's colors."),
        ("So k-nearest, in metres, is why hat.", "So K nearest in meters is Y-hat."),
    ],
)
def test_homophones_and_spelling_variants_match(spoken, transcript):
    assert list(find_mismatches([spoken], transcript)) == []


@pytest.mark.parametrize(
    ("spoken", "transcript", "error_count", "is_critical"),
    [
        ("It skips boxes.", "It skip boxes.", 1, False),
        ("It is very far away.", "It is away.", 2, False),
        ("It makes 14 mistakes.", "It makes 40 mistakes.", 1, True),
        ("It is 0.1 away.", "It is 0.01 away.", 1, True),
        ("So class B wins.", "So class D wins.", 1, True),
        ("So k-nearest wins.", "So Kenierist wins.", 2, True),
        ("Take Euclidean gaps.", "Take your Clydian gaps.", 2, True),
    ],
)
def test_mismatch_is_counted_and_attributed_to_its_sentence(
    spoken, transcript, error_count, is_critical
):
    sentences = ["First words.", spoken, "Last words."]
    (mismatch,) = find_mismatches(sentences, f"First words. {transcript} Last words.")
    assert mismatch.sentence_index == 1
    assert (mismatch.error_count, mismatch.is_critical) == (error_count, is_critical)
