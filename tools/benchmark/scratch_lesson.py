"""A temporary lesson in which the benchmark edits files and times commands."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from knn.core.project import BUNDLED_DIRECTORY, Project
from knn.lesson.loading import load_lesson

LAUNCHER = str(BUNDLED_DIRECTORY / "render.sh")
MEMORY_SAMPLE_SECONDS = 0.5
MIN_SECONDS_FOR_MEMORY = 3  # a shorter run has too few samples for its peak to be reported


@dataclass(frozen=True)
class Measurement:
    """The wall time of a command, and the peak PSS of all its processes together."""

    seconds: float
    peak_megabytes: float = 0


class ScratchLesson:
    """A temporary lesson for benchmarks, created in `directory` with a copy of every scene."""

    def __init__(self, directory: Path, *init_options: str) -> None:
        self.directory = directory
        self._edit_count, self._last_output = 0, ""
        os.environ["PYTHONHASHSEED"] = "0"  # or Manim's cache misses on every closure in a scene
        init = [LAUNCHER, "init", str(directory), *init_options]
        subprocess.run(init, check=True, capture_output=True)
        self.scenes = load_lesson(Project(directory, directory)).scenes
        # Stock Manim and the edits need the files. Until one is edited, it counts as bundled.
        eject = [LAUNCHER, "eject", *self.scenes]
        subprocess.run(eject, cwd=directory, check=True, capture_output=True)

    def measure_explainer(self, *arguments: str) -> Measurement:
        """Run knn-explainer with `arguments` in this lesson. Return its time and peak memory."""
        return self._measure_command(LAUNCHER, *arguments)

    def measure_stock(
        self, scene: str, quality_flag: str = "-qh", media_directory: str = "media"
    ) -> Measurement:
        """Render `scene` with stock Manim's own command, and return its time and peak memory."""
        options = quality_flag, "--silent", "--media_dir", media_directory
        return self._measure_command(sys.executable, "-m", "manim", *options, f"scenes/{scene}.py")

    def time_stock_rerun(self, scene: str, quality_flag: str) -> float:
        """Return the median seconds in which stock Manim renders an unchanged `scene` again.

        Its cache misses some animations even so, and the counts are printed to stderr.
        """
        self.measure_stock(scene, quality_flag)
        seconds = measure_median(lambda: self.measure_stock(scene, quality_flag).seconds)
        hits, misses = map(self._last_output.count, ("Using cached", "Partial"))
        summary = f"Stock's last rerun at {quality_flag}: {hits} cache hits and {misses} misses."
        print(summary, file=sys.stderr)
        return seconds

    def edit_file(self, name: str, pattern: str, replacement: str) -> None:
        """Replace the regex `pattern` in the lesson's file `name` with `replacement`.

        `{}` in `replacement` becomes a different number on each call, so that no render is cached.
        """
        self._edit_count += 1
        file, number = self.directory / name, round(0.9 + 0.07 * self._edit_count, 2)
        text, match_count = re.subn(pattern, replacement.format(number), file.read_text("utf-8"))
        assert match_count, f"{name} has no match for {pattern}"
        file.write_text(text, "utf-8")

    def delete_cache_and_outputs(self) -> None:
        for name in (".cache", "out"):
            shutil.rmtree(self.directory / name, ignore_errors=True)

    def sum_megabytes(self, pattern: str) -> float:
        """Return the total size of the files that match the glob `pattern`."""
        return sum(file.stat().st_size for file in self.directory.glob(pattern)) / 1e6

    def _measure_command(self, *command: str) -> Measurement:
        """Run `command` in the lesson. If it fails, exit with its output."""
        start, peak_pss, peak_rss = time.perf_counter(), 0, 0
        with tempfile.TemporaryFile() as log, ThreadPoolExecutor(1) as executor:
            process = subprocess.Popen(command, cwd=self.directory, stdout=log, stderr=log)
            exit_time = executor.submit(lambda: (process.wait(), time.perf_counter())[1])
            while True:
                with suppress(TimeoutError):
                    seconds = exit_time.result(timeout=MEMORY_SAMPLE_SECONDS) - start
                    break
                with suppress(psutil.Error):
                    tree = [root := psutil.Process(process.pid), *root.children(recursive=True)]
                    # Sampling PSS would use 5 % of a core, so it is read only when RSS peaks.
                    if (rss := sum(member.memory_info().rss for member in tree)) > peak_rss:
                        pss = sum(member.memory_full_info().pss for member in tree)
                        peak_pss, peak_rss = max(peak_pss, pss), rss
            log.seek(0)
            self._last_output = log.read().decode()
        if process.returncode:
            sys.exit(self._last_output)
        return Measurement(seconds, peak_pss / 1e6)


def print_row(task: str, measurement: Measurement, stock_seconds: float | None = None) -> None:
    """Print a Markdown table row with the time and memory of `task`, against stock Manim's time."""
    seconds, megabytes = measurement.seconds, measurement.peak_megabytes
    stock = f"{stock_seconds:.1f} s | {stock_seconds / seconds:.1f}×" if stock_seconds else " | "
    memory = f"{megabytes:.0f} MB" if megabytes and seconds > MIN_SECONDS_FOR_MEMORY else ""
    print(f"| {task} | {seconds:.2f} s | {stock} | {memory} |", flush=True)


def measure_median(measure_seconds: Callable[[], float]) -> float:
    """Return the median of three calls to `measure_seconds`."""
    return median(measure_seconds() for _ in range(3))
