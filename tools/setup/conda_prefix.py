"""Installs the conda-forge packages that a file lists. Usage: conda_prefix.py PINS PREFIX [win32]

With win32, it installs the packages for Windows, from any system.
"""

from __future__ import annotations

import asyncio
import html
import os
import re
import sys
from pathlib import Path

from packaging.markers import Marker
from rattler import Platform, VirtualPackage, install, solve


def read_applicable_pins(pins: Path, markers: dict[str, str] | None = None) -> list[str]:
    """Return the specs in `pins` whose PEP 508 markers match this machine, or `markers` if set."""
    lines = [line for line in pins.read_text("utf-8").splitlines() if not line.startswith("#")]
    return [
        spec.strip()
        for spec, _, marker in (line.partition(";") for line in lines)
        if spec and (not marker or Marker(marker).evaluate(markers))
    ]


def escape_prefix_path(prefix: Path) -> None:
    """Escape the path of `prefix` in the files into which conda inserts it verbatim.

    Otherwise a ' in the path breaks Python's sysconfig, and an & breaks Fontconfig.
    """
    path = str(prefix.absolute())
    escapes = {
        "lib/python3.??/_sysconfigdata*.py": re.sub(r"""['"\\]""", r"\\\g<0>", path),
        "etc/fonts/fonts.conf": html.escape(path),
    }
    for pattern, escaped in escapes.items():
        for file in prefix.glob(pattern):
            file.write_text(file.read_text("utf-8").replace(path, escaped), "utf-8")


async def create_prefix(pins: Path, prefix: Path, system: str) -> None:
    """Install the conda packages listed in the file `pins` into the environment directory `prefix`.

    `system` is the target's `sys.platform`.
    """
    # Windows on Arm runs x86-64 programs, and only those have all the wheels.
    platform = Platform("win-64") if system == "win32" else Platform.current()
    mirror = os.environ.get("CONDA_CHANNEL_ALIAS")  # conda's own name for this setting
    records = await solve(
        [f"{mirror.rstrip('/')}/conda-forge" if mirror else "conda-forge"],
        read_applicable_pins(pins, {"sys_platform": system}),
        platforms=[platform, "noarch"],
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, platform=platform, show_progress=sys.stderr.isatty())
    escape_prefix_path(prefix)


if __name__ == "__main__":
    status = 0
    try:
        pins, prefix, system, *_ = *sys.argv[1:], sys.platform
        asyncio.run(create_prefix(Path(pins), Path(prefix), system))
    except Exception as error:  # rattler's errors share no base class
        print(error, file=sys.stderr, flush=True)
        status = 1
    except KeyboardInterrupt:
        status = 130
    # Rattler's threads can still be calling into Python while the interpreter shuts down.
    os._exit(status)
