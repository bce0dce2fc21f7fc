"""The edits that docs/editing.md describes, made as a teacher would make them."""

import json
import re
import resource
import shutil
from itertools import pairwise

import av
import numpy as np
import pyloudnorm
import pytest
from PIL import Image

from knn.core.project import BUNDLED_DIRECTORY
from tests.support.probes import (
    SENTENCES,
    add_scene,
    decode_audio,
    decode_frame_at,
    decode_frames,
    read_file_tree,
    set_cuts,
)

SETTINGS, SCRIPT = "assets/lesson.toml", "assets/script.md"
DRAFT = "--quality", "draft"
slow = pytest.mark.slow


@pytest.fixture
def probe_workspace(workspace):
    body = 'self.at("first", FadeIn(Dot()))\nself.at("second", Create(Square()))'
    add_scene(workspace, "probe", body)
    set_cuts(workspace, clip=["probe"])
    return workspace


def list_takes(workspace):
    return set(workspace.project.takes_directory.iterdir())


@slow
def test_facts_as_json_even_where_a_claim_is_false(workspace):
    facts = json.loads(workspace.run_expecting_success("facts", "--json").stdout)
    assert (facts["islands"]["1"], facts["training_mistakes"]["3"]) == (4, 7)
    assert (facts["new_mistakes"]["1"], facts["mistakes_in_islands"]) == (14, 5)
    assert len(facts["training_dots"]) == len(facts["new_dots"]) == 100
    assert facts["training_dots"][0] == [pytest.approx(0.91911093), pytest.approx(-0.49449554), "A"]
    workspace.replace_text(SETTINGS, "new_seed = 168555", "new_seed = 9")
    assert not json.loads(workspace.run_expecting_success("facts", "--json").stdout)["claims"][
        "one-is-worst"
    ]
    assert "FALSE  one-is-worst:" in workspace.run_expecting_success("facts").stdout
    workspace.replace_text(SCRIPT, "So judge a method", "[claim one-is-worst] So judge a method")
    assert re.search(r"one-is-worst.*\[false-claim\]", workspace.run_expecting_failure())


@slow
@pytest.mark.thorough
def test_find_gives_seeds_for_the_teachers_claims_and_the_default_story(workspace):
    workspace.replace_text(SETTINGS, "231982054", "1")
    workspace.replace_text(SCRIPT, "So which map", "[claim islands-stay-gone] So which map")
    assert "[false-claim]" in workspace.run_expecting_failure("check")
    assert "[no-seed-found]" in workspace.run_expecting_failure("facts", "--find", "--tries", 2)
    _, train, new = workspace.run_expecting_success("facts", "--find").stdout.splitlines()
    workspace.replace_text(SETTINGS, "train_seed = 1", train)
    workspace.replace_text(SETTINGS, "new_seed = 168555", new)
    assert "No errors" in workspace.run_expecting_success("check").stdout
    assert "on new dots, the worst on our slider" in workspace.run_expecting_success("words").stdout


@slow
def test_reword_a_sentence_then_tidy(probe_workspace):
    probe_workspace.run_expecting_success(*DRAFT)
    before = list_takes(probe_workspace)
    probe_workspace.replace_text(SCRIPT, f"[second] {SENTENCES[1]}", "[second] Is x < 2 & y > $3?")
    assert (
        "Synthesized 1 take; drew probe"
        in probe_workspace.run_expecting_success(*DRAFT, "--clean").stderr
    )
    (new,) = list_takes(probe_workspace) - before
    assert pyloudnorm.Meter(48_000).integrated_loudness(decode_audio(new)) == pytest.approx(
        -19, abs=0.5
    )
    assert (
        "Is x &lt; 2 &amp; y &gt; $3?"
        in (probe_workspace.path / "out/draft/knn-clip.vtt").read_text()
    )

    probe_workspace.replace_text(SCRIPT, "Is x < 2 & y > $3?", SENTENCES[1])
    (user_file := probe_workspace.project.takes_directory / "my own.m4a").write_text("mine")
    assert "Synthesiz" not in probe_workspace.run_expecting_success(*DRAFT).stderr and new.exists()
    probe_workspace.run_expecting_success("tidy")
    assert list_takes(probe_workspace) == before | {user_file}


@slow
def test_fix_a_pronunciation_and_replace_a_damaged_take(probe_workspace):
    probe_workspace.replace_text(SETTINGS, "[voice.say]", '[voice.say]\nblue = "bloo"')
    (damaged,) = probe_workspace.project.takes_directory.glob("each-gets-one-vote.*")
    damaged.write_bytes(damaged.read_bytes()[:900])
    assert f"{damaged.name}: " in probe_workspace.run_expecting_failure(*DRAFT)
    assert damaged.stat().st_size == 900
    damaged.unlink()
    stderr = probe_workspace.run_expecting_success(*DRAFT).stderr
    assert "bloo circles" in stderr and "Synthesized 1 take;" in stderr  # the other is bundled
    assert SENTENCES[1] in (probe_workspace.path / "out/draft/knn-clip.txt").read_text()


@slow
def test_change_the_voice_and_the_pace(probe_workspace):
    probe_workspace.replace_text(SETTINGS, "en_GB-cori-high", "en_US-john-medium")
    lengths = []
    for pace in (0.6, 1.4):
        file = probe_workspace.project.settings_file
        file.write_text(
            re.sub(r"pace = [\d.]+", f"pace = {pace}", file.read_text("utf-8")), "utf-8"
        )
        assert "Synthesized 2 takes" in probe_workspace.run_expecting_success(*DRAFT).stderr
        lengths.append(len(decode_audio(probe_workspace.path / "out/draft/knn-clip.mp4")))
    assert lengths[0] > 1.2 * lengths[1]


