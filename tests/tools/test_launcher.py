"""Tests the parts of set-up that need no download. tests/e2e/test_package.py tests a full one."""

import ast
import os
import re
import shutil
import signal
import ssl
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from knn.audio.extras import EXTRAS, require_extra
from knn.core.project import BUNDLED_DIRECTORY
from tests.support.diagnostics import expect_diagnostic

INSTALLER_PYTHON = Path(sys.prefix, "installer/bin/python")
WRITE_STAMPS = """
from environment import compute_stamp
for path, text in map(compute_stamp, ["native", "program"]):
    path.write_text(text)
"""
needs_installer = pytest.mark.skipif(
    not INSTALLER_PYTHON.exists(), reason="needs render.sh's .venv"
)


@pytest.fixture
def clone(tmp_path):
    path = tmp_path / "Zoë's R&D"
    shutil.copytree(BUNDLED_DIRECTORY / "tools", path / "tools")
    for name in ("render.sh", "constraints.txt", "pyproject.toml", ".python-version"):
        shutil.copy(BUNDLED_DIRECTORY / name, path)
    return path


@pytest.fixture
def certificates(monkeypatch):
    monkeypatch.syspath_prepend(BUNDLED_DIRECTORY / "tools/setup")
    return import_module("certificates")


def run_command(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def create_fake_venv(clone, program):
    """Create an up-to-date .venv in `clone`, whose Python is the shell script `program`."""
    python = clone / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f"#!/bin/sh\n{program}\n")
    python.chmod(0o755)
    (clone / ".venv/lock").touch()
    run_command(sys.executable, "-c", WRITE_STAMPS, cwd=clone / "tools/setup", check=True)


def test_arguments_and_exit_status_pass_through_a_chain_of_symlinks(clone, tmp_path):
    create_fake_venv(clone, 'printf "%s\\n" "$@"; exit 7')
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/relative").symlink_to(f"../{clone.name}/render.sh")
    (tmp_path / "absolute").symlink_to(tmp_path / "bin/relative")
    result = run_command(tmp_path / "absolute", "init", "two words", "", "*")
    assert result.stdout.splitlines() == ["-P", "-m", "knn", "init", "two words", "", "*"]
    assert (result.returncode, result.stderr) == (7, "")


def test_crlf_line_endings_do_not_invalidate_the_stamps(clone):
    create_fake_venv(clone, "")
    for pins in clone.glob("**/*.txt"):
        pins.write_bytes(pins.read_bytes().replace(b"\n", b"\r\n"))
    result = run_command(clone / "render.sh")
    assert (result.returncode, result.stderr) == (0, "")


def test_foreign_venv_is_not_modified(clone):
    (clone / ".venv").mkdir()
    (clone / ".venv/pyvenv.cfg").touch()
    result = run_command(clone / "render.sh")
    assert result.returncode == 1
    assert f"{clone / '.venv'} was not created by set-up" in result.stderr
    assert [entry.name for entry in (clone / ".venv").iterdir()] == ["pyvenv.cfg"]


def test_set_up_does_not_delete_the_python_that_runs_it(clone):
    run_command(sys.executable, "-m", "venv", "--without-pip", clone / ".venv", check=True)
    (clone / ".venv/lock").touch()
    path = f"{clone / '.venv/bin'}:{os.environ['PATH']}"
    result = run_command(clone / "render.sh", env={"PATH": path})
    assert "contains the running Python" in result.stderr
    assert (clone / ".venv/bin/python3").exists()


def test_a_second_set_up_waits_until_it_is_interrupted(clone):
    fcntl = pytest.importorskip("fcntl")
    (clone / ".venv").mkdir()
    with (clone / ".venv/lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with subprocess.Popen(
            [clone / "render.sh"],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert process.stderr.readline().startswith("Waiting for another set-up")
            process.send_signal(signal.SIGINT)
            assert "interrupted" in process.stderr.read()
    assert process.returncode == 130


@pytest.mark.slow
def test_failed_step_shows_the_tools_error(clone):
    (clone / "tools/setup/installer-pins.txt").write_text("not a pin")
    result = run_command(clone / "render.sh")
    assert result.returncode == 1
    assert "Invalid requirement: 'not a pin'" in result.stderr
    assert "network" not in result.stderr
    assert not (clone / ".venv/native.ready").exists()


def test_require_extra_runs_the_launcher_or_suggests_pip(clone, monkeypatch, capfd):
    create_fake_venv(clone, "")
    monkeypatch.setitem(EXTRAS, "voice", {"absent_module": "absent-package"})
    monkeypatch.setenv("KNN_LAUNCHER", str(clone / "tools/setup/launch.py"))
    with expect_diagnostic("extra-not-installed"):
        require_extra("voice", "The voice is not installed.")
    assert "Setting up .venv: voice" in capfd.readouterr().err

    monkeypatch.delenv("KNN_LAUNCHER")
    with expect_diagnostic("extra-not-installed", "pip install absent-package"):
        require_extra("voice", "The voice is not installed.")


@pytest.mark.parametrize("variables", [{}, {"SSL_CERT_FILE": "mine"}, {"SSL_CERT_DIR": "mine"}])
def test_the_systems_certificates_are_the_default(certificates, monkeypatch, tmp_path, variables):
    store = tmp_path / "store.pem"
    store.touch()
    monkeypatch.setattr(certificates, "LINUX_STORES", [str(tmp_path / "absent"), str(store)])
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "environ", dict(variables))
    certificates.select_linux_store()
    assert os.environ == (variables or {"SSL_CERT_FILE": str(store)})


