"""Spoken forms of numbers, content words and confusables. None of this needs audio."""

from argparse import Namespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn.audio.alignment.numbers import ONES, SCALES, TENS, list_spoken_forms
from knn.audio.alignment.readings import Reading
from knn.audio.alignment.words import get_content_words, list_confusables, tokenize_sentence
from knn.audio.recordings.alignment_file import find_conflicting_reading
from knn.cli.commands import words


def create_reading(spoken, start=0):
    """Return a reading in which each word lasts one second."""
    word_starts = range(start, start + len(spoken.split()))
    return Reading(spoken, tuple((word_start, word_start + 1) for word_start in word_starts))


@pytest.mark.parametrize(
    ("numeral", "spoken"),
    [
        ("120", "a hundred and twenty"),
        ("120", "one twenty"),
        ("1,000,000", "a million"),
        ("1,500", "fifteen hundred"),
        ("0.22", "nought point two two"),
        ("0.05", "point oh five"),
        ("2.24", "two point twenty four"),
    ],
)
def test_spoken_forms_include_each_usual_reading(numeral, spoken):
    assert tuple(spoken.split()) in list_spoken_forms(numeral)


@given(st.integers(0, 10**12 - 1))
def test_canonical_spoken_form_parses_back_to_the_number(number):
    values = {word: index for index, word in enumerate(ONES)}
    values |= {word: 20 + 10 * index for index, word in enumerate(TENS)}
    total = group = 0
    for word in list_spoken_forms(f"{number:,}")[0]:
        if word == "hundred":
            group *= 100
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group += values[word]
    assert total + group == number


@given(st.integers(0, 3000), st.integers(1, 200))
def test_different_numbers_share_no_spoken_form(number, offset):
    assert set(list_spoken_forms(str(number))).isdisjoint(list_spoken_forms(str(number + offset)))


def test_content_words_ignore_only_function_words_and_spelling():
    expected = get_content_words("So the 4 neighbours vote!")
    assert get_content_words("Four neighbors, then, vote.") == expected
    variants = "no neighbours vote", "4 neighbours do not vote", "4 or neighbours vote"
    assert get_content_words("4 neighbours vote") not in map(get_content_words, variants)


def test_class_is_confusable_with_the_other_class():
    tokens = tokenize_sentence("Iris setosa beats class eigh.")
    confusables = set(list_confusables(tokens, [("Iris setosa", "Type 2")]))
    assert confusables == {((0, 2), ("type", "two")), ((4, 5), ("b",))}


@pytest.mark.parametrize(
    ("readings", "has_conflict"),
    [
        ([create_reading("A map has 15 islands!")], False),
        ([create_reading("The map."), create_reading("Has 15 islands.", 2)], False),
        ([create_reading("The map has 50 islands.")], True),
        ([create_reading("The map has 15.")], True),
        ([create_reading("The map has 15 islands left.")], True),
    ],
)
def test_stored_reading_conflicts_with_any_change_of_meaning(readings, has_conflict):
    stored_readings = [create_reading("The map has 15 islands.")]
    conflict = find_conflicting_reading(readings[0], readings, stored_readings)
    assert (conflict is not None) == has_conflict


def test_words_command_prints_the_text_to_read_with_its_numbers(default_lesson, capsys):
    words.run(default_lesson.project, Namespace(scenes=["vote", "worked_example"]))
    output = capsys.readouterr().out
    assert "\nThat makes 4 for class B, and 3 for class A.\n" in output
    assert "k equals 7." in output
    assert "Say “ŷ” as “why hat”." in output
    assert "vote.wav" in output
    assert "islands" not in output
    assert "eigh " not in output
