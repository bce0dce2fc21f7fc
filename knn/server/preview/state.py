"""The state of the preview page, which is published to every open page whenever it changes."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from itertools import chain

from knn.core.log import logger
from knn.server.preview.messages import WHOLE_LESSON, ErrorsByScene, Preview


@dataclass
class PreviewState:
    """The preview page's scenes, video, status and errors. Call `publish_update` after a change."""

    scene: str | None  # the one selected in the page's menu
    scenes: list[str] = field(default_factory=list)
    preview: Preview | None = None  # from the last successful build
    preview_scene: str | None = None
    build_status: str = ""  # empty unless a build is running
    voice_status: str = ""  # empty unless a voice job is running
    load_errors: ErrorsByScene = field(default_factory=dict)
    render_errors: ErrorsByScene = field(default_factory=dict)
    voice_errors: ErrorsByScene = field(default_factory=dict)
    _logged_errors: list[str] = field(default_factory=list)
    _update_event: asyncio.Event = field(default_factory=asyncio.Event)
    _is_closed: bool = False

    def publish_update(self) -> None:
        """Send the current state to every open preview page, and log any new errors."""
        errors = self._list_errors()
        for error in errors:
            if error not in self._logged_errors:
                logger.error(error)
        self._logged_errors = errors
        self._update_event.set()
        self._update_event = asyncio.Event()

    def close_streams(self) -> None:
        """End the stream of updates to every open preview page, so the server can shut down."""
        self._is_closed = True
        self._update_event.set()

    async def stream_updates(self) -> AsyncIterator[dict[str, object]]:
        """Yield the scenes, status, errors and video metadata as JSON, now and on each change."""
        while not self._is_closed:
            update_event = self._update_event
            yield self._build_payload()
            await update_event.wait()

    def _build_payload(self) -> dict[str, object]:
        preview = self.preview and vars(self.preview) | {"scene": self.preview_scene, "video": None}
        return {
            "scene": self.scene,
            "scenes": self.scenes,
            "status": self._format_status(),
            "problems": self._list_errors(),
            "preview": preview,
            "isStale": self.preview_scene != self.scene or self._is_blocked(),
        }

    def _format_status(self) -> str:
        if self.build_status or self.voice_status:
            return self.build_status or self.voice_status
        if self._is_blocked() or not self.preview:
            return "Stopped by an error."
        if self.scene in self.voice_errors:
            return "The video is rendered, but its audio has an error."
        if failed_scenes := [*self.load_errors | self.render_errors | self.voice_errors]:
            return f"This scene is rendered, but there is an error in {', '.join(failed_scenes)}."
        return f"Up to date. {self.preview.summary}"

    def _is_blocked(self) -> bool:
        return not {WHOLE_LESSON, self.scene}.isdisjoint(self.load_errors | self.render_errors)

    def _list_errors(self) -> list[str]:
        # A scene's load errors replace its render errors, which are from an earlier version of it.
        groups = *(self.render_errors | self.load_errors).values(), *self.voice_errors.values()
        return list(dict.fromkeys(chain(*groups)))
