"""Checks that every system can install the pins without a compiler. It installs nothing.

Run it with .venv/installer/bin/python, in a clone that was set up from Python 3.14 or later.
"""

import asyncio
import os
import re
import subprocess
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import NamedTuple

from conda_prefix import read_applicable_pins
from environment import (
    CONDA_DISTRIBUTIONS,
    INSTALLER_PINS,
    NATIVE_PINS,
    OLDER_MAC_PIPER_PINS,
    PINS,
    PIPER_DISTRIBUTIONS,
    ROOT,
    SPEECH_CONDA_PINS,
    UV,
)
from rattler import BuildString, GenericVirtualPackage, PackageName, Version, solve

GLIBC = "2.28"
INSTALLER_PYTHONS = "3.9", "3.15"
PYTHON = (ROOT / ".python-version").read_text("utf-8").strip()


class System(NamedTuple):
    """A supported platform, with its name in each tool."""

    name: str
    uv_platform: str
    conda_platform: str
    sys_platform: str
    machine: str
    macos: int = 0  # the major version, or 0 for another system

    def read_pins(self, file: Path, python: str = PYTHON) -> list[str]:
        """Return the pinned requirements in `file` that apply to this system and Python version."""
        # Markers are evaluated here, since uv takes platform_release from the running machine.
        darwin_version = self.macos + 9
        markers = {
            "sys_platform": self.sys_platform,
            "platform_machine": self.machine,
            "platform_release": f"{darwin_version}.0.0",
            "python_full_version": f"{python}.0",
        }
        return read_applicable_pins(file, markers)


MANYLINUX = f"manylinux_{GLIBC.replace('.', '_')}"
SYSTEMS = [
    System("Windows", "x86_64-pc-windows-msvc", "win-64", "win32", "AMD64"),
    System("macOS 14, Apple silicon", "aarch64-apple-darwin", "osx-arm64", "darwin", "arm64", 14),
    System("macOS 13, Apple silicon", "aarch64-apple-darwin", "osx-arm64", "darwin", "arm64", 13),
    System("macOS 14, Intel", "x86_64-apple-darwin", "osx-64", "darwin", "x86_64", 14),
    System("macOS 13, Intel", "x86_64-apple-darwin", "osx-64", "darwin", "x86_64", 13),
    System("Linux, x86-64", f"x86_64-{MANYLINUX}", "linux-64", "linux", "x86_64"),
    System("Linux, Arm", f"aarch64-{MANYLINUX}", "linux-aarch64", "linux", "aarch64"),
]


def check_resolution(
    system: System,
    python: str,
    pins: list[str],
    *arguments: str | Path,
    excluded: Iterable[str] = (),
) -> Iterator[str]:
    """Resolve the requirements `pins` for `system` with uv. Yield its error, and unpinned packages.

    `arguments` are passed to uv. `excluded` names the packages that do not come from PyPI.
    """
    command = [str(UV), "pip", "compile", "--system-certs", "--no-header", "--no-annotate"]
    command += ["--python-platform", system.uv_platform, "--python-version", python]
    command += ["--no-python-downloads", "--excludes", "excluded.txt"]
    with TemporaryDirectory() as directory:
        Path(directory, "pins.txt").write_text("\n".join(pins), "utf-8")
        Path(directory, "excluded.txt").write_text("\n".join(excluded), "utf-8")
        result = subprocess.run(
            [*command, "--only-binary", ":all:", *arguments, "pins.txt"],
            capture_output=True,
            encoding="utf-8",
            cwd=directory,
            env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{system.macos}.0"},
        )
    if result.returncode:
        yield result.stderr.strip()
    yield from (
        f"{pin} is needed, but not pinned." for pin in result.stdout.split() if pin not in pins
    )


def check_wheels(system: System) -> Iterator[str]:
    """Yield the errors in resolving everything that set-up installs from PyPI on `system`."""
    for python in INSTALLER_PYTHONS:
        yield from check_resolution(system, python, system.read_pins(INSTALLER_PINS, python))

    conda_names = {re.split("[<=>]", spec)[0] for spec in system.read_pins(NATIVE_PINS)}
    excluded = conda_names & set(CONDA_DISTRIBUTIONS)
    if is_older_mac := system.macos and (system.machine != "arm64" or system.macos < 14):
        excluded |= set(PIPER_DISTRIBUTIONS)
    pins = system.read_pins(PINS)
    source_builds = ["srt"]  # which is pure Python
    if system.sys_platform == "linux":
        source_builds.append("manimpango")
    project = ROOT / "pyproject.toml", "--extra", "voice", "--extra", "test"
    options = "--no-binary", ",".join(source_builds), "--constraints"
    yield from check_resolution(system, PYTHON, pins, *project, *options, excluded=excluded)

    (speech_python,) = (spec.split("=")[1] for spec in system.read_pins(SPEECH_CONDA_PINS))
    sphinx_pins = [pin for pin in pins if pin.startswith("pocketsphinx==")]
    yield from check_resolution(system, speech_python, sphinx_pins, "--no-deps")
    if is_older_mac:
        yield from check_resolution(system, speech_python, system.read_pins(OLDER_MAC_PIPER_PINS))


def check_conda_packages(system: System) -> Iterator[str]:
    """Yield the errors in resolving everything that set-up installs from conda-forge."""
    virtual_versions = {
        "win32": {"__win": "10"},
        "darwin": {"__unix": "0", "__osx": str(system.macos)},
        "linux": {"__unix": "0", "__linux": "4.18", "__glibc": GLIBC},
    }[system.sys_platform]
    virtual_packages = [
        GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
        for name, version in virtual_versions.items()
    ]
    platforms = [system.conda_platform, "noarch"]
    for pins in map(system.read_pins, (NATIVE_PINS, SPEECH_CONDA_PINS)):
        try:
            asyncio.run(
                solve(["conda-forge"], pins, platforms=platforms, virtual_packages=virtual_packages)
            )
        except Exception as error:  # rattler's errors share no base class
            yield str(error).strip()


def main() -> bool:
    """Print a result for each check on each system, and return whether all passed."""
    checks = {"wheels": check_wheels, "conda": check_conda_packages}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=checks)
    parser.add_argument("--system", action="append", choices=[system.name for system in SYSTEMS])
    options = parser.parse_args()
    systems = [system for system in SYSTEMS if not options.system or system.name in options.system]
    jobs = list(product([options.only] if options.only else checks, systems))
    with ThreadPoolExecutor() as executor:
        reports = list(executor.map(lambda job: "\n".join(checks[job[0]](job[1])), jobs))
    for (check, system), errors in zip(jobs, reports, strict=True):
        status = f"FAILS\n{indent(errors, '    ')}" if errors else "resolves"
        print(f"{check:8}{system.name:26}{status}", flush=True)
    return not any(reports)


if __name__ == "__main__":
    os._exit(0 if main() else 1)  # rattler's threads can crash a normal interpreter shutdown
