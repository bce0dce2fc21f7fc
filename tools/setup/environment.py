"""Creates .venv and keeps it up to date with the pins, using only Python 3.9's standard library.

It is installed in parts (see `ensure`). A stamp file records the pins of each installed part.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

from certificates import add_system_certificates_to_pip

IS_WINDOWS = sys.platform == "win32"
ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
INTERPRETER = "python.exe" if IS_WINDOWS else "bin/python"  # relative to a conda prefix
PYTHON = VENV / INTERPRETER
SPEECH_PREFIX = VENV / "speech"  # where knn/core/remote.py looks for Python 3.13
STDLIB_GLOB = "Lib" if IS_WINDOWS else "lib/python3.??"  # a glob pattern, relative to VENV
LOCK_FILE = VENV / "lock"
INSTALLER = VENV / "installer"
INSTALLER_BIN = INSTALLER / ("Scripts" if IS_WINDOWS else "bin")
UV = INSTALLER_BIN / "uv"
PINS = ROOT / "constraints.txt"
NATIVE_PINS = ROOT / "tools" / "setup" / "conda-pins.txt"
SPEECH_CONDA_PINS = ROOT / "tools" / "setup" / "speech-conda-pins.txt"
OLDER_MAC_PIPER_PINS = ROOT / "tools" / "setup" / "older-mac-piper-pins.txt"
INSTALLER_PINS = ROOT / "tools" / "setup" / "installer-pins.txt"
# PyPI has no wheel of these for some systems. Where conda has supplied one, uv must leave it.
CONDA_DISTRIBUTIONS = "pycairo", "moderngl", "av"
PIPER_DISTRIBUTIONS = "piper-tts", "onnx"


def compute_stamp(part: str) -> tuple[Path, str]:
    """Return the path and expected text of the file marking package group `part` as installed."""
    sources = [INSTALLER_PINS, NATIVE_PINS]
    if part != "native":
        sources += [PINS, SPEECH_CONDA_PINS, OLDER_MAC_PIPER_PINS, ROOT / "pyproject.toml"]
    # The environment holds absolute paths, so a moved checkout needs a new one.
    text = "\n".join([ascii(str(ROOT)), *(source.read_text("utf-8") for source in sources)])
    return VENV / f"{part}.ready", text


def is_ready(part: str) -> bool:
    """Return whether the package group `part` is fully installed in .venv, at the current pins."""
    path, text = compute_stamp(part)
    return path.exists() and PYTHON.exists() and path.read_text("utf-8") == text


def run(step: str, *command: str | Path, variables: dict[str, str] | None = None) -> None:
    """Run `command` with the extra environment `variables`. Exit, naming `step`, if it fails.

    The command prints its own error, so the message does not guess at a cause.
    """
    import subprocess

    environment = os.environ | (variables or {})
    if subprocess.run(command, stdout=sys.stderr, cwd=ROOT, env=environment).returncode:
        sys.exit(
            f"Set-up could not {step}, for the reason above. "
            "Fix that, then run the command again. docs/install.md may help."
        )


def clear_venv() -> None:
    """Delete everything in .venv except the lock file."""
    import shutil

    if Path(sys.executable).parent.resolve().is_relative_to(VENV.resolve()):
        sys.exit(f"{VENV} must be rebuilt, but it contains the running Python. Use a new terminal.")
    for entry in VENV.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry != LOCK_FILE:
            entry.unlink()


def install_native() -> None:
    """Rebuild .venv with conda-forge's Python, and the libraries for which PyPI has no wheels."""
    clear_venv()
    run("create an environment for its installers", sys.executable, "-m", "venv", INSTALLER)
    add_system_certificates_to_pip(INSTALLER)
    python = INSTALLER_BIN / "python"
    pip = "-m", "pip", "install", "-q", "--disable-pip-version-check", "--only-binary", ":all:"
    run("download its installers", python, *pip, "-r", INSTALLER_PINS)
    install_from_conda("its own Python", NATIVE_PINS, VENV)


def install_from_conda(description: str, pins: Path, prefix: Path) -> None:
    script = ROOT / "tools" / "setup" / "conda_prefix.py"
    run(f"download {description}", INSTALLER_BIN / "python", script, pins, prefix)


def list_distributions() -> set[str]:
    """Return the names of the .dist-info directories in .venv."""
    return {path.name for path in VENV.glob(f"{STDLIB_GLOB}/site-packages/*.dist-info")}


def install_packages(
    python: Path, *arguments: str, variables: dict[str, str] | None = None
) -> None:
    """Run `uv pip install` with `arguments` for `python`, using pip's index settings."""
    from pip_settings import build_uv_environment, read_pip_options

    index_variables = build_uv_environment(read_pip_options(INSTALLER_BIN / "python"))
    uv = UV, "pip", "install", "-q", "--system-certs", "--compile-bytecode", "--python", python
    variables = index_variables | (variables or {})
    run("install the Python packages", *uv, *arguments, variables=variables)


