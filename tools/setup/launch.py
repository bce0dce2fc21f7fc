"""Updates .venv, then runs knn-explainer in it. render.sh and render.cmd call this script.

It runs on the machine's own Python 3 at every start, so it imports as little as possible.
"""

import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    actual = f"{sys.executable} is {sys.version.split()[0]}"
    sys.exit(f"Set-up needs Python 3.9 or later, but {actual}. Install a newer one and try again.")

from certificates import select_linux_store
from environment import PYTHON, ROOT, ensure


def exec_python(*arguments: str) -> None:
    """Replace this process with .venv's Python, or on Windows run it and exit with its status."""
    command = [str(PYTHON), *arguments]
    if sys.platform == "win32":  # where exec would return to the prompt immediately
        import signal
        import subprocess

        # The console sends these to the program too, which handles them.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    else:
        os.execv(PYTHON, command)


def main(arguments: list[str]) -> None:
    select_linux_store()
    ensure("native", "program")
    # Lets the program install Piper or PocketSphinx when it first needs them.
    os.environ["KNN_LAUNCHER"] = str(ROOT / "tools" / "setup" / "launch.py")
    if arguments == ["--install-voice"]:
        ensure("voice")
    elif arguments == ["--install-recordings"]:
        ensure("voice", "listener")
    elif arguments[:1] == ["test"]:
        ensure("test", "voice", "listener")
        os.chdir(ROOT)
        exec_python("-m", "pytest", *arguments[1:])
    else:
        exec_python("-P", "-m", "knn", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        print("Set-up was interrupted. Run the command again to finish it.", file=sys.stderr)
        sys.exit(130)
    except OSError as error:
        sys.exit(f"Set-up stopped: {error}")
