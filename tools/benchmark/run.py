"""Compares knn-explainer with stock Manim, on the same scenes in a temporary lesson.

Run it on an idle machine: .venv/bin/python tools/benchmark/run.py [PART…]. See docs/speed.md.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import sync_playwright
from scratch_lesson import LAUNCHER, Measurement, ScratchLesson, measure_median, print_row

from knn.core.project import BUNDLED_DIRECTORY, Project
from knn.lesson.loading import load_lesson
from knn.lesson.narration import prepare_takes

type Edit = tuple[str, str, str]  # the arguments of `ScratchLesson.edit_file`

EDITED_SCENE = "vote"
EDITS: dict[str, Edit] = {
    "An animation": ("scenes/vote.py", r"draw_spokes\([^)]*\)", "draw_spokes(seconds={})"),
    "A label": ("assets/script.md", r"> even: .*", "> even: an even k can tie, {}"),
    "A figure": (
        "scenes/figures/vote.py",
        r"(?<=self\.title = Label\(name, xy\(-6\.7, )[^)]*",
        "3.4 + {} / 40",
    ),
    # The sentence grows with each edit, so that the cache never has a render with its timing.
    "A sentence": ("assets/script.md", r"(?<=\[spokes\] Each )", "and each "),
}
SAVE_INTERVAL_SECONDS = 4  # long enough for the next build's workers to start
SAVE_COUNT = 5  # for each kind of edit under `watch`
# The page records the time itself, since frequent polling would slow it down.
RECORD_NEXT_FRAME_TIME = """() => {
  const video = document.querySelector("video"), oldSource = video.src;
  window.frameTime = new Promise((resolve) => video.onloadeddata = video.onseeked = () => {
    if (video.src != oldSource && !video.seeking) resolve(Date.now() / 1000);
  });
}"""
IS_UP_TO_DATE = "() => document.querySelector('#status').textContent.startsWith('Up to date')"


def benchmark_cold_render(lesson: ScratchLesson) -> None:
    """Print the time of an uncached render of the lesson, against stock Manim run scene by scene.

    Ours runs before, between and after the two halves of Manim's scenes, to offset speed drift.
    """
    runs, stock_runs = [], []
    for scenes in (lesson.scenes[::2], lesson.scenes[1::2], ()):
        lesson.delete_cache_and_outputs()
        runs.append(lesson.measure_explainer())
        stock_runs += [lesson.measure_stock(scene, media_directory="serial") for scene in scenes]
    print("The cold renders took", *(f"{run.seconds:.1f}" for run in runs), "s.", file=sys.stderr)
    cold = Measurement(median(run.seconds for run in runs), max(run.peak_megabytes for run in runs))
    print_row("Cold; stock one scene after another", cold, sum(run.seconds for run in stock_runs))
    sizes = {
        "lesson_megabytes": lesson.sum_megabytes("out/knn-lesson.mp4"),
        "stock_silent_megabytes": lesson.sum_megabytes("serial/videos/*/*/*.mp4"),
        "stock_peak_memory_megabytes": max(run.peak_megabytes for run in stock_runs),
    }
    print(json.dumps({name: round(size, 1) for name, size in sizes.items()}), flush=True)


def benchmark_parallel_stock(lesson: ScratchLesson) -> None:
    """Print the time of an uncached render, against stock Manim with one process on each core."""

    def render_with_stock(scene: str) -> Measurement:
        return lesson.measure_stock(scene, media_directory=f"parallel/{scene}")

    lesson.delete_cache_and_outputs()
    cold = lesson.measure_explainer()
    narration = prepare_takes(load_lesson(Project(lesson.directory, lesson.directory)))
    longest_first = sorted(
        lesson.scenes, key=lambda scene: -narration.build_timeline(scene, 60).frame_count
    )
    start = time.perf_counter()
    with ThreadPoolExecutor(os.process_cpu_count()) as executor:
        list(executor.map(render_with_stock, longest_first))
    print_row("Cold; stock with a process on each core", cold, time.perf_counter() - start)


def benchmark_edits(lesson: ScratchLesson) -> None:
    """Print the time of a cached render with nothing changed, and after each kind of small edit."""

    def time_render(edit: Edit | None = None) -> float:
        if edit:
            lesson.edit_file(*edit)
        return lesson.measure_explainer().seconds

    lesson.measure_explainer()
    print_row("Nothing changed", Measurement(measure_median(time_render)))
    stock_seconds = lesson.time_stock_rerun(EDITED_SCENE, "-qh")
    for name, edit in EDITS.items():
        task = f"{name}, to finished videos; stock's cached rerun of the scene"
        print_row(task, Measurement(measure_median(partial(time_render, edit))), stock_seconds)


def benchmark_watch(lesson: ScratchLesson) -> None:
    """Print the delay from each kind of edit to the updated `watch` preview, against stock Manim.

    Manim is timed again before each kind, to offset speed drift.
    """
    command = [LAUNCHER, "watch", EDITED_SCENE, "--port", "0"]
    server = subprocess.Popen(
        command, cwd=lesson.directory, text=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    with server, sync_playwright() as playwright:
        assert server.stdout
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page()
        page.goto(server.stdout.readline().split()[2])

        def time_save(edit: Edit) -> tuple[float, float]:
            """Apply `edit`. Return the preview's seconds to a new frame, and to completion."""
            time.sleep(SAVE_INTERVAL_SECONDS)
            page.evaluate(RECORD_NEXT_FRAME_TIME)
            start = time.time()
            lesson.edit_file(*edit)
            frame_time = page.wait_for_function("window.frameTime").json_value()
            page.wait_for_function(IS_UP_TO_DATE, polling=50)
            return frame_time - start, time.time() - start

        try:
            page.wait_for_function(IS_UP_TO_DATE, timeout=300_000)
            for name, edit in EDITS.items():
                stock_seconds = lesson.time_stock_rerun(EDITED_SCENE, "-ql")
                timings = [time_save(edit) for _ in range(SAVE_COUNT)]
                frame_seconds, total_seconds = np.median(timings, axis=0)
                task = f"{name} under watch; stock's cached draft"
                print_row(task, Measurement(frame_seconds), stock_seconds)
            print_row("A sentence under watch, to its audio", Measurement(total_seconds))
        finally:
            server.terminate()


