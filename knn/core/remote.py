"""Calls the functions of a module in a subprocess, which may run another version of Python.

PocketSphinx has no wheel after Python 3.13, and neither has onnxruntime, which Piper needs, on an
Intel Mac or macOS 13. Set-up installs such a library in a Python 3.13 of its own.
"""

import pickle
import sys
import weakref
from importlib.util import find_spec
from pathlib import Path
from subprocess import PIPE, Popen
from threading import Lock
from typing import Any

from knn.core.diagnostics import Diagnostic, LessonError

SERVER_SCRIPT = Path(__file__).with_name("remote_server.py")
INTERPRETER = "python.exe" if sys.platform == "win32" else "bin/python"
SITE_PACKAGES = "Lib/site-packages" if sys.platform == "win32" else "lib/python3.??/site-packages"
SPEECH_PREFIX = Path(sys.prefix, "speech")  # as in tools/setup/environment.py


class RemoteModule:
    """A proxy for the module in `file`, run in a subprocess whose Python has `library` installed.

    The subprocess starts at the first call, restarts after a crash, and ends with this object.
    """

    def __init__(self, file: Path, library: str) -> None:
        self._file, self._library = file, library
        self._process: Popen[bytes] | None = None
        self._lock = Lock()

    def call(self, function_name: str, *arguments: object) -> Any:
        """Call the module's function `function_name` in the subprocess, and return its result.

        Arguments and results must be of built-in types. Raise `LessonError` if the subprocess
        exits.
        """
        with self._lock:
            process = self._process = self._process or self._start_process()
            assert process.stdin and process.stdout
            try:
                pickle.dump((function_name, arguments), process.stdin)
                process.stdin.flush()
                return pickle.load(process.stdout)
            except EOFError, OSError:
                self._process = None
                message = f"The {self._library} subprocess exited with status {process.wait()}."
                hint = "The terminal may show the cause. Try again."
                raise LessonError(Diagnostic("subprocess-exited", message, hint)) from None

    def _start_process(self) -> Popen[bytes]:
        python = sys.executable if find_spec(self._library) else SPEECH_PREFIX / INTERPRETER
        process = Popen([python, "-P", SERVER_SCRIPT, self._file], stdin=PIPE, stdout=PIPE)
        weakref.finalize(self, _kill_process, process)
        return process


def _kill_process(process: Popen[bytes]) -> None:
    process.kill()
    process.communicate()
