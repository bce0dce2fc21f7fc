"""Fake takes that need no Piper: a sine tone with the name and format of a real take."""

import numpy as np

from knn.audio.takes import SAMPLE_RATE, get_take_path, write_take
from knn.lesson.narration import list_missing_takes

WORD_SECONDS = 0.4


def write_fake_take(project, spoken, voice):
    word_count = len(spoken.split())
    sample_indices = np.arange(round(word_count * WORD_SECONDS * SAMPLE_RATE), dtype=np.float32)
    spans = [(WORD_SECONDS * index, WORD_SECONDS * (index + 1)) for index in range(word_count)]
    path = get_take_path(project.takes_directory, spoken, voice)
    write_take(path, spoken, voice, 0.1 * np.sin(sample_indices / 30), spans)


def write_missing_fake_takes(lesson):
    for spoken in list_missing_takes(lesson):
        write_fake_take(lesson.project, spoken, lesson.settings.voice)
