#!/bin/sh
# Puts Python $2 into the new folder $1, with conda-forge's build or uv's. Both still run after they are moved.
set -eu
for tool in micromamba mamba conda; do
    if command -v "$tool" >/dev/null 2>&1; then
        exec "$tool" create --yes --quiet --copy --prefix "$1" --override-channels --channel conda-forge "python=$2"
    fi
done
if ! command -v uv >/dev/null 2>&1; then
    echo "Python $2 is needed. Install it, or uv or conda so that it can be fetched, and run make again." >&2
    exit 1
fi
uv python install --quiet --no-bin --install-dir "$1.all" "$2"
mv "$1.all"/cpython-"$2".*-* "$1"
rm -rf "$1.all"
