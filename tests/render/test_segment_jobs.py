"""Segment jobs, and the queue that passes them between workers."""

from pathlib import Path

from knn.core.cache.store import Cache
from knn.render.messages import FramesCompleted
from knn.render.options import DRAFT
from knn.render.raster.display_list import CameraView, DisplayList
from knn.render.video import segment_jobs
from knn.render.video.segment_jobs import SegmentJob, SegmentQueue, run_queued_job
from tests.support.diagnostics import collect_diagnostics

SCENE_FILE = Path("probe.py")


def create_job(cache, key, view_size=(4, 3)):
    """Return a job for six frames, in three shades of red."""
    views = [CameraView((0, 0), view_size, (red, 0, 0, 255)) for red in (10, 90, 200)]
    return SegmentJob(key, cache, DRAFT, [(DisplayList(view), 2) for view in views])


def test_a_queued_job_gives_the_same_segment_as_a_direct_one(tmp_path):
    cache, job_files, messages = Cache(tmp_path / "cache"), [], []
    assert create_job(cache, "direct").encode_to_cache() == 6
    assert SegmentQueue(tmp_path, job_files.append).try_enqueue(create_job(cache, "queued"))
    assert not cache.has("queued")
    run_queued_job(*job_files, SCENE_FILE, messages.append)
    assert cache.get("queued") == cache.get("direct")
    assert messages == [FramesCompleted(6)]
    assert not job_files[0].exists()


def test_a_full_queue_rejects_jobs_until_one_has_run(tmp_path, monkeypatch):
    monkeypatch.setattr(segment_jobs, "MAX_QUEUED_BYTES", 1)
    cache, job_files = Cache(tmp_path / "cache"), []
    queue = SegmentQueue(tmp_path, job_files.append)
    assert queue.try_enqueue(create_job(cache, "first"))
    assert not queue.try_enqueue(create_job(cache, "second"))
    run_queued_job(*job_files, SCENE_FILE, lambda _: None)
    assert queue.try_enqueue(create_job(cache, "second"))


def test_a_failed_job_is_reported_against_its_scene(tmp_path):
    job_files = []
    invalid_job = create_job(Cache(tmp_path), "invalid", view_size=(0, 0))
    SegmentQueue(tmp_path, job_files.append).try_enqueue(invalid_job)
    (diagnostic,) = collect_diagnostics(run_queued_job, *job_files, SCENE_FILE, lambda _: None)
    assert (diagnostic.code, diagnostic.file) == ("rasterization-failed", SCENE_FILE)
    assert "'probe'" in diagnostic.message
