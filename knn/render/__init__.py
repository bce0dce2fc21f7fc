"""Renders scenes into cached H.264 segments and stills, and assembles videos from them.

`pipeline.render_scenes` is the entry point. It takes these steps:

1. `plan` decides which scenes are stale.
2. `pool` runs each stale scene in a worker process (`worker`).
3. `frame_capture` records each frame as a display list, in place of Manim's renderer.
4. `segmenter` groups the display lists into segments, which are cached by content.
5. `raster` and `video.encoder` rasterize and encode the segments that the cache lacks.

`video.assembly` then muxes segments and takes into an MP4 file. `options`, `build_stamp` and `pool`
are imported at start-up, and must not import Manim, NumPy or PyAV.
"""
