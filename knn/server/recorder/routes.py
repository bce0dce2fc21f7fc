"""The recording page's HTTP routes. All require a URL token, and writes also check the Origin."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from knn.audio.recordings.directory import RecordingDirectory
from knn.core.diagnostics import LessonError
from knn.server.recorder.session import RecordingSession
from knn.server.recorder.thumbnails import ThumbnailRenderer

PAGE_DIRECTORY = Path(__file__).with_name("page")
# On Windows, `mimetypes` reads these from the registry, where they are often wrong.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self' blob: data:; frame-ancestors 'none'",
}
MAX_UPLOAD_BYTES = 100_000_000


def create_routes(
    session: RecordingSession, thumbnails: ThumbnailRenderer, token: str
) -> list[BaseRoute]:
    """Return the recording page's HTTP routes, under /`token`/. Any other path gets status 403."""
    session_lock = asyncio.Lock()  # there is only one decoder

    def build_reply(action: Callable[[], None]) -> dict[str, object]:
        """Run `action`, and return as JSON each scene's sentences and their recording status.

        An error's text is under "problem". If the lesson is invalid, "scenes" is absent.
        """
        reply: dict[str, object] = {}
        with _report_errors(reply):
            action()
        with _report_errors(reply):
            reply["revision"] = session.compute_revision()
            reply |= session.refresh_state()
        return reply

    async def respond_with_state(action: Callable[[], None] = lambda: None) -> Response:
        async with session_lock:
            return JSONResponse(await asyncio.to_thread(build_reply, action), headers=HEADERS)

    async def get_revision(_: Request) -> Response:
        reply: dict[str, object] = {}
        with _report_errors(reply):
            reply["revision"] = await asyncio.to_thread(session.compute_revision)
        return JSONResponse(reply, headers=HEADERS)

    async def get_state(_: Request) -> Response:
        return await respond_with_state()

    async def post_attempt(request: Request) -> Response:
        _require_same_origin(request)
        scene, wav = require_scene(request), await _read_wav_body(request)
        key, text = request.path_params["key"], request.query_params.get("words", "")
        try:
            path = RecordingDirectory.from_project(session.project).save_attempt(scene, text, wav)
        except OSError as error:
            raise HTTPException(507, str(error)) from None
        return await respond_with_state(lambda: session.validate_attempt(key, path))

    async def put_approval(request: Request) -> Response:
        _require_same_origin(request)
        key, audio_version = request.path_params["key"], request.query_params.get("audio", "")
        return await respond_with_state(lambda: session.approve_candidate(key, audio_version))

    async def get_audio(request: Request) -> Response:
        async with session_lock:
            wav = await asyncio.to_thread(session.encode_candidate, request.path_params["key"])
        if not wav:
            raise HTTPException(404)
        return Response(wav, media_type="audio/wav", headers=HEADERS)

    async def get_thumbnail(request: Request) -> Response:
        scene, version = require_scene(request), request.path_params["version"]
        if not (directory := thumbnails.request_thumbnails(scene, version)):
            return Response(status_code=202, headers=HEADERS)  # the page polls until it is ready
        if not (path := directory / f"{request.path_params['sentence']}.png").exists():
            raise HTTPException(404)
        return FileResponse(path, media_type="image/png")

    def require_scene(request: Request) -> str:
        if (scene := request.path_params["scene"]) not in session.project.list_scene_names():
            raise HTTPException(404)
        return str(scene)

    routes = [
        Route("/", _get_page_file),
        Route("/state", get_state),
        Route("/revision", get_revision),
        Route("/attempts/{scene}/{key}", post_attempt, methods=["POST"]),
        Route("/approvals/{key}", put_approval, methods=["PUT"]),
        Route("/sounds/{key}", get_audio),
        Route("/pictures/{scene}/{version}/{sentence:int}", get_thumbnail),
        Route("/{name}", _get_page_file),
    ]
    forbidden = PlainTextResponse("Open the complete URL that 'record' printed.", 403)
    return [Mount(f"/{token}", routes=routes), Mount("/", forbidden)]


@contextmanager
def _report_errors(reply: dict[str, object]) -> Iterator[None]:
    try:
        yield
    except (LessonError, OSError) as error:
        reply["problem"] = str(error)


async def _get_page_file(request: Request) -> Response:
    name = request.path_params.get("name", "index.html")
    for path in PAGE_DIRECTORY.iterdir():
        if path.name == name:
            return FileResponse(path, media_type=MEDIA_TYPES[path.suffix], headers=HEADERS)
    raise HTTPException(404)


def _require_same_origin(request: Request) -> None:
    if request.headers.get("origin") != f"http://{request.headers['host']}":
        raise HTTPException(403, "The Origin header must be that of the recording page.")


async def _read_wav_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_UPLOAD_BYTES:
            raise HTTPException(413, f"The attempt exceeds {MAX_UPLOAD_BYTES // 10**6} MB.")
    if body[:4] + body[8:12] != b"RIFFWAVE":
        raise HTTPException(415, "The attempt is not a WAV file.")
    return bytes(body)
