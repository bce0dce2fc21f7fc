"""Renders a thumbnail for each sentence of a scene, from a silent draft.

`ThumbnailRenderer` runs this module as a program: LESSON_DIRECTORY SCENE OUTPUT_DIRECTORY.
"""

import asyncio
import io
import sys
from pathlib import Path

from knn.core.diagnostics import LessonError
from knn.core.digests import compute_digest
from knn.core.files import write_atomic
from knn.core.project import Project
from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes
from knn.render.options import DRAFT, RenderOptions
from knn.render.pipeline import render_scenes


class ThumbnailRenderer:
    """Renders a still image for each sentence on the recording page, in a background process."""

    def __init__(self, project: Project, directory: Path) -> None:
        self.project, self.directory = project, directory
        self._tasks: dict[Path, asyncio.Task[None]] = {}  # by output directory

    def request_thumbnails(self, scene: str, version: str) -> Path | None:
        """Return the directory of the scene's thumbnails, or None until its render has ended.

        Start that render if no other is running. `version` must change when the lesson does.
        """
        directory = self.directory / compute_digest(scene, version)
        if directory not in self._tasks and all(task.done() for task in self._tasks.values()):
            self._tasks[directory] = asyncio.create_task(self._run_subprocess(scene, directory))
        return directory if directory in self._tasks and self._tasks[directory].done() else None

    async def _run_subprocess(self, scene: str, output_directory: Path) -> None:
        arguments = "-P", "-m", __name__, self.project.source_directory, scene, output_directory
        process = await asyncio.create_subprocess_exec(sys.executable, *arguments)
        try:
            await process.wait()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()


def render_thumbnails(project: Project, scene: str, output_directory: Path) -> None:
    """Write INDEX.png for each sentence of `scene`: the frame after it and its animations."""
    with project.cache.lock():
        narration = prepare_takes(load_lesson(project, [scene]), voiced=False)
        options = RenderOptions(output_directory, (scene,), DRAFT, voiced=False, worker_count=1)
        result = render_scenes(narration, options)
        rendered = result.scenes[scene]
        for index, utterance in enumerate(result.timelines[scene].utterances):
            cues = [cue.name for word in utterance.sentence.words for cue in word.cues]
            end_frames = [rendered.cue_end_frames[cue] for cue in cues]
            frame = max([int(utterance.word_spans[-1][1] * DRAFT.fps), *end_frames])
            rendered.decode_frame(result.cache, frame).save(buffer := io.BytesIO(), "PNG")
            write_atomic(output_directory / f"{index}.png", buffer.getvalue())


def main() -> None:
    lesson_directory, scene, output_directory = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
    try:
        render_thumbnails(Project(lesson_directory, lesson_directory), scene, output_directory)
    except LessonError as error:
        sys.exit(f"Cannot render the thumbnails of the scene '{scene}':\n{error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
