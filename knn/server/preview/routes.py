"""The preview's HTTP routes: the page, its state as server-sent events, and its video."""

import asyncio
import json
import socket
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from knn.server.http import serve_routes
from knn.server.preview.scheduler import RebuildScheduler

PAGE_FILE = Path(__file__).with_name("page.html")


async def serve_preview(scheduler: RebuildScheduler, listener: socket.socket) -> None:
    """Run `scheduler`, and serve its preview on `listener`, until interrupted."""
    async with asyncio.TaskGroup() as tasks:
        watch_task = tasks.create_task(scheduler.watch_files())
        routes, close_streams = _build_routes(scheduler), scheduler.state.close_streams
        await serve_routes(routes, listener, shutdown_timeout=1, on_shutdown=close_streams)
        watch_task.cancel()


def _build_routes(scheduler: RebuildScheduler) -> list[BaseRoute]:
    state = scheduler.state

    async def get_page(_: Request) -> Response:
        return HTMLResponse(PAGE_FILE.read_bytes())

    async def stream_states(_: Request) -> Response:
        events = (f"data: {json.dumps(update)}\n\n" async for update in state.stream_updates())
        return StreamingResponse(events, media_type="text/event-stream")

    async def get_video(request: Request) -> Response:
        """Serve the video from memory, so that no file is held open."""
        if not state.preview or state.preview.name != request.path_params["name"]:
            return Response(status_code=404)
        return Response(state.preview.video, media_type="video/mp4")

    async def select_scene(request: Request) -> Response:
        if (scene := request.path_params["name"]) not in state.scenes:
            return Response(status_code=404)
        scheduler.select_scene(scene)
        return Response(status_code=204)

    return [
        Route("/", get_page),
        Route("/states", stream_states),
        Route("/video/{name}", get_video),
        # A cross-origin PUT needs a CORS preflight, so another site cannot send this request.
        Route("/scene/{name}", select_scene, methods=["PUT"]),
    ]