def benchmark_other_commands(lesson: ScratchLesson) -> None:
    """Print the times of the commands other than a full render, such as `slides` and `quiz`."""
    measure = lesson.measure_explainer
    measure()
    for command in ("slides", "loop sweep", "embed scorm", "still units"):
        print_row(f"{command}, after a render", measure(*command.split()))
    for command in ("--help", "facts", "check", "words", "quiz", "storyboard", "--quality draft"):
        lesson.delete_cache_and_outputs()
        print_row(f"{command}, cold", measure(*command.split()))
        print_row(f"{command}, again", measure(*command.split()))
    print_row("quiz --variants 20", measure("quiz", "--variants", "20"))
    settings_file = lesson.directory / "assets/lesson.toml"
    original_settings = settings_file.read_bytes()
    for seed in (1, 5000, 77777):
        lesson.edit_file("assets/lesson.toml", r"train_seed = \d+", f"train_seed = {seed}")
        print_row(f"facts --find, from seed {seed}", measure("facts", "--find"))
    settings_file.write_bytes(original_settings)
    for quality in ("hd", "4k"):
        measurement = measure("render", EDITED_SCENE, "--quality", quality, "--clean")
        print_row(f"render {EDITED_SCENE}, {quality}", measurement)


def benchmark_tables(lesson: ScratchLesson) -> None:
    """Time `init` and a draft render on two CSV datasets: the penguins, and 200,000 random rows."""
    rng, synthetic_table = np.random.default_rng(0), lesson.directory / "clouds.csv"
    labels = rng.integers(2, size=200_000)
    rows = np.column_stack([rng.normal(labels, size=(2, len(labels))).T, labels])
    np.savetxt(synthetic_table, rows, "%.4f,%.4f,kind %d", header="x,y,kind", comments="")
    penguin_columns = "bill_length_mm body_mass_g --label species --classes Adelie Chinstrap"
    for table, columns in (
        (BUNDLED_DIRECTORY / "examples/penguins.csv", penguin_columns),
        (synthetic_table, "x y --label kind"),
    ):
        with tempfile.TemporaryDirectory() as directory:
            start = time.perf_counter()
            init_options = "--data", str(table), "--features", *columns.split()
            measure = ScratchLesson(Path(directory), *init_options).measure_explainer
            print_row(f"{table.name}: init", Measurement(time.perf_counter() - start))
            print_row(f"{table.name}: draft", measure("--no-voice", "--quality", "draft"))
            print_row(f"{table.name}: facts, again", measure("facts"))


def benchmark_large_lesson(lesson: ScratchLesson) -> None:
    """Time commands on a lesson with ten copies of each scene, and then with ten times the dots."""
    directory, measure = lesson.directory, lesson.measure_explainer
    script_file, settings_file = directory / "assets/script.md", directory / "assets/lesson.toml"
    script, settings = script_file.read_text("utf-8"), settings_file.read_text("utf-8")
    copies = {f"{scene}_{index}": scene for index in range(10) for scene in lesson.scenes}
    for copy, scene in copies.items():
        shutil.copy(directory / f"scenes/{scene}.py", directory / f"scenes/{copy}.py")
    preamble, sections = re.split(r"(?m)^(?=## )", script, maxsplit=1)
    renamed = (re.sub(r"(?m)^## \w+", rf"\g<0>_{index}", sections) for index in range(10))
    script_file.write_text(preamble + "".join(renamed), "utf-8")
    cuts = f"[cuts]\nlong = {list(copies)}\n[voice]"
    lesson.edit_file("assets/lesson.toml", r"(?s)\[cuts\].*?\[voice\]", cuts)
    print_row("Ten times the script: check", measure("check"))
    print_row("Ten times the script: 1080p", measure())

    print_row("The usual dots: render sweep", measure("render", "sweep_0", "--clean"))
    settings_file.write_text(settings.replace("dots = 100", "dots = 1000"), "utf-8")
    script_file.write_text(re.sub(r"\[claim [\w-]+\]", "", script), "utf-8")
    print_row("Ten times the dots: facts, cold", measure("facts"))
    print_row("Ten times the dots: render sweep", measure("render", "sweep", "--no-voice"))


PARTS = {  # in the order in which they run
    "cold": benchmark_cold_render,
    "parallel": benchmark_parallel_stock,
    "edits": benchmark_edits,
    "watch": benchmark_watch,
    "others": benchmark_other_commands,
    "tables": benchmark_tables,
    "large": benchmark_large_lesson,  # last, since it rewrites the lesson
}


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parts = parser.parse_args(arguments).parts or ["cold", "edits", "watch"]
    print("| Work | knn-explainer | Stock | Ratio | Peak memory |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as directory:
        lesson = ScratchLesson(Path(directory))
        for part in sorted(parts, key=[*PARTS].index):
            PARTS[part](lesson)


if __name__ == "__main__":
    main(sys.argv[1:])
