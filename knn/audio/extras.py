"""Installs the optional speech dependencies on first use."""

import importlib
import importlib.util
import os
import subprocess
import sys

from knn.core.diagnostics import Diagnostic, LessonError
from knn.core.remote import SITE_PACKAGES, SPEECH_PREFIX

# The extras of pyproject.toml, each as a mapping from import name to distribution name.
_VOICE_PACKAGES = {
    "piper_tts": "piper-tts",
    "onnx": "onnx",
    "pyloudnorm": "pyloudnorm",
    "huggingface_hub": "huggingface-hub",
}
EXTRAS = {
    "voice": _VOICE_PACKAGES,
    "recordings": _VOICE_PACKAGES | {"pocketsphinx": "pocketsphinx"},
}


def require_extra(extra: str, message: str) -> None:
    """Ensure that the optional dependency group `extra`, "voice" or "recordings", is installed.

    Under render.sh or render.cmd, install it, and raise `LessonError` with `message` on failure.
    Otherwise, raise that error if a package is missing.
    """
    if launcher := os.environ.get("KNN_LAUNCHER"):
        if subprocess.run([sys.executable, "-E", launcher, f"--install-{extra}"]).returncode:
            hint = "The installation failed; the terminal shows the reason."
            raise LessonError(Diagnostic("extra-not-installed", message, hint))
        importlib.invalidate_caches()
    elif not all(map(_is_installed, EXTRAS[extra])):
        hint = f'Install it with: "{sys.executable}" -m pip install '
        hint += " ".join(EXTRAS[extra].values())
        raise LessonError(Diagnostic("extra-not-installed", message, hint))


def _is_installed(module: str) -> bool:
    speech_packages = SPEECH_PREFIX.glob(f"{SITE_PACKAGES}/{module}")
    return bool(importlib.util.find_spec(module) or any(speech_packages))