@slow
def test_a_voice_that_cannot_be_fetched(probe_workspace, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    probe_workspace.replace_text(SETTINGS, "en_GB-cori-high", "en_GB-nobody-low")
    line = probe_workspace.find_line_number(SETTINGS, "en_GB-nobody-low")
    stderr = probe_workspace.run_expecting_failure("render")
    assert re.search(rf"lesson.toml:{line}: .*en_GB-nobody-low.*\[voice-", stderr)


@slow
def test_add_the_manuals_scenes_and_reorder_a_cut(workspace):
    for page, name in (("editing", "strays"), ("scenes", "closer")):
        manual = (BUNDLED_DIRECTORY / f"docs/{page}.md").read_text("utf-8")
        source, script_text = (
            re.search(rf"(?s)```{language}\n({start}.*?)```", manual)[1]
            for language, start in (("python", "from"), ("markdown", f"## {name}"))
        )
        (workspace.path / f"scenes/{name}.py").write_text(source, "utf-8")
        with workspace.project.script_file.open("a", encoding="utf-8") as script:
            script.write(script_text)
    set_cuts(workspace, recap=["reference_card", "strays", "closer"])
    workspace.replace_text(SETTINGS, '"#12151C"', '"#200020"')
    workspace.run_expecting_success(*DRAFT)
    video = workspace.path / "out/draft/knn-recap.mp4"
    with av.open(f"file:{video}") as file:
        first, second, _ = file.chapters()
    assert (first["metadata"]["title"], second["metadata"]["title"]) == (
        "Reference card",
        "The strays",
    )
    assert decode_frame_at(video, 1)[-1, -1].tolist() == pytest.approx([32, 0, 32], abs=3)
    # The two were not neighbours, so one dissolves into the other, with no jump and no blank.
    join = float(second["start"] * second["time_base"])
    join_frames = [
        f.to_ndarray()[:480].astype(int) for f in decode_frames(video) if -0.6 < f.time - join < 0.1
    ]
    differences = [abs(previous - current).mean() for previous, current in pairwise(join_frames)]
    assert (
        max(differences) < 0.3 * abs(join_frames[0] - join_frames[-1]).mean()
        and min(map(np.ptp, join_frames)) > 80
    )


@slow
def test_qualities_and_a_draft_never_replaces_a_finished_video(probe_workspace):
    elsewhere = probe_workspace.path / "else where"
    assert (
        "else where/scenes/probe.srt"
        in probe_workspace.run_expecting_success(
            "render", "probe", "--quality", "4k", "--out", elsewhere
        ).stdout
    )
    finished = read_file_tree(elsewhere)
    probe_workspace.run_expecting_success("render", "probe", *DRAFT, "--out", elsewhere)
    assert finished.items() < read_file_tree(elsewhere).items()
    for name, height in (("scenes", 2160), ("draft/scenes", 480)):
        assert next(decode_frames(elsewhere / name / "probe.mp4")).height == height
        assert abs(decode_audio(elsewhere / name / "probe.mp4")).max() > 0.2


@slow
def test_the_storyboard_has_a_frame_for_each_cue(probe_workspace):
    assert probe_workspace.run_expecting_success("storyboard").stdout == "out/storyboard.png\n"
    sheet = np.array(Image.open(probe_workspace.path / "out/storyboard.png").convert("L"))
    dot, square, nothing = ((sheet[16:376, 16 + 656 * n :][:, :640] > 180).sum() for n in range(3))
    assert 0 == nothing < dot < square


@slow
def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time(workspace):
    def set_resource_limits():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    workspace.replace_text(SETTINGS, "dots = 100", "dots = 1_000_000_000")
    with workspace.project.script_file.open("ab") as script:
        script.truncate(10**10)
    stderr = workspace.run_expecting_failure(preexec_fn=set_resource_limits)
    assert "2000" in stderr and "[file-too-large]" in stderr


@slow
def test_init_never_overwrites(workspace, tmp_path):
    workspace.run_expecting_success("init", tmp_path / "copy")
    copied = read_file_tree(tmp_path / "copy/assets")
    assert (
        len(copied) == 3 and copied.items() <= read_file_tree(BUNDLED_DIRECTORY / "assets").items()
    )
    (tmp_path / "copy/assets/script.md").write_text("mine")
    shutil.rmtree(tmp_path / "copy/scenes")
    before = read_file_tree(tmp_path / "copy")
    stderr = workspace.run_expecting_failure("init", tmp_path / "copy")
    assert re.search(r"script\.md: .*\[file-exists\]", stderr)
    assert read_file_tree(tmp_path / "copy") == before


@slow
def test_the_ninety_second_version_is_made_by_deleting_alone(workspace):
    short_script = (BUNDLED_DIRECTORY / "docs/ninety-seconds.md").read_text("utf-8")
    lines = iter(workspace.project.script_file.read_text("utf-8").splitlines())
    assert all(line in lines for line in short_script.splitlines() if line and "<!--" not in line)
    workspace.project.script_file.write_text(short_script, "utf-8")
    set_cuts(workspace, clip=re.findall(r"(?m)^## (\w+)", short_script))
    assert "Synthesiz" not in workspace.run_expecting_success(*DRAFT).stderr
    seconds = len(decode_audio(workspace.path / "out/draft/knn-clip.mp4")) / 48_000
    assert 80 <= seconds <= 90
