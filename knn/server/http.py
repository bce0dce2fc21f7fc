"""Runs an HTTP server on the loopback interface."""

import signal
import socket
from collections.abc import Callable, Sequence

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import BaseRoute

from knn.core.diagnostics import Diagnostic, LessonError

LOOPBACK = "127.0.0.1"


def create_listener(port: int) -> socket.socket:
    """Listen on the loopback `port`, or a free one if it is 0. Raise `LessonError` on failure."""
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        message, hint = f"Cannot listen on port {port} ({error}).", "Choose another with --port."
        raise LessonError(Diagnostic("port-unavailable", message, hint)) from None


def format_url(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/"


def install_signal_handlers() -> None:
    """Treat SIGTERM as SIGINT, on which both asyncio and uvicorn shut down gracefully."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))


async def serve_routes(
    routes: Sequence[BaseRoute],
    listener: socket.socket,
    shutdown_timeout: int,
    on_shutdown: Callable[[], object] = lambda: None,
) -> None:
    """Serve `routes` on `listener`. Reject any Host header but loopback, to prevent DNS rebinding.

    On SIGINT, call `on_shutdown`, and then wait up to `shutdown_timeout` seconds for open requests.
    """

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            on_shutdown()
            await super().shutdown(sockets)

    host_check = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    app = Starlette(routes=routes, middleware=[host_check])
    config = uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=shutdown_timeout)
    await Server(config).serve([listener])
