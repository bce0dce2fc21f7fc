#!/usr/bin/env bash
# Writes the pins, for every system at once. Versions stay as they are, unless given --upgrade.
set -eo pipefail
cd "$(dirname "$0")/../.."

compile() {
  "${UV:-.venv/installer/bin/uv}" pip compile -q --system-certs --no-python-downloads \
    --no-header --no-annotate "$@"
}

compile pyproject.toml --all-extras --universal --python-version "$(<.python-version)" \
  -o constraints.txt "$@"

printf '%s\n' packaging py-rattler uv |
  compile - --universal --python-version 3.9 -o tools/setup/installer-pins.txt "$@"

grep -E '^(piper-tts|onnx)==' constraints.txt |
  MACOSX_DEPLOYMENT_TARGET=13.0 compile - --python-platform x86_64-apple-darwin \
    --python-version 3.13 --only-binary :all: -o tools/setup/older-mac-piper-pins.txt "$@"
