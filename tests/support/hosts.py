"""Static web servers on the loopback interface, and a page to paste snippets into."""

import socket
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import uvicorn
from starlette.staticfiles import StaticFiles


@contextmanager
def serve_directory(directory):
    """Serve `directory` with support for range requests, and yield the port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        app = StaticFiles(directory=directory, html=True)
        config = uvicorn.Config(app, log_level="critical", lifespan="off")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        yield listener.getsockname()[1]
        server.should_exit = server.force_exit = True
        thread.join()


@contextmanager
def serve_without_ranges(directory, resume_event=None):
    """Serve `directory`, ignoring range requests, and yield the port.

    With `resume_event`, delay the second half of each video until the event is set.
    """

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, destination):
            content = source.read()
            with suppress(ConnectionError):
                destination.write(content[: len(content) // 2])
                if resume_event and self.path.endswith(".mp4"):
                    resume_event.wait()
                destination.write(content[len(content) // 2 :])

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=directory)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_port
        if resume_event:
            resume_event.set()
        server.shutdown()


def write_host_page(directory, *snippets):
    """Write week3.html in `directory`, with the contents of the `snippets` files."""
    head = '<!doctype html><html lang="en"><title>Week 3</title><link rel="icon" href="data:,">'
    body = "".join(snippet.read_text("utf-8") for snippet in snippets)
    directory.mkdir(exist_ok=True)
    (directory / "week3.html").write_text(f"{head}<main>{body}</main>", "utf-8")
