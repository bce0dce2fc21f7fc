"""The subprocess of a `RemoteModule`: remote_server.py MODULE_FILE. It must run on Python 3.13.

It reads a function's name and arguments, writes the result, and repeats until its input ends.
"""

import os
import pickle
import signal
import sys
from contextlib import suppress
from importlib.util import module_from_spec, spec_from_file_location


def serve_module(file: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller handles Ctrl-C
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as results:
        os.dup2(2, 1)  # so that a library's output cannot corrupt the results
        spec = spec_from_file_location("remote_module", file)
        assert spec and spec.loader
        spec.loader.exec_module(module := module_from_spec(spec))
        while True:
            function_name, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(getattr(module, function_name)(*arguments), results)
            results.flush()


if __name__ == "__main__":
    serve_module(sys.argv[1])
