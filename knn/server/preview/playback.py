"""Converts a rendered scene to the video, captions and cue list that the page plays."""

import secrets

from knn.audio.captions import format_vtt
from knn.export.images.storyboard import group_text_by_cue
from knn.render.dependencies import DependencyKind
from knn.render.pipeline import RenderResult, format_summary
from knn.render.video.assembly import Cut
from knn.server.preview.messages import Focus, Preview


def create_preview(result: RenderResult, scene: str, focus: Focus) -> Preview:
    """Return the video, captions and cue times of the rendered `scene`, for the preview page.

    Playback seeks to the edited label that `focus` names, or else to its edited word.
    """
    cut = Cut(result, scene, [scene], with_fades=False)
    cut.write_video(file := result.options.output_directory / "preview.mp4")
    timeline = result.timelines[scene]
    cue_texts = group_text_by_cue(result.lesson.script.scene_scripts[scene])
    cue_times = {cue: frame / timeline.fps for cue, frame in timeline.cues.items()}
    timed_words = [
        (word.written, (start + end) / 2)
        for utterance in timeline.utterances
        for word, (start, end) in zip(utterance.sentence.words, utterance.word_spans, strict=True)
    ]
    word_times = {f"{index} {word}": time for index, (word, time) in enumerate(timed_words)}
    seek_time = find_label_time(result, scene, focus.label) if focus.label else None
    if seek_time is None and focus.word_index is not None and timed_words:
        _, seek_time = timed_words[min(focus.word_index, len(timed_words) - 1)]
    return Preview(
        name=secrets.token_hex(8),
        video=file.read_bytes(),
        captions=format_vtt(cut.metadata.captions),
        summary=format_summary(result.describe_work()),
        cues=[
            {"name": cue, "time": time, "words": cue_texts[cue]} for cue, time in cue_times.items()
        ],
        landmarks=cue_times | word_times,
        moment=seek_time,
    )


def find_label_time(result: RenderResult, scene: str, label: str) -> float | None:
    """Return the time in seconds at which `scene` shows `label`, or None if it never does.

    A text that equals the label is preferred to one that only contains it.
    """
    rendered, labels = result.scenes[scene], result.lesson.script.get_labels(scene)
    reads = {(dependency.kind, dependency.name) for dependency in rendered.dependencies}
    is_read = (DependencyKind.LABEL, label) in reads or (DependencyKind.ALL_LABELS, "") in reads
    if label not in labels or not is_read:
        return None
    label_text = labels[label].text
    matches = [
        (text != label_text, frame)
        for text, frame in rendered.text_frames.items()
        if label_text in text
    ]
    return (min(matches)[1] + 0.5) / result.options.quality.fps if matches else None