def install_project(*arguments: str, variables: dict[str, str] | None = None) -> None:
    """Run `uv pip install` with `arguments` in .venv, constrained to the pinned versions.

    Packages that conda or the separate Python 3.13 provides are excluded. `variables` are added to
    uv's environment.
    """
    excluded = [name for name in CONDA_DISTRIBUTIONS if any(VENV.glob(f"conda-meta/{name}-[0-9]*"))]
    if is_older_mac():
        excluded += PIPER_DISTRIBUTIONS
    (VENV / "excluded.txt").write_text("\n".join(excluded), "utf-8")
    # The paths are relative, since uv splits these options' values at spaces.
    options = "--constraints", PINS.name, "--excludes", f"{VENV.name}/excluded.txt"
    install_packages(PYTHON, *options, *arguments, variables=variables)


def is_older_mac() -> bool:
    """Return whether this is an Intel Mac or macOS 13, where onnxruntime stops at Python 3.13."""
    import platform

    return sys.platform == "darwin" and (
        platform.machine() != "arm64" or int(platform.release().partition(".")[0]) < 23
    )


def build_pango_environment() -> dict[str, str]:
    """Return the variables that build ManimPango, which has no Linux wheel, from .venv alone."""
    import platform
    from shlex import join

    compiler = f"python -m ziglang cc -target {platform.machine()}-linux-gnu.2.28"
    includes = ["pango-1.0", "cairo", "glib-2.0", "harfbuzz", "freetype2"]
    includes += ["../lib/glib-2.0/include", ""]
    libraries = "pangocairo-1.0", "pango-1.0", "gobject-2.0", "glib-2.0", "cairo", "fontconfig"
    linker_flags = [f"-L{VENV / 'lib'}", *(f"-l{name}" for name in libraries)]
    return {
        "CC": compiler,
        "LDSHARED": f"{compiler} -shared",
        # These are not used, but would garble a path with a space or an apostrophe.
        **dict.fromkeys(["PKG_CONFIG", "CXX", "CXXFLAGS", "LDCXXSHARED"], "true"),
        "CFLAGS": join(["-O2", "-w", *(f"-I{VENV / 'include' / name}" for name in includes)]),
        # uv caches the wheel for other clones, so its library search path must be relative.
        "LDFLAGS": join([*linker_flags, "-Wl,-rpath,$ORIGIN/../../.."]),
    }


def install_program() -> None:
    """Install knn-explainer in editable mode, with its dependencies."""
    variables = build_pango_environment() if sys.platform == "linux" else None
    # Pin the packages that conda installed now, or else an extra would replace them later.
    packages = {name.partition("-")[0] for name in list_distributions()} - {"knn_explainer"}
    install_project("-e", ".", *packages, variables=variables)
    # Conda's bytecode is stale, and where PYTHONDONTWRITEBYTECODE is set it would stay so.
    skip_pattern = r"site-packages|(Lib|python3[.0-9]*)[/\\]test[/\\]"
    compile_all = "-m", "compileall", "-q", "-j0", "-x", skip_pattern
    run("compile Python's library", PYTHON, *compile_all, *VENV.glob(STDLIB_GLOB), ROOT / "knn")


def install_extra(extra: str) -> None:
    """Install the pyproject.toml `extra`, and record its packages, so that cache keys omit them."""
    before = list_distributions()
    install_project("-e", f".[{extra}]")
    with (VENV / f"{extra}.added").open("a", encoding="utf-8") as file:
        print(*list_distributions() - before, file=file)


def install_for_speech(*arguments: str) -> None:
    """Download a separate Python 3.13, and run `uv pip install` with `arguments` for it.

    It runs the speech libraries that have no wheel for a later Python.
    """
    install_from_conda("Python 3.13", SPEECH_CONDA_PINS, SPEECH_PREFIX)
    install_packages(SPEECH_PREFIX / INTERPRETER, *arguments)


def install_voice() -> None:
    install_extra("voice")
    if is_older_mac():
        install_for_speech("-r", OLDER_MAC_PIPER_PINS.relative_to(ROOT).as_posix())


def install_pocketsphinx() -> None:
    install_for_speech("-c", PINS.name, "--no-deps", "pocketsphinx")  # no microphone is used


def try_to_lock(descriptor: int) -> bool:
    """Try to lock the open file `descriptor` exclusively, without blocking. Return whether it did.

    The system releases the lock on any exit.
    """
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def wait_for_lock(descriptor: int) -> None:
    import time

    if not try_to_lock(descriptor):
        print("Waiting for another set-up to finish", file=sys.stderr, flush=True)
        while not try_to_lock(descriptor):
            time.sleep(0.2)


def ensure(*parts: str) -> None:
    """Install into .venv each of the package groups `parts` that is missing or outdated, in order.

    A part is "native", "program", "listener" (PocketSphinx), or an extra in pyproject.toml.
    """
    if all(map(is_ready, parts)):
        return
    if VENV.exists() and any(VENV.iterdir()) and not LOCK_FILE.exists():
        sys.exit(f"{VENV} was not created by set-up, which needs that path. Move it away first.")
    VENV.mkdir(exist_ok=True)
    with LOCK_FILE.open("a") as lock:
        wait_for_lock(lock.fileno())
        for part in parts:
            if is_ready(part):
                continue
            print(f"Setting up .venv: {part} packages", file=sys.stderr, flush=True)
            path, text = compute_stamp(part)
            path.unlink(missing_ok=True)
            if part == "native":
                install_native()
            elif part == "program":
                install_program()
            elif part == "voice":
                install_voice()
            elif part == "listener":
                install_pocketsphinx()
            else:
                install_extra(part)
            path.write_text(text, "utf-8")