def test_pip_gains_the_systems_certificates_and_keeps_its_own(certificates, monkeypatch, tmp_path):
    system_certificates = ssl.create_default_context().get_ca_certs(binary_form=True)[:2]
    original_pem, proxy_pem = map(ssl.DER_cert_to_PEM_cert, system_certificates)
    system_context = ssl.create_default_context(cadata=proxy_pem)
    monkeypatch.setattr(ssl, "create_default_context", lambda: system_context)
    shared, bundle = tmp_path / "shared.pem", tmp_path / "pip/cacert.pem"
    shared.write_text(original_pem)
    bundle.parent.mkdir()
    bundle.symlink_to(shared)

    certificates.add_system_certificates_to_pip(bundle.parent)
    pip_context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    pip_context.load_verify_locations(bundle)
    assert set(pip_context.get_ca_certs(binary_form=True)) == set(system_certificates)
    assert shared.read_text() == original_pem


def test_python_version_is_consistent_across_files():
    version = (BUNDLED_DIRECTORY / ".python-version").read_text().strip()
    assert f"\npython={version}\n" in (BUNDLED_DIRECTORY / "tools/setup/conda-pins.txt").read_text()
    assert f'requires-python = ">={version}"' in (BUNDLED_DIRECTORY / "pyproject.toml").read_text()


@needs_installer
@pytest.mark.slow
def test_prefix_path_is_escaped_in_conda_files(clone):
    prefix = clone / 'a "b" <c> \\n'
    python, fonts = prefix / "lib/python3.14/_sysconfigdata_x.py", prefix / "etc/fonts/fonts.conf"
    for file, text in ((python, f"'{prefix}', \"{prefix}\""), (fonts, f"<dir>{prefix}</dir>")):
        file.parent.mkdir(parents=True)
        file.write_text(text, "utf-8")
    code = "from conda_prefix import *; escape_prefix_path(Path(sys.argv[1]))"
    run_command(INSTALLER_PYTHON, "-c", code, prefix, cwd=clone / "tools/setup", check=True)
    assert ast.literal_eval(python.read_text("utf-8")) == (str(prefix), str(prefix))
    assert ElementTree.parse(fonts).getroot().text == str(prefix)


@needs_installer
@pytest.mark.thorough
def test_the_pins_are_those_that_pin_sh_writes(clone):
    run_command(
        clone / "tools/setup/pin.sh",
        env=os.environ | {"UV": INSTALLER_PYTHON.with_name("uv")},
        check=True,
    )
    for name in (
        "constraints.txt",
        "tools/setup/installer-pins.txt",
        "tools/setup/older-mac-piper-pins.txt",
    ):
        assert (clone / name).read_text() == (BUNDLED_DIRECTORY / name).read_text()


@needs_installer
@pytest.mark.thorough
def test_the_oldest_macs_have_wheels_unless_a_pin_is_wrong(clone):
    (clone / ".venv").symlink_to(sys.prefix)
    systems = "--system", "macOS 13, Apple silicon", "--system", "macOS 13, Intel"
    command = INSTALLER_PYTHON, "tools/setup/check_pins.py", "--only", "wheels", *systems
    result = run_command(*command, cwd=clone)
    assert result.returncode == 0, result
    assert result.stdout.count("resolves") == 2, result

    pins = clone / "tools/setup/older-mac-piper-pins.txt"
    pins.write_text(pins.read_text().replace("onnxruntime==1.23.2", "onnxruntime==1.32.0"))
    result = run_command(*command, cwd=clone)
    assert result.returncode == 1
    assert "onnxruntime==1.32.0" in result.stdout


def test_the_first_render_needs_no_package_of_the_voice():
    voice_packages = {*EXTRAS["recordings"].values(), "onnxruntime"}
    project = tomllib.loads((BUNDLED_DIRECTORY / "pyproject.toml").read_text("utf-8"))["project"]
    conda_specs = (BUNDLED_DIRECTORY / "tools/setup/conda-pins.txt").read_text("utf-8").splitlines()
    required = {re.split("[<=>]", spec)[0] for spec in [*project["dependencies"], *conda_specs]}
    assert "pycairo" in required
    assert not required & voice_packages


@needs_installer
@pytest.mark.slow
@pytest.mark.parametrize("source", ["pip.conf", "PIP_INDEX_URL"])
def test_uv_uses_the_index_that_pip_is_configured_with(clone, tmp_path, source):
    wheel = tmp_path / "mirror/campus-only/campus_only-1.0-py3-none-any.whl"
    wheel.parent.mkdir(parents=True)
    with ZipFile(wheel, "w") as archive:
        metadata = {
            "METADATA": "Metadata-Version: 2.1\nName: campus-only\nVersion: 1.0\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "",
        }
        for name, content in metadata.items():
            archive.writestr(f"campus_only-1.0.dist-info/{name}", content)
    wheel.with_name("index.html").write_text(f'<a href="{wheel.name}">wheel</a>')
    mirror_url, config_file = (tmp_path / "mirror").as_uri(), tmp_path / "pip.conf"
    configured_url = mirror_url if source == "pip.conf" else (tmp_path / "overridden").as_uri()
    config_file.write_text(f"[install]\nindex-url = {configured_url}\n")
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(("UV_", "PIP_"))
    }
    variables |= {"PIP_CONFIG_FILE": str(config_file), source: mirror_url}
    (clone / ".venv").symlink_to(sys.prefix)

    code = "from environment import *; install_packages(PYTHON, *sys.argv[1:])"
    arguments = "--no-cache", "--target", tmp_path / "installed", "campus-only"
    result = run_command(
        sys.executable, "-c", code, *arguments, cwd=clone / "tools/setup", env=variables
    )
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "installed/campus_only-1.0.dist-info").is_dir()
