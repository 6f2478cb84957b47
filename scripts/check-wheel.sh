#!/bin/sh
# Installs as a user would, from the wheel and from this repository's URL, and runs the main job outside the checkout.
set -eu
make wheel
root=$PWD
uv=$root/.venv/bin/uv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$root/docs/methods.md" text.txt

for source in "$(ls "$root"/dist/*.whl)" "git+file://$root"; do
    rm -rf environment counts model
    "$uv" venv --quiet --python "$root/.venv/bin/python" environment
    "$uv" pip install --quiet --python environment/bin/python "preptensor @ $source"
    environment/bin/preptensor count --input text.txt --output counts --min-count 2
    environment/bin/preptensor decompose --counts counts --output model --rank 8
    environment/bin/preptensor similar of --model model
    environment/bin/preptensor attach "He ate pizza with a fork" | grep "ate <- with fork"
done
