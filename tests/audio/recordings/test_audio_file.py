"""Files that FFmpeg decodes in full are accepted; truncated and corrupt ones are rejected."""

import io

import av
import numpy as np
import pytest

from knn.audio.recordings.directory import RecordingDirectory
from knn.audio.recordings.processing import InvalidAudioError, read_samples
from knn.audio.takes import SAMPLE_RATE, create_audio_frame

SECONDS = 4
TIMES = np.arange(SECONDS * SAMPLE_RATE) / SAMPLE_RATE
SIGNAL = (0.4 * np.sin(2 * np.pi * 440 * TIMES) * np.sin(np.pi * TIMES) ** 2).astype(np.float32)
CODECS = {
    **{"wav": "pcm_s16le", "aiff": "pcm_s16be", "au": "pcm_s16be", "caf": "pcm_s16le"},
    **{"flac": "flac", "mp3": "mp3", "ogg": "libopus", "webm": "libopus", "wma": "wmav2"},
    **{"m4a": "aac", "mov": "aac", "aac": "aac", "ts": "aac", "ac3": "ac3", "wv": "wavpack"},
}


def encode_audio(suffix, rate=44_100, layout="mono", video_seconds=0, **options):
    buffer = io.BytesIO()
    buffer.name = f"audio.{suffix}"
    with av.open(buffer, "w", container_options=options) as container:
        video = video_seconds and container.add_stream("mpeg4", rate=1, width=16, height=16)
        codec = CODECS[suffix]
        rate = SAMPLE_RATE if codec == "libopus" else rate
        audio = container.add_stream(codec, rate=rate, layout=layout, options={"b": "64k"})
        container.mux([*audio.encode(create_audio_frame(SIGNAL, SAMPLE_RATE)), *audio.encode()])
        for _ in range(video_seconds):
            container.mux(video.encode(av.VideoFrame(16, 16, "yuv420p")))
    return buffer.getvalue()


def expect_corrupt_recording():
    return pytest.raises(
        InvalidAudioError, check=lambda error: error.args[0] == "corrupt-recording"
    )


@pytest.fixture
def decode_seconds(tmp_path):
    def decode_bytes(data, suffix):
        (path := tmp_path / f"audio.{suffix}").write_bytes(data)
        return len(read_samples(path)) / SAMPLE_RATE

    return decode_bytes


@pytest.mark.parametrize("suffix", CODECS)
def test_intact_file_is_decoded_in_full(decode_seconds, suffix):
    assert decode_seconds(encode_audio(suffix), suffix) == pytest.approx(SECONDS, abs=0.1)


@pytest.mark.parametrize("suffix", ["mov", "webm"])
def test_video_may_be_longer_than_its_audio(decode_seconds, suffix):
    data = encode_audio("mov", video_seconds=2 * SECONDS)  # the content decides, not the suffix
    assert decode_seconds(data, suffix) == pytest.approx(SECONDS, abs=0.1)


@pytest.mark.parametrize(
    "trailer", [bytes(3000), b"TAG" + bytes(125), b"APETAGEX" + b"tag " * 9000, b"notes " * 500]
)
def test_mp3_may_end_with_padding_or_tags(decode_seconds, trailer):
    assert decode_seconds(encode_audio("mp3") + trailer, "mp3") == pytest.approx(SECONDS, abs=0.1)


@pytest.mark.parametrize("separator", [b"", bytes(3000), b"TAG" + bytes(125)], ids=len)
@pytest.mark.parametrize(
    "options", [{}, {"rate": 48_000}, {"rate": 22_050, "id3v2_version": "0", "write_xing": "0"}]
)
def test_concatenated_mp3s_are_decoded_in_full(decode_seconds, separator, options):
    data = encode_audio("mp3") + separator + encode_audio("mp3", **options)
    assert decode_seconds(data, "mp3") == pytest.approx(2 * SECONDS, abs=0.2)


def test_channel_count_may_change_within_a_file(decode_seconds):
    data = encode_audio("ac3") + encode_audio("ac3", layout="stereo")
    assert decode_seconds(data, "ac3") == pytest.approx(2 * SECONDS, abs=0.2)


def test_wav_may_have_placeholder_sizes_and_non_utf8_tags(decode_seconds):
    data = bytearray(encode_audio("wav").replace(b"Lavf", "Zoë!".encode("cp1252")))
    for offset in 4, data.index(b"data") + 4:
        data[offset : offset + 4] = b"\xff" * 4
    assert decode_seconds(data, "wav") == pytest.approx(SECONDS)


@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "mp3", "m4a", "mov", "webm", "aac"])
def test_truncated_file_is_rejected(decode_seconds, suffix):
    data = encode_audio(suffix)
    with expect_corrupt_recording():
        decode_seconds(data[: len(data) * 2 // 3], suffix)


@pytest.mark.parametrize("fill", ["zeros", "noise"])
@pytest.mark.parametrize("suffix", ["flac", "mp3", "m4a", "ogg", "webm"])
def test_corrupt_file_is_rejected(decode_seconds, suffix, fill):
    data = bytearray(encode_audio(suffix))
    start, size = len(data) // 3, len(data) // 5
    rng = np.random.default_rng(0)
    data[start : start + size] = bytes(size) if fill == "zeros" else rng.bytes(size)
    with expect_corrupt_recording():
        decode_seconds(data, suffix)


def test_playlist_does_not_open_the_file_that_it_lists(decode_seconds, tmp_path):
    (tmp_path / "other.wav").write_bytes(encode_audio("wav"))
    with expect_corrupt_recording():
        decode_seconds(b"ffconcat version 1.0\nfile other.wav\n", "wav")


def test_any_file_with_audio_is_a_recording_and_other_files_are_reported(workspace):
    files = {
        "vote.MOV": encode_audio("mov", video_seconds=SECONDS),
        "vote/1.wv": encode_audio("wv"),
        "vote/2": encode_audio("mp3"),
        "vote/3.mov": b"truncated",
        "vote.txt": b"Notes on the reading.",
        "vote/empty.txt": b"",
    }
    directory = workspace.project.recordings_directory
    (directory / "vote").mkdir(parents=True)
    for name, data in files.items():
        (directory / name).write_bytes(data)
    listing = RecordingDirectory.from_project(workspace.project)
    assert [path.name for path in listing.list_files("vote")] == ["3.mov", "2", "1.wv", "vote.MOV"]
    empty_file_warning, text_file_warning = listing.warnings
    assert "empty.txt is not used" in empty_file_warning
    assert "vote.txt is not used" in text_file_warning
