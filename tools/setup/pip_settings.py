"""Translates pip's index settings for uv, which reads neither pip.conf nor PIP_* variables."""

from __future__ import annotations

import ast
import os
import subprocess
from pathlib import Path

# In ascending order of precedence, as pip applies them to `pip install`.
SECTIONS = "global", "install", ":env:"
UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "trusted-host": "UV_INSECURE_HOST",
    "proxy": "HTTPS_PROXY",
}
# If one of these is set, the user has chosen uv's index, and pip's settings are not used.
UV_INDEX_VARIABLES = "UV_DEFAULT_INDEX", "UV_INDEX_URL"


def read_pip_options(python: Path) -> dict[str, str]:
    """Return the options that the pip of `python` takes from its files and from the environment."""
    command = [str(python), "-X", "utf8", "-m", "pip", "config", "list"]
    output = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    entries = [line.partition("=") for line in output.splitlines()]
    return {
        key[len(section) + 1 :]: ast.literal_eval(value)
        for section in SECTIONS
        for key, _, value in entries
        if key.startswith(f"{section}.")
    }


def build_uv_environment(pip_options: dict[str, str]) -> dict[str, str]:
    """Return the environment variables that give uv the index and proxy of `pip_options`."""
    if any(os.environ.get(name) for name in UV_INDEX_VARIABLES):
        return {}
    variables = {
        variable: " ".join(pip_options[option].split())
        for option, variable in UV_VARIABLES.items()
        if pip_options.get(option)
    }
    if "UV_INDEX" in variables:
        # Like pip, search every index, since the first that has a package may lack its pin.
        variables["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    return {name: value for name, value in variables.items() if name not in os.environ}
