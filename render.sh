#!/usr/bin/env bash
# Sets up a private environment in .venv on first use, then runs knn-explainer in it.
set -e

# Follows links by hand, as macOS before 12.3 has no "readlink -f".
script=${BASH_SOURCE[0]}
while [[ -L $script ]]; do
  target=$(readlink -- "$script")
  [[ $target == /* ]] || target=$(dirname -- "$script")/$target
  script=$target
done

if ! command -v python3 >/dev/null; then
  echo "render.sh needs Python 3: install it, then run this again." >&2
  exit 1
fi
exec python3 -E -S "$(dirname -- "$script")/tools/setup/launch.py" "$@"
